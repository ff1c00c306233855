"""Synthesis: the checked report, or an honest failure when there is nothing to write from."""

from collections import Counter
from dataclasses import replace

from agents.extractive.researcher import ExtractiveResearcher
from agents.fields import unfilled
from agents.researcher import Researcher
from documents.problems import is_local, is_of_unseen_text
from evidence.markup import clean
from evidence.references import number_sources
from formats.markdown import to_markdown
from llm.budget import Budget
from models.errors import ModelCallError, ModelUnavailableError, RunError
from models.evidence import Document, Evidence, Problem, Reading
from models.plan import WorkerTask
from models.report import CUT_SHORT, Account, Report
from models.settings import NO_MODEL, Settings
from models.state import AgentState, RetryPoint
from models.worker import Assignment, WorkerState
from nodes.context import Run
from nodes.evaluation import skips_evaluator
from nodes.retrying import link_to_retried
from nodes.revising import new_version
from nodes.unfinished import count_failures, stop_if_outage
from nodes.updating import with_current_sources
from sources.versions import path_of
from store.journal import Journal
from text.language import guess_language

PROBLEMS_NAMED = 5


async def synthesis(state: AgentState, run: Run) -> AgentState:
    researched = state.model_copy(update={"retried": None}).model_copy(deep=True)
    state = await _written(state, run)
    state.failed_calls = state.failed_calls + run.take_failed_calls()
    own_stop = researched.stop_reason in CUT_SHORT or (
        state.stop_reason in CUT_SHORT and not _inherits_stop(state)
    )
    if run.journal.is_stored and (own_stop or count_failures(state)):
        point = RetryPoint(state=researched, failed_calls=state.failed_calls)
        await run.journal.put("retry_point", "", point)
        state.retryable = True
    return _with_markdown(state, f"research resume {state.run_id} --retry" * state.retryable)


def _inherits_stop(state: AgentState) -> bool:
    """A revision goes on saying what cut the first research short."""
    previous = state.earlier.report if state.earlier and state.revision else None
    return bool(previous and previous.account.stop_reason == state.stop_reason)


async def _written(state: AgentState, run: Run) -> AgentState:
    if run.library.files:
        state.problems = run.library.files.problems + state.problems
    if state.revision:
        return await _revised(state, run)
    if not state.evidence.findings:
        return _failed(state, _why_no_evidence(state))
    blank = _blank_report(state, run.settings, run.model_name)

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
    return _published(state, report)


async def write_brief(
    state: AgentState, settings: Settings, journal: Journal, error: RunError, cause: str
) -> AgentState:
    """The extractive brief of a run that had to stop, from all it had read by then."""
    state = state.model_copy(deep=True)
    state.errors.append(cause)
    state.stop_reason = "model_failed" if isinstance(error, ModelUnavailableError) else "outage"
    state.usage = (await Budget.open(settings, journal, lambda _: None)).usage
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
    state = await with_current_sources(state, journal, lambda _: None)
    brief = await researcher.write(state, _blank_report(state, settings, NO_MODEL))
    if not (brief.blocks or brief.fields):  # which is not to say that there is no evidence
        state.status = "failed"
        return state
    command = f"research resume {state.run_id}" * journal.is_stored
    return _with_markdown(_published(state, brief), command)


async def _revised(state: AgentState, run: Run) -> AgentState:
    own = _blank_report(state, run.settings, run.model_name).account
    report = await new_version(state, run, own)
    state.errors, state.stop_reason = report.account.errors, report.account.stop_reason
    state.usage = run.budget.usage
    return _published(state, report)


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
    return await researcher.write(state, _blank_report(state, run.settings, run.model_name))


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


def _blank_report(state: AgentState, settings: Settings, model: str) -> Report:
    assert state.today
    account = Account(
        question=state.query,
        written_on=state.today,
        model=model,
        sources_found=max(len(state.found), len(state.read)),
        sources_read=len(state.read),
        open_questions=[  # in a model's words, and never checked
            clean(gap, lambda address: address in state.query).text
            for gap in dict.fromkeys(state.open_points + state.identified_gaps)
        ],
        changed_sources=state.changed_sources,
        missing_sources=state.missing_sources,
        problems=state.problems,
        errors=state.errors,
        stop_reason=state.stop_reason,
        evaluated=not skips_evaluator(settings, model),
    )
    language = state.plan.language if state.plan else None
    return Report(
        title=state.query,
        language=language or guess_language(state.query),
        fields=unfilled(settings),
        account=account,
    )


def _published(state: AgentState, report: Report) -> AgentState:
    if not (report.blocks or report.fields or report.changes):
        return _failed(state, _why_no_evidence(state))
    closing = {"usage": state.usage, "errors": state.errors, "stop_reason": state.stop_reason}
    report = report.model_copy(update={"account": report.account.model_copy(update=closing)})
    state.document = number_sources(report, state.evidence.sources)
    state.document.account.problems = _worth_telling(state.document)
    state.status = "completed"
    return state


def _with_markdown(state: AgentState, retry_command: str) -> AgentState:
    if report := state.document:
        account = report.account  # that of a revision still has what the previous version lacked
        account.failures = dict(Counter(account.failures) + Counter(count_failures(state)))
        account.retry_command = retry_command or account.retry_command
        if state.retried:
            link_to_retried(report, state.retried)
        state.final_report = to_markdown(report)
    return state


def _worth_telling(report: Report) -> list[Problem]:
    """What a source hides matters only if the report rests on that source."""
    urls = [each.url for each in report.sources]
    urls += [file.url for each in report.sources if each.query for file in each.query.files]
    cited = {*urls, *(str(path_of(url)) for url in urls if is_local(url))}
    problems = report.account.problems
    return [each for each in problems if each.subject in cited or not is_of_unseen_text(each)]


def _failed(state: AgentState, cause: str) -> AgentState:
    state.errors.append(cause)
    state.stop_reason, state.status = "no_evidence", "failed"
    return state


def _why_no_evidence(state: AgentState) -> str:
    if state.stop_reason in ("max_cost", "max_tokens", "max_time"):
        cause = f"The --{state.stop_reason.replace('_', '-')} cap came before any was found."
    elif state.read:
        cause = f"None of the {len(state.read)} sources read bears on the question."
    elif state.found:
        cause = f"None of the {len(state.found)} sources found could be read."
    else:
        cause = "The searches found nothing."
    worst_first = sorted(state.problems, key=_is_empty_search)[:PROBLEMS_NAMED]
    return "\n".join([f"No evidence, so no report. {cause}", *map(str, worst_first)])


def _is_empty_search(problem: Problem) -> bool:
    return problem.kind == "nothing_found"
