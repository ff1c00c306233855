"""Uploaded files live in the store, and on a disk only while their run is being carried out."""

import asyncio
import re
import shutil
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from documents.options import ReadingOptions, reading_file
from environment.secrets import mask_secrets
from models.evidence import digest_of
from store.errors import StoreError
from store.sqlite import private_folder
from store.uploads import StoredUpload, Upload

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_LONGEST_SUFFIX = 10
_BYTES_AT_EACH_END = 80  # of a long name, which then fits any file system's 255


class Unpacked(NamedTuple):
    files: Path
    readings: Path  # see `ReadingOptions`


def safely_named(
    files: Mapping[str, bytes],
    secrets: Mapping[str, str] = {},
    beside: Mapping[str, StoredUpload] = {},
) -> dict[str, bytes]:
    """Each file under a name of its own that holds no folder and is not hidden.

    One that is among those `beside` it already, by name and content, is left out.
    """
    taken = {name.casefold(): file.digest for name, file in beside.items()}
    named: dict[str, bytes] = {}
    for given, content in files.items():
        if name := _free_name(mask_secrets(given, secrets), digest_of(content), taken):
            named[name], taken[name.casefold()] = content, ""
    return named


def joined(
    first: Mapping[str, StoredUpload], second: Mapping[str, StoredUpload]
) -> dict[str, StoredUpload]:
    """A file that is in both is there once. Another file of the same name gets a number."""
    files, taken = dict(first), {name.casefold(): file.digest for name, file in first.items()}
    for given, file in second.items():
        if name := _free_name(given, file.digest, taken):
            files[name], taken[name.casefold()] = file, ""
    return files


def _free_name(given: str, digest: str, taken: Mapping[str, str]) -> str:
    """Or "" if the file is there already. `taken` has the digests by folded name."""
    name = next(it for it in names_for(given) if taken.get(it.casefold(), digest) == digest)
    return "" if name.casefold() in taken else name


def names_for(given: str) -> Iterator[str]:
    """The safe name, and then the same with the number of a copy."""
    path = PurePosixPath(_UNSAFE.sub("_", given).replace("\\", "/"))
    suffix = path.suffix if len(path.suffix) <= _LONGEST_SUFFIX else ""
    stem = _shortened(path.name.removesuffix(suffix).strip(". ")) or "file"
    yield stem + suffix
    yield from (f"{stem} ({number}){suffix}" for number in count(2))


def _shortened(stem: str) -> str:
    """In the middle, since names often differ only in a date or version at the end."""
    data = stem.encode()
    if len(data) <= 2 * _BYTES_AT_EACH_END + len("…".encode()):
        return stem
    ends = data[:_BYTES_AT_EACH_END], data[-_BYTES_AT_EACH_END:]
    return "…".join(end.decode(errors="ignore") for end in ends)


async def prepared(files: Mapping[str, bytes], options: ReadingOptions) -> dict[str, Upload]:
    """The files as they may be stored. Only reading one can show that it holds no key."""
    if files and options.secrets:
        return await read_uploads(files, options)
    return {name: Upload(data) for name, data in safely_named(files).items()}


async def read_uploads(
    files: Mapping[str, bytes], options: ReadingOptions, beside: Mapping[str, StoredUpload] = {}
) -> dict[str, Upload]:
    """Like `prepared`, with every file read now."""
    from runs.upload_reading import newly_read

    named = await asyncio.to_thread(safely_named, files, options.secrets, beside)
    return await newly_read({name: Upload(data) for name, data in named.items()}, options)


def workspace(home: Path, run_id: str) -> Path:
    return home / "uploads" / run_id


@asynccontextmanager
async def unpacked(files: Mapping[str, Upload], folder: Path) -> AsyncIterator[Unpacked]:
    def write() -> Unpacked:
        private_folder(folder.parent)
        inside = Unpacked(*(private_folder(folder / name).resolve() for name in Unpacked._fields))
        for name, file in files.items():
            (path := inside.files / name).write_bytes(file.data)
            if file.reading:
                reading_file(inside.readings, path.as_uri()).write_bytes(file.reading.document)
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
