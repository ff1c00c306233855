"""The user's files as a collection: read once, and again only when they change."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import takewhile
from pathlib import Path
from threading import Event
from typing import Self, TypeVar

from documents.files import find_files, reason_for, unread
from documents.limits import MAX_FILE_BYTES, check_size
from documents.options import ReadingOptions
from models.errors import RunError, UnreadableError
from models.events import Emit, Indexing
from models.evidence import Document, Problem, Source, content_id
from retrieval.file_search import indexed_terms, search_files
from retrieval.index_database import Database

T = TypeVar("T")

_SECONDS_PER_EVENT = 0.2


class FileIndex:
    """Open one with `open`, and close it with `aclose`."""

    _database: Database

    def __init__(self, folder: Path | None, options: ReadingOptions) -> None:
        self.skipped: list[Problem] = []  # whole files, and single pages of loaded ones
        self.titles: list[str] = []
        self._folder = folder
        self._options = options
        self._thread = ThreadPoolExecutor(1, "file-index")
        self._stop = Event()

    @classmethod
    async def open(
        cls, paths: Sequence[Path], *, folder: Path | None, options: ReadingOptions, emit: Emit
    ) -> Self:
        """Bring the index in `folder` up to date with these paths. With None it is in memory."""
        index = cls(folder, options)
        try:
            steps = index._update(paths)
            while progress := await index._call(lambda: next(steps, None)):
                emit(progress)
        except BaseException:
            await index.aclose()
            raise
        return index

    async def search(self, query: str, limit: int) -> list[Document]:
        return await self._call(lambda: search_files(self._database, query, limit))

    async def document(self, source_id: str) -> Document | None:
        return await self._call(lambda: self._database.document(source_id))

    async def aclose(self) -> None:
        if not self._stop.is_set():
            self._stop.set()
            try:
                await asyncio.shield(self._call(self._close))
            finally:
                self._thread.shutdown(wait=False)

    def _close(self) -> None:
        if hasattr(self, "_database"):
            self._database.close()

    def _call(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        def guarded() -> T:
            try:
                return work()
            except (sqlite3.Error, OSError) as error:
                raise RunError(
                    f"The index of your files in {self._folder or 'memory'} failed: {error}. "
                    "Check the free space and permissions, or delete it to have it rebuilt."
                ) from error

        return asyncio.wrap_future(self._thread.submit(guarded))

    def _update(self, paths: Sequence[Path]) -> Iterator[Indexing]:
        found = takewhile(lambda _: not self._stop.is_set(), find_files(paths, self.skipped))
        files = list(dict.fromkeys(found))
        unlisted = len(self.skipped)
        total = len(files) + unlisted
        self._database = Database(self._folder)
        loaded: list[tuple[str, str]] = []
        reported_at = -_SECONDS_PER_EVENT
        for done, path in enumerate(files, unlisted):
            if self._stop.is_set():
                return
            if time.monotonic() - reported_at > _SECONDS_PER_EVENT:
                yield Indexing(done=done, total=total, skipped=done - len(loaded))
                reported_at = time.monotonic()
            source, reasons = self._load(path)
            self.skipped += [unread(path, reason) for reason in reasons]
            if source:
                loaded.append((source.url, source.id))
                self.titles.append(source.title)
        self._database.choose(loaded)
        for url, stored_path in self._database.others():
            if not os.path.exists(stored_path):  # noqa: PTH110  # Path.exists can raise
                self._database.remove(url)
        yield Indexing(done=total, total=total, skipped=total - len(loaded))

    def _load(self, path: Path) -> tuple[Source | None, list[str]]:
        url = path.as_uri()
        try:
            status = path.stat()
            changes = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            stamp = content_id(
                _reader_version(),
                *self._options.encodings,
                *self._options.secrets.values(),
                *map(str, changes),
            )
            if known := self._database.lookup(url, stamp):
                return known
            check_size(status.st_size, MAX_FILE_BYTES)
            document = self._read(path)
            reasons = document.unread
        except OSError as error:
            return None, [reason_for(error)]
        except UnreadableError as error:
            document, reasons = None, [str(error)]
            if self._stop.is_set() or isinstance(error.__cause__, MemoryError):
                return None, reasons  # no fault of the file's, so not remembered
        self._database.put(
            url,
            os.fsencode(path),
            stamp,
            document,
            indexed_terms(document) if document else [],
            reasons,
        )
        return (document.source if document else None), reasons

    def _read(self, path: Path) -> Document:
        from documents.reading import read_document  # not needed while nothing changed

        return read_document(path.read_bytes(), path.as_uri(), self._options, stop=self._stop)


@cache
def _reader_version() -> str:
    """Changes with the code that makes passages and terms, so no stale index outlives it."""
    root = Path(__file__).parent.parent
    packages = (root / name for name in ("documents", "retrieval", "text"))
    code = [path for package in packages for path in sorted(package.rglob("*.py"))]
    return content_id(*(path.read_text(encoding="utf-8") for path in code))
