"""What a run that makes a new version does in place of planning, and in place of writing."""

import asyncio
from contextlib import suppress
from datetime import datetime

from agents.extractive.researcher import ExtractiveResearcher
from agents.material import most_relevant
from agents.revising.planning import plan_revision
from agents.revising.reviser import Reviser
from documents.raw_file import file_name
from environment.secrets import hide_tokens, redact
from evidence.carrying import CarriedReport, carry_over, compared_page
from evidence.comparison import TextComparison
from evidence.references import as_passage
from models.errors import CapReachedError, ModelCallError, SettingsError, UnreadableError
from models.evidence import Document, Finding, Problem, Source
from models.plan import ExecutionPhase, ExecutionPlan, WorkerTask
from models.report import CUT_SHORT, Account, FieldValue, Report, Sentence
from models.state import AgentState
from models.versions import Changes, Revision
from nodes.context import Run
from nodes.unfinished import stop_if_outage
from nodes.updating import is_untouched, with_current_sources
from sources.library import Library
from sources.rereading import NO_TIME, PAGES_AT_ONCE
from sources.versions import SourceVersion, is_file, path_of, touched_at, upload_name
from store.journal import Journal

MOST_TASKS = 4
FINDINGS_SHOWN = 15
_FOLLOW_INSTRUCTION = (
    "Plan the change that the user asks for above. Each <finding> is known already, and not yet"
    " in the report."
)
_LOOK_FOR_NEWS = (
    "Make no edit yet. Plan tasks that look for what has changed or been published since the"
    " report's date, where that would matter most to its answer."
)


async def plan_version(state: AgentState, run: Run, most_tasks: int) -> ExecutionPlan | None:
    """It adds to the state. None if there is nothing that could be done, as its errors then say."""
    revision, report = _start_of(state)
    most = min(most_tasks, MOST_TASKS) if revision.may_search or run.library.retrievers else 0
    tasks: list[WorkerTask] = []
    if revision.kind == "refresh":
        await _read_pages_again(state, run)
        tasks = await _tasks_for_news(state, run, most) if most else []
    elif revision.kind == "instruction":
        if not run.models:
            raise SettingsError(
                "An instruction needs a model. Give --model, or edit the Markdown and use --from."
            )
        state.guidance = [revision.text]
        cited = {each.passage_id for claim in report.claims for each in claim.citations}
        unused = [each for each in state.evidence.findings if cited.isdisjoint(each.passage_ids)]
        shown = most_relevant(unused, revision.text, FINDINGS_SHOWN)
        try:
            planned = await plan_revision(
                run.models, state, report, _FOLLOW_INSTRUCTION, shown, most
            )
        except (ModelCallError, CapReachedError) as error:
            stop_if_outage(error)
            state.errors.append(f"The revision could not be planned. {error}")
            return None
        if not (planned.edits.edits or planned.edits.title):
            state.errors.append(f"The instruction led to no change. {planned.why_not}".strip())
            return None
        state.report_edits, tasks = planned.edits, planned.tasks
    phase = ExecutionPhase(phase_id="", name="Research", worker_tasks=tasks)
    summary = f"Make a new version of {revision.previous_version}."
    return ExecutionPlan(summary=summary, phases=[phase], language=report.language)


async def new_version(state: AgentState, run: Run, account: Account) -> Report:
    """`account` is this run's own. The evidence gains all that the new version cites."""
    revision, previous = _start_of(state)
    texts = await _current_texts(state, run.library)
    carried = await asyncio.to_thread(carry_over, previous, texts)
    news = await asyncio.to_thread(_news, state, texts, only_new_text=revision.kind == "refresh")
    report = carried.report
    report.account = _continued(previous.account, account)
    _add_cited(state, carried, [*(each.source for each in texts.values()), *previous.sources])
    reviser = Reviser(run.models, run.library, run.budget, state, carried, news, run.emit)
    sentences = await reviser.revise(revision.kind, revision.text)
    _add_cited(state, carried, [])
    report.changes = Changes(
        kind=revision.kind,
        previous_version=revision.previous_version,
        previous_date=previous.account.written_on,
        instruction=revision.text if revision.kind == "instruction" else "",
        sentences=sentences,
        unread=await _not_read_again(state, run.journal) if revision.kind == "refresh" else [],
    )
    if not run.budget.usage.model_calls:
        report.account.model = previous.account.model
    return report


def _start_of(state: AgentState) -> tuple[Revision, Report]:
    assert state.earlier and state.earlier.revision and state.earlier.report
    return state.earlier.revision, state.earlier.report


async def _read_pages_again(state: AgentState, run: Run) -> None:
    """Each page's text is noted in the journal, as that of each file has been already."""
    (_, report), turns = _start_of(state), asyncio.Semaphore(PAGES_AT_ONCE)

    async def read(source: Source) -> None:
        version = SourceVersion(url=source.url)
        try:
            async with asyncio.timeout(run.budget.research_seconds_left()), turns:
                old = await run.journal.document(source.id)
                version.source = (await compared_page(run.library.web, source, old, report)).source
        except (UnreadableError, TimeoutError) as error:
            reason = NO_TIME if isinstance(error, TimeoutError) else str(error)
            version.is_missing = True
            version.why_missing = hide_tokens(redact(reason, run.variables))
        await run.journal.put("version", source.url, version)

    await asyncio.gather(*(read(each) for each in report.sources if not is_file(each)))
    await with_current_sources(state, run.journal, run.emit)


