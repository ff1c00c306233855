"""The requests that each stage of a run makes, as forecasts. Amounts are tokens.

They need only be about right: a run measures what is left again before each phase and before
it writes, and the caps are kept by reservations, not by these.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from agents.material import PASSAGE_MARKUP
from llm.forecast import Cost, Forecast, Step
from models.evidence import Passage

BYTES_PER_USUAL_TOKEN = 4
PASSAGE = 205
CITED_SHARE = 0.4  # of the passages that a search shows
FEWEST_WORDS = 100
_WORDS_PER_CITED_PASSAGE = 20
_WORDS_PER_CLAIM = 16
_CLAIMS_PER_CALL = 25
_SMALL_CALL_PASSAGES = 9
_MOST_FURTHER_CALLS = 2.5  # of the judge, when its last claims are split
_SECTIONS = 6  # an outline has about as many, whatever its length; each may need a repair
_OUTLINE = 400
_CLOSING_SHARE = 0.2  # of the words
_SEARCH_SECONDS = 3
_PER_WORD = 2.3  # with the JSON around it
_REPAIR = 1600
_PLANNER, _WORKER, _WRITER, _JUDGE = 1400, 850, 1750, 1550  # instructions, schema and request


class Material(NamedTuple):
    """The passages that a writer is shown, and those of them that it will cite."""

    shown: float = 0
    cited: float = 0

    @classmethod
    def of(cls, read: Iterable[Passage], unread: Iterable[Passage] = ()) -> "Material":
        """Passages that no worker chose are cited less often."""
        chosen, others = tokens_of(read), tokens_of(unread)
        return cls(chosen + others, chosen + others * CITED_SHARE)

    def with_passages(self, count: int, *, reads: bool) -> "Material":
        cited = count * PASSAGE * CITED_SHARE
        return Material(self.shown + (cited if reads else count * PASSAGE), self.cited + cited)

    @property
    def words(self) -> int:
        """The length that it calls for."""
        return FEWEST_WORDS + round(self.cited / PASSAGE * _WORDS_PER_CITED_PASSAGE)


def tokens_of(passages: Iterable[Passage]) -> float:
    size = sum(len(each.text.encode()) + PASSAGE_MARKUP for each in passages)
    return size / BYTES_PER_USUAL_TOKEN


def planning(forecast: Forecast, tasks: int, material: float = 0) -> Step:
    reply = 150 + 75 * tasks
    return forecast.calls("planner", 1, _PLANNER + material, reply, reply)


def searching(searches: float, usd: float) -> Step:
    return Step(Cost(usd=searches * usd, seconds=_SEARCH_SECONDS if searches else 0))


def reading(forecast: Forecast, calls: int, passages: float) -> Step:
    each = passages / max(calls, 1)
    return forecast.calls("worker", calls, _WORKER + each * PASSAGE, 30 + 15 * each, 100 * each)


def writing(forecast: Forecast, material: Material, words: int, *, by_sections: bool) -> list[Step]:
    """With the checks, but without the editor, who works only if there is room left."""
    if not by_sections:
        whole = _drafts(forecast, 1, material.shown, words)
        return [whole, checking(forecast, material.cited, words)]
    # The summary comes last, so whatever is left out here would be taken from it.
    closing = words * _CLOSING_SHARE
    return [
        forecast.calls("writer", 1, _WORKER + material.shown / 5, _OUTLINE, 1200),
        _drafts(forecast, _SECTIONS, material.shown * 1.2 + _SECTIONS * _OUTLINE, words - closing),
        checking(forecast, material.cited, words - closing, _SECTIONS),
        forecast.calls("writer", _SECTIONS, _REPAIR, 60, 400),
        checking(forecast, _SECTIONS * PASSAGE, _SECTIONS * _WORDS_PER_CLAIM, _SECTIONS),
        _drafts(forecast, 1, words * _PER_WORD, closing),
        checking(forecast, material.cited * _CLOSING_SHARE, closing),
    ]


def checking(forecast: Forecast, cited: float, words: float, least_calls: int = 1) -> Step:
    """A call that the caps have no room for is split, so only a small one needs its margin."""
    claims = words / _WORDS_PER_CLAIM
    calls = max(least_calls, math.ceil(claims / _CLAIMS_PER_CALL))
    reply = 30 + 15 * claims / calls
    further = _JUDGE * min(claims / _CLAIMS_PER_CALL, _MOST_FURTHER_CALLS)
    sent = _JUDGE + (cited + 70 * claims + further) / calls
    usual = forecast.calls("judge", calls, sent, reply, reply)
    small = forecast.calls(
        "judge", 1, _JUDGE + min(cited, _SMALL_CALL_PASSAGES * PASSAGE), 100, 500
    )
    return Step(usual.likely, small.margin)


def _drafts(forecast: Forecast, calls: int, shown: float, words: float) -> Step:
    each = words / calls
    return forecast.calls(
        "writer", calls, _WRITER + shown / calls, each * _PER_WORD, 400 + each * 4
    )
