"""The documents that a run holds, and where else they are stored."""

from collections.abc import Mapping
from datetime import datetime

from pydantic import BaseModel

from frontends.web.routing import Service, Stored, page_router
from frontends.web.run_service import RunService
from store.copies import copies_of
from store.uploads import StoredUpload

router = page_router()


class ShownFile(BaseModel):
    name: str
    size: int | None = None
    is_readable: bool | None = None  # None until it has been read
    pages: int = 0
    left_out: list[str] = []


class HeldDocuments(BaseModel):
    files: list[ShownFile]
    on_disk: list[str]  # the names of files and folders that are read where they lie


class RunWithCopy(BaseModel):
    run_id: str
    query: str
    created_at: datetime
    version: int
    is_row: bool  # of a table, which would lose it


class CollectionWithCopy(BaseModel):
    collection_id: str
    name: str
    files: list[str]


class ShownCopies(BaseModel):
    runs: list[RunWithCopy]
    collections: list[CollectionWithCopy]


@router.get("/runs/{run_id}/documents")
async def list_documents(run: Stored, service: Service) -> HeldDocuments:
    files = await service.uploads(run.run_id)
    on_disk = [path.name for path in run.settings.docs]
    return HeldDocuments(files=shown_files(files, service), on_disk=on_disk)


@router.get("/runs/{run_id}/copies")
async def list_copies(run: Stored, service: Service) -> ShownCopies:
    files = await service.uploads(run.run_id)
    return await copies_beside({run.run_id}, {file.digest for file in files.values()}, service)


def shown_files(files: Mapping[str, StoredUpload], service: RunService) -> list[ShownFile]:
    shown = [
        ShownFile(name=name, **(dict(file.summary) if file.summary else {}))
        for name, file in files.items()
    ]
    for file in shown:
        file.left_out = [*map(service.shown_message, file.left_out)]
    return shown


async def copies_beside(
    holder_ids: set[str], digests: set[str], service: RunService
) -> ShownCopies:
    """What would be left of these files if these runs or collections let go of them."""
    store = service.runs.store
    run_ids, names = await copies_of(store.database, digests)
    run_ids -= holder_ids
    runs = await store.summaries() if run_ids else []
    single = {run.run_id for run in await store.summaries(of_batches=False)} if runs else set()
    return ShownCopies(
        runs=[
            RunWithCopy(**dict(run), is_row=run.run_id not in single)
            for run in runs
            if run.run_id in run_ids
        ],
        collections=[
            CollectionWithCopy(collection_id=id_, name=name, files=sorted(names[id_]))
            for id_, name, _ in await service.collections.summaries()
            if id_ in names and id_ not in holder_ids
        ],
    )
