"""The passages of a source that bear on a claim."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from math import fsum

from evidence.checks import Grounds, Particulars, implied_calculation
from evidence.claims import Claim
from evidence.quotations import is_verbatim
from models.evidence import Document, Passage
from sources.ranking import rank, rarity
from sources.text import terms

_BEST = 3
_SEARCHED = 60  # passages of each source in which a missing figure or quotation is looked for
_MOST_ADDED = 4
_MOST_FOR_WORDS = 3


class Shelf:
    """One source, ready to be searched for many claims."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def ranked(self, claim: str) -> list[Passage]:
        """A claim in another language may match nothing, and then the opening has to do."""
        wanted, passages = set(terms(claim)), self.document.passages
        if len(passages) > _SEARCHED * 4:
            shared = [wanted & each for each in self._terms]
            holding = Counter(term for each in shared for term in each)
            scores = [fsum(rarity(holding[term], len(shared)) for term in each) for each in shared]
            order = sorted(range(len(passages)), key=lambda at: -scores[at])
            passages = [passages[at] for at in order[: _SEARCHED * 4]]
        return rank(claim, passages, limit=_SEARCHED) or self.document.passages[:_SEARCHED]

    def grounds(self, passage: Passage) -> Grounds:
        return Grounds.cited([passage], {passage.source_id: self.document.source})

    @cached_property
    def _terms(self) -> list[set[str]]:
        return [set(terms(passage.text)) for passage in self.document.passages]


def claim_with_passages(text: str, shelves: Sequence[Shelf]) -> Claim:
    passages = _bearing(text, shelves)
    sources = {shelf.document.source.id: shelf.document.source for shelf in shelves}
    return Claim(text, passages, implied_calculation(text, Grounds.cited(passages, sources)))


def _bearing(claim: str, shelves: Sequence[Shelf]) -> list[Passage]:
    """Each source's best matches, then those with a word, figure or quotation still missing."""
    rankings = [(shelf, shelf.ranked(claim)) for shelf in shelves]
    verbatim = [
        found
        for _, ranking in rankings
        if (found := next((each for each in ranking[:10] if is_verbatim(claim, each.text)), None))
    ]
    if verbatim:
        return verbatim
    each_gives = max(1, _BEST + 1 - len(shelves))
    chosen = [passage for _, ranking in rankings for passage in ranking[:each_gives]]
    others = [passage for _, ranking in rankings for passage in ranking[each_gives:]]
    chosen += _with_missing_words(claim, chosen, others)
    sources = {shelf.document.source.id: shelf.document.source for shelf in shelves}
    held = Grounds.cited(chosen, sources)
    missing, most = held.lacks(Particulars.of(claim)), len(chosen) + _MOST_ADDED
    for shelf, ranking in rankings:
        for passage in ranking[each_gives:]:
            if not missing or len(chosen) == most:
                return chosen
            with_it = Grounds.joined([held, shelf.grounds(passage)])
            if (left := with_it.lacks(missing)) != missing:
                chosen, held, missing = [*chosen, passage], with_it, left
    return chosen


def _with_missing_words(claim: str, chosen: list[Passage], others: list[Passage]) -> list[Passage]:
    """A claim often joins facts from far apart, and the lesser one matches few of its words."""
    missing = set(terms(claim)).difference(*(terms(passage.text) for passage in chosen))
    offers = [(passage, missing.intersection(terms(passage.text))) for passage in others if missing]
    added: list[Passage] = []
    while offers and len(added) < _MOST_FOR_WORDS:
        passage, words = max(offers, key=lambda offer: len(offer[1] & missing))
        if not words & missing:
            break
        added.append(passage)
        missing -= words
    return added
