"""The page's form for a question, which refuses a run that could not start."""

import asyncio
from collections.abc import Mapping
from contextlib import aclosing, suppress
from typing import Annotated

from fastapi import Form
from pydantic import Field, Json

from frontends.web.asking_again import EarlierRequest, earlier_request, kept_settings
from frontends.web.routing import FORM_ONLY, Service, Stored, contents_of, page_router
from frontends.web.run_service import RunService
from frontends.web.schemas import NewRun, RunDetails
from models.errors import SettingsError
from models.settings import NO_SEARCH, Settings
from runs.uploads import joined
from store.errors import RunBusyError
from store.uploads import StoredUpload, Upload

router = page_router()

_SECONDS_TO_START = 5
_BEFORE_THE_START = {"run_started", "notice"}
_MOST_NAMED = 5


class Question(NewRun):
    web: bool = False
    collection: str = Field("", max_length=40)
    again: str = Field("", max_length=40)  # the run that is being asked again
    kept: Json[list[str]] = Field([])  # the keys of that run's parts that this one has too


@router.post("/runs", status_code=201, dependencies=[FORM_ONLY])
async def ask(
    asked: Annotated[Question, Form(media_type="multipart/form-data")], service: Service
) -> RunDetails:
    stored, taken_over = await _from_the_store(asked, service)
    has_files = bool(asked.files or stored)
    settings = service.policy.for_page(asked, taken_over, web=asked.web, has_files=has_files)
    await service.check(settings)
    async with service.place():
        new = await service.runs.read_uploads(await contents_of(asked.files), settings, stored)
        files: dict[str, Upload | StoredUpload] = {**stored, **new}
        check_readable(files, settings)
        run_id = await service.runs.create(asked.query, settings, attached=files)
        await service.start(run_id)
    if settings.max_cost or settings.max_tokens:
        await _see_it_start(run_id, service)
    return await service.show(run_id)


@router.get("/runs/{run_id}/request")
async def show_request(run: Stored, service: Service) -> EarlierRequest:
    return await earlier_request(run, service)


async def files_of_collection(collection_id: str, service: RunService) -> dict[str, StoredUpload]:
    if not collection_id:
        return {}
    collection = await service.collections.get(collection_id)
    if not collection.files:
        raise SettingsError(f"The collection “{collection.name}” has no files yet.")
    return collection.files


def check_readable(files: Mapping[str, Upload | StoredUpload], settings: Settings) -> None:
    """Refuses a run that has nothing but files that cannot be read."""
    causes = [
        f"{name}: {summary.left_out[0]}."
        for name, file in files.items()
        if (summary := file.summary) and not summary.is_readable
    ]
    has_more = settings.docs or settings.urls or set(settings.search) - {NO_SEARCH}
    if files and len(causes) == len(files) and not has_more:
        raise SettingsError(" ".join(["No file could be read.", *causes[:_MOST_NAMED]]))


async def _from_the_store(
    asked: Question, service: RunService
) -> tuple[dict[str, StoredUpload], dict[str, object]]:
    """The files of the collection and of the earlier run, and that run's other parts."""
    files = await files_of_collection(asked.collection, service)
    if not asked.kept:
        return files, {}
    try:
        earlier = await service.runs.get(asked.again)
    except SettingsError:
        raise SettingsError("The earlier run has been deleted. Add its files again.") from None
    held = await service.uploads(earlier.run_id)
    kept = {name: file for name, file in held.items() if name in asked.kept}
    return joined(files, kept), kept_settings(earlier.settings, asked.kept, service.policy.settings)


async def _see_it_start(run_id: str, service: RunService) -> None:
    """Only the run knows every price, such as that of a search, or of a worker's model."""
    with suppress(TimeoutError):
        events = service.runs.follow(run_id)
        async with asyncio.timeout(_SECONDS_TO_START), aclosing(events):
            async for _, event in events:
                if event.type not in _BEFORE_THE_START:
                    return
        run = await service.runs.get(run_id)
        if run.status == "interrupted" and run.result and not (run.plan or run.result.document):
            await _delete_when_let_go(run_id, service)
            raise SettingsError(run.result.errors[0])


async def _delete_when_let_go(run_id: str, service: RunService) -> None:
    """A worker still holds a run for a moment after it has ended it."""
    async with asyncio.timeout(_SECONDS_TO_START):
        while True:
            with suppress(RunBusyError):
                return await service.runs.delete(run_id)
            await asyncio.sleep(0.05)
