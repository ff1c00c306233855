"""Runs in one SQLite file, shared by the processes of one machine."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, StaticPool, Table, create_engine
from sqlalchemy.dialects.sqlite import Insert, insert
from sqlalchemy.exc import DBAPIError

from store.reserve import RESERVE_BYTES, Reserve

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.checkpoint.serde.base import SerializerProtocol

_BUSY_SECONDS = 60
# Emptying the write-ahead log can grow the file by the log's size, which the reserve must cover.
_PAGES_IN_LOG = RESERVE_BYTES // 2 // 4096
_PAGES_MOVED_AT_ONCE = 50
_ROOM_TO_OPEN = 2**17  # bytes: even a reader makes the log's index
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_WITHOUT_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)  # a quota gives the second


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


class Sqlite:
    """A `Backend` with one connection. A run's lock is a file lock, which a kill releases."""

    threads = 1
    errors: tuple[type[Exception], ...] = (sqlite3.Error, OSError)

    def __init__(self, home: Path) -> None:
        self._home = home
        self._folder = home / "runs"
        self._reserve = Reserve(self._folder)
        self._held: dict[str, BaseFileLock] = {}
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=StaticPool)

    def explain(self, error: BaseException) -> str:
        if _code(error) in _DAMAGED:
            return (
                f"Cannot use the stored runs in {self._folder}: runs.sqlite is damaged or cut "
                f"short ({error}). Put a backup in its place, or start afresh: move the folder "
                "aside, or set RESEARCH_HOME to another one. The sqlite3 program's .recover "
                "command can save what is left."
            )
        return (
            f"Cannot use the stored runs in {self._folder}: {error}. Check that the disk has room "
            "(`research delete` makes some) and that the folder is writable, or set RESEARCH_HOME "
            "to another one."
        )

    def worth_retrying(self, error: BaseException, seconds_waited: float) -> bool:
        return False

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        with FileLock(self._make_folder() / "setup.lock"):  # no timeout: a migration may be long
            with closing(self._connect()) as connection:
                if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                    connection.execute("PRAGMA auto_vacuum = FULL")  # deleting frees the disk
                connection.execute("PRAGMA journal_mode = WAL")
            yield

    def remove(self, transaction: Callable[[], None]) -> None:
        try:
            transaction()
        except (DBAPIError, sqlite3.Error) as error:
            if _code(error) not in _WITHOUT_ROOM:
                raise
            self._reserve.release()
            with self.engine.connect() as connection:
                driver = connection.connection.driver_connection
            assert driver is not None
            with _freeing_in_steps(driver):
                transaction()
        self._reserve.fill()

    def begin_writing(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def insert(self, table: Table) -> Insert:
        return insert(table)

    def saver(
        self, connection: Connection, serde: "SerializerProtocol"
    ) -> "BaseCheckpointSaver[str]":
        from langgraph.checkpoint.sqlite import SqliteSaver

        driver = connection.connection.driver_connection
        assert driver is not None
        saver = SqliteSaver(driver, serde=serde)
        # Its own cursor commits even after an error, which could keep half of a step's writes.
        saver.cursor = lambda transaction=True: closing(driver.cursor())  # type: ignore[method-assign,assignment,return-value]
        return saver

    def set_up_checkpoints(self) -> None:
        from langgraph.checkpoint.sqlite import SqliteSaver

        with closing(self._connect()) as connection:
            SqliteSaver(connection).setup()

    def lock(self, run_id: str) -> bool:
        with self._guard():
            lock = self._try_lock(run_id)
        if lock:
            self._held[run_id] = lock
        return lock is not None

    def unlock(self, run_id: str) -> None:
        lock = self._held.pop(run_id)
        with suppress(OSError), self._guard():
            _discard(lock)
        lock.release()

    def is_locked(self, connection: Connection, run_id: str) -> bool:
        with self._guard():
            if lock := self._try_lock(run_id):
                _discard(lock)
        return lock is None

    def close(self) -> None:
        self.engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        try:
            connection = self._open_file()
        except sqlite3.Error as error:
            if _code(error) not in _WITHOUT_ROOM:
                raise
            self._reserve.release(_ROOM_TO_OPEN)
            return self._open_file()
        self._reserve.fill()
        return connection

    def _open_file(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._make_folder() / "runs.sqlite", timeout=_BUSY_SECONDS)
        try:
            # NORMAL loses nothing to a kill. A power cut can cost the last commits, but no more.
            for pragma in ("synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
                connection.execute(f"PRAGMA {pragma}")
            connection.execute(f"PRAGMA wal_autocheckpoint = {_PAGES_IN_LOG}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _make_folder(self) -> Path:
        private_folder(self._home)
        return private_folder(self._folder)

    def _guard(self) -> BaseFileLock:
        """Held around every use of a run's lock, which `is_locked` too takes for a moment."""
        return FileLock(self._make_folder() / "gate.lock", timeout=_BUSY_SECONDS)

    def _try_lock(self, run_id: str) -> BaseFileLock | None:
        lock = FileLock(self._folder / f"{run_id}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return lock


@contextmanager
def _freeing_in_steps(connection: sqlite3.Connection) -> Iterator[None]:
    """Deletes with little free disk. A usual deletion first logs as many bytes as it frees.

    The freed pages are not zeroed, since each is then written over or cut off the file's end.
    """
    empty_the_log = "PRAGMA wal_checkpoint(TRUNCATE);"
    with suppress(sqlite3.OperationalError):  # it may fit only once the file has shrunk
        connection.executescript(empty_the_log)
    connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA secure_delete = FAST")
    try:
        yield
        (free_pages,) = connection.execute("PRAGMA freelist_count").fetchone()
        for _ in range(0, free_pages, _PAGES_MOVED_AT_ONCE):
            connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_MOVED_AT_ONCE})")
            with suppress(sqlite3.OperationalError):
                connection.executescript(empty_the_log)
    finally:
        connection.executescript("PRAGMA secure_delete = ON; PRAGMA auto_vacuum = FULL")


def _code(error: BaseException) -> int:
    """SQLite's primary result code, of its own error or one that SQLAlchemy has wrapped."""
    return getattr(getattr(error, "orig", error), "sqlite_errorcode", 0) & 0xFF


def _discard(lock: BaseFileLock) -> None:
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
