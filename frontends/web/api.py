"""The public HTTP API."""

import asyncio
from collections.abc import AsyncIterable
from typing import Annotated

from fastapi import Form, Header, HTTPException, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent

from formats.export import render
from frontends.web.routing import FORM_ONLY, Service, Stored, api_router, attachment, contents_of
from frontends.web.schemas import (
    AcceptanceRequest,
    FollowUp,
    NewRun,
    Offer,
    RevisionRequest,
    RunDetails,
    SourceText,
    UsableReply,
    Verification,
)
from models.run import RunSummary
from models.versions import SourceCheck
from runs.verification import verify_and_store

_MEDIA_TYPES = {
    "md": "text/markdown",
    "html": "text/html",
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "json": "application/json",
    "bib": "text/x-bibtex",
    "zip": "application/zip",
}

router = api_router()


@router.get("/server")
async def describe_server(service: Service) -> Offer:
    return service.offer


@router.get("/runs")
async def list_runs(
    service: Service,
    search: Annotated[str, Query(max_length=500)] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> list[RunSummary]:
    """The runs whose question or id holds every word of `search`, newest first."""
    return (await service.runs.list(search=search))[offset : offset + limit]


@router.post("/runs", status_code=201, dependencies=[FORM_ONLY])
async def start_run(
    asked: Annotated[NewRun, Form(media_type="multipart/form-data")], service: Service
) -> RunDetails:
    settings = service.policy.for_run(asked)
    await service.check(settings)
    async with service.place():
        uploads = await contents_of(asked.files)
        run_id = await service.runs.create(asked.query, settings=settings, uploads=uploads)
        await service.start(run_id)
    return await service.show(run_id)


@router.get("/runs/{run_id}")
async def get_run(run: Stored, service: Service) -> RunDetails:
    return await service.show(run.run_id)


@router.delete("/runs/{run_id}", status_code=204)
async def delete_run(run: Stored, service: Service) -> None:
    """Stops the run, and removes it with its sources and uploads."""
    await service.runs.stop(run.run_id)
    await service.runs.delete(run.run_id)


@router.get("/runs/{run_id}/events", response_class=EventSourceResponse)
async def follow_run(
    run: Stored, service: Service, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0
) -> AsyncIterable[ServerSentEvent]:
    """The events after `Last-Event-ID`. One named `end` follows once the run is not active."""
    async for number, event in service.runs.follow(run.run_id, last_event_id):
        yield ServerSentEvent(id=str(number), data=service.redactor.data(event))
    yield ServerSentEvent(event="end", data={})


@router.post("/runs/{run_id}/stop")
async def stop_run(run: Stored, service: Service) -> RunDetails:
    """Answers once nothing more is being spent."""
    await service.runs.stop(run.run_id)
    return await service.show(run.run_id)


@router.post("/runs/{run_id}/resume")
async def resume_run(run: Stored, service: Service, reply: UsableReply | None = None) -> RunDetails:
    """Goes on with a stopped run. A waiting one needs the reply to its `pause`; `{}` accepts."""
    await service.resume(run, reply)
    return await service.show(run.run_id)


@router.post("/runs/{run_id}/follow-ups", status_code=201)
async def follow_up(asked: FollowUp, run: Stored, service: Service) -> RunDetails:
    """A new run that starts from this one's evidence, sources and uploads."""
    settings = service.policy.for_follow_up(run.settings)
    async with service.place():
        run_id = await service.runs.follow_up(run.run_id, asked.query, settings=settings)
        await service.start(run_id)
    return await service.show(run_id)


@router.post("/runs/{run_id}/revisions", status_code=201)
async def revise(asked: RevisionRequest, run: Stored, service: Service) -> RunDetails:
    """A new version of the report, by an instruction or from its edited Markdown."""
    settings = service.policy.for_version(run.settings)
    async with service.place():
        run_id = await service.runs.revise(
            run.run_id, asked.instruction, markdown=asked.markdown, settings=settings
        )
        await service.start(run_id)
    return await service.show(run_id)


@router.post("/runs/{run_id}/refreshes", status_code=201)
async def refresh(run: Stored, service: Service) -> RunDetails:
    """A new version of the report, from its sources as they are now and from newer ones."""
    settings = service.policy.for_version(run.settings)
    async with service.place():
        run_id = await service.runs.refresh(run.run_id, settings=settings)
        await service.start(run_id)
    return await service.show(run_id)


@router.post("/runs/{run_id}/source-checks")
async def check_sources(run: Stored, service: Service) -> SourceCheck:
    """Reads the cited sources again, and says which claims no longer stand. Nothing is stored."""
    settings = service.policy.for_version(run.settings)
    async with service.place():
        return service.redactor.data(
            await service.runs.check_sources(run.run_id, settings=settings)
        )


@router.put("/runs/{run_id}/claims/{claim_id:path}/acceptance")
async def accept_claim(
    claim_id: str, asked: AcceptanceRequest, run: Stored, service: Service
) -> RunDetails:
    """Records who stands by a flagged claim, and why. Its verdict stays."""
    await service.runs.accept(run.run_id, claim_id, note=asked.note, by=asked.by)
    return await service.show(run.run_id)


@router.delete("/runs/{run_id}/claims/{claim_id:path}/acceptance")
async def undo_acceptance(claim_id: str, run: Stored, service: Service) -> RunDetails:
    await service.runs.accept(run.run_id, claim_id, undo=True)
    return await service.show(run.run_id)


@router.get("/runs/{run_id}/report.{extension}", response_class=Response)
async def download_report(extension: str, run: Stored, service: Service) -> Response:
    """The report in one of the server's `formats`."""
    if extension not in _MEDIA_TYPES:
        raise HTTPException(404, f"The formats are {', '.join(service.offer.formats)}.")
    if (result := await service.result(run)) is None:
        raise HTTPException(409, "This run has no report yet.")
    cited = [source.id for source in result.sources] if extension == "zip" else []
    documents = await service.runs.store.documents(run.run_id, cited)
    content = await asyncio.to_thread(render, result, extension, documents)
    return attachment(content, run.query, extension, _MEDIA_TYPES[extension])


@router.get("/runs/{run_id}/sources/{source_id}")
async def get_source(source_id: str, run: Stored, service: Service) -> SourceText:
    """A source's whole text, as the run read it."""
    wanted = [source_id] if source_id.isalnum() else []
    document = (await service.runs.store.documents(run.run_id, wanted)).get(source_id)
    if document is None:
        raise HTTPException(404, "The text of this source is not stored.")
    source = service.redactor.data(document.source)
    return SourceText(id=source.id, url=source.url, title=source.title, passages=document.passages)


@router.post("/verifications", status_code=201)
async def verify(asked: Verification, service: Service) -> RunDetails:
    """Checks a report against the web pages it cites, and answers with the finished run."""
    settings = service.policy.for_verification()
    async with service.place():
        run_id = await verify_and_store(service.runs.store, asked.text, settings)
    return await service.show(run_id)
