"""Execution: one phase of the plan, with a worker for each task, all at once."""

import asyncio
import logging
import re
from typing import Any

from langgraph.func import task

from agents.early_searches import start_searches
from agents.research_size import ResearchSize, first_actions
from environment.secrets import redact
from models.errors import RunError
from models.events import PlanMade, TaskChanged
from models.evidence import Evidence, Problem
from models.plan import TaskStatus, WorkerTask
from models.state import AgentState
from models.worker import QUERY_TOOL, Assignment, WorkerResult
from nodes.context import Run, current_run
from nodes.planning import actions_left
from nodes.postponing import continues_another, postpone_actions
from nodes.private_keys import DURABILITY
from nodes.unfinished import note_task
from nodes.within_caps import fit_phase, size_research, stop_at_the_caps
from nodes.worker_agent import first_state, searches_failed, worker_graph

log = logging.getLogger(__name__)
# A closing parenthesis is part of an address only if the address opened it.
_ADDRESS = re.compile(r"https?://(?:[^\s<>\"()]|\([^\s<>\"()]*\))+(?<![.,;:!?'])")


class SearchDownError(Exception):
    """Raised, not returned, so that no checkpoint takes the task for finished."""

    def __init__(self, result: WorkerResult) -> None:
        super().__init__(result.error)
        self.result = result


async def execution(state: AgentState, run: Run) -> AgentState:
    assert state.plan
    if phases := state.plan.phases[state.current_phase_index :]:
        before = state.plan.model_copy(deep=True)
        assignments = _assignments(state, run, await size_research(state, run, _left(state, run)))
        if state.plan != before:
            run.emit(PlanMade(round=state.planning_iteration, plan=state.plan))
        # The whole list, in order: a resume matches stored results to tasks by position.
        workers: list[Any] = [_work(assignment) for assignment in assignments]
        if phases[1:]:  # the slowest worker holds up the next phase's reading, not its searches
            await asyncio.wait(workers, return_when=asyncio.FIRST_COMPLETED)
            start_searches(phases[1].worker_tasks, run.library, run.toolbox)
        outcomes = await asyncio.gather(*workers, return_exceptions=True)
        results = _results(outcomes, state)
        for each, result in zip(phases[0].worker_tasks, results, strict=True):
            _record(each, result, state)
        _postpone(phases[0].worker_tasks, results, state, run)
        state.evidence = Evidence.merged([state.evidence, *(each.evidence for each in results)])
        state.plan_history[-1] = state.plan
        state.current_phase_index += 1
        await stop_at_the_caps(state, run, _left(state, run))
    goes_on = state.current_phase_index < len(state.plan.phases) and not state.stop_reason
    state.status = "executing" if goes_on else "evaluating"
    return state


def _postpone(
    tasks: list[WorkerTask], results: list[WorkerResult], state: AgentState, run: Run
) -> None:
    assert state.plan
    before = state.plan.model_copy(deep=True)
    for each, result in zip(tasks, results, strict=True):
        postpone_actions(state, each, result.postponed)
    if state.plan != before:
        run.emit(PlanMade(round=state.planning_iteration, plan=state.plan))


def _left(state: AgentState, run: Run) -> int:
    return actions_left(state, run.settings.effort, first_round=state.planning_iteration == 1)


def _assignments(state: AgentState, run: Run, size: ResearchSize) -> list[Assignment]:
    """Actions are shared out before anyone starts, so that no race decides who gets them."""
    assert state.plan and state.today
    phases = state.plan.phases[state.current_phase_index :]
    share, spare = divmod(_left(state, run), sum(len(phase.worker_tasks) for phase in phases))
    affordable = fit_phase(state, run, size)
    is_first = state.planning_iteration == 1 and not state.current_phase_index
    in_question = _ADDRESS.findall(state.query) if run.library.uses_web else []
    named = run.settings.urls + in_question if is_first else []
    again = {
        each.task_id: [left for left in state.unfinished if left.task_id == each.task_id]
        for each in phases[0].worker_tasks
    }

    def allowance(planned: WorkerTask, position: int) -> int:
        usual = share + (position < spare)
        follows_up = size.reads and not continues_another(planned, state)
        return usual if follows_up else min(usual, first_actions(planned))

    return [
        Assignment(
            question=" ".join([state.query, *state.guidance]),
            today=state.today,
            task=_within_tools(each, run),
            left_out=[each.name for each in state.left_out],
            background=state.evidence,
            urls=[] if again[each.task_id] else named,
            again=again[each.task_id],
            searched=state.searched if again[each.task_id] else [],
            allowance=allowance(each, position),
            affordable=affordable.get(each.task_id),
            passages=size.passages,
            reads=size.reads,
        )
        for position, each in enumerate(phases[0].worker_tasks)
    ]


