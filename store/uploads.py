"""The files that were uploaded for one run."""

import asyncio
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, literal, select

from store import blobs as blob_store
from store.blobs import Blob
from store.database import Database
from store.schema import blobs, uploads


class Upload(NamedTuple):
    data: bytes
    is_read: bool = False  # so `data` is a `Document` as JSON, and the file itself is not kept


class PackedUpload(NamedTuple):
    name: str
    is_read: bool
    blob: Blob


def pack_uploads(files: Mapping[str, Upload]) -> list[PackedUpload]:
    return [PackedUpload(name, file.is_read, Blob.of(file.data)) for name, file in files.items()]


class RunUploads:
    """A method that takes a connection is part of its caller's transaction."""

    def __init__(self, database: Database, run_id: str) -> None:
        self._database = database
        self._run_id = run_id

    async def read(self) -> dict[str, Upload]:
        query = select(uploads.c.name, uploads.c.is_read, blobs.c.content).join(blobs)
        query = query.where(uploads.c.run_id == self._run_id)
        rows = await self._database.read(lambda c: c.execute(query).all(), self._run_id)
        return await asyncio.to_thread(
            lambda: {name: Upload(blob_store.uncompressed(it), read) for name, read, it in rows}
        )

    def put(self, connection: Connection, files: list[PackedUpload]) -> None:
        """Each in place of any that has its name."""
        for name, is_read, blob in files:
            key = {"run_id": self._run_id, "name": name}
            removal = delete(uploads).filter_by(**key).returning(uploads.c.digest)
            replaced = connection.scalars(removal).all()
            blob_store.put(self._database.backend, connection, blob)
            connection.execute(insert(uploads).values(**key, is_read=is_read, digest=blob.digest))
            blob_store.free(connection, replaced)

    def inherit(self, connection: Connection, run_id: str) -> None:
        """Refers to the uploads of another run, which must be locked."""
        rows = select(literal(self._run_id), *list(uploads.c)[1:]).where(uploads.c.run_id == run_id)
        connection.execute(insert(uploads).from_select(uploads.c.keys(), rows))
