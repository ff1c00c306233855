"""The passages of a source that bear on a claim."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from evidence.claims import Claim
from evidence.facts import ClaimFacts, SourceFacts
from evidence.figures.calculation import numbers_in
from evidence.verbatim import stands_whole
from evidence.verify.relevant_tables import RowIndex, for_figures, scale_passage
from evidence.verify.shared_terms import by_shared_terms, language_of, term_set
from models.evidence import Document, Passage
from retrieval.ranking import Ranker

_BEST = 3
_FEW = 12  # passages of a chunk, for which a ranker is not worth its time
_SEARCHED = 60  # passages of each source in which a missing figure or quotation is looked for
_MOST_ADDED = 4
_MOST_FOR_WORDS = 3
_WORDS_OF_A_PART = 12
_BEST_FOR_A_PART = 3
_MOST_PARTS = 10
_REPEATED = 0.9  # the share of its terms that a near copy has in common with another passage


class SourceIndex:
    """One source, ready to be searched for many claims."""

    def __init__(self, document: Document, whole: Document | None = None) -> None:
        self.document = document
        self._whole = whole or document  # of which `document` may be a few pages
        self._narrowed: dict[frozenset[str], SourceIndex | None] = {}
        self._facts: dict[str, SourceFacts] = {}
        self._scales: dict[str, Passage | None] = {}

    def ranked(self, claim: str) -> list[Passage]:
        """A claim in another language may match nothing, and then the opening has to do."""
        passages = self.document.passages
        if len(passages) == 1:
            return passages
        if self.document.source.given and len(passages) <= _FEW:
            return by_shared_terms(claim, passages, self._language) or passages
        return [passages[at] for at in self._ranker.best(claim, _SEARCHED)] or passages[:_SEARCHED]

    def on_pages(self, pages: Collection[str]) -> "SourceIndex | None":
        """Only the pages with these printed numbers, or else the file's own, or these slides."""
        key = frozenset(pages)
        if key not in self._narrowed:
            everything = self.document.passages
            passages = (
                [each for each in everything if (each.page_label or str(each.page)) in key]
                or [each for each in everything if str(each.page) in key]
                or [each for each in everything if (each.place or "").removeprefix("slide ") in key]
            )
            part = self.document.model_copy(update={"passages": passages})
            self._narrowed[key] = SourceIndex(part, self.document) if passages else None
        return self._narrowed[key]

    def facts(self, passage: Passage) -> SourceFacts:
        if passage.id not in self._facts:
            self._facts[passage.id] = SourceFacts.of_passage(passage, self.with_scale(passage))
        return self._facts[passage.id]

    def with_scale(self, passage: Passage) -> list[Passage]:
        """The passage, and for a table the one that says what it counts in."""
        if passage.id not in self._scales:
            self._scales[passage.id] = scale_passage(passage, self._whole)
        return [passage, *filter(None, [self._scales[passage.id]])]

    @cached_property
    def rows(self) -> RowIndex:
        return RowIndex(self.document.passages)

    @cached_property
    def _language(self) -> str:
        return language_of(self.document.passages)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker.of_passages(self.document.passages)


def claim_with_passages(
    text: str, source_indexes: Sequence[SourceIndex], calculations: Sequence[str] = ()
) -> Claim:
    """The inputs of its `calculations` are looked for like its own figures."""
    inputs = (f"{number:,f}" for each in calculations for number in numbers_in(each))
    passages = _relevant(" ; ".join([text, *inputs]), source_indexes)
    further = partial(_for_each_part, text, source_indexes)
    return Claim(text, passages, is_outside=True, find_further=further)


def _for_each_part(
    claim: str, source_indexes: Sequence[SourceIndex], chosen: Sequence[Passage]
) -> list[Passage]:
    """The best for each run of the claim's words, then the second best, without near copies."""
    words, step = claim.split(), _WORDS_OF_A_PART // 2
    starts = range(0, max(len(words) - step, 1), step)[:_MOST_PARTS]
    rankings = [
        [index.with_scale(each) for each in index.ranked(part)[:_BEST_FOR_A_PART]]
        for part in (" ".join(words[start : start + _WORDS_OF_A_PART]) for start in starts)
        for index in source_indexes
    ]
    found, claimed = list(chosen), term_set(claim)
    for place in range(_BEST_FOR_A_PART):
        for passage in (e for ranking in rankings for each in ranking[place:][:1] for e in each):
            if not any(_repeats(passage, other, claimed) for other in found):
                found.append(passage)
    return found[len(chosen) :]


def _repeats(passage: Passage, other: Passage, claimed: frozenset[str]) -> bool:
    own = term_set(passage.text)
    new = own - term_set(other.text)
    return not new & claimed and len(new) <= (1 - _REPEATED) * len(own)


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
    claimed = ClaimFacts.of(claim)
    if not claimed:
        return chosen
    indexes = {each.document.source.id: each for each in source_indexes}
    if claimed.amounts:
        tables = (table for index in source_indexes for table in index.rows.named_by(claim))
        offered = {each.id: each for each in [*chosen, *tables, *others]}.values()
        offers = [(each, indexes[each.source_id].facts(each)) for each in offered]
        chosen = [*for_figures(claim, offers), *chosen]
        chosen = [found for each in chosen for found in indexes[each.source_id].with_scale(each)]
        chosen = list({each.id: each for each in chosen}.values())
    if any(len(each.document.passages) > _SEARCHED for each in source_indexes):
        # In a long source, an amount that is unrelated to the claim would be there by chance.
        claimed = replace(claimed, figures=[e for e in claimed.figures if not e.is_amount])
    return chosen + _with_missing_facts(claimed, chosen, others, indexes)


def _with_missing_facts(
    claimed: ClaimFacts,
    chosen: list[Passage],
    others: list[Passage],
    indexes: Mapping[str, SourceIndex],
) -> list[Passage]:
    sources = {source_id: index.document.source for source_id, index in indexes.items()}
    held = SourceFacts.cited(chosen, sources)
    missing = held.lacks(claimed)
    added: list[Passage] = []
    for passage in others:
        if not missing or len(added) == _MOST_ADDED:
            break
        own = [indexes[passage.source_id].facts(passage), SourceFacts.of(passage.heading)]
        with_it = SourceFacts.joined([held, *own])
        if (left := with_it.lacks(missing)) != missing:
            added, held, missing = [*added, passage], with_it, left
    return added


def _with_missing_words(claim: str, chosen: list[Passage], others: list[Passage]) -> list[Passage]:
    """A claim often joins facts from far apart, and the lesser one matches few of its words."""
    if not others:
        return []
    missing = set(term_set(claim)).difference(*(term_set(passage.text) for passage in chosen))
    offers = [
        (passage, missing.intersection(term_set(passage.text))) for passage in others if missing
    ]
    added: list[Passage] = []
    while offers and len(added) < _MOST_FOR_WORDS:
        passage, words = max(offers, key=lambda offer: len(offer[1] & missing))
        if not words & missing:
            break
        added.append(passage)
        missing -= words
    return added
