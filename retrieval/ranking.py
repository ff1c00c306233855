"""Ranks texts by BM25 over their words, headings and source names, with a bonus for word pairs."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, pairwise
from typing import NamedTuple, Self

from models.evidence import Passage
from retrieval.query import Term, Vocabulary, query_terms
from retrieval.word_lists import is_keyword_index
from text.language import latin_language, main_language
from text.normalising import comparable
from text.terms import terms

Queries = str | Sequence[str]  # several are searched as one, and their scores add up
Weights = dict[Term, float]

_SATURATION = 1.0
_LENGTH_PENALTY = 0.4
_HEADING_WEIGHT = 2
_PAIR_WEIGHT = 0.3
_TABLE_WEIGHT = 1.2  # a table names its subject once, where prose repeats it
_KEYWORD_INDEX_WEIGHT = 0.5  # a book's index has every keyword, and states nothing
_MOST_SCORED_FOR_PAIRS = 100  # only in the best texts does the order of words count
_MEANING_WEIGHT = 0.8


class TextTerms(NamedTuple):
    """The terms of a text, of its heading and of its source's names."""

    body: Sequence[str]
    heading: Sequence[str] = ()
    names: Sequence[str] = ()
    is_table: bool = False

    @property
    def fields(self) -> tuple[Sequence[str], ...]:
        return self.body, self.heading, self.names

    def count_of(self, form: str) -> int:
        """Of a term or a phrase. In the heading it counts for more."""
        if " " in form:
            body, heading, names = (
                f" {' '.join(each)} ".count(f" {form} ") for each in self.fields
            )
        else:
            body, heading, names = (
                self.body.count(form),
                self.heading.count(form),
                self.names.count(form),
            )
        return body + _HEADING_WEIGHT * heading + names


class Ranker:
    """Texts, made ready for any number of queries."""

    def __init__(self, entries: Iterable[TextTerms]) -> None:
        self.entries = list(entries)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for at, entry in enumerate(self.entries):
            for term in {*entry.body, *entry.heading, *entry.names}:
                self._holders[term].append(at)
        lengths = [len(entry.body) for entry in self.entries]
        usual = sum(lengths) / max(len(lengths), 1) or 1
        self._damping = [
            _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / usual)
            for length in lengths
        ]

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> Self:
        return cls(map(TextTerms, map(terms, texts, languages_of(texts))))

    @classmethod
    def of_passages(cls, passages: Sequence[Passage], names: Mapping[str, str] = {}) -> Self:
        """`names` are what each source is known by, by its id."""
        return cls(passage_terms(passages, names))

    def best(self, queries: Queries, limit: int | None = None) -> list[int]:
        """The places of the texts that match, best first."""
        return best_first(self.scores(self.weigh(queries)))[:limit]

    def weigh(self, queries: Queries) -> Weights:
        return weigh(queries, self, len(self.entries))

    def scores(self, weights: Weights) -> dict[int, float]:
        """Of the texts that match, by their places."""
        scores: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for at, strength in self.strengths(term).items():
                scores[at] += weight * strength
        words = [term for term in weights if not term.is_phrase]
        places = {form: place for place, term in enumerate(words) for form in term.forms}
        own = [weights[term] for term in words]
        for at in best_first(scores)[:_MOST_SCORED_FOR_PAIRS]:
            own_terms = enumerate(chain.from_iterable(self.entries[at].fields))
            found = [(n, places[each]) for n, each in own_terms if each in places]
            scores[at] += _PAIR_WEIGHT * _in_pairs(found, own)
        return {
            at: score * (_TABLE_WEIGHT if self.entries[at].is_table else 1)
            for at, score in scores.items()
        }

    def strengths(self, term: Term) -> dict[int, float]:
        """From 0 to 1, by how often a text has the term and how long it is."""
        return {at: n / (n + self._damping[at]) for at, n in self.counts(term).items()}

    def held(self, wanted: Iterable[Term]) -> list[frozenset[Term]]:
        """For each text, those of the terms that it has."""
        counts = {term: self.counts(term) for term in wanted}
        places = range(len(self.entries))
        return [frozenset(term for term in counts if at in counts[term]) for at in places]

    def counts(self, term: Term) -> Counter[int]:
        """How often each text has the term, by its place."""
        counts: Counter[int] = Counter()
        for form in term.forms:
            first, *rest = form.split()
            if first not in self._holders:
                continue
            for at in set(self._holders[first]).intersection(
                *(self._holders.get(each, ()) for each in rest)
            ):
                counts[at] += self.entries[at].count_of(form)
        return +counts

    def holding(self, term: Term) -> int:
        # Not by their sources' names alone: search results have the query in their titles, which
        # would make its main words seem too common to matter.
        counts = self.counts(term)
        named = sum(
            n == 1 and not term.forms.isdisjoint(self.entries[at].names) for at, n in counts.items()
        )
        return max(len(counts) - named, bool(counts))

    def starting_with(self, prefix: str) -> Sequence[str]:
        known = self._sorted_terms
        return known[bisect_left(known, prefix) : bisect_left(known, prefix + "\U0010ffff")]

    @cached_property
    def _sorted_terms(self) -> list[str]:
        return sorted(self._holders)


