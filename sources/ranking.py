"""Which passages bear on a query: BM25 over their text, heading and source title."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from models.evidence import Passage
from sources.text import terms

_SATURATION = 1.2
_LENGTH_PENALTY = 0.6


def rank(
    query: str,
    passages: Sequence[Passage],
    *,
    titles: Mapping[str, str] = {},
    limit: int | None = None,
    per_source: int | None = None,
) -> list[Passage]:
    """The passages that match, best first, each text once. `titles` are by source id."""
    bodies = [terms(passage.text) for passage in passages]
    labels = [f"{titles.get(each.source_id, '')}\n{each.heading}" for each in passages]
    label_terms = {label: list(dict.fromkeys(terms(label))) for label in labels}
    scores = _bm25(
        terms(query),
        [body + label_terms[label] for body, label in zip(bodies, labels, strict=True)],
    )
    ranked: list[Passage] = []
    texts: set[str] = set()
    taken: Counter[str] = Counter()
    for index in sorted(range(len(passages)), key=lambda index: -scores[index]):
        if not scores[index] or len(ranked) == limit:
            break
        passage = passages[index]
        text = " ".join(passage.text.casefold().split())
        if text not in texts and taken[passage.source_id] != per_source:
            texts.add(text)
            taken[passage.source_id] += 1
            ranked.append(passage)
    return ranked


def rarity(holding: int, among: int) -> float:
    """The weight of a term that `holding` of `among` texts contain."""
    return math.log(1 + (among - holding + 0.5) / (holding + 0.5))


def _bm25(query: Iterable[str], texts: Sequence[list[str]]) -> list[float]:
    wanted = Counter(query)
    matches = [Counter(filter(wanted.__contains__, text)) for text in texts]
    holding = Counter(term for match in matches for term in match)
    weights = {
        term: rarity(count, len(texts)) * math.sqrt(wanted[term]) for term, count in holding.items()
    }
    usual_length = sum(map(len, texts)) / max(len(texts), 1) or 1
    scores = []
    for text, match in zip(texts, matches, strict=True):
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(text) / usual_length)
        scores.append(sum(weights[term] * n / (n + damping) for term, n in match.items()))
    return scores
