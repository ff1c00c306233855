"""The passages of a source that bear on a claim."""

from collections.abc import Sequence
from functools import cached_property

from evidence.checks import ClaimFacts, SourceFacts, implied_calculation
from evidence.claims import Claim
from evidence.verbatim import stands_whole
from models.evidence import Document, Passage
from retrieval.ranking import Ranker
from text.terms import terms

_BEST = 3
_SEARCHED = 60  # passages of each source in which a missing figure or quotation is looked for
_MOST_ADDED = 4
_MOST_FOR_WORDS = 3


class SourceIndex:
    """One source, ready to be searched for many claims."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def ranked(self, claim: str) -> list[Passage]:
        """A claim in another language may match nothing, and then the opening has to do."""
        passages = self.document.passages
        return [passages[at] for at in self._ranker.best(claim, _SEARCHED)] or passages[:_SEARCHED]

    def source_facts(self, passage: Passage) -> SourceFacts:
        return SourceFacts.cited([passage], {passage.source_id: self.document.source})

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker.of_passages(self.document.passages)


def claim_with_passages(text: str, source_indexes: Sequence[SourceIndex]) -> Claim:
    passages = _relevant(text, source_indexes)
    sources = {
        source_index.document.source.id: source_index.document.source
        for source_index in source_indexes
    }
    return Claim(text, passages, implied_calculation(text, SourceFacts.cited(passages, sources)))


def _relevant(claim: str, source_indexes: Sequence[SourceIndex]) -> list[Passage]:
    """Each source's best matches, then those with a word, figure or quotation still missing."""
    rankings = [(source_index, source_index.ranked(claim)) for source_index in source_indexes]
    verbatim = [
        found
        for _, ranking in rankings
        if (found := next((each for each in ranking[:10] if stands_whole(claim, each)), None))
    ]
    if verbatim:
        return verbatim
    each_gives = max(1, _BEST + 1 - len(source_indexes))
    chosen = [passage for _, ranking in rankings for passage in ranking[:each_gives]]
    others = [passage for _, ranking in rankings for passage in ranking[each_gives:]]
    chosen += _with_missing_words(claim, chosen, others)
    sources = {
        source_index.document.source.id: source_index.document.source
        for source_index in source_indexes
    }
    held = SourceFacts.cited(chosen, sources)
    missing, most = held.lacks(ClaimFacts.of(claim)), len(chosen) + _MOST_ADDED
    for source_index, ranking in rankings:
        for passage in ranking[each_gives:]:
            if not missing or len(chosen) == most:
                return chosen
            with_it = SourceFacts.joined([held, source_index.source_facts(passage)])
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
