"""Reads an uploaded file once. The reading is stored with it, for every run that holds the file."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from threading import Event
from urllib.parse import quote

from documents.options import ReadingOptions
from documents.reading import read_document
from documents.tidying import wrapped_keys
from documents.workers import NoWorkerError, WorkerPool, usable_cores
from environment.secrets import mask_secrets
from models.errors import SettingsError, UnreadableError
from models.events import Emit, Indexing, ignore_event
from models.evidence import Document, Source
from retrieval.index_stamps import reading_stamp
from store.uploads import ReadingSummary, Upload, UploadReading

_BYTES_PER_WORKER = 400_000  # reading less takes no longer than starting one
_TRY_AGAIN = ""  # a stamp that is never the current one


async def newly_read(
    files: Mapping[str, Upload], options: ReadingOptions, emit: Emit = ignore_event
) -> dict[str, Upload]:
    """Those of the files that had no reading which still holds, each with a new one.

    Of a file that holds a key, only what was read is left, with the key masked.
    """
    stamp = await asyncio.to_thread(reading_stamp, options)
    due = await asyncio.to_thread(
        lambda: {name: it for name, it in files.items() if _is_due(it, stamp, options.secrets)}
    )
    work = sum(len(file.data) for file in due.values())
    # The user's own readers stay in the user's process.
    workers = 0 if options.readers else min(usable_cores(), work // _BYTES_PER_WORKER)
    reader, waiting = _Reader(options, stamp, workers), iter(due.items())
    done: dict[str, Upload] = {}

    async def read_on() -> None:
        for name, file in waiting:
            emit(Indexing(done=len(files) - len(due) + len(done), total=len(files), skipped=0))
            done[name] = await reader.read(name, file)

    try:
        async with asyncio.TaskGroup() as readers:
            for _ in range(max(workers, 1)):
                readers.create_task(read_on())
    finally:
        await asyncio.to_thread(reader.close)  # also ends a long PDF whose caller is cancelled
    return done


class _Reader:
    def __init__(self, options: ReadingOptions, stamp: str, workers: int) -> None:
        self._options, self._stamp = options, stamp
        self._pool = WorkerPool(workers) if workers else None
        self._stop = Event()

    async def read(self, name: str, file: Upload) -> Upload:
        url, stamp = f"file:///{quote(name)}", self._stamp
        try:
            document = await self._document(url, file)
        except (UnreadableError, SettingsError, MemoryError) as error:
            reason = (
                mask_secrets(str(error), self._options.secrets) or "too large for the free memory"
            )
            source = Source(id="", url=url, title=name)
            document = Document(source=source, passages=[], unread=[reason])
            stamp = stamp if isinstance(error, UnreadableError) else _TRY_AGAIN
        return await asyncio.to_thread(self._upload, file, document, stamp)

    def close(self) -> None:
        self._stop.set()
        if self._pool:
            self._pool.close()

    async def _document(self, url: str, file: Upload) -> Document:
        data, options = file.data, self._options
        if file.is_read:
            return Document.model_validate_json(mask_secrets(data.decode(), options.secrets))
        if self._pool:
            with suppress(NoWorkerError):
                return await asyncio.wrap_future(
                    self._pool.submit(read_document, data, url, options)
                )
        return await asyncio.to_thread(read_document, data, url, options, stop=self._stop)

    def _upload(self, file: Upload, document: Document, stamp: str) -> Upload:
        summary = ReadingSummary(
            size=len(file.data),
            is_readable=bool(document.passages),
            pages=len({passage.page for passage in document.passages if passage.page}),
            left_out=document.unread,
        )
        reading = UploadReading(stamp, summary, document.model_dump_json().encode())
        text_held_a_key = document.passages and not document.source.digest
        if file.is_read or text_held_a_key or _holds(file.data, self._options.secrets):
            return Upload(reading.document, is_read=True, reading=reading)
        return Upload(file.data, reading=reading)


def _is_due(file: Upload, stamp: str, secrets: Mapping[str, str]) -> bool:
    """Whoever read it may have had other keys. One may stand in a compressed part of the file."""
    if file.reading is None or file.reading.stamp != stamp or _holds(file.data, secrets):
        return True
    text = file.reading.document.decode()
    wrapped = wrapped_keys(secrets).values()
    return mask_secrets(text, secrets) != text or any(key.search(text) for key in wrapped)


def _holds(data: bytes, secrets: Mapping[str, str]) -> bool:
    return any(key.encode() in data for key in secrets.values())