async def _tasks_for_news(state: AgentState, run: Run, most: int) -> list[WorkerTask]:
    _, report = _start_of(state)
    if run.models and report.kind == "report" and not report.fields:
        try:
            planned = await plan_revision(run.models, state, report, _LOOK_FOR_NEWS, [], most)
        except (ModelCallError, CapReachedError) as error:
            state.errors.append(f"Planning went on without the model. {error}")
        else:
            if planned.tasks:
                return planned.tasks
    return (await ExtractiveResearcher(run.settings, run.library).plan(state, most)).tasks


async def _current_texts(state: AgentState, library: Library) -> dict[str, TextComparison]:
    """By the id of each source of the report that the run has since read anew."""
    texts, journal = {}, library.journal
    for source in _start_of(state)[1].sources:
        version = await journal.get("version", source.url, SourceVersion)
        now = version and version.source
        if source.query and version and not (now or version.is_missing):
            result = await _queried_again(source, source.query.sql, library)
            texts[source.id] = TextComparison(await journal.document(source.id), result)
        if not (version and now) or now.id == source.id or now.teaser or source.given:
            continue
        if new := await journal.document(now.id):
            old = None if source.teaser else await journal.document(source.id)
            is_same = bool(now.digest) and now.digest == source.digest
            is_same = is_same or await is_untouched(source, version, journal)
            texts[source.id] = TextComparison(old, new, is_untouched=is_same)
    return texts


async def _queried_again(source: Source, sql: str, library: Library) -> Document:
    """With no passage if the changed tables no longer answer the query."""
    if library.tables:
        with suppress(UnreadableError):
            await library.journal.keep(result := await library.tables.query(sql))
            return result
    return Document(source=source, passages=[])


def _news(
    state: AgentState, texts: dict[str, TextComparison], *, only_new_text: bool
) -> list[Finding]:
    """For a refresh, a text that the earlier run had before it holds no news."""
    assert state.earlier
    evidence, earlier = state.evidence, state.earlier.evidence
    found = [each for each in evidence.findings if each not in earlier.findings]
    if not only_new_text:
        return found
    since = _start_of(state)[0].news_since
    changed = {each.source.id: each for each in texts.values()}

    def is_new(passage_id: str) -> bool:
        passage = evidence.passages[passage_id]
        if text := changed.get(passage.source_id):
            return text.is_new(passage)
        source = evidence.sources[passage.source_id]
        return not (source.id in earlier.sources or _was_there(source, since))

    return [each for each in evidence.findings if any(map(is_new, each.passage_ids))]


def _was_there(source: Source, since: datetime | None) -> bool:
    if not (since and is_file(source)):
        return False
    touched = touched_at(path_of(source.url))
    return bool(upload_name(source.url) or (touched and touched < since))


def _add_cited(state: AgentState, carried: CarriedReport, sources: list[Source]) -> None:
    """Evidence is kept by its findings, so each cited passage gets one."""
    evidence, report = state.evidence, carried.report
    known = {source.id: source for source in sources} | evidence.sources
    covered = {each for finding in evidence.findings for each in finding.passage_ids}
    claims: list[Sentence | FieldValue] = [*report.sentences, *report.fields.values()]
    for citation in (each for claim in claims for each in claim.citations):
        key = citation.passage_id
        if key not in covered:
            covered.add(key)
            evidence.passages.setdefault(key, carried.passages.get(key) or as_passage(citation))
            evidence.findings.append(
                Finding(task_id="", statement=citation.quote, passage_ids=[key])
            )
        evidence.sources.setdefault(citation.source_id, known[citation.source_id])


async def _not_read_again(state: AgentState, journal: Journal) -> list[Problem]:
    """Failed searches count too, since there may be news that was not seen."""
    unread = []
    for source in _start_of(state)[1].sources:
        version = await journal.get("version", source.url, SourceVersion)
        if version and not version.source and (version.is_missing or not source.query):
            name = file_name(source.url) if is_file(source) else source.url
            reason = version.why_missing or "it is gone, unreadable or no longer under --docs"
            unread.append(Problem(kind="unread", subject=name, reason=reason))
    failed = ("provider_failed", "misconfigured")
    return unread + [each for each in state.problems if each.kind in failed]


def _continued(previous: Account, own: Account) -> Account:
    """What the first research left open or could not do still holds for the report."""
    is_cut_short = own.stop_reason in CUT_SHORT
    return own.model_copy(
        update={
            "sources_found": max(previous.sources_found, own.sources_found),
            "sources_read": max(previous.sources_read, own.sources_read),
            "open_questions": [*dict.fromkeys(previous.open_questions + own.open_questions)],
            "problems": [*{str(each): each for each in previous.problems + own.problems}.values()],
            "errors": [*dict.fromkeys(previous.errors + own.errors)],
            "stop_reason": own.stop_reason if is_cut_short else previous.stop_reason,
            "evaluated": previous.evaluated,
            "failures": previous.failures,
            "retry_command": previous.retry_command,
        }
    )
