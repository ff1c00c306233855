"""Passages and their search terms in SQLite. It is only a cache of the files.

A row of `files` is one version of a file. When the file changes, the version is retired:
`kept_for_run` becomes the newest run's number, and once all runs up to that one have ended, it is
deleted. So a run keeps what it chose, and a large file can be written in many short transactions.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from threading import Event
from typing import NamedTuple

from models.evidence import Document, Source, content_id
from retrieval.index_rows import FileRows, FileVersion, passage_json, unpack_passage
from retrieval.index_runs import BUSY_SECONDS, OpenRuns

_TABLES = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY AUTOINCREMENT);
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT, path BLOB, name TEXT, stamp TEXT,
        keys TEXT, source TEXT, unread TEXT, size INTEGER, kept_for_run INTEGER
    );
    CREATE INDEX IF NOT EXISTS files_by_url ON files (url);
    CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(
        body, heading, title, passage UNINDEXED, tokenize = 'ascii'
    );
    CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, passages, row);
    CREATE TEMP TABLE chosen (
        file_id INTEGER PRIMARY KEY, url TEXT, source_id TEXT UNIQUE, size INTEGER
    );
"""
_FILE_NAME = f"files-{content_id(_TABLES)}.sqlite"
# A passage's row id is its file's id followed by its position, so a file is one range of rows.
_POSITION_BITS = 24
CHOSEN_MATCHES = f"""
    passages CROSS JOIN chosen ON chosen.file_id = passages.rowid >> {_POSITION_BITS}
    WHERE passages MATCH ?
"""
_STORED_FILE = "id, source, unread, keys"
_RETIRE = "UPDATE files SET kept_for_run = (SELECT max(id) FROM runs) WHERE kept_for_run IS NULL"
ROWS_AT_ONCE = 1000


class StoredFile(NamedTuple):
    id: int
    source: Source | None  # if it was readable
    unread: list[str]
    keys: str = ""


