"""What is stored of a new question, asked alone or as a follow-up."""

import asyncio

from models.errors import NoReportError
from models.run import RunRecord
from models.settings import Settings
from models.state import EarlierRun
from runs.host import Host
from runs.pinning import pin_query, pin_settings
from runs.versions import OF_ONE_QUESTION, inherited_settings
from store.new_run import RunToStore
from store.runs import RunStore


async def new_run(query: str, settings: Settings | None, host: Host) -> RunToStore:
    query = pin_query(query, host.variables)
    settings = await asyncio.to_thread(pin_settings, settings or Settings(), host.variables)
    return RunToStore(query, host.with_search_pinned(settings))


async def follow_up_of(
    store: RunStore, earlier: RunRecord, query: str, changed: Settings | None, host: Host
) -> RunToStore:
    report = earlier.result.document if earlier.result else None
    if report and report.kind == "verification":
        raise NoReportError("A verification cannot be followed up. Start a new run.")
    evidence = await store.evidence(earlier.run_id)
    if earlier.result is None or evidence is None:
        raise NoReportError(f"Run {earlier.run_id} has no report yet. Resume it first.")
    settings = await asyncio.to_thread(
        inherited_settings, earlier.settings, changed, without=OF_ONE_QUESTION
    )
    run = await new_run(query, settings, host)
    run.follows = earlier.run_id
    run.earlier = EarlierRun(query=earlier.query, evidence=evidence, report=report)
    return run
