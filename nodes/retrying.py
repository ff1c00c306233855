"""Plans what failed, or what a cap cut, in place of the planner. The rest stays as it is."""

from itertools import count

from agents.revising.differences import differences, field_differences
from models.events import PlanMade
from models.plan import ExecutionPhase, WorkerTask
from models.report import CAP_REASONS, FLAGGED, FieldValue, Report, Sentence
from models.state import AgentState, EarlierRun, RetryPoint
from models.versions import Changes
from models.worker import UnfinishedAction
from nodes.context import Run
from nodes.within_caps import SIZED_DOWN


def is_to_retry(state: AgentState) -> bool:
    """At the start of a retry, and where evaluation sends a resumed run back to what had failed."""
    return state.stop_reason == "outage" or bool(state.revision and state.revision.kind == "retry")


async def plan_retry(state: AgentState, run: Run) -> AgentState:
    is_new_version = state.stop_reason != "outage"
    if is_new_version:
        point = await run.journal.get("start", "", RetryPoint)
        assert point
        state = point.state.model_copy(update={"run_id": state.run_id, "retried": state.earlier})
    was_capped = is_new_version and bool(state.stop_reason in CAP_REASONS or state.sized_down_by)
    if tasks := _unfinished_tasks(state):
        _put_next(tasks, state)
    if tasks or was_capped or state.failed_calls or state.stop_reason == "outage":
        is_small = len(state.plan_history) == 1 and len(state.tasks) < run.settings.effort.tasks
        state.must_plan |= any(call.role == "planner" for call in state.failed_calls) or (
            was_capped and is_small and not state.revision
        )
        state.evaluation, state.stop_reason, state.ready_for_synthesis = None, "", False
        state.failed_calls = []
        if is_new_version:  # with caps of its own, and what goes wrong again is told again
            state.errors, state.actions_used, state.sized_down_by = [], 0, ""
        else:
            state.errors = [each for each in state.errors if each.startswith(SIZED_DOWN)]
            state.actions_used = _actions_done(state) if run.settings.max_iter else 0
        names = {task.name for task in tasks}
        state.problems = [p for p in state.problems if not (p.may_pass or p.subject in names)]
    state.status, run.owes_retry = "executing", False
    assert state.plan
    for number, plan in enumerate(state.plan_history, 1):
        run.emit(PlanMade(round=number, plan=plan.model_copy(deep=True)))
    return state


def _actions_done(state: AgentState) -> int:
    """--max-iter holds across a resume, but an action that is made again counts once."""
    failed = [each for each in state.unfinished if each.problems or each.model_failed]
    return max(state.actions_used - len(failed), 0)


def _unfinished_tasks(state: AgentState) -> list[WorkerTask]:
    """Where two tasks lack the same search or page, only the first goes for it."""
    first: dict[tuple[str, str], UnfinishedAction] = {}
    for each in state.unfinished:
        is_shared = each.search_failed or each.action.tool == "fetch"
        first.setdefault((each.action.model_dump_json(), "" if is_shared else each.task_id), each)
    shared_out = {each.task_id for each in state.unfinished}
    state.unfinished = [*first.values()]
    lacking = {each.task_id for each in state.unfinished}

    def is_to_start_over(task: WorkerTask) -> bool:
        is_made_up_for = bool(task.queries) and set(task.queries) <= set(state.searched)
        return task.status == "failed" and not (is_made_up_for or task.task_id in shared_out)

    return [task for task in state.tasks if task.task_id in lacking or is_to_start_over(task)]


def _put_next(tasks: list[WorkerTask], state: AgentState) -> None:
    """They move to a phase of their own, ahead of those that a cap kept from starting."""
    moved = {task.task_id for task in tasks}
    plan = state.plan = state.plan_history[-1]
    not_started = plan.phases[state.current_phase_index :]
    ids = {phase.phase_id for each in state.plan_history for phase in each.phases}
    del plan.phases[state.current_phase_index :]
    for each in state.plan_history:
        for phase in each.phases:
            phase.worker_tasks = [task for task in phase.worker_tasks if task.task_id not in moved]
        each.phases = [phase for phase in each.phases if phase.worker_tasks]
    for task in tasks:
        task.status = "pending"
    phase_id = next(name for number in count(1) if (name := f"r{number}") not in ids)
    state.current_phase_index = len(plan.phases)
    plan.phases += [ExecutionPhase(phase_id=phase_id, name="Retry", worker_tasks=tasks)]
    plan.phases += not_started


def link_to_retried(report: Report, retried: EarlierRun) -> None:
    """Says what differs, and keeps the acceptance of each claim whose words and passages stay."""
    assert retried.revision
    if not (before := retried.report):
        return
    report.give_ids()
    accepted = {_identity(text, claim): claim.acceptance for text, claim in _claims(before)}
    for text, claim in _claims(report):
        if claim.verdict in FLAGGED:
            claim.acceptance = claim.acceptance or accepted.get(_identity(text, claim))
    report.changes = report.changes or Changes(
        kind="retry",
        previous_version=retried.revision.previous_version,
        previous_date=before.account.written_on,
        sentences=field_differences(before, report, {})
        if report.fields
        else differences(before, report, {}, {}),
    )


def _claims(report: Report) -> list[tuple[str, Sentence | FieldValue]]:
    """Each with what it says."""
    fields = [(f"{name}: {field.value!r}", field) for name, field in report.fields.items()]
    return [*((claim.text, claim) for claim in report.claims), *fields]


def _identity(text: str, claim: Sentence | FieldValue) -> tuple[str, ...]:
    return text, *sorted(citation.passage_id for citation in claim.citations)
