"""Passages and their search terms in SQLite. It is only a cache of the files."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock

from models.evidence import Document, Passage, Source
from retrieval.scoring import Match
from text.terms import terms

_FILE_NAME = "files-2.sqlite"  # the number changes with the tables
_TABLES = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY, url TEXT UNIQUE, path BLOB, stamp TEXT,
        source TEXT, unread TEXT, size INTEGER
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(
        body, heading, title, passage UNINDEXED, tokenize = 'ascii'
    );
    CREATE TEMP TABLE chosen (url TEXT PRIMARY KEY, source_id TEXT UNIQUE);
"""
# A passage's row id is its file's id followed by its position, so a file is one range of rows.
_POSITION_BITS = 24
_CHOSEN_MATCHES = f"""
    passages CROSS JOIN files ON files.id = passages.rowid >> {_POSITION_BITS}
    CROSS JOIN chosen USING (url) WHERE passages MATCH ?
"""
_BUSY_SECONDS = 120


class Database:
    """Blocking, and for one thread. Searches see only the files that were chosen through it."""

    def __init__(self, folder: Path | None) -> None:
        if folder is None:
            self._connection = _connect(":memory:")
            return
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "files.lock"):  # turning WAL on does not wait for other processes
            try:
                self._connection = _connect(folder / _FILE_NAME)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                    raise
                for damaged in folder.glob(f"{_FILE_NAME}*"):
                    damaged.unlink()
                self._connection = _connect(folder / _FILE_NAME)

    def close(self) -> None:
        self._connection.close()

    def choose(self, files: Iterable[tuple[str, str]]) -> None:
        """Let searches see these files, each an address and its source id."""
        with self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO chosen VALUES (?, ?)", files)

    def lookup(self, url: str, stamp: str) -> tuple[Source | None, list[str]] | None:
        """The file's source if it was readable, and what was not. None if it must be read."""
        row = self._connection.execute(
            "SELECT source, unread FROM files WHERE url = ? AND stamp = ?", (url, stamp)
        ).fetchone()
        return row and (row[0] and Source.model_validate_json(row[0]), json.loads(row[1]))

    def put(
        self, url: str, path: bytes, stamp: str, document: Document | None, unread: list[str]
    ) -> None:
        source = document and document.source.model_dump_json(exclude_defaults=True)
        with self._writing():
            self._delete(url)
            file_id = self._connection.execute(
                "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (url, path, stamp, source, json.dumps(unread), document and len(document.passages)),
            ).lastrowid
            if document and file_id:
                self._connection.executemany(
                    "INSERT INTO passages (rowid, body, heading, title, passage)"
                    " VALUES (?, ?, ?, ?, ?)",
                    _rows(file_id, document),
                )

    def others(self) -> list[tuple[str, bytes]]:
        """The address and path of each stored file that was not chosen."""
        return self._connection.execute(
            "SELECT url, path FROM files WHERE url NOT IN (SELECT url FROM chosen)"
        ).fetchall()

    def remove(self, url: str) -> None:
        with self._writing():
            self._delete(url)

    def size(self) -> int:
        """How many passages the chosen files have."""
        query = "SELECT total(size) FROM chosen JOIN files USING (url)"
        return int(self._connection.execute(query).fetchone()[0])

    def holding(self, word: str) -> int:
        query = f"SELECT count(*) FROM {_CHOSEN_MATCHES}"
        return int(self._connection.execute(query, (f'"{word}"',)).fetchone()[0])

    def matches(self, words: Sequence[str], limit: int) -> list[Match]:
        """The passages with the best BM25 score, at most half of them from one file."""
        if not words:
            return []
        rows = self._connection.execute(
            f"""
            WITH scored AS MATERIALIZED (
                SELECT passages.rowid AS id, url, bm25(passages, 1, 2, 1) AS score
                FROM {_CHOSEN_MATCHES}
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
        return [
            Match(Passage.model_validate_json(row[0]), *map(str.split, row[1:])) for row in rows
        ]

    def source(self, source_id: str) -> Source | None:
        row = self._file(source_id)
        return row and Source.model_validate_json(row[1])

    def document(self, source_id: str) -> Document | None:
        if not (row := self._file(source_id)):
            return None
        stored = self._connection.execute(
            "SELECT passage FROM passages WHERE rowid BETWEEN ? AND ? ORDER BY rowid", _span(row[0])
        )
        return Document(
            source=Source.model_validate_json(row[1]),
            passages=[Passage.model_validate_json(passage) for (passage,) in stored],
            unread=json.loads(row[2]),
        )

    def _file(self, source_id: str) -> tuple[int, str, str] | None:
        row: tuple[int, str, str] | None = self._connection.execute(
            "SELECT id, source, unread FROM chosen JOIN files USING (url)"
            " WHERE source_id = ? AND source IS NOT NULL",
            (source_id,),
        ).fetchone()
        return row

    def _delete(self, url: str) -> None:
        old = self._connection.execute("SELECT id FROM files WHERE url = ?", (url,)).fetchone()
        if old:
            self._connection.execute("DELETE FROM files WHERE id = ?", old)
            self._connection.execute(
                "DELETE FROM passages WHERE rowid BETWEEN ? AND ?", _span(old[0])
            )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS)
    try:
        connection.executescript(_TABLES)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _span(file_id: int) -> Sequence[int]:
    return file_id << _POSITION_BITS, ((file_id + 1) << _POSITION_BITS) - 1


def _rows(file_id: int, document: Document) -> Iterator[tuple[int, str, str, str, str]]:
    @cache
    def label(text: str) -> str:
        return " ".join(dict.fromkeys(terms(text)))

    for passage in document.passages:
        yield (
            _span(file_id)[0] + passage.position,
            " ".join(terms(passage.text)),
            label(f"{passage.heading} {passage.place or ''}"),
            label(document.source.title),
            passage.model_dump_json(exclude_defaults=True),
        )
