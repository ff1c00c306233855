"""Which passages bear on a query: BM25 over their text, heading and source title."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from models.evidence import Passage
from text.terms import terms

_SATURATION = 1.2
_LENGTH_PENALTY = 0.6
_MOST_FIGURE_BONUS = 0.3
_FIGURE = re.compile(r"\d[\d.,]*")


def rank(
    query: str,
    passages: Sequence[Passage],
    *,
    titles: Mapping[str, str] = {},
    limit: int | None = None,
    per_source: int | None = None,
    prefer_figures: bool = False,
) -> list[Passage]:
    """The passages that match, best first, each text once. `titles` are by source id.

    With `prefer_figures`, a passage with numbers or dates wins among near equals.
    """
    bodies = [terms(passage.text) for passage in passages]
    labels = [f"{titles.get(each.source_id, '')}\n{each.heading}" for each in passages]
    label_terms = {label: list(dict.fromkeys(terms(label))) for label in labels}
    scores = _bm25(terms(query), bodies, [label_terms[label] for label in labels])
    if prefer_figures:
        scores = [score * _figure_bonus(each) for score, each in zip(scores, passages, strict=True)]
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


def _figure_bonus(passage: Passage) -> float:
    figures = len(_FIGURE.findall(passage.text))
    return 1 + _MOST_FIGURE_BONUS * figures / (figures + 1)


def _bm25(
    query: Iterable[str], texts: Sequence[list[str]], labels: Sequence[list[str]]
) -> list[float]:
    wanted = Counter(query)
    matches = [Counter(filter(wanted.__contains__, text)) for text in texts]
    # Without the labels: search results have the query in their titles, which would make its
    # main words seem too common to matter.
    holding = Counter(term for match in matches for term in match)
    weights = {term: rarity(holding[term], len(texts)) * math.sqrt(n) for term, n in wanted.items()}
    lengths = [len(text) + len(label) for text, label in zip(texts, labels, strict=True)]
    usual_length = sum(lengths) / max(len(texts), 1) or 1
    scores = []
    for match, label, length in zip(matches, labels, lengths, strict=True):
        match.update(filter(wanted.__contains__, label))
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / usual_length)
        scores.append(sum(weights[term] * n / (n + damping) for term, n in match.items()))
    return scores
