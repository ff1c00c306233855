"""Tables that are filled from the page: started, watched, stopped and saved."""

import asyncio
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import Depends, Form, HTTPException, Response
from pydantic import BaseModel

from formats.layout import readable
from frontends.web.held_files import ShownCopies, copies_beside
from frontends.web.new_table import NewTable, table_for
from frontends.web.routing import FORM_ONLY, Service, attachment, page_router
from frontends.web.run_service import RunService
from frontends.web.table_filler import is_under_way
from frontends.web.wording import for_people
from models.report import FieldValue, Verdict
from runs.batch.outcome import Outcome, RowStatus
from runs.batch.stored_table import StoredTable
from runs.batch.table import outcomes_by_row, table_bytes
from store.batches import BatchStore

router = page_router()

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class ShownValue(BaseModel):
    """A field's value, or a sentence of an answer. With no `text`, `reason` says why."""

    id: str  # by which the row's run knows it
    text: str
    verdict: Verdict | None = None
    reason: str = ""


class ShownRow(BaseModel):
    given: list[str]
    status: RowStatus | Literal["working"]
    note: str
    run_id: str
    found: list[list[ShownValue]]  # for each column


class ShownTable(BaseModel):
    table_id: str
    title: str
    active: bool
    stopped_because: str
    cost_usd: float
    header: list[str]
    columns: list[str]
    rows: list[ShownRow]


async def _stored(table_id: str, service: Service) -> StoredTable:
    if not (table_id.isalnum() and (text := await service.tables.store.definition(table_id))):
        raise HTTPException(404, "There is no such table. It may have been deleted.")
    return StoredTable.model_validate_json(text)


Table = Annotated[StoredTable, Depends(_stored)]


@router.get("/tables")
async def list_tables(service: Service) -> list[dict[str, Any]]:
    return [each._asdict() for each in await service.tables.store.summaries()]


@router.post("/tables", status_code=201, dependencies=[FORM_ONLY])
async def start_table(
    asked: Annotated[NewTable, Form(media_type="multipart/form-data")], service: Service
) -> ShownTable:
    table = await table_for(asked, service)
    async with service.place():  # so that a full server stores nothing
        await service.tables.store.add(table.table_id, table.title, table.model_dump_json())
    await service.tables.start(table, service.place())
    return await get_table(table, service)


@router.get("/tables/{table_id}")
async def get_table(table: Table, service: Service) -> ShownTable:
    # In this order, a table that ends in between is not shown at rest without its last rows.
    active = await service.tables.store.is_being_filled(table.table_id)
    outcomes = [*outcomes_by_row(table.questions, await _outcomes(table, service))]
    cause = await service.tables.store.stopped_because(table.table_id)
    fields = [*table.settings.wanted_fields]
    return ShownTable(
        table_id=table.table_id,
        title=table.title,
        active=active,
        stopped_because=service.shown_message(cause),
        cost_usd=sum(outcome.cost_usd or 0 for outcome in outcomes),
        header=table.questions.header,
        columns=fields or ["answer"],
        rows=[
            ShownRow(
                given=row.cells,
                status="working" if active and is_under_way(outcome) else outcome.status,
                note=for_people(outcome.note),
                run_id=outcome.run_id,
                found=_found(outcome, fields),
            )
            for row, outcome in zip(table.questions.rows, outcomes, strict=True)
        ],
    )


@router.post("/tables/{table_id}/stop", status_code=204)
async def stop_table(table: Table, service: Service) -> None:
    await service.tables.stop(table.table_id)


@router.post("/tables/{table_id}/resume", status_code=204)
async def resume_table(table: Table, service: Service) -> None:
    """Does the rows that have no answer yet, under the caps that the server has now."""
    table.settings = service.policy.with_own_caps(table.settings)
    await service.check(table.settings)
    if not await service.tables.store.is_being_filled(table.table_id):
        await service.tables.start(table, service.place())


@router.get("/tables/{table_id}/copies")
async def list_copies_of_rows(table: Table, service: Service) -> ShownCopies:
    batch = BatchStore(service.runs.store.database, table.batch_key)
    run_ids = {row.run_id for row in await batch.rows()}
    return await copies_beside(run_ids, await batch.upload_digests(), service)


@router.delete("/tables/{table_id}", status_code=204)
async def delete_table(table: Table, service: Service) -> None:
    await service.tables.delete(table)


@router.get("/tables/{table_id}/table.{extension}")
async def download_table(extension: str, table: Table, service: Service) -> Response:
    if extension not in _MEDIA_TYPES:
        raise HTTPException(404, f"The formats are {', '.join(_MEDIA_TYPES)}.")
    outcomes, fields = await _outcomes(table, service), [*table.settings.wanted_fields]
    suffix = f".{extension}"
    content = await asyncio.to_thread(table_bytes, suffix, table.questions, outcomes, fields)
    return attachment(content, table.title, extension, _MEDIA_TYPES[extension])


async def _outcomes(table: StoredTable, service: RunService) -> dict[str, Outcome]:
    redactor = service.redactor

    def redacted(outcome: Outcome) -> Outcome:
        return replace(
            outcome,
            note=redactor.message(outcome.note),
            fields={name: redactor.data(field) for name, field in outcome.fields.items()},
            sources=[*map(redactor.data, outcome.sources)],
        )

    outcomes = await service.tables.outcomes(table)
    return await asyncio.to_thread(lambda: {key: redacted(it) for key, it in outcomes.items()})


def _found(outcome: Outcome, fields: list[str]) -> list[list[ShownValue]]:
    if not fields:
        return [[ShownValue(id=it.id, text=it.text, verdict=it.verdict) for it in outcome.claims]]
    return [[_value(name, it)] if (it := outcome.fields.get(name)) else [] for name in fields]


def _value(name: str, field: FieldValue) -> ShownValue:
    text = "" if field.value is None else readable(field.value)
    return ShownValue(id=name, text=text, verdict=field.verdict, reason=field.reason)
