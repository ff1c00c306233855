"""Searching the file index: what is indexed of a passage, and which passages a query finds.

SQLite's own score only picks the candidates: it counts terms in every folder ever indexed, and
gives no weight to a term that half the passages hold, which in a few files is most terms.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate

from models.evidence import Document, Passage
from retrieval.collection import by_source
from retrieval.index_database import CHOSEN_MATCHES, IndexDatabase
from retrieval.index_rows import unpack_passage
from retrieval.query import Term
from retrieval.ranking import (
    Queries,
    Ranker,
    TextTerms,
    Weights,
    best_passages,
    passage_terms,
    weigh,
)

_CANDIDATES = 200
MOST_SCORED = 20_000  # matches; beyond them, a candidate needs one of the rarer terms


def indexed_terms(document: Document) -> Iterator[tuple[str, str, str]]:
    """For each passage the columns body, heading and title: terms with spaces between them."""
    source = document.source
    for body, heading, names, _ in passage_terms(document.passages, {source.id: source.names}):
        yield " ".join(body), " ".join(heading), " ".join(names)


class FileSearch:
    """The chosen files, or those of them with the source ids `within`. For one search."""

    def __init__(self, database: IndexDatabase, within: Iterable[str] | None = None) -> None:
        self._database = database
        self._scope = "" if within is None else "AND source_id IN (SELECT value FROM json_each(?))"
        self._ids = [] if within is None else [json.dumps([*within])]
        self.starting_with = cache(self._starting_with)
        self.holding = cache(self._holding)

    def weigh(self, queries: Queries) -> Weights:
        size = f"SELECT total(size) FROM chosen WHERE true {self._scope}"
        return weigh(queries, self, self._count(size, *self._ids))

    def search(self, queries: Queries, limit: int) -> list[Document]:
        """Each text once. One source gets over two thirds only if no other wants them."""
        weights = self.weigh(queries)
        passages, entries = self._candidates(weights, max(_CANDIDATES, 2 * limit))
        scores = Ranker(entries).scores(weights)
        distinct: dict[tuple[str, str], Passage] = {}
        for passage in best_passages(passages, scores):
            distinct.setdefault((passage.heading, passage.text), passage)
        taken: Counter[str] = Counter()

        def is_surplus(passage: Passage) -> bool:
            taken[passage.source_id] += 1
            return taken[passage.source_id] > max(limit * 2 // 3, 1)

        return by_source(sorted(distinct.values(), key=is_surplus)[:limit], self._database.source)

    def _starting_with(self, prefix: str) -> Sequence[str]:
        query = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        rows = self._database.connection.execute(query, (prefix, prefix + "\U0010ffff"))
        return [term for (term,) in rows]

    def _holding(self, term: Term) -> int:
        query = f"SELECT count(*) FROM {CHOSEN_MATCHES} {self._scope}"
        return self._count(query, _any_of(term.forms), *self._ids)

    def _candidates(
        self, terms: Collection[Term], limit: int
    ) -> tuple[list[Passage], list[TextTerms]]:
        """Those with the best BM25 score; over half from one file only if no other wants them."""
        exists = "SELECT EXISTS (SELECT 1 FROM passages WHERE passages MATCH ?)"
        forms = {form for term in terms for form in term.forms}
        # Most forms are of languages that no file is in, and each would slow the scoring.
        if not (known := [form for form in forms if self._count(exists, _any_of([form]))]):
            return [], []
        rare = {form for term in _rarest(terms) for form in term.forms}.intersection(known)
        # The plus keeps SQLite from running the whole match again for each of those rows.
        narrowing = "AND +passages.rowid IN (SELECT rowid FROM passages WHERE passages MATCH ?)"
        needed = [_any_of(rare)] if rare and sum(t.holding for t in terms) > MOST_SCORED else []
        rows = self._database.connection.execute(
            f"""
            WITH scored AS MATERIALIZED (
                SELECT passages.rowid AS id, url, bm25(passages, 1, 2, 1) AS score
                FROM {CHOSEN_MATCHES} {self._scope} {narrowing * len(needed)}
            ), best AS (
                SELECT * FROM (
                    SELECT *, row_number() OVER (PARTITION BY url ORDER BY score, id) AS place
                    FROM scored
                ) ORDER BY place > ?, score, url, id LIMIT ?
            )
            SELECT passage, body, heading, title
            FROM best CROSS JOIN passages ON passages.rowid = best.id ORDER BY url, best.id
            """,
            (_any_of(known), *self._ids, *needed, limit // 2, limit),
        ).fetchall()
        passages = [unpack_passage(row[0]) for row in rows]
        return passages, [
            TextTerms(body.split(), heading.split(), names.split(), passage.kind == "table")
            for passage, (_, body, heading, names) in zip(passages, rows, strict=True)
        ]

    def _count(self, query: str, *parameters: str) -> int:
        return int(self._database.connection.execute(query, parameters).fetchone()[0])


def _rarest(terms: Iterable[Term]) -> list[Term]:
    """Those that pick the candidates, so that a search of a large index stays quick."""
    held = sorted((term for term in terms if term.holding), key=lambda term: term.holding)
    totals = accumulate(term.holding for term in held)
    return [term for term, n in zip(held, totals, strict=True) if n <= MOST_SCORED] or held[:1]


def _any_of(forms: Iterable[str]) -> str:
    return " OR ".join(f'"{form}"' for form in sorted(forms))
