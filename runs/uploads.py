"""Uploaded files live in the store, and on a disk only while their run is being carried out."""

import asyncio
import re
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath

from store.errors import StoreError
from store.sqlite import private_folder

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_LONGEST_STEM = 50  # characters of up to four bytes, within any file system's 255


def safely_named(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Each file under a name of its own that holds no folder and is not hidden."""
    named: dict[str, bytes] = {}
    for given, content in files.items():
        path = PurePosixPath(_UNSAFE.sub("_", given).replace("\\", "/"))
        stem, suffix = path.stem.strip(". ")[:_LONGEST_STEM] or "file", path.suffix[:10]
        name, copies = stem + suffix, 1
        while name.casefold() in map(str.casefold, named):
            copies += 1
            name = f"{stem} ({copies}){suffix}"
        named[name] = content
    return named


def workspace(home: Path, run_id: str) -> Path:
    return home / "uploads" / run_id


@asynccontextmanager
async def unpacked(files: Mapping[str, bytes], folder: Path) -> AsyncIterator[Path]:
    def write() -> Path:
        private_folder(folder.parent)
        inside = private_folder(folder / "files")
        for name, content in files.items():
            (inside / name).write_bytes(content)
        return inside

    try:
        try:
            inside = await asyncio.to_thread(write)
        except OSError as error:
            raise StoreError(f"Cannot write the run's uploads to {folder}: {error}") from error
        yield inside
    finally:
        await discard(folder)


async def discard(folder: Path) -> None:
    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
