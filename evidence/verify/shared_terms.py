"""Ranks a few passages by the terms that they share with a sentence, with no index to build."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from models.evidence import Passage
from retrieval.ranking import rarity
from text.language import guess_language
from text.terms import terms

_SAMPLED = 10  # passages
_SAMPLE = 500  # characters


@lru_cache(maxsize=16_384)
def term_set(text: str, language: str | None = None) -> frozenset[str]:
    return frozenset(terms(text, language))


def language_of(passages: Sequence[Passage]) -> str:
    return guess_language(" ".join(each.text for each in passages[:_SAMPLED])[:_SAMPLE])


def by_shared_terms(sentence: str, passages: Sequence[Passage], language: str) -> list[Passage]:
    """Those that share any, best first. A term weighs more the fewer of them have it."""
    wanted = term_set(sentence, language)
    shared = [
        wanted & term_set(each.text, language) | wanted & term_set(each.heading, language)
        for each in passages
    ]
    holding = Counter(term for each in shared for term in each)
    scores = [sum(rarity(holding[t], len(passages)) for t in sorted(each)) for each in shared]
    return [
        passages[at] for at in sorted(range(len(scores)), key=lambda at: -scores[at]) if scores[at]
    ]
