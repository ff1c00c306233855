"""Uploaded files live in the store, and on a disk only while their run is being carried out."""

import asyncio
import re
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath
from threading import Event
from urllib.parse import quote

from documents.options import ReadingOptions
from environment.secrets import blot
from models.errors import UnreadableError
from models.evidence import Document, Source
from store.errors import StoreError
from store.sqlite import private_folder
from store.uploads import Upload

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_LONGEST_STEM = 50  # characters of up to four bytes, within any file system's 255


def safely_named(files: Mapping[str, bytes], secrets: Mapping[str, str] = {}) -> dict[str, bytes]:
    """Each file under a name of its own that holds no folder and is not hidden."""
    named: dict[str, bytes] = {}
    for given, content in files.items():
        path = PurePosixPath(_UNSAFE.sub("_", blot(given, secrets)).replace("\\", "/"))
        stem, suffix = path.stem.strip(". ")[:_LONGEST_STEM] or "file", path.suffix[:10]
        name, copies = stem + suffix, 1
        while name.casefold() in map(str.casefold, named):
            copies += 1
            name = f"{stem} ({copies}){suffix}"
        named[name] = content
    return named


async def prepared(files: Mapping[str, bytes], options: ReadingOptions) -> dict[str, Upload]:
    """The files as they may be stored."""
    uploads = {name: Upload(data) for name, data in safely_named(files, options.secrets).items()}
    return uploads | await replacements(uploads, options)


async def replacements(files: Mapping[str, Upload], options: ReadingOptions) -> dict[str, Upload]:
    """For each file that holds a key, what was read of it, with the key blotted out."""
    replaced, stop = {}, Event()
    try:
        for name, file in files.items() if options.secrets else ():
            if document := await asyncio.to_thread(_blotted, name, file, options, stop):
                text = await asyncio.to_thread(document.model_dump_json)
                replaced[name] = Upload(text.encode(), is_read=True)
    finally:
        stop.set()  # a caller that is cancelled must not leave a long PDF being read
    return replaced


def _blotted(name: str, file: Upload, options: ReadingOptions, stop: Event) -> Document | None:
    """The file must be read, since a key may stand in a compressed part of it."""
    from documents.reading import read_document

    if file.is_read:
        text = file.data.decode()
        blotted = blot(text, options.secrets)
        return None if blotted == text else Document.model_validate_json(blotted)
    url = f"file:///{quote(name)}"
    try:
        document = read_document(file.data, url, options, stop=stop)
    except UnreadableError as error:
        if not any(key.encode() in file.data for key in options.secrets.values()):
            return None
        reason = blot(str(error), options.secrets)
        return Document(source=Source(id="", url=url, title=name), passages=[], unread=[reason])
    return None if document.source.digest else document


def workspace(home: Path, run_id: str) -> Path:
    return home / "uploads" / run_id


@asynccontextmanager
async def unpacked(files: Mapping[str, Upload], folder: Path) -> AsyncIterator[Path]:
    def write() -> Path:
        private_folder(folder.parent)
        inside = private_folder(folder / "files")
        for name, file in files.items():
            (inside / name).write_bytes(file.data)
        return inside.resolve()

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
