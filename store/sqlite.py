"""Runs in one SQLite file, shared by the processes of one machine."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, StaticPool, Table, create_engine
from sqlalchemy.dialects.sqlite import Insert, insert

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.checkpoint.serde.base import SerializerProtocol

_BUSY_SECONDS = 60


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
        self._held: dict[str, BaseFileLock] = {}
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=StaticPool)

    def explain(self, error: BaseException) -> str:
        return (
            f"Cannot use the stored runs in {self._folder}: {error}. Check that the disk has room "
            "and that the folder is writable, or set RESEARCH_HOME to another one."
        )

    def worth_retrying(self, error: BaseException, seconds_waited: float) -> bool:
        return False

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        with FileLock(self._make_folder() / "setup.lock"):  # a migration takes as long as it takes
            with closing(self._connect()) as connection:
                if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                    connection.execute("PRAGMA auto_vacuum = FULL")  # deleting frees the disk
                connection.execute("PRAGMA journal_mode = WAL")
            yield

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
        with self._gate():
            lock = self._try_lock(run_id)
        if lock:
            self._held[run_id] = lock
        return lock is not None

    def unlock(self, run_id: str) -> None:
        lock = self._held.pop(run_id)
        with suppress(OSError), self._gate():
            _discard(lock)
        lock.release()

    def is_locked(self, connection: Connection, run_id: str) -> bool:
        with self._gate():
            if lock := self._try_lock(run_id):
                _discard(lock)
        return lock is None

    def close(self) -> None:
        self.engine.dispose()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._make_folder() / "runs.sqlite", timeout=_BUSY_SECONDS)
        try:
            # NORMAL loses nothing to a kill. A power cut can cost the last commits, but no more.
            for pragma in ("synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _make_folder(self) -> Path:
        private_folder(self._home)
        return private_folder(self._folder)

    def _gate(self) -> BaseFileLock:
        """Held around each touch of a run's lock, so that a look at one is not taken for a run."""
        return FileLock(self._make_folder() / "gate.lock", timeout=_BUSY_SECONDS)

    def _try_lock(self, run_id: str) -> BaseFileLock | None:
        lock = FileLock(self._folder / f"{run_id}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return lock


def _discard(lock: BaseFileLock) -> None:
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
