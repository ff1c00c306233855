"""Planning: the first plan or one for the gaps, approved by the user if they asked to."""

import itertools
from typing import Any

from langgraph.func import task
from langgraph.types import interrupt

from agents.research_size import PlanSize
from documents.problems import NO_DOCUMENT_READ, NO_FILE_READ
from formats.labels import language_tag
from models.errors import RunError
from models.events import Notice, PlanMade
from models.plan import ExecutionPhase, ExecutionPlan, Pause, Reply, WorkerTask
from models.settings import Effort
from models.state import AgentState
from nodes.context import Decision, Run, current_run
from nodes.plan_edits import apply_edits, repeats
from nodes.retrying import is_to_retry, plan_retry
from nodes.revising import plan_version
from nodes.within_caps import note_sized_down, size_plan
from sources.library import SKIPS_ANNOUNCED, Library
from text.language import guess_language
from text.terms import terms


class NoSourceError(RunError):
    """The run has nothing to search, which is no outage: waiting would not help."""


async def planning(state: AgentState, run: Run) -> AgentState:
    if is_to_retry(state):
        return await plan_retry(state, run)
    if not (state.earlier or run.toolbox.own_tools):
        if state.has_given_sources and not (run.library.has_files or run.library.web):
            raise NoSourceError("No evidence: this call was given no documents and no sources.")
        _require_sources(run.library)
    if state.revision:
        plan = await plan_version(state, run, _most_tasks(state, run.settings.effort))
        if plan is None:
            return state.model_copy(update={"status": "failed"})
        state = _with_plan(state, plan, run)
    elif run.settings.approve and not state.plan_history:
        state = await _plan_with_user(state, run)
    else:
        state = AgentState.model_validate(await _plan(state))
    assert state.plan
    run.emit(PlanMade(round=state.planning_iteration, plan=state.plan))
    return state


def _require_sources(library: Library) -> None:
    """A run whose only source is files that gave nothing stops before it spends."""
    files = library.files
    if files and not (files.titles or library.web or library.memory or library.retrievers):
        lines = [*map(str, files.problems[:SKIPS_ANNOUNCED])] or ["The folder is empty."]
        cause = NO_FILE_READ if library.settings.docs else NO_DOCUMENT_READ
        raise NoSourceError("\n".join([cause, *lines]))


async def _plan_with_user(state: AgentState, run: Run) -> AgentState:
    if questions := await _clarify(state):
        answers = _ask(Pause(questions=questions)).answers
        said = [f"{q} {a}" for q, a in zip(questions, answers, strict=False) if a.strip()]
        state = state.model_copy(update={"guidance": said})
    while True:
        proposed = AgentState.model_validate(await _plan(state))
        assert proposed.plan
        size = await size_plan(state, run, _most_tasks(state, run.settings.effort))
        pause = Pause(plan=proposed.plan, most_tasks=max(size.tasks, len(proposed.plan.tasks)))
        reply = _ask(pause)
        while reply.answers:  # LangGraph replays an old reply after a crash; it approves nothing
            reply = _ask(pause)
        plan = proposed.plan
        if reply.plan:
            plan, removed = apply_edits(plan, reply.plan, has_files=run.library.has_files)
            state = _leaving_out(state, removed, kept=plan.tasks)
        if not reply.feedback:
            return _with_approved_plan(state, plan, run) if reply.plan else proposed
        asked_back = set(terms(reply.feedback))
        left_out = [each for each in state.left_out if not asked_back >= set(terms(each.name))]
        changes = {"guidance": [*state.guidance, reply.feedback], "left_out": left_out}
        state = state.model_copy(update={**changes, "plan": plan})


def _leaving_out(
    state: AgentState, removed: list[WorkerTask], kept: list[WorkerTask]
) -> AgentState:
    gone = [old for old in state.left_out if not any(repeats(each, old) for each in kept)]
    return state.model_copy(update={"left_out": gone + removed})


def _with_approved_plan(state: AgentState, plan: ExecutionPlan, run: Run) -> AgentState:
    """Says which of the user's tasks and searches the run's limits leave no room for."""
    planned = _with_plan(state, plan, run)
    tasks, effort = planned.tasks, run.settings.effort
    warnings = []
    if cut := [each.name for each in plan.tasks[len(tasks) :]]:
        warnings.append(f"There is room for {len(tasks)} tasks, so not for: {'; '.join(cut)}.")
    share = actions_left(state, effort, first_round=True) // max(len(tasks), 1)
    if unsearched := [query for each in tasks for query in each.queries[share:]]:
        warnings.append(f"--max-iter may leave no room to search for: {'; '.join(unsearched)}.")
    if sum(bool(phase.worker_tasks) for phase in plan.phases) > effort.phases:
        warnings.append(f"The phases after number {effort.phases} run together with it.")
    for warning in warnings:
        run.emit(Notice(message=f"The approved plan was cut. {warning}"))
        planned.errors = [*planned.errors, f"The approved plan was cut. {warning}"]
    return planned


def actions_left(state: AgentState, effort: Effort, *, first_round: bool) -> int:
    """The first round leaves a quarter of the actions for replanning."""
    held_back = effort.actions // 4 if first_round and effort.rounds > 1 else 0
    return effort.actions - effort.searches_first - held_back - state.actions_used


