"""The user's files as a collection: read once, and again only when they change."""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import Self, TypeVar

from documents.files import FoundFiles, unread
from documents.given import GivenDocument, read_given
from documents.options import ReadingOptions
from models.errors import RunError
from models.events import Emit, Indexing
from models.evidence import Document, Problem, Source
from retrieval.file_rows import index_rows_of
from retrieval.file_search import FileSearch
from retrieval.index_database import IndexDatabase, StoredFile
from retrieval.index_rows import FileVersion
from retrieval.index_update import IndexUpdate
from retrieval.ranking import Queries, Weights

T = TypeVar("T")

_SECONDS_PER_EVENT = 0.2


class FileIndex:
    """Open one with `open`, and close it with `aclose`."""

    _database: IndexDatabase
    _steps: Generator[Indexing, None, None]

    def __init__(self, folder: Path | None, options: ReadingOptions) -> None:
        self.skipped: list[Problem] = []  # whole files, and single pages of loaded ones
        self.passed_over: list[Problem] = []  # one for each folder that holds other things
        self.sources: dict[str, Source] = {}  # by address; given documents by id
        self.given_data: dict[str, bytes] = {}  # of the files given as bytes, by source id
        self._folder = folder
        self._options = options
        self._thread = ThreadPoolExecutor(1, "file-index")
        self._stop = Event()

    @classmethod
    async def open(
        cls,
        paths: Sequence[Path],
        *,
        folder: Path | None,
        options: ReadingOptions,
        emit: Emit,
        given: Sequence[GivenDocument] = (),
    ) -> Self:
        """Bring the index in `folder` up to date with these paths. With None it is in memory.

        With `given` documents it is in memory too, since nothing of them may outlast the run.
        """
        index = cls(None if given else folder, options)
        index._steps = index._update(paths, given)
        try:
            while progress := await index._call(lambda: next(index._steps, None)):
                emit(progress)
        except BaseException:
            await index.aclose()
            raise
        return index

    @property
    def titles(self) -> list[str]:
        return [source.title for source in self.sources.values()]

    @property
    def problems(self) -> list[Problem]:
        """Those of whole folders come first, since a long list is cut short."""
        return [*self.passed_over, *self.skipped]

    async def search(
        self, queries: Queries, limit: int, within: Iterable[str] | None = None
    ) -> list[Document]:
        return await self._call(lambda: FileSearch(self._database, within).search(queries, limit))

    async def weigh(self, queries: Queries) -> Weights:
        """The queries' terms, by how rare they are in all the files."""
        return await self._call(lambda: FileSearch(self._database).weigh(queries))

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
        self._steps.close()  # which ends the workers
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

    def _update(
        self, paths: Sequence[Path], given: Sequence[GivenDocument]
    ) -> Generator[Indexing, None, None]:
        found = FoundFiles(paths, self._options, self._stop)
        unlisted = len(found.unlisted)
        total = len(found.files) + unlisted
        self._database = IndexDatabase(self._folder)
        update = IndexUpdate(self._database, self._options, self._stop)
        reported_at = -_SECONDS_PER_EVENT
        with closing(update.steps(found.files)) as steps:
            for _ in steps:
                if self._stop.is_set():
                    return
                done = unlisted + len(update.outcomes)
                if done < total and time.monotonic() - reported_at > _SECONDS_PER_EVENT:
                    yield Indexing(done=done, total=total, skipped=unlisted + update.failures)
                    reported_at = time.monotonic()
        if self._stop.is_set():
            return
        self.passed_over = found.passed_over
        self.skipped = found.unlisted
        for path in found.files:
            outcome = update.outcomes[path]
            self.skipped += [unread(path, reason) for reason in outcome.unread]
            if outcome.source:
                self.sources[outcome.source.url] = outcome.source
        if given:
            total += self._add_given(given, [*update.outcomes.values()])
        yield Indexing(done=total, total=total, skipped=total - len(self.sources))

    def _add_given(self, given: Sequence[GivenDocument], chosen: list[StoredFile]) -> int:
        """Returns how many there are, readable or not."""
        read = read_given(given, self._options, self._stop)
        self.skipped += read.problems
        self.given_data = read.data
        for document in read.documents:
            source, name = document.source, document.source.path or ""
            version = FileVersion(Path(source.id).absolute(), name, "", "")
            if stored := self._database.put(version, index_rows_of(document, name), self._stop):
                chosen.append(stored)
                self.sources[source.id] = source
        self._database.choose(chosen)
        readable = {each.source.url for each in read.documents}
        return len(read.documents) + len({each.subject for each in read.problems} - readable)
