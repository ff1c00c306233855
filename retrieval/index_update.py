"""Brings the index up to date with the files that were found."""

import json
import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from threading import Event

from documents.files import read_bytes, reason_for
from documents.limits import MAX_FILE_BYTES, check_size
from documents.options import ReadingOptions
from documents.tidying import wrapped_keys
from models.errors import UnreadableError
from retrieval.index_database import IndexDatabase, StoredFile
from retrieval.index_deletion import delete_retired
from retrieval.index_rows import FileRows, FileVersion
from retrieval.index_stamps import file_stamp, keys_stamp, reading_stamp
from retrieval.parallel_reading import ParallelReading


class IndexUpdate:
    def __init__(self, database: IndexDatabase, options: ReadingOptions, stop: Event) -> None:
        self.outcomes: dict[Path, StoredFile] = {}
        self.failures = 0
        self._database, self._options, self._stop = database, options, stop

    def steps(self, files: Mapping[Path, str]) -> Generator[None, None, None]:
        """Does the work in short steps, between which progress can be told."""
        reading, keys = reading_stamp(self._options), keys_stamp(self._options)
        changed: list[tuple[int, FileVersion]] = []
        for path, name in files.items():
            yield
            try:
                status = path.stat()
                check_size(status.st_size, MAX_FILE_BYTES)
            except OSError as error:
                self._fail(path, [reason_for(error)])
            except UnreadableError as error:
                self._fail(path, [str(error)])
            else:
                version = FileVersion(path, name, file_stamp(status, reading), keys)
                if not self._take_stored(version):
                    changed.append((status.st_size, version))
        yield from self._read(changed)
        self._database.choose(self.outcomes.values())
        self._database.retire(
            # Unlike Path.exists, it never raises.
            [url for url, path in self._database.others() if not os.path.exists(path)]  # noqa: PTH110
            + [path.as_uri() for path, outcome in self.outcomes.items() if not outcome.id]
        )
        delete_retired(self._database, self._stop)

    def _read(self, changed: list[tuple[int, FileVersion]]) -> Iterator[None]:
        """The largest first, so that no core is left with one of them at the end."""
        waiting = sorted(changed, key=lambda each: (-each[0], each[1]), reverse=True)
        sizes = [size for size, _ in waiting]
        with closing(ParallelReading(sizes, self._options, self._stop)) as reading:
            while waiting or reading.is_busy:
                while waiting and reading.has_room(waiting[-1][0]):
                    size, version = waiting.pop()
                    if not self._take_stored(version):  # another run may have read it by now
                        reading.add(version, size)
                for version, rows in reading.finished():
                    self._store(version, rows)
                yield

    def _take_stored(self, version: FileVersion) -> bool:
        stored = self._database.lookup(version)
        if stored is None:
            return False
        if stored.keys != version.keys:
            if self._may_hold_a_key(version.path, stored):
                return False
            self._database.set_keys(stored.id, version.keys)
        self._record(version.path, stored)
        return True

    def _may_hold_a_key(self, path: Path, stored: StoredFile) -> bool:
        """Some tokens change with every terminal, so a new key alone is no reason to read again."""
        if not (stored.source and stored.source.digest):  # it held one of the earlier keys
            return True
        keys = self._options.secrets.values()
        try:
            data = read_bytes(path)
        except UnreadableError:
            return True
        escaped = [json.dumps(key, ensure_ascii=False)[1:-1] for key in keys]
        wrapped = wrapped_keys(self._options.secrets).values()
        return any(key.encode() in data for key in keys) or any(
            any(key in text for key in escaped) or any(key.search(text) for key in wrapped)
            for text in self._database.stored_json(stored.id)
        )

    def _store(self, version: FileVersion, rows: FileRows) -> None:
        if not rows.lasting:
            self._fail(version.path, rows.unread)
        elif self._take_stored(version):
            return
        elif stored := self._database.put(version, rows, self._stop):
            self._record(version.path, stored)

    def _fail(self, path: Path, reasons: list[str]) -> None:
        """Without a row in the index, so that the next run tries again."""
        self._record(path, StoredFile(0, None, reasons))

    def _record(self, path: Path, outcome: StoredFile) -> None:
        self.outcomes[path] = outcome
        self.failures += outcome.source is None
