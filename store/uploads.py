"""Uploaded files, held by a run or by a collection, each with what was read of it."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import zstandard
from pydantic import BaseModel
from sqlalchemy import Column, Connection, Select, delete, insert, literal, select

from models.errors import SettingsError
from store import blobs as blob_store
from store.blobs import Blob
from store.database import Database
from store.schema import blobs, readings, uploads


class ReadingSummary(BaseModel):
    size: int  # of the file, in bytes
    is_readable: bool
    pages: int = 0  # that gave text
    left_out: list[str] = []  # or why the file is not readable


class UploadReading(NamedTuple):
    stamp: str  # of the readers and their options
    summary: ReadingSummary
    document: bytes  # as JSON


class Upload(NamedTuple):
    data: bytes
    is_read: bool = False  # so `data` is a `Document` as JSON, and the file itself is not kept
    reading: UploadReading | None = None

    @property
    def summary(self) -> ReadingSummary | None:
        return self.reading.summary if self.reading else None


class StoredUpload(NamedTuple):
    """Stands for a file that the store has already."""

    digest: str
    is_read: bool
    summary: ReadingSummary | None  # None until it has been read


class PackedUpload(NamedTuple):
    name: str
    is_read: bool
    digest: str
    blob: Blob | None = None
    reading: Mapping[str, str | bytes] | None = None  # by column


def pack_uploads(files: Mapping[str, Upload | StoredUpload]) -> list[PackedUpload]:
    return [_packed(name, file) for name, file in files.items()]


def _packed(name: str, file: Upload | StoredUpload) -> PackedUpload:
    if isinstance(file, StoredUpload):
        return PackedUpload(name, file.is_read, file.digest)
    blob = Blob.of(file.data)
    packed = PackedUpload(name, file.is_read, blob.digest, blob)
    if file.reading is None:
        return packed
    stamp, summary, document = file.reading
    content = zstandard.compress(document)
    return packed._replace(
        reading={"stamp": stamp, "summary": summary.model_dump_json(), "content": content}
    )


class HeldUploads:
    """The rows whose `holder` column has this id.

    A method that takes a connection is part of its caller's transaction.
    """

    def __init__(self, database: Database, holder: Column[str], holder_id: str) -> None:
        self._database, self._holder, self._id = database, holder, holder_id
        self._table = holder.table

    async def listed(self) -> dict[str, StoredUpload]:
        """By name, in alphabetical order."""
        return await self._database.read(self.listed_in, self._id)

    def listed_in(self, connection: Connection) -> dict[str, StoredUpload]:
        rows = connection.execute(self._with_readings().add_columns(readings.c.summary))
        return {
            name: StoredUpload(digest, is_read, text and ReadingSummary.model_validate_json(text))
            for name, is_read, digest, text in sorted(rows, key=lambda row: row.name.casefold())
        }

    async def read(self) -> dict[str, Upload]:
        files = self._with_readings().join(blobs, blobs.c.digest == self._table.c.digest)
        query = files.add_columns(blobs.c.content, *readings.c["stamp", "summary", "content"])
        rows: Sequence[Any] = await self._database.read(lambda c: c.execute(query).all(), self._id)
        return await asyncio.to_thread(
            lambda: {name: _unpacked(is_read, *rest) for name, is_read, _, *rest in rows}
        )

    def put(self, connection: Connection, files: Sequence[PackedUpload]) -> None:
        """Each in place of any that has its name."""
        backend = self._database.backend
        for name, is_read, digest, blob, reading in files:
            replaced = self._delete_rows(connection, [name])
            if blob:
                blob_store.put(backend, connection, blob)
            elif not blob_store.hold(connection, digest):
                raise SettingsError(f"{name} has been deleted. Add it again.")
            key = {"name": name, "digest": digest}
            row = {self._holder.name: self._id, "is_read": is_read, **key}
            connection.execute(insert(self._table), row)
            if reading:
                new = backend.insert(readings).values(**key, **reading)
                connection.execute(
                    new.on_conflict_do_update(index_elements=readings.primary_key, set_=reading)
                )
            blob_store.free(connection, replaced)

    def remove(self, connection: Connection, names: Collection[str]) -> None:
        blob_store.free(connection, self._delete_rows(connection, names))

    def _delete_rows(self, connection: Connection, names: Collection[str]) -> Sequence[str]:
        """The digests of the files that had these names."""
        table = self._table
        removal = delete(table).where(self._holder == self._id, table.c.name.in_(names))
        return connection.scalars(removal.returning(table.c.digest)).all()

    def _with_readings(self) -> Select[str, bool, str]:
        table = self._table
        its_own = (readings.c.digest == table.c.digest) & (readings.c.name == table.c.name)
        query = select(*table.c["name", "is_read", "digest"]).where(self._holder == self._id)
        return query.outerjoin(readings, its_own)


class RunUploads(HeldUploads):
    def __init__(self, database: Database, run_id: str) -> None:
        super().__init__(database, uploads.c.run_id, run_id)

    def inherit(self, connection: Connection, run_id: str) -> None:
        """Refers to the uploads of another run, which must be locked."""
        rows = select(literal(self._id), *list(uploads.c)[1:]).where(uploads.c.run_id == run_id)
        connection.execute(insert(uploads).from_select(uploads.c.keys(), rows))


def _unpacked(
    is_read: bool, data: bytes, stamp: str | None, stored_summary: str, content: bytes
) -> Upload:
    upload = Upload(blob_store.uncompressed(data), is_read)
    if stamp is None:
        return upload
    summary = ReadingSummary.model_validate_json(stored_summary)
    return upload._replace(reading=UploadReading(stamp, summary, blob_store.uncompressed(content)))