class IndexDatabase:
    """Blocking, and for one thread. Searches see only the files that were chosen through it."""

    def __init__(self, folder: Path | None) -> None:
        self.runs = OpenRuns(folder)
        with self.runs.next_to_write():  # turning WAL on does not wait for other processes
            self.connection = _open_in(folder) if folder else _connect(":memory:")
        try:
            with self.writing():
                self.runs.join(self.connection)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()
        self.runs.leave()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.connection:
            with self.runs.next_to_write():
                self.connection.execute("BEGIN IMMEDIATE")
            yield

    def choose(self, files: Iterable[StoredFile]) -> None:
        """Let searches see these files, in place of any chosen before."""
        with self.connection:
            self.connection.execute("DELETE FROM chosen")
            self.connection.executemany(
                "INSERT OR IGNORE INTO chosen SELECT id, url, ?, size FROM files WHERE id = ?",
                [(file.source.id, file.id) for file in files if file.source],
            )

    def lookup(self, version: FileVersion) -> StoredFile | None:
        """The file as it is now, though maybe read while other API keys were configured."""
        row = self.connection.execute(
            f"SELECT {_STORED_FILE} FROM files"
            " WHERE url = ? AND name = ? AND stamp = ? AND kept_for_run IS NULL",
            (version.url, version.name, version.stamp),
        ).fetchone()
        return row and _stored_file(*row)

    def stored_json(self, file_id: int) -> Iterator[str]:
        """All that is stored of the file, in pieces."""
        query = "SELECT source || unread FROM files WHERE id = ?"
        (about,) = self.connection.execute(query, (file_id,)).fetchone()
        return chain([about], map(passage_json, self._packed_passages(file_id)))

    def set_keys(self, file_id: int, keys: str) -> None:
        with self.writing():
            self.connection.execute("UPDATE files SET keys = ? WHERE id = ?", (keys, file_id))

    def put(self, version: FileVersion, content: FileRows, stop: Event) -> StoredFile | None:
        """It counts as retired until its last row is in, so no run ever sees a part of it."""
        unread, rows, file_id = json.dumps(content.unread), content.rows, 0
        for start in range(0, len(rows) or 1, ROWS_AT_ONCE):
            if stop.is_set():
                return None
            with self.writing():
                file_id = file_id or self._add_file(version, content.source, unread, len(rows))
                self._add_passages(first_row(file_id) + start, rows[start : start + ROWS_AT_ONCE])
                if start + ROWS_AT_ONCE >= len(rows):
                    self._publish(file_id, version)
        return _stored_file(file_id, content.source, unread, version.keys)

    def others(self) -> list[tuple[str, bytes]]:
        """The address and path of each current file that was not chosen."""
        return self.connection.execute(
            "SELECT DISTINCT url, path FROM files"
            " WHERE kept_for_run IS NULL AND url NOT IN (SELECT url FROM chosen)"
        ).fetchall()

    def retire(self, urls: Sequence[str]) -> None:
        if urls:
            with self.writing():
                self.connection.executemany(f"{_RETIRE} AND url = ?", zip(urls))

    def holds_retired(self) -> bool:
        query = "SELECT 1 FROM files WHERE kept_for_run IS NOT NULL"
        return self.connection.execute(query).fetchone() is not None

    def size(self) -> int:
        """How many passages the chosen files have."""
        return int(self.connection.execute("SELECT total(size) FROM chosen").fetchone()[0])

    def source(self, source_id: str) -> Source | None:
        file = self._chosen(source_id)
        return file.source if file else None

    def document(self, source_id: str) -> Document | None:
        file = self._chosen(source_id)
        if not (file and file.source):
            return None
        passages = list(map(unpack_passage, self._packed_passages(file.id)))
        return Document(source=file.source, passages=passages, unread=file.unread)

    def _packed_passages(self, file_id: int) -> list[bytes]:
        rows = self.connection.execute(
            "SELECT passage FROM passages WHERE rowid >= ? AND rowid < ? ORDER BY rowid",
            (first_row(file_id), first_row(file_id + 1)),
        )
        return [packed for (packed,) in rows]

    def _chosen(self, source_id: str) -> StoredFile | None:
        row = self.connection.execute(
            f"SELECT {_STORED_FILE} FROM chosen JOIN files ON id = file_id WHERE source_id = ?",
            (source_id,),
        ).fetchone()
        return row and _stored_file(*row)

    def _add_file(self, version: FileVersion, source: str | None, unread: str, size: int) -> int:
        added = self.connection.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (version.url, bytes(version.path), *version[1:], source, unread, size, self.runs.own),
        )
        assert added.lastrowid
        return added.lastrowid

    def _add_passages(self, start: int, rows: Sequence[tuple[str | bytes, ...]]) -> None:
        self.connection.executemany(
            "INSERT INTO passages (rowid, body, heading, title, passage) VALUES (?, ?, ?, ?, ?)",
            ((row_id, *row) for row_id, row in enumerate(rows, start)),
        )

    def _publish(self, file_id: int, version: FileVersion) -> None:
        """A file that is reached from several folders has a current version under each name."""
        self.connection.execute(
            f"{_RETIRE} AND url = ? AND (name = ? OR stamp != ? OR keys != ?)",
            (version.url, version.name, version.stamp, version.keys),
        )
        self.connection.execute("UPDATE files SET kept_for_run = NULL WHERE id = ?", (file_id,))


def _open_in(folder: Path) -> sqlite3.Connection:
    """The indexes of other releases are removed: they hold copies of text, and maybe of a key."""
    for other in folder.glob("files*.sqlite*"):
        if not other.name.startswith(_FILE_NAME):
            with suppress(OSError):  # on Windows, while that release has it open
                other.unlink()
    try:
        return _connect(folder / _FILE_NAME)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise
        for damaged in folder.glob(f"{_FILE_NAME}*"):
            damaged.unlink()
        return _connect(folder / _FILE_NAME)


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS)
    try:
        connection.executescript(_TABLES)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _stored_file(file_id: int, source: str | None, unread: str, keys: str) -> StoredFile:
    return StoredFile(
        file_id, Source.model_validate_json(source) if source else None, json.loads(unread), keys
    )


def first_row(file_id: int) -> int:
    return file_id << _POSITION_BITS
