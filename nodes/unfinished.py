"""Keeps track of the actions that failed or were cut, so that they can be done again."""

from collections.abc import Iterable

from models.errors import ModelCallError, ModelUnavailableError
from models.evidence import Reading
from models.report import FailureKind
from models.state import AgentState
from models.worker import Action, Assignment, UnfinishedAction, WorkerResult, WorkerState
from sources.versions import is_file

PROBLEMS_NAMED = 5


def earlier_attempt(action: Action, assignment: Assignment) -> UnfinishedAction | None:
    return next((each for each in assignment.again if each.action == action), None)


def not_taken(actions: Iterable[Action], assignment: Assignment) -> list[UnfinishedAction]:
    """For actions that a cap left no room for."""
    task_id = assignment.task.task_id
    return [
        earlier_attempt(action, assignment) or UnfinishedAction(task_id=task_id, action=action)
        for action in actions
    ]


def has_outage(reading: Reading) -> bool:
    return any(problem.may_pass for problem in reading.problems)


def note_step(state: WorkerState, *, is_reviewed: bool = True, model_failed: bool = False) -> None:
    """Adds those of the step's actions that met an outage, or all if their passages went unread."""
    for action, reading in state.readings:
        if is_reviewed and not has_outage(reading):
            continue
        earlier = earlier_attempt(action, state.assignment)
        sources = [each.source for each in reading.documents]
        has_pages = not all(each.teaser or each.given or is_file(each) for each in sources)
        has_pages |= bool(earlier and earlier.lacks_only_pages)
        reviewed = [each.id for each in sources if is_reviewed]
        unfinished = UnfinishedAction(
            task_id=state.assignment.task.task_id,
            action=action,
            problems=[problem for problem in reading.problems if problem.may_pass],
            is_lost=has_outage(reading) and not has_pages,
            model_failed=model_failed,
            reviewed=(earlier.reviewed if earlier else []) + reviewed,
        )
        state.result.unfinished.append(unfinished)


def note_task(state: AgentState, task_id: str, result: WorkerResult) -> list[Action]:
    """Returns the actions that are done. They make up for the same ones of an earlier task."""
    left = [each.action for each in result.unfinished if not each.lacks_only_pages]
    done = [action for action in result.actions if action not in left]
    others = [each for each in state.unfinished if each.task_id != task_id]
    state.unfinished = [each for each in others if each.action not in done] + result.unfinished
    return done


def has_met_outage(state: AgentState) -> bool:
    """Whether anything failed in a way that may pass, and has not been made up for."""
    return any(each.problems for each in state.unfinished) or any(
        call.may_pass for call in state.failed_calls
    )


def count_failures(state: AgentState) -> dict[FailureKind, int]:
    """What several tasks asked for counts once."""
    left = state.unfinished
    pages = (problem for each in left for problem in each.problems if problem.kind == "unread")
    unread_tasks = {each.task_id for each in left if each.model_failed}
    counts: dict[FailureKind, int] = {
        "searches": len({each.action.model_dump_json() for each in left if each.search_failed}),
        "pages": len({problem.subject for problem in pages}),
        # After a resume, only the unread tasks tell of the calls of workers that had finished.
        "model_calls": max(len({call.key for call in state.failed_calls}), len(unread_tasks)),
    }
    return {kind: count for kind, count in counts.items() if count}


def what_failed(state: AgentState) -> str:
    problems = [str(problem) for each in state.unfinished for problem in each.problems]
    causes = [*dict.fromkeys(problems)] or state.errors
    opening = "No report yet: searches, pages or model calls failed, and the rest gave no answer."
    return "\n".join([opening, *causes[:PROBLEMS_NAMED]])


def stop_if_outage(error: Exception) -> None:
    """For a call that there is no report without: the run stops where it can be resumed."""
    if isinstance(error, ModelCallError) and error.may_pass:
        raise ModelUnavailableError(f"{error}\nThat may pass, so try again later.") from error
