"""Where to search next: a name from the best passages, with what the question still lacks."""

from agents.extractive.chains import Trail
from agents.extractive.clues import Clue
from agents.extractive.question import as_query, words_for

CHAINS_FOLLOWED = 3


def next_queries(trail: Trail, names_per_query: int) -> list[str]:
    """Most promising first: the best chain before the others, and its end before its start."""
    pool = trail.pool
    starts = (
        chain.clues[:length]
        for chain in trail.chains[:CHAINS_FOLLOWED]
        for length in range(1, len(chain.clues) + 1)
    )
    queries: dict[str, float] = {}
    for place, clues in enumerate(dict.fromkeys(starts)):
        lacking = words_for(pool.question, pool.weights.keys() - pool.covered(clues))
        names = _leads(trail, clues[-1])
        for turn, first in enumerate(range(0, len(names), names_per_query)):
            query = " ".join([*names[first : first + names_per_query], lacking])
            queries.setdefault(as_query(query), place + 1.5 * turn)
    return sorted(queries, key=queries.__getitem__)


def _leads(trail: Trail, clue: Clue) -> list[str]:
    """The passage's new names, first those in the sentences nearest to the question."""
    nearness = {line.text: trail.pool.weight_of(line.terms) for line in clue.lines}
    worth = {
        name: rarity + max((n for each, n in nearness.items() if name in each), default=0)
        for key, rarity in trail.bridges(clue).items()
        if (name := clue.names.get(key))
    }
    return sorted(worth, key=lambda name: -worth[name])
