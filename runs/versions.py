"""What a follow-up or a new version takes over from a stored run."""

import asyncio
from collections.abc import Collection

from environment.secrets import redact
from environment.variables import Variables
from models.errors import NoReportError, SettingsError
from models.report import Report
from models.run import RunRecord
from models.settings import NO_SEARCH, Settings
from models.state import MAX_QUERY_LENGTH, EarlierRun
from models.versions import Revision
from runs.pinning import pin_settings, storable
from store.new_run import RunToStore
from store.runs import RunStore

LONGEST_MARKDOWN = 1_000_000  # characters
# These describe one question's report, so a follow-up does not inherit them.
OF_ONE_QUESTION = ("approve", "urls", "template", "words", "output_schema")


async def add_version(
    store: RunStore,
    earlier: RunRecord,
    revision: Revision,
    changed: Settings | None,
    variables: Variables,
) -> str:
    """Stores a run that starts from the earlier one's report and evidence, and returns its id."""
    report, evidence = finished_report(earlier), await store.evidence(earlier.run_id)
    if report.rows:
        raise SettingsError("A list of rows has no versions. Ask its question again.")
    if report.kind == "verification" or evidence is None:
        raise NoReportError("A verification has no versions. Verify the changed report instead.")
    start = EarlierRun(query=earlier.query, evidence=evidence, report=report, revision=revision)
    return await store.add(await next_version(earlier, start, changed, variables))


async def next_version(
    earlier: RunRecord, start: EarlierRun, changed: Settings | None, variables: Variables
) -> RunToStore:
    revision = start.revision
    assert revision
    settings = await asyncio.to_thread(inherited_settings, earlier.settings, changed, without=())
    settings = await asyncio.to_thread(pin_settings, settings, variables)
    revision.may_search = bool(settings.docs) or settings.search != [NO_SEARCH]
    revision.news_since = earlier.created_at if settings.docs == earlier.settings.docs else None
    run = RunToStore(earlier.query, settings.model_copy(update={"approve": False}), earlier=start)
    run.version, run.previous_version = earlier.version + 1, earlier.run_id
    return run


def finished_report(record: RunRecord) -> Report:
    if record.status == "completed" and record.result and record.result.document:
        return record.result.document
    remedy = " yet. Resume it first" if record.resumable else ""
    raise NoReportError(f"Run {record.run_id} has no finished report{remedy}.")


def inherited_settings(
    earlier: Settings, changed: Settings | None, *, without: Collection[str]
) -> Settings:
    """Reads the disk."""
    inherited = earlier.model_dump(exclude=set(without))
    inherited["docs"] = [path for path in earlier.docs if path.exists()]
    inherited |= changed.model_dump(exclude_unset=True) if changed else {}
    # With neither files nor engines, a run would take a private question to the web.
    if not (inherited["docs"] or inherited["search"]) and _was_private(earlier):
        inherited["search"] = [NO_SEARCH]
    return Settings(**inherited)


def _was_private(settings: Settings) -> bool:
    from sources.web.providers.choice import ENGINES  # late, since it loads the web clients

    names = {name.lower() for name in settings.search}
    return bool(settings.docs or (names and names.isdisjoint(ENGINES)))


def requested_revision(
    record: RunRecord, instruction: str | None, markdown: str | None, variables: Variables
) -> Revision:
    if (instruction is None) == (markdown is None):
        raise SettingsError("Give either an instruction or the edited Markdown.")
    if finished_report(record).fields:
        raise SettingsError("Typed fields cannot be revised. Refresh them, or ask a follow-up.")
    text = storable(instruction or markdown or "")
    name, most = "an instruction", MAX_QUERY_LENGTH
    if instruction is None:
        name, most = "Markdown", LONGEST_MARKDOWN
    if not text.strip() or len(text) > most:
        raise SettingsError(f"Give {name} of 1 to {most:,} characters.")
    return Revision(
        kind="edit" if instruction is None else "instruction",
        previous_version=record.run_id,
        text=redact(text.lstrip("\ufeff").strip(), variables),
    )
