"""Which of several sources bear on a sentence.

Among many sources, most small numbers and years stand somewhere by chance. So sources are chosen
by the sentence's words, and one is added for a figure only if more than the figure speaks for it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evidence.facts import ClaimFacts, SourceFacts
from evidence.verbatim import stands_whole
from evidence.verify.shared_terms import term_set
from models.evidence import Document, Source
from retrieval.ranking import rarity
from text.sentences import split_sentences

_DIGIT = re.compile(r"\d")
_PASSAGES_FOR_WORDS = 3  # of each source
_MOST_SOURCES = 5
_FEWEST_NEW_WORDS, _LEAST_NEW_SHARE = 2, 0.25  # for which alone a source is added


class SourceMatch(NamedTuple):
    sources: list[Source]  # the best first
    share: float  # of the sentence's words and figures that they have
    others: list[Source]  # the others that have any


@dataclass(eq=False)
class _Candidate:
    """A source with its best passages, and the sentence's words that it has."""

    document: Document
    words: frozenset[str]

    @cached_property
    def facts(self) -> SourceFacts:
        source = self.document.source
        return SourceFacts.cited(self.document.passages, {source.id: source})


def match_sources(sentence: str, found: Sequence[Document], language: str) -> SourceMatch:
    """`found` are the passages that a search for the sentence gave, the best first."""
    for each in found:
        if any(stands_whole(sentence, passage) for passage in each.passages):
            return SourceMatch([each.source], 1, [])
    return _Matching(sentence, found, language).result() if found else SourceMatch([], 0, [])


class _Matching:
    def __init__(self, sentence: str, found: Sequence[Document], language: str) -> None:
        self._sentence, self._language = sentence, language
        self._claimed = ClaimFacts.of(sentence)
        self._words = frozenset(
            each for each in term_set(sentence, language) if not _DIGIT.search(each)
        )
        candidates = [_Candidate(each, self._words_in(each)) for each in found]
        self._holding = Counter(word for each in candidates for word in each.words)
        self._among = len(candidates)
        best, *self._others = sorted(candidates, key=lambda each: -self._weight(each.words))
        self._chosen = [best]

    def result(self) -> SourceMatch:
        missing = self._add_for_facts() if self._claimed else self._claimed
        self._add_for_words(missing)
        if missing.amounts:  # it may be computed from figures that stand apart
            least = self._weight(self._chosen[0].words) / 2
            alike = (e for e in self._others if self._weight(e.words) > least)
            self._chosen += [
                e for e in alike if e not in self._chosen and not self._gives(e, missing)
            ][:2]
        sources = [each.document.source for each in self._chosen[:_MOST_SOURCES]]
        facts = _count(self._claimed)
        share = (len(self._held) + facts - _count(missing)) / max(len(self._words) + facts, 1)
        return SourceMatch(sources, share, [each.document.source for each in self._others])

    def _add_for_facts(self) -> ClaimFacts:
        """Returns those that are still missing."""
        missing = self._chosen[0].facts.lacks(self._claimed)
        for candidate in self._others:
            if not missing:
                break
            given = self._gives(candidate, missing)
            if given > 1 or (given and not self._is_by_chance(candidate, missing)):
                missing = self._left_by(candidate, missing)
                self._chosen.append(candidate)
        return missing

    def _add_for_words(self, missing: ClaimFacts) -> None:
        fewest = max(_FEWEST_NEW_WORDS, len(self._words) * _LEAST_NEW_SHARE)
        fewest = min(fewest, len(self._chosen[0].words) or 1)
        for candidate in self._others:
            is_telling = len(candidate.words - self._held) >= fewest
            if is_telling and not (missing and self._gives(candidate, missing)):
                self._chosen.append(candidate)

    def _is_by_chance(self, candidate: _Candidate, missing: ClaimFacts) -> bool:
        """Whether a sentence that is closer to the claim has another figure of the same kind."""
        left = self._left_by(candidate, missing)
        kinds = set(_kinds(missing)) - set(_kinds(left)) or set(_kinds(missing))
        own = [
            words | self._shared(candidate.document.source.names)
            for text, words in self._sentences(candidate)
            if SourceFacts.of(text).lacks(missing) != missing
        ]
        if any(words - self._held for words in own):
            return False
        closest = max(map(self._weight, own or [candidate.words]))
        return any(
            kinds.intersection(_kinds(self._not_claimed(text)))
            for each in self._chosen
            for text, words in self._sentences(each)
            if self._weight(words) > closest
        )

    def _gives(self, candidate: _Candidate, missing: ClaimFacts) -> int:
        return _count(missing) - _count(self._left_by(candidate, missing))

    def _left_by(self, candidate: _Candidate, missing: ClaimFacts) -> ClaimFacts:
        """Beside those chosen, since one may give a date's day and another its year."""
        return SourceFacts.joined(each.facts for each in [*self._chosen, candidate]).lacks(missing)

    def _not_claimed(self, text: str) -> ClaimFacts:
        return SourceFacts.of(self._sentence).lacks(ClaimFacts.of(text))

    def _sentences(self, candidate: _Candidate) -> Iterator[tuple[str, frozenset[str]]]:
        """Each with the claim's words that it or its heading has. A table is one."""
        for passage in candidate.document.passages:
            for text in [passage.text] if passage.table else split_sentences(passage.text):
                yield text, self._shared(text, passage.heading)

    def _words_in(self, found: Document) -> frozenset[str]:
        best = found.passages[:_PASSAGES_FOR_WORDS]
        return self._shared(found.source.names, *(e.heading for e in best), *(e.text for e in best))

    def _shared(self, *texts: str) -> frozenset[str]:
        return frozenset().union(*(self._words & term_set(each, self._language) for each in texts))

    @property
    def _held(self) -> frozenset[str]:
        return frozenset().union(*(each.words for each in self._chosen))

    def _weight(self, words: Iterable[str]) -> float:
        return sum(rarity(self._holding[each], self._among) for each in sorted(words))


def _kinds(facts: ClaimFacts) -> Iterator[str]:
    """Figures of one kind could stand in each other's place."""
    if facts.dates:
        yield "date"
    for each in facts.figures:
        yield "date" if each.is_year else each.unit.dimension or each.after.casefold()


def _count(facts: ClaimFacts) -> int:
    return len(facts.quotations) + len(facts.dates) + len(facts.figures)
