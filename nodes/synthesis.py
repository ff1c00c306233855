"""Synthesis: the checked report, or an honest failure when there is nothing to write from."""

from dataclasses import replace

from agents.extractive.researcher import ExtractiveResearcher
from agents.researcher import Researcher
from llm.budget import Budget
from models.errors import ModelCallError, ModelUnavailableError, RunError
from models.events import ignore_event
from models.evidence import Document, Evidence, Reading
from models.plan import WorkerTask
from models.report import CUT_SHORT, Report
from models.settings import NO_MODEL, Settings
from models.state import AgentState, RetryPoint
from models.worker import Assignment, WorkerState
from nodes.context import Run
from nodes.planning import NoSourceError
from nodes.publishing import blank_report, published, with_markdown, without_report
from nodes.revising import new_version
from nodes.unfinished import count_failures, stop_if_outage
from nodes.updating import with_current_sources
from store.journal import Journal


async def synthesis(state: AgentState, run: Run) -> AgentState:
    researched = state.model_copy(update={"retried": None}).model_copy(deep=True)
    state = await _written(state, run)
    state.failed_calls = state.failed_calls + run.take_failed_calls()
    if run.journal.is_stored and (count_failures(state) or _was_cut_short(researched, state)):
        point = RetryPoint(state=researched, failed_calls=state.failed_calls)
        await run.journal.put("retry_point", "", point)
        state.retryable = True
    return with_markdown(state, f"research resume {state.run_id} --retry" * state.retryable)


def _was_cut_short(researched: AgentState, written: AgentState) -> bool:
    """A revision goes on saying what cut the first research short, which is not its own lack."""
    previous = written.earlier.report if written.earlier and written.revision else None
    is_inherited = previous and previous.account.stop_reason == written.stop_reason
    if researched.stop_reason in CUT_SHORT or (researched.sized_down_by and not written.revision):
        return True
    return written.stop_reason in CUT_SHORT and not is_inherited


async def _written(state: AgentState, run: Run) -> AgentState:
    if run.library.files:
        state.problems = run.library.files.problems + state.problems
    if state.revision:
        return await _revised(state, run)
    if not state.evidence.findings:
        return without_report(state)
    blank = blank_report(state, run.settings, run.model_name)

    async def write(agent: Researcher) -> Report:
        try:
            return await agent.write(state, blank)
        except ModelCallError as failure:
            stop_if_outage(failure)
            raise

    report, error, cap = await run.decide("The writing", write)
    if error and run.library.local_collections and not report.fields:
        report = await _brief_from_files(state, run)
    state.errors = [*report.account.errors, error] if error else report.account.errors
    state.stop_reason = cap or ("model_failed" if error else report.account.stop_reason)
    state.usage = run.budget.usage
    return published(state, report)


async def write_brief(
    state: AgentState, settings: Settings, journal: Journal, error: RunError, cause: str
) -> AgentState:
    """The extractive brief of a run that had to stop, from all it had read by then."""
    state = state.model_copy(deep=True)
    state.errors.append(cause)
    state.stop_reason = "model_failed" if isinstance(error, ModelUnavailableError) else "outage"
    if isinstance(error, NoSourceError):
        state.stop_reason = "no_evidence"
    state.usage = (await Budget.open(settings, journal, ignore_event)).usage
    if state.revision:  # whose previous version is of more use than a brief
        state.status = "failed"
        return state
    readings = [each for _, each in sorted((await journal.all("action", Reading)).items())]
    documents = [document for reading in readings for document in reading.documents]
    state.found = [*dict.fromkeys(state.found + [url for each in readings for url in each.found])]
    state.read = [*dict.fromkeys(state.read + [each.source.id for each in documents])]
    if not (documents or state.evidence.findings):
        state.status = "failed"
        return state

    researcher = ExtractiveResearcher(settings, None)
    unfinished = [task for task in state.tasks if task.status == "pending"]
    for task in unfinished:
        await _add_findings(state, researcher, task, documents)
    state.identified_gaps = [task.name for task in unfinished] or state.identified_gaps
    state = await with_current_sources(state, journal, ignore_event)
    brief = await researcher.write(state, blank_report(state, settings, NO_MODEL))
    if not (brief.blocks or brief.fields):  # which is not to say that there is no evidence
        state.status = "failed"
        return state
    command = f"research resume {state.run_id}" * journal.is_stored
    return with_markdown(published(state, brief), command)


async def _revised(state: AgentState, run: Run) -> AgentState:
    own = blank_report(state, run.settings, run.model_name).account
    report = await new_version(state, run, own)
    state.errors, state.stop_reason = report.account.errors, report.account.stop_reason
    state.usage = run.budget.usage
    return published(state, report)


async def _brief_from_files(state: AgentState, run: Run) -> Report:
    """A model too weak to write has often searched badly too, and searching files is free."""
    researcher = ExtractiveResearcher(run.settings, None)
    library = replace(run.library.offline(), passages_per_search=researcher.passages_per_action(1))
    afresh = state.model_copy(update={"identified_gaps": []})
    for task in (await researcher.plan(afresh, run.settings.effort.tasks)).tasks:
        readings = [await library.search_and_read(library.request(each)) for each in task.queries]
        documents = [document for reading in readings for document in reading.documents]
        state.read = [*dict.fromkeys(state.read + [each.source.id for each in documents])]
        await _add_findings(state, researcher, task, documents)
    for source in state.evidence.sources.values():
        await library.keep(source)
    return await researcher.write(state, blank_report(state, run.settings, run.model_name))


async def _add_findings(
    state: AgentState, researcher: ExtractiveResearcher, task: WorkerTask, documents: list[Document]
) -> None:
    assert state.today
    passages = {passage.id: passage for each in documents for passage in each.passages}
    sources = {each.source.id: each.source for each in documents}
    assignment = Assignment(question=state.query, today=state.today, task=task, allowance=0)
    worker = WorkerState(assignment=assignment, passages=[*passages.values()], sources=sources)
    findings = (await researcher.review(worker)).findings
    state.evidence = Evidence.merged([state.evidence, Evidence.of(findings, passages, sources)])
