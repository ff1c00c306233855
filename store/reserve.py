"""Room on the disk that is held back, since even deleting from a database writes to it."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

RESERVE_BYTES = 2 * 2**20


class Reserve:
    """A file that only takes up room. Errors are ignored, since the store works without it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "reserve"

    def fill(self) -> None:
        """Unless the disk is so full that this would take back what `release` has freed."""
        with suppress(OSError), self._path.open("ab") as file:
            missing = RESERVE_BYTES - file.tell()
            if missing > 0 and shutil.disk_usage(self._path).free > 2 * missing:
                file.write(os.urandom(missing))  # zeros take no room on a compressing disk

    def release(self, size: int = RESERVE_BYTES) -> None:
        with suppress(OSError):
            os.truncate(self._path, max(self._path.stat().st_size - size, 0))
