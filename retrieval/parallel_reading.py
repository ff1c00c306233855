"""Reads many files at once: which of them where, and how many at a time."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event

from documents.formats import extension_of, extensions_of
from documents.limits import MAX_FILE_BYTES
from documents.options import ReadingOptions
from documents.workers import NoWorkerError, WorkerPool, usable_cores
from models.errors import UnreadableError
from retrieval.file_rows import for_workers, read_rows, read_rows_in_worker
from retrieval.index_rows import FileRows, FileVersion

_BYTES_PER_WORKER = 400_000  # less is read sooner than a worker starts
_BYTES_PER_FILE = 2_000  # what any file costs, however small
_SPEED_UP_IF_READ_EARLIER = 5  # such a file only has to be indexed
_FILES_PER_WORKER = 4  # under way, so that none is idle while results are written
_SECONDS_PER_WAIT = 0.05


class ParallelReading:
    """For one thread, which adds files while there is room and takes them as they finish."""

    def __init__(self, sizes: list[int], options: ReadingOptions, stop: Event) -> None:
        work = sum(sizes) + _BYTES_PER_FILE * len(sizes)
        work //= _SPEED_UP_IF_READ_EARLIER if options.readings else 1
        workers = min(usable_cores(), work // _BYTES_PER_WORKER)
        self._pool = WorkerPool(workers) if workers else None
        self._thread = ThreadPoolExecutor(1, "file-reader")
        self._most_files = _FILES_PER_WORKER * max(workers, 1)
        self._options, self._worker_options, self._stop = options, for_workers(options), stop
        self._users_extensions = {each for r in options.readers for each in extensions_of(r)}
        self._under_way: dict[Future[FileRows | None], tuple[FileVersion, int]] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._under_way)

    def has_room(self, size: int) -> bool:
        """However many cores there are, no more bytes are under way than one file may have."""
        sizes = [size, *(each for _, each in self._under_way.values())]
        return len(sizes) <= self._most_files and sum(sizes) <= MAX_FILE_BYTES

    def add(self, version: FileVersion, size: int) -> None:
        if self._pool and extension_of(version.path.name) not in self._users_extensions:
            future = self._pool.submit(read_rows_in_worker, version, self._worker_options)
            self._under_way[future] = version, size
        else:
            self._add_here(version, size)

    def finished(self) -> Iterator[tuple[FileVersion, FileRows]]:
        """Waits only for a moment, so there may be none."""
        for future in wait(self._under_way, _SECONDS_PER_WAIT, FIRST_COMPLETED).done:
            version, size = self._under_way.pop(future)
            try:
                rows = future.result()
            except NoWorkerError:
                rows = None
            except UnreadableError as error:  # its worker died
                rows = FileRows([str(error)], lasting=False)
            if rows:
                yield version, rows
            else:
                self._add_here(version, size)

    def close(self) -> None:
        """A reader of the user's cannot be interrupted, so it is not waited for."""
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._pool:
            self._pool.close()

    def _add_here(self, version: FileVersion, size: int) -> None:
        future: Future[FileRows | None]
        future = self._thread.submit(read_rows, version, self._options, self._stop)
        self._under_way[future] = version, size
