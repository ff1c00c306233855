"""What goes around the text of a report: its account and sources, or why there is none."""

from collections import Counter

from agents.fields import unfilled
from documents.problems import is_local, is_of_unseen_text
from evidence.markup import clean
from evidence.references import number_sources
from formats.markdown import to_markdown
from models.evidence import Problem
from models.report import Account, Report
from models.settings import Settings
from models.state import AgentState
from nodes.evaluation import skips_evaluator
from nodes.retrying import link_to_retried
from nodes.unfinished import PROBLEMS_NAMED, count_failures, what_failed
from sources.versions import path_of
from text.language import guess_language


def blank_report(state: AgentState, settings: Settings, model: str) -> Report:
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


def published(state: AgentState, report: Report) -> AgentState:
    if not (report.blocks or report.fields or report.changes):
        return without_report(state)
    closing = {"usage": state.usage, "errors": state.errors, "stop_reason": state.stop_reason}
    report = report.model_copy(update={"account": report.account.model_copy(update=closing)})
    state.document = number_sources(report, state.evidence.sources)
    state.document.account.problems = _worth_telling(state.document)
    state.status = "completed"
    return state


def with_markdown(state: AgentState, retry_command: str) -> AgentState:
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


def without_report(state: AgentState) -> AgentState:
    if state.stop_reason == "outage":
        state.errors.append(what_failed(state))
    else:
        state.errors.append(_why_no_evidence(state))
        state.stop_reason = "no_evidence"
    state.status = "failed"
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
