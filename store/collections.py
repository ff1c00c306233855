"""Files that are uploaded once under a name. A run that reads them holds them too."""

import asyncio
import secrets
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from models.errors import SettingsError
from store.database import Database
from store.schema import collection_files, collections
from store.uploads import HeldUploads, StoredUpload, Upload, pack_uploads

MOST_FILES = 1000
MOST_BYTES = 500_000_000  # a run has them all in memory while it starts


class CollectionSummary(NamedTuple):
    collection_id: str
    name: str
    file_count: int


class FileCollection(NamedTuple):
    collection_id: str
    name: str
    files: dict[str, StoredUpload]


class UnknownCollectionError(SettingsError):
    def __init__(self) -> None:
        super().__init__("There is no such collection. It may have been deleted.")


class CollectionStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def summaries(self) -> list[CollectionSummary]:
        """In alphabetical order."""
        query = select(collections, func.count(collection_files.c.name)).outerjoin(collection_files)
        query = query.group_by(*collections.c)
        rows = await self._database.read(lambda c: c.execute(query).all())
        return sorted((CollectionSummary(*row) for row in rows), key=lambda it: it.name.casefold())

    async def get(self, collection_id: str) -> FileCollection:
        def read(connection: Connection) -> FileCollection:
            name = _name_of(connection, collection_id, lock=False)
            files = self._files(collection_id).listed_in(connection)
            return FileCollection(collection_id, name, files)

        return await self._database.read(read, collection_id)

    async def add(self, name: str) -> str:
        collection_id = secrets.token_hex(6)

        def add(connection: Connection) -> None:
            _check_is_free(connection, name, collection_id)
            connection.execute(insert(collections).values(collection_id=collection_id, name=name))

        await self._database.write(add, collection_id)
        return collection_id

    async def rename(self, collection_id: str, name: str) -> None:
        def rename(connection: Connection) -> None:
            _check_is_free(connection, name, collection_id)
            this = update(collections).filter_by(collection_id=collection_id)
            connection.execute(this.values(name=name))

        await self._database.write(rename, collection_id)

    async def add_files(self, collection_id: str, files: Mapping[str, Upload]) -> None:
        """All or none. No file takes the place of another."""
        held, packed = self._files(collection_id), await asyncio.to_thread(pack_uploads, files)

        def add(connection: Connection) -> None:
            _name_of(connection, collection_id, lock=True)
            before = held.listed_in(connection)
            for file in packed:
                if file.name in before and before[file.name].digest != file.digest:
                    raise SettingsError(f"Another {file.name} has just been added. Try again.")
            held.put(connection, packed)
            _check_size(held.listed_in(connection))

        await self._database.write(add, collection_id)

    async def remove_file(self, collection_id: str, name: str) -> None:
        held = self._files(collection_id)
        await self._database.remove(lambda c: held.remove(c, [name]), collection_id)

    async def delete(self, collection_id: str) -> None:
        held = self._files(collection_id)

        def remove(connection: Connection) -> None:
            _name_of(connection, collection_id, lock=True)
            held.remove(connection, held.listed_in(connection).keys())
            connection.execute(delete(collections).filter_by(collection_id=collection_id))

        await self._database.remove(remove, collection_id)

    def _files(self, collection_id: str) -> HeldUploads:
        return HeldUploads(self._database, collection_files.c.collection_id, collection_id)


def _name_of(connection: Connection, collection_id: str, *, lock: bool) -> str:
    query = select(collections.c.name).filter_by(collection_id=collection_id)
    name = collection_id.isalnum() and connection.scalar(query.with_for_update() if lock else query)
    if not name:
        raise UnknownCollectionError
    return str(name)


def _check_is_free(connection: Connection, name: str, collection_id: str) -> None:
    others = select(collections.c.name).where(collections.c.collection_id != collection_id)
    if name.casefold() in map(str.casefold, connection.scalars(others)):
        raise SettingsError(f"There is a collection named “{name}” already.")


def _check_size(files: Mapping[str, StoredUpload]) -> None:
    size = sum(file.summary.size for file in files.values() if file.summary)
    if len(files) > MOST_FILES or size > MOST_BYTES:
        raise SettingsError(
            f"A collection may have at most {MOST_FILES:,} files and {MOST_BYTES / 1e6:g} MB."
        )
