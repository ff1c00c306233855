"""Searching the file index: what is indexed of a passage, and which passages a query finds."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache

from models.evidence import Document, Passage
from retrieval.index_database import CHOSEN_MATCHES, Database
from retrieval.index_rows import unpack_passage
from retrieval.ranking import rarity
from retrieval.scoring import Match, best_passages
from text.terms import terms

_CANDIDATES = 400
_MOST_TERMS = 64
_PHRASE = re.compile(r'"([^"]{1,200})"')


def indexed_terms(document: Document) -> Iterator[tuple[str, str, str]]:
    """For each passage the columns body, heading and title: terms with spaces between them."""

    @cache
    def label(text: str) -> str:
        return " ".join(dict.fromkeys(terms(text)))

    names = document.source.names
    for passage in document.passages:
        yield (
            " ".join(terms(passage.text)),
            label(f"{passage.heading} {passage.place or ''}"),
            label(names),
        )


def search_files(database: Database, query: str, limit: int) -> list[Document]:
    words = list(dict.fromkeys(terms(query)))[:_MOST_TERMS]
    quoted = map(terms, _PHRASE.findall(query)[:_MOST_TERMS])
    phrases = [" ".join(each) for each in quoted if len(each) > 1]
    matches = _matches(database.connection, [*words, *phrases], max(_CANDIDATES, 2 * limit))
    size = database.size()
    weights = {word: rarity(_holding(database.connection, word), size) for word in words}
    weights |= dict.fromkeys(phrases, sum(weights.values()))
    grouped: dict[str, list[Passage]] = {}
    for passage in best_passages(matches, weights, limit):
        grouped.setdefault(passage.source_id, []).append(passage)
    return [
        Document(source=source, passages=passages)
        for source_id, passages in grouped.items()
        if (source := database.source(source_id))
    ]


def _holding(connection: sqlite3.Connection, word: str) -> int:
    query = f"SELECT count(*) FROM {CHOSEN_MATCHES}"
    return int(connection.execute(query, (f'"{word}"',)).fetchone()[0])


def _matches(connection: sqlite3.Connection, words: Sequence[str], limit: int) -> list[Match]:
    """The passages with the best BM25 score, at most half of them from one file."""
    if not words:
        return []
    rows = connection.execute(
        f"""
        WITH scored AS MATERIALIZED (
            SELECT passages.rowid AS id, url, bm25(passages, 1, 2, 1) AS score
            FROM {CHOSEN_MATCHES}
        ), best AS (
            SELECT * FROM (
                SELECT *, row_number() OVER (PARTITION BY url ORDER BY score, id) AS place
                FROM scored
            ) WHERE place <= ? ORDER BY score, url, id LIMIT ?
        )
        SELECT passage, body, heading, title
        FROM best CROSS JOIN passages ON passages.rowid = best.id
        """,
        (" OR ".join(f'"{word}"' for word in words), limit // 2, limit),
    )
    return [Match(unpack_passage(row[0]), *map(str.split, row[1:])) for row in rows]
