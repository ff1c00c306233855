"""The one ranker: BM25 over a text, its heading and the names of its source."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, Self

from models.evidence import Passage
from retrieval.query import Term, Vocabulary, query_terms
from text.language import latin_language, main_language
from text.normalising import comparable
from text.terms import terms

Queries = str | Sequence[str]  # several are searched as one, and their scores add up
Weights = dict[Term, float]

_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_HEADING_WEIGHT = 2
_SECTION_WEIGHT = 0.4


class Entry(NamedTuple):
    """The terms of a text, of its heading and of its source's names."""

    body: Sequence[str]
    heading: Sequence[str] = ()
    names: Sequence[str] = ()


class Ranker:
    """Texts, made ready for any number of queries."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = list(entries)
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        for at, (body, heading, names) in enumerate(self.entries):
            for term, count in Counter([*body, *[*heading] * _HEADING_WEIGHT, *names]).items():
                self._counts[term][at] = count
        lengths = [len(entry.body) for entry in self.entries]
        usual = sum(lengths) / max(len(lengths), 1) or 1
        self._damping = [
            _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length / usual)
            for length in lengths
        ]

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> Self:
        return cls(map(Entry, map(terms, texts, languages_of(texts))))

    @classmethod
    def of_passages(cls, passages: Sequence[Passage], names: Mapping[str, str] = {}) -> Self:
        """`names` are what each source is known by, by its id."""
        return cls(entries_of(passages, names))

    def best(self, queries: Queries, limit: int | None = None) -> list[int]:
        """The places of the texts that match, best first."""
        return best_first(self.scores(self.weigh(queries)))[:limit]

    def weigh(self, queries: Queries) -> Weights:
        return weigh(queries, self, len(self.entries))

    def scores(self, weights: Weights) -> dict[int, float]:
        """Of the texts that match, by their places."""
        scores: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for at, count in self.counts(term).items():
                scores[at] += weight * count / (count + self._damping[at])
        return dict(scores)

    def counts(self, term: Term) -> Counter[int]:
        """How often each text has the term, by its place."""
        counts: Counter[int] = Counter()
        for form in term.forms:
            first, *rest = form.split()
            found = self._counts.get(first, {})
            if not rest:
                counts.update(found)
                continue
            for at in set(found).intersection(*(self._counts.get(each, ()) for each in rest)):
                counts[at] += sum(f" {' '.join(x)} ".count(f" {form} ") for x in self.entries[at])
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
        return sorted(self._counts)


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
    scores = with_sections(ranker.scores(ranker.weigh(queries)), passages)
    distinct: dict[str, Passage] = {}
    taken: Counter[str] = Counter()
    for passage in (passages[at] for at in best_first(scores)):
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
            term = by_forms.setdefault(term.forms, term)
            weights[term] = weights.get(term, 0) + rarity(vocabulary.holding(term), among)
    return weights


def rarity(holding: int, among: int) -> float:
    """The weight of a term that `holding` of `among` texts contain."""
    return math.log(1 + (among - holding + 0.5) / (holding + 0.5))


def with_sections(scores: Mapping[int, float], passages: Sequence[Passage]) -> dict[int, float]:
    """A passage gains from its section's best one, as an answer often lies beside the match."""

    def section(at: int) -> tuple[str, str | int]:
        return passages[at].source_id, passages[at].heading or at

    best = {section(at): scores[at] for at in sorted(scores, key=scores.__getitem__)}
    return {at: score + _SECTION_WEIGHT * best[section(at)] for at, score in scores.items()}


def best_first(scores: Mapping[int, float]) -> list[int]:
    return sorted(scores, key=lambda at: (-scores[at], at))


def entries_of(passages: Sequence[Passage], names: Mapping[str, str]) -> Iterator[Entry]:
    @cache
    def label(text: str, language: str) -> list[str]:
        return terms(text, language)

    for passage, language in zip(passages, passage_languages(passages), strict=True):
        yield Entry(
            terms(passage.text, language),
            label(f"{passage.heading}\n{passage.place or ''}", language),
            [*dict.fromkeys(label(names.get(passage.source_id, ""), language))],
        )


def passage_languages(passages: Sequence[Passage]) -> list[str]:
    """Code looks like any language, and is taken to be in that of the prose around it."""
    return languages_of([each.text if each.kind != "code" else "" for each in passages])


def languages_of(texts: Sequence[str]) -> list[str]:
    """A text that does not show its language is taken to be in that of most others."""
    own = [latin_language(text) for text in texts]
    usual = main_language(own)
    return [language or usual for language in own]