def rank(queries: Queries, texts: Sequence[str], *, limit: int | None = None) -> list[int]:
    """The places of the texts that match, best first."""
    return Ranker.of_texts(texts).best(queries, limit)


def rank_passages(
    queries: Queries,
    passages: Sequence[Passage],
    *,
    titles: Mapping[str, str] = {},
    limit: int | None = None,
    per_source: int | None = None,
) -> list[Passage]:
    """The passages that match, best first, each text once. `titles` are by source id."""
    ranker = Ranker.of_passages(passages, titles)
    scores = ranker.scores(ranker.weigh(queries))
    distinct: dict[str, Passage] = {}
    taken: Counter[str] = Counter()
    for passage in best_passages(passages, scores):
        if len(distinct) == limit:
            break
        text = comparable(passage.text)
        if text not in distinct and taken[passage.source_id] != per_source:
            distinct[text] = passage
            taken[passage.source_id] += 1
    return [*distinct.values()]


def weigh(queries: Queries, vocabulary: Vocabulary, among: int) -> Weights:
    """The terms to look for in `among` texts. The fewer hold one, the more it weighs."""
    weights: Weights = {}
    by_forms: dict[frozenset[str], Term] = {}
    for query in [queries] if isinstance(queries, str) else queries:
        for term in query_terms(query, vocabulary):
            if term.forms not in by_forms:
                by_forms[term.forms] = term._replace(holding=vocabulary.holding(term))
            counted = by_forms[term.forms]
            weights[counted] = weights.get(counted, 0) + rarity(counted.holding, among)
    return weights


def rarity(holding: int, among: int) -> float:
    """The weight of a term that `holding` of `among` texts contain."""
    return math.log(1 + (among - holding + 0.5) / (holding + 0.5))


def fused(scores: Mapping[int, float], closeness: Mapping[int, float]) -> dict[int, float]:
    """Scores by words, as shares of the best, together with closeness in meaning if it is known."""
    best = max(scores.values(), default=1)
    weight = _MEANING_WEIGHT if closeness else 0
    return {
        at: (1 - weight) * scores.get(at, 0) / best + weight * max(closeness.get(at, 0), 0)
        for at in {*scores, *closeness}
    }


def best_first(scores: Mapping[int, float]) -> list[int]:
    return sorted(scores, key=lambda at: (-scores[at], at))


def best_passages(passages: Sequence[Passage], scores: Mapping[int, float]) -> list[Passage]:
    """Those with a score, best first. A part of a book's index counts for less."""
    weighed = {
        at: score * (_KEYWORD_INDEX_WEIGHT if is_keyword_index(passages[at]) else 1)
        for at, score in scores.items()
    }
    return [passages[at] for at in best_first(weighed)]


def passage_terms(passages: Sequence[Passage], names: Mapping[str, str]) -> Iterator[TextTerms]:
    @cache
    def label(text: str, language: str) -> list[str]:
        return terms(text, language)

    for passage, language in zip(passages, passage_languages(passages), strict=True):
        yield TextTerms(
            terms(passage.text, language),
            label(f"{passage.heading}\n{passage.place or ''}", language),
            [*dict.fromkeys(label(names.get(passage.source_id, ""), language))],
            passage.kind == "table",
        )


def passage_languages(passages: Sequence[Passage]) -> list[str]:
    """Code looks like any language, and is taken to be in that of the prose around it."""
    return languages_of([each.text if each.kind != "code" else "" for each in passages])


def languages_of(texts: Sequence[str]) -> list[str]:
    """A text that does not show its language is taken to be in that of most others."""
    own = [latin_language(text) for text in texts]
    usual = main_language(own)
    return [language or usual for language in own]


def _in_pairs(found: list[tuple[int, int]], weights: list[float]) -> float:
    """The weight of the words that follow each other as they do in the query.

    `found` has the place of each match in the text, and of its word in the query.
    """
    firsts = {word for (at, word), following in pairwise(found) if following == (at + 1, word + 1)}
    return sum(min(weights[word : word + 2]) for word in sorted(firsts))
