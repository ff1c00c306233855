"""Passages, set against one question. Each is known by its place in the list."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

from agents.extractive.lines import QuotableLine, quotable_lines
from agents.extractive.question import names_in, without_framing
from documents.table_parts import cells_of
from models.evidence import PASSAGE_SEPARATOR, Passage, Source
from retrieval.query import Term, query_terms
from retrieval.ranking import Ranker, TextTerms, Weights, best_first, fused, passage_languages
from text.sentences import ends_sentence
from text.terms import terms

FEWEST_ENTRIES = 5
_CHARACTER_PAIR = re.compile(r"[^\x00-\u0dff]{2}")


class Matches:
    def __init__(
        self,
        question: str,
        passages: Sequence[Passage],
        sources: Mapping[str, Source],
        weights: Weights | None = None,
        closeness: Mapping[str, float] = {},
    ) -> None:
        """`weights` come from an index, which knows better than these passages what is rare.

        `closeness` is in meaning, by passage id.
        """
        self.question, self.passages, self.sources = question, passages, sources
        self.ranker = Ranker.of_passages(
            passages, {id_: each.names for id_, each in sources.items()}
        )
        self.weights = _shares(weights or self.ranker.weigh(without_framing(question)))
        self.held = self.ranker.held(self.weights)
        self.closeness = {at: closeness[p.id] for at, p in enumerate(passages) if p.id in closeness}
        self.languages = passage_languages(passages)
        self.lines = cache(self._lines)

    @cached_property
    def scores(self) -> dict[int, float]:
        """Best first."""
        scores = fused(self.ranker.scores(self.weights), self.closeness)
        return {at: scores[at] for at in best_first(scores)}

    @cached_property
    def names(self) -> list[frozenset[Term]]:
        """The terms of each name in the question."""
        words = ({term.word for term in query_terms(name)} for name in names_in(self.question))
        found = (frozenset(term for term in self.weights if term.word in own) for own in words)
        return [name for name in found if name]

    def source(self, at: int) -> Source:
        return self.sources[self.passages[at].source_id]

    def share(self, held: Iterable[Term]) -> float:
        """How much of the question these terms are, from 0 to 1."""
        return sum(self.weights[term] for term in set(held))

    def held_by_context(self, at: int) -> frozenset[Term]:
        """The terms that go for every line: in its heading, its source's names or its columns."""
        passage, entry = self.passages[at], self.ranker.entries[at]
        table = cells_of(passage) if passage.kind == "table" else None
        above = " ".join([table.caption, *table.columns]) if table else passage.lead_in
        context = TextTerms(terms(above, self.languages[at]), entry.heading, entry.names)
        return Ranker([context]).held(self.weights)[0]

    def lists_contents(self, at: int) -> bool:
        """Whether it only names things: many lines, none a sentence or a label with its value."""
        entries = self.passages[at].text.split(PASSAGE_SEPARATOR)
        return (
            len(entries) >= FEWEST_ENTRIES
            and not any(ends_sentence(each) or ":" in each for each in entries)
            and self.share(self.held_by_context(at))
            < 0.5  # or else it is the list that was asked for
        )

    def _lines(self, at: int) -> list[QuotableLine]:
        return quotable_lines(self.passages[at], self.weights, self.languages[at])


def _shares(weights: Weights) -> Weights:
    """The weights, scaled to add up to 1.

    Chinese and Japanese are indexed by pairs of characters. A pair that no passage has, beside one
    that some passage has, spans two words, and is dropped.
    """
    asked = [*weights]
    kept = {
        term: weights[term]
        for place, term in enumerate(asked)
        if term.holding
        or not _CHARACTER_PAIR.fullmatch(term.word)
        or not any(each.holding for each in asked[max(place - 1, 0) : place + 2])
    }
    total = sum(kept.values())
    return {term: weight / total for term, weight in kept.items()}