# The model's part is in tasks, whose results are checkpointed. The node starts over after each
# interrupt, and must then find the very plan that the user was shown.
@task
async def _clarify(state: AgentState) -> list[str]:
    decision = await current_run().decide("Clarifying", lambda agent: agent.clarify(state))
    return decision.value


@task
async def _plan(state: AgentState) -> dict[str, Any]:
    run = current_run()
    most = _most_tasks(state, run.settings.effort)
    size = await size_plan(state, run, most)
    plan, error, stop_reason = await _decide_plan(state, run, size)
    if size.cap == "max_time" and len(plan.tasks) >= size.tasks > 0:
        # The model's pace was a guess until now, and it may have time for a whole plan after all.
        again = await size_plan(state, run, most, attempt=2)
        if not (again.cap or error or stop_reason):
            size, (plan, error, stop_reason) = again, await _decide_plan(state, run, again)
    if not (state.evidence.findings or _runnable_phases(plan, state, run.settings.effort)):
        plan = _last_resort(state.query)
    planned = _with_plan(state, plan, run)
    planned.errors = [*state.errors, error] if error else state.errors
    planned.stop_reason = stop_reason
    usual, cap = most, size.cap
    if run.settings.max_iter and not state.plan_history and most < run.settings.effort.tasks:
        usual, cap = run.settings.effort.tasks, cap or "max_iter"
    if cap and len(plan.tasks) >= size.tasks > 0 and not plan.short_answer:
        tasks = f"{size.tasks} task{'s' * (size.tasks > 1)}"
        note_sized_down(planned, cap, f"{tasks} at most, not {usual}")
    return planned.model_dump(mode="json")


async def _decide_plan(state: AgentState, run: Run, size: PlanSize) -> Decision[ExecutionPlan]:
    if size.cap and not size.tasks:
        nothing = ExecutionPlan(summary="The caps leave no room for more research.", phases=[])
        return Decision(nothing, stop_reason=size.cap)
    return await run.decide("Planning", lambda agent: agent.plan(state, size.tasks))


def _last_resort(question: str) -> ExecutionPlan:
    search = WorkerTask(task_id="", name=question, queries=[question])
    phase = ExecutionPhase(phase_id="", name="Search", worker_tasks=[search])
    return ExecutionPlan(summary="Search for the question itself.", phases=[phase])


def _ask(pause: Pause) -> Reply:
    reply = interrupt(pause.model_dump(mode="json"))
    return Reply() if reply is True else Reply.model_validate(reply)


def _most_tasks(state: AgentState, effort: Effort) -> int:
    first_round = not state.plan_history
    by_depth = effort.tasks if first_round else max(effort.tasks // 3, 1)
    if state.must_plan:
        by_depth = max(by_depth, effort.tasks - len(state.tasks))
    return min(by_depth, actions_left(state, effort, first_round=first_round))


def _with_plan(state: AgentState, plan: ExecutionPlan, run: Run) -> AgentState:
    first = (state.plan_history or [plan])[0]
    language = run.settings.language or first.language or guess_language(state.query)
    phases = _runnable_phases(plan, state, run.settings.effort)
    plan = plan.model_copy(update={"phases": phases, "language": language_tag(language)})
    return state.model_copy(
        update={
            "plan": plan,
            "plan_history": [*state.plan_history, plan],
            "planning_iteration": state.planning_iteration + 1,
            "current_phase_index": 0,
            "must_plan": False,
            "status": "executing",
        }
    )


def _runnable_phases(
    plan: ExecutionPlan, state: AgentState, effort: Effort
) -> list[ExecutionPhase]:
    """The plan's phases within the depth's limits, without finished work, and with fresh ids."""
    room = _most_tasks(state, effort)
    phases_before = sum(len(earlier.phases) for earlier in state.plan_history)
    phases: list[ExecutionPhase] = []
    numbers = itertools.count(len(state.tasks) + 1)
    for phase in plan.phases:
        tasks = [new for each in phase.worker_tasks if (new := _unfinished(each, state))][:room]
        room -= len(tasks)
        for each in tasks:
            each.task_id = f"t{next(numbers)}"
        if len(phases) == effort.phases:
            phases[-1].worker_tasks += tasks
        elif tasks:
            phase_id = f"p{phases_before + len(phases) + 1}"
            phases.append(phase.model_copy(update={"phase_id": phase_id, "worker_tasks": tasks}))
    return phases


def _unfinished(planned: WorkerTask, state: AgentState) -> WorkerTask | None:
    """The task with only the searches that no one has made. None if it is done or unwanted."""
    if any(repeats(planned, each) for each in state.left_out):
        return None
    elsewhere = planned.source in {"news", "papers"} - {each.source for each in state.tasks}
    searched = {frozenset(terms(query)) for query in state.searched if not elsewhere}
    queries = [query for query in planned.queries if frozenset(terms(query)) not in searched]
    done = any(each.name == planned.name and each.status == "completed" for each in state.tasks)
    if not queries and (done or (planned.queries and not (planned.read_whole or planned.sql))):
        return None
    return planned.model_copy(update={"queries": queries, "status": "pending", "output": None})