def _within_tools(planned: WorkerTask, run: Run) -> WorkerTask:
    """The user may have taken our tools away."""
    queries = planned.queries if run.toolbox.can_search else []
    read_whole = planned.read_whole and run.toolbox.has("read_whole")
    sql = planned.sql if run.toolbox.has(QUERY_TOOL) else []
    return planned.model_copy(update={"queries": queries, "read_whole": read_whole, "sql": sql})


@task
async def _work(assignment: Assignment) -> dict[str, Any]:
    run, name, task_id = current_run(), assignment.task.name, assignment.task.task_id
    run.emit(TaskChanged(task_id=task_id, status="in_progress"))
    try:
        steps = 2 * run.settings.effort.worker_steps + 6
        # A parent's durability="sync" would have it wait for checkpoints that it never writes.
        unsynced = {DURABILITY: "exit"}
        final = await worker_graph.ainvoke(
            first_state(assignment, run.library),
            {"recursion_limit": steps, "configurable": unsynced},
        )
        result: WorkerResult = final["result"]
        for source in result.evidence.sources.values():
            await run.library.keep(source)
    except RunError:
        raise
    except Exception as error:
        log.debug("The task %s failed", task_id, exc_info=True)
        cause = redact(f"{type(error).__name__}: {error}", run.variables)
        # What it had spent is unknown, so all of its allowance counts.
        result = WorkerResult(error=f"The task “{name}” failed. {cause}", lost=assignment.allowance)
    if faults := searches_failed(result):
        result.error = f"The task “{name}” failed. {_listed(faults)}"
    status: TaskStatus = "failed" if result.error else "completed"
    found = len(result.evidence.findings)
    detail = result.error or f"{found} finding{'' if found == 1 else 's'}"
    run.emit(TaskChanged(task_id=task_id, status=status, detail=detail))
    if faults:
        raise SearchDownError(result)
    return result.model_dump(mode="json")


def _results(outcomes: list[Any], state: AgentState) -> list[WorkerResult]:
    results = []
    for outcome in outcomes:
        if isinstance(outcome, SearchDownError):
            results.append(outcome.result)
        elif isinstance(outcome, BaseException):
            raise outcome
        else:
            results.append(WorkerResult.model_validate(outcome))
    if not state.evidence.findings and all(isinstance(each, SearchDownError) for each in outcomes):
        faults = [fault for result in results for fault in searches_failed(result)]
        raise RunError(f"No search worked. {_listed(faults)}")
    return results


def _listed(faults: list[Problem]) -> str:
    return "\n".join(map(str, {fault.subject: fault for fault in faults}.values()))


def _record(done: WorkerTask, result: WorkerResult, state: AgentState) -> None:
    done.status = "failed" if result.error else "completed"
    statements = [done.output, *(finding.statement for finding in result.evidence.findings)]
    done.output = "\n".join(filter(None, statements))
    finished = note_task(state, done.task_id, result)
    state.actions_used += len(result.actions) + result.lost
    state.found = [*dict.fromkeys(state.found + result.found)]
    state.read = [*dict.fromkeys(state.read + result.read)]
    state.problems = [*{str(each): each for each in state.problems + result.problems}.values()]
    state.stop_reason = state.stop_reason or result.stop_reason
    if result.error:
        state.errors.append(result.error)
    else:
        queries = (action.arguments.get("query") for action in finished)
        state.searched += [query for query in queries if isinstance(query, str)]
