"""The runs that have the file index open, in this process and in others."""

import math
import sqlite3
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

BUSY_SECONDS = 120
_SECONDS_PER_TRY = 0.005


class OpenRuns:
    """Each holds the lock of a file named by its number, which even a killed run lets go of.

    A method that takes a connection must be called in a write transaction.
    """

    def __init__(self, folder: Path | None) -> None:
        self.own = 0
        self._folder = folder
        self._held = ExitStack()
        if folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._queue = folder and FileLock(
            folder / "files.lock", BUSY_SECONDS, poll_interval=_SECONDS_PER_TRY
        )

    def next_to_write(self) -> AbstractContextManager[object]:
        """Held while waiting for SQLite's lock, which a busy writer would take again at once."""
        return self._queue or nullcontext()

    def join(self, connection: sqlite3.Connection) -> None:
        self.own = connection.execute("INSERT INTO runs VALUES (NULL)").lastrowid or 0
        if self._folder:
            with suppress(Timeout):  # held by a run of an index that has since been deleted
                self._held.enter_context(FileLock(self._lock_file(self.own), blocking=False))

    def leave(self) -> None:
        self._held.close()

    def oldest_other(self, connection: sqlite3.Connection) -> float:
        """Its number, or infinity if no other is open. Those that ended are forgotten."""
        oldest = math.inf
        for (run,) in connection.execute(
            "SELECT id FROM runs WHERE id != ?", (self.own,)
        ).fetchall():
            try:
                with FileLock(self._lock_file(run), blocking=False):
                    connection.execute("DELETE FROM runs WHERE id = ?", (run,))
                self._lock_file(run).unlink(missing_ok=True)
            except Timeout:
                oldest = min(oldest, run)
        return oldest

    def _lock_file(self, run: int) -> Path:
        assert self._folder
        return self._folder / f"run-{run}.lock"
