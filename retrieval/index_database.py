"""Passages and their search terms in SQLite. It is only a cache of the files."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from models.evidence import Document, Source
from retrieval.index_rows import pack_passage, unpack_passage

_FILE_NAME = "files-3.sqlite"  # the number changes with the tables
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
CHOSEN_MATCHES = f"""
    passages CROSS JOIN files ON files.id = passages.rowid >> {_POSITION_BITS}
    CROSS JOIN chosen USING (url) WHERE passages MATCH ?
"""
_BUSY_SECONDS = 120


class Database:
    """Blocking, and for one thread. Searches see only the files that were chosen through it."""

    def __init__(self, folder: Path | None) -> None:
        if folder is None:
            self.connection = _connect(":memory:")
            return
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "files.lock"):  # turning WAL on does not wait for other processes
            try:
                self.connection = _connect(folder / _FILE_NAME)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                    raise
                for damaged in folder.glob(f"{_FILE_NAME}*"):
                    damaged.unlink()
                self.connection = _connect(folder / _FILE_NAME)

    def close(self) -> None:
        self.connection.close()

    def choose(self, files: Iterable[tuple[str, str]]) -> None:
        """Let searches see these files, each an address and its source id."""
        with self.connection:
            self.connection.executemany("INSERT OR IGNORE INTO chosen VALUES (?, ?)", files)

    def lookup(self, url: str, stamp: str) -> tuple[Source | None, list[str]] | None:
        """The file's source if it was readable, and what was not. None if it must be read."""
        row = self.connection.execute(
            "SELECT source, unread FROM files WHERE url = ? AND stamp = ?", (url, stamp)
        ).fetchone()
        return row and (row[0] and Source.model_validate_json(row[0]), json.loads(row[1]))

    def put(
        self,
        url: str,
        path: bytes,
        stamp: str,
        document: Document | None,
        terms: Iterable[tuple[str, str, str]],
        unread: list[str],
    ) -> None:
        source = document and document.source.model_dump_json(exclude_defaults=True)
        with self._writing():
            self._delete(url)
            file_id = self.connection.execute(
                "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (url, path, stamp, source, json.dumps(unread), document and len(document.passages)),
            ).lastrowid
            if document and file_id:
                self.connection.executemany(
                    "INSERT INTO passages (rowid, body, heading, title, passage)"
                    " VALUES (?, ?, ?, ?, ?)",
                    (
                        (_span(file_id)[0] + p.position, *t, pack_passage(p))
                        for p, t in zip(document.passages, terms, strict=True)
                    ),
                )

    def others(self) -> list[tuple[str, bytes]]:
        """The address and path of each stored file that was not chosen."""
        return self.connection.execute(
            "SELECT url, path FROM files WHERE url NOT IN (SELECT url FROM chosen)"
        ).fetchall()

    def remove(self, url: str) -> None:
        with self._writing():
            self._delete(url)

    def size(self) -> int:
        """How many passages the chosen files have."""
        query = "SELECT total(size) FROM chosen JOIN files USING (url)"
        return int(self.connection.execute(query).fetchone()[0])

    def source(self, source_id: str) -> Source | None:
        row = self._file(source_id)
        return row and Source.model_validate_json(row[1])

    def document(self, source_id: str) -> Document | None:
        if not (row := self._file(source_id)):
            return None
        stored = self.connection.execute(
            "SELECT passage FROM passages WHERE rowid BETWEEN ? AND ? ORDER BY rowid", _span(row[0])
        )
        return Document(
            source=Source.model_validate_json(row[1]),
            passages=[unpack_passage(passage) for (passage,) in stored],
            unread=json.loads(row[2]),
        )

    def _file(self, source_id: str) -> tuple[int, str, str] | None:
        row: tuple[int, str, str] | None = self.connection.execute(
            "SELECT id, source, unread FROM chosen JOIN files USING (url)"
            " WHERE source_id = ? AND source IS NOT NULL",
            (source_id,),
        ).fetchone()
        return row

    def _delete(self, url: str) -> None:
        old = self.connection.execute("SELECT id FROM files WHERE url = ?", (url,)).fetchone()
        if old:
            self.connection.execute("DELETE FROM files WHERE id = ?", old)
            self.connection.execute(
                "DELETE FROM passages WHERE rowid BETWEEN ? AND ?", _span(old[0])
            )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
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
