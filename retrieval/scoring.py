"""The order of an index's matches.

SQLite's own score only picks the candidates: it counts terms in every folder ever indexed, and
gives no weight to a term that half the passages hold, which in a few files is most terms.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from models.evidence import Passage

_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_HEADING_WEIGHT = 2
_SECTION_WEIGHT = 0.4


class Match(NamedTuple):
    """A passage, and the terms of its text, its heading and its source's title."""

    passage: Passage
    body: list[str]
    heading: list[str]
    title: list[str]


def best_passages(
    matches: Sequence[Match], weights: Mapping[str, float], limit: int
) -> list[Passage]:
    """Best first, each text once. One source gets over two thirds only if no other wants them.

    `weights` are of terms, and of phrases: terms with spaces between them.
    """
    taken: Counter[str] = Counter()

    def is_surplus(passage: Passage) -> bool:
        taken[passage.source_id] += 1
        return taken[passage.source_id] > max(limit * 2 // 3, 1)

    distinct: dict[tuple[str, str], Passage] = {}
    for passage in _ordered(matches, weights):
        distinct.setdefault((passage.heading, passage.text), passage)
    return sorted(distinct.values(), key=is_surplus)[:limit]


def _ordered(matches: Sequence[Match], weights: Mapping[str, float]) -> list[Passage]:
    """A passage gains from its section's best one, as an answer often lies beside the match."""
    usual_length = sum(len(match.body) for match in matches) / max(len(matches), 1) or 1
    scores = {match.passage.id: _score(match, weights, usual_length) for match in matches}
    passages = sorted((m.passage for m in matches), key=lambda p: (scores[p.id], p.id))
    best = {_section(passage): scores[passage.id] for passage in passages}
    return sorted(passages, key=lambda p: -scores[p.id] - _SECTION_WEIGHT * best[_section(p)])


def _section(passage: Passage) -> tuple[str, str | int]:
    return passage.source_id, passage.heading or passage.position


def _score(match: Match, weights: Mapping[str, float], usual_length: float) -> float:
    counts = Counter(match.body + match.heading * _HEADING_WEIGHT + match.title)
    body = f" {' '.join(match.body)} "
    counts.update({phrase: body.count(f" {phrase} ") for phrase in weights if " " in phrase})
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(match.body) / usual_length)
    return sum(weight * counts[term] / (counts[term] + damping) for term, weight in weights.items())
