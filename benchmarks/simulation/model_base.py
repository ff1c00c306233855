"""What the simulated model knows and how it writes, whichever program is asking.

It knows the topics and angles that a broad question divides into, and no fact but those in its
prompt.
"""

import itertools
import re

from benchmarks.simulation.world import ANGLES

_OPENINGS = ["Taken together", "Overall", "On balance", "In short", "In other words"]
_REMARKS = [
    "these counts differ too much between districts for any one of them to stand for the whole",
    "the audits describe the present well, but they say little about the direction of change",
    "a reader should weigh each count against the size of the district that it comes from",
    "the picture is uneven, and the larger counts deserve a closer look than the smaller ones",
    "the counts are best read side by side, since none of them means much when taken alone",
]


def searches(world, prompt):
    """For each topic, the queries that the model would write: the broad one, then its angles."""
    place = next(place for place in world.places if place in prompt)
    return {
        topic: [f"{place} {topic}", *(f"{place} {topic} {angle}" for angle in ANGLES)]
        for topic in world.topics
    }


def topic_of(world, text):
    return next((topic for topic in world.topics if topic in text.lower()), None)


def compose(facts, words, *, may_run_over=False):
    """A text of about `words` words, as (sentence, its fact or None).

    Facts come first, and remarks fill what is left. Facts that don't fit are dropped, unless the
    length asked for is a minimum.
    """
    lines = []
    for fact in facts:
        if words > 0 or may_run_over:
            lines.append((fact.reworded, fact))
            words -= len(fact.reworded.split())
    remarks = itertools.cycle(itertools.product(_OPENINGS, _REMARKS))
    while words > 0:
        lines.append((remark := "{}, {}.".format(*next(remarks)), None))
        words -= len(remark.split())
    return lines


def number_in(pattern, text):
    return int(re.findall(pattern, text)[-1])
