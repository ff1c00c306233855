"""Collections: files that are uploaded once under a name, and asked about many times."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException, UploadFile
from pydantic import BaseModel, StringConstraints

from environment.secrets import redact
from environment.variables import read_variables
from frontends.web.held_files import ShownCopies, ShownFile, copies_beside, shown_files
from frontends.web.routing import Service, contents_of, page_router
from frontends.web.run_service import RunService
from frontends.web.schemas import RequestBody
from models.errors import SettingsError
from runs.pinning import storable
from store.collections import FileCollection, UnknownCollectionError
from text.cleaning import one_line

router = page_router()


class Naming(RequestBody):
    name: Annotated[str, StringConstraints(max_length=100)]


class ShownCollection(BaseModel):
    collection_id: str
    name: str
    files: list[ShownFile]


async def _stored(collection_id: str, service: Service) -> FileCollection:
    try:
        return await service.collections.get(collection_id)
    except UnknownCollectionError as error:
        raise HTTPException(404, str(error)) from None


StoredCollection = Annotated[FileCollection, Depends(_stored)]


@router.get("/collections")
async def list_collections(service: Service) -> list[dict[str, Any]]:
    return [each._asdict() for each in await service.collections.summaries()]


@router.post("/collections", status_code=201)
async def add_collection(asked: Naming, service: Service) -> ShownCollection:
    return await _show(await service.collections.add(_name(asked)), service)


@router.get("/collections/{collection_id}")
async def get_collection(collection: StoredCollection, service: Service) -> ShownCollection:
    return _shown(collection, service)


@router.patch("/collections/{collection_id}")
async def rename_collection(
    asked: Naming, collection: StoredCollection, service: Service
) -> ShownCollection:
    await service.collections.rename(collection.collection_id, _name(asked))
    return await _show(collection.collection_id, service)


@router.delete("/collections/{collection_id}", status_code=204)
async def delete_collection(collection: StoredCollection, service: Service) -> None:
    await service.collections.delete(collection.collection_id)


@router.post("/collections/{collection_id}/files")
async def add_files(
    files: list[UploadFile], collection: StoredCollection, service: Service
) -> ShownCollection:
    """Answers once they have been read."""
    given, settings = await contents_of(files), service.policy.settings
    read = await service.runs.read_uploads(given, settings, beside=collection.files)
    await service.collections.add_files(collection.collection_id, read)
    return await _show(collection.collection_id, service)


@router.delete("/collections/{collection_id}/files/{name}", status_code=204)
async def remove_file(name: str, collection: StoredCollection, service: Service) -> None:
    if name in collection.files:
        await service.collections.remove_file(collection.collection_id, name)


@router.get("/collections/{collection_id}/copies")
async def list_copies_of_files(
    collection: StoredCollection, service: Service, name: str = ""
) -> ShownCopies:
    """Of the file with this name, or of them all."""
    digests = {file.digest for own, file in collection.files.items() if name in ("", own)}
    return await copies_beside({collection.collection_id}, digests, service)


def _name(asked: Naming) -> str:
    if not (name := one_line(storable(asked.name)).strip()):
        raise SettingsError("Give the collection a name.")
    return redact(name, read_variables())


async def _show(collection_id: str, service: RunService) -> ShownCollection:
    return _shown(await _stored(collection_id, service), service)


def _shown(collection: FileCollection, service: RunService) -> ShownCollection:
    collection_id, name, files = collection
    shown = shown_files(files, service)
    return ShownCollection(collection_id=collection_id, name=name, files=shown)
