"""What the page needs, beyond the API, to list, follow and steer runs."""

from typing import Annotated

from fastapi import Form, HTTPException, Query, UploadFile
from pydantic import BaseModel, Field

from frontends.web.routing import FORM_ONLY, Service, Stored, contents_of, page_router
from frontends.web.schemas import Caps, RequestBody, RunDetails, UsableReply
from frontends.web.wording import for_people
from models.events import Event, Notice, ProblemMet, TaskChanged
from models.plan import Pause
from models.report import StopReason
from models.run import RunSummary
from runs.retry import why_research_ended
from runs.verification_run import new_verification
from text.normalising import fold

router = page_router()


class RunNotes(BaseModel):
    earlier: RunSummary | None  # the run that it follows up, unless that was deleted
    follow_ups: list[RunSummary]
    causes: list[str]  # its errors, for people
    is_verification: bool
    caps: Caps
    stop_reason: StopReason  # of one that can be retried: a cap, if that has to be raised


class NewEvents(BaseModel):
    events: list[tuple[int, Event]]
    active: bool


class Resumption(RequestBody):
    pause: Pause | None = None  # as it was shown to whoever replies
    reply: UsableReply | None = None


class NewVerification(RequestBody):
    report: UploadFile
    files: list[UploadFile] = Field([], description="Those that it cites.")


class Resumed(BaseModel):
    last_event: int  # of those from before


@router.get("/runs")
async def search_runs(
    service: Service,
    search: Annotated[str, Query(max_length=500)] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> list[RunSummary]:
    """Of a report's versions only the latest, which links to the others.

    The list shows no ids, so "2024" or "face" must not match a part of one.
    """
    words = fold(search).split()
    return [
        run
        for run in await service.runs.list(search=search)
        if all(word == run.run_id or word in fold(run.query) for word in words)
        and (not run.next_versions or run.run_id in words)
    ][:limit]


@router.get("/runs/{run_id}/notes")
async def describe_run(run: Stored, service: Service) -> RunNotes:
    store = service.runs.store
    earlier = await store.summaries(run_id=run.follows) if run.follows else []
    errors = run.result.errors if run.result else []
    kind = run.result and run.result.document and run.result.document.kind
    stop_reason = run.result.stop_reason if run.result else ""
    if run.result and run.result.retryable and stop_reason == "no_evidence":
        stop_reason = await why_research_ended(store, run.run_id)
    return RunNotes(
        earlier=earlier[0] if earlier else None,
        follow_ups=await store.follow_ups(run.run_id),
        causes=[*map(service.shown_message, errors)],
        is_verification=kind == "verification" or bool(await store.verified_upload(run.run_id)),
        caps=Caps(
            **run.settings.model_dump(include=set(Caps.model_fields))
            | {"max_iter": run.settings.effort.actions}
        ),
        stop_reason=stop_reason,
    )


@router.get("/runs/{run_id}/events")
async def list_events(
    run: Stored, service: Service, after: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> NewEvents:
    """Answers at once, since streams would use up the six connections that a browser allows."""
    active = await service.runs.is_active(run.run_id)  # first, so that no last event is missed
    events = await service.runs.store.events(run.run_id, after)
    shown = [(number, _reworded(service.redactor.data(event))) for number, event in events]
    return NewEvents(events=shown, active=active)


def _reworded(event: Event) -> Event:
    match event:
        case Notice():
            event.message = for_people(event.message)
        case ProblemMet():
            event.problem.reason = for_people(event.problem.reason)
        case TaskChanged(status="failed"):
            event.detail = for_people(event.detail)
    return event


@router.post("/runs/{run_id}/resume")
async def resume_as_shown(asked: Resumption, run: Stored, service: Service) -> Resumed:
    """Refuses a reply to anything but what the run is waiting for now."""
    if asked.pause != run.pause or (asked.reply and await service.runs.is_active(run.run_id)):
        raise HTTPException(412, "This run has changed since it was shown.")
    events = await service.runs.store.events(run.run_id)
    await service.resume(run, asked.reply)
    return Resumed(last_event=events[-1][0] if events else 0)


@router.post("/runs/{run_id}/retries", status_code=201)
async def retry(asked: Caps, run: Stored, service: Service) -> RunDetails:
    """A new version that does what failed, or what a cap cut."""
    settings = service.policy.for_retry(run.settings, asked)
    await service.check(settings)
    async with service.place():
        run_id = await service.runs.retry(run.run_id, settings=settings)
        await service.start(run_id)
    return await service.show(run_id)


@router.post("/verifications", status_code=201, dependencies=[FORM_ONLY])
async def start_verification(
    asked: Annotated[NewVerification, Form(media_type="multipart/form-data")], service: Service
) -> RunDetails:
    """Unlike the API's, this answers before the verdicts are in, with a run to follow."""
    settings = service.policy.for_verification()
    async with service.place():
        cited = await contents_of(asked.files)
        name, report = asked.report.filename or "", await asked.report.read()
        run_id = await service.runs.store.add(await new_verification(name, report, cited, settings))
        await service.start(run_id)
    return await service.show(run_id)
