"""The worker subgraph: act, review what was read, and act again until there is no more to gain."""

import asyncio
from operator import itemgetter
from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from agents.early_searches import planned_searches
from agents.material import in_reading_order
from models.errors import CapReachedError
from models.evidence import Evidence, Passage, Problem, Reading, content_id
from models.worker import QUERY_TOOL, Action, Assignment, WorkerResult, WorkerState
from nodes.context import Run, RunScope
from nodes.unfinished import not_taken, note_step
from nodes.worker_actions import addresses_not_offered, take_action
from retrieval.ranking import rank_passages
from sources.library import Library

ACTIONS_PER_STEP = 3


def first_state(assignment: Assignment, library: Library) -> WorkerState:
    """The planner's choices are carried out at once, so reading begins without a model call."""
    task = assignment.task
    actions = planned_searches(task)
    if task.read_whole and library.files:
        names = filter(library.files_named, task.sources or ["."])
        on_the_web = library.uses_web and task.needs_web_search
        searches_elsewhere = bool(library.memory or library.retrievers or on_the_web)
        actions = [*map(Action.read_whole, names), *actions * searches_elsewhere]
    actions = [*map(Action.query, task.sql), *actions]
    actions = [each.action for each in assignment.again] or actions
    result = WorkerResult(unfinished=not_taken(actions[assignment.allowance :], assignment))
    return WorkerState(
        assignment=assignment, pending=actions[: assignment.allowance], result=result
    )


async def act(state: WorkerState, *, runtime: Runtime[RunScope]) -> WorkerState:
    run, result = runtime.context.opened, state.result
    named = state.arrived if state.steps else state.assignment.urls
    actions = [*(Action(tool="fetch", arguments={"url": url}) for url in named), *state.pending]
    outcomes = await asyncio.gather(*(take_action(action, state, run) for action in actions))
    readings = [outcome for outcome in outcomes if isinstance(outcome, Reading)]
    documents = [document for reading in readings for document in reading.documents]
    problems = [problem for reading in readings for problem in reading.problems]

    result.actions += state.pending
    result.problems = [each for each in result.problems if each.subject not in state.arrived]
    result.found += [url for reading in readings for url in reading.found]
    result.read += [document.source.id for document in documents]
    result.problems += problems
    state.readings = []
    for action, outcome in zip(actions, outcomes, strict=True):
        if isinstance(outcome, CapReachedError):
            result.stop_reason = outcome.reason
        if addresses_not_offered(action, state, run):
            continue  # a retry would take it without asking again
        if isinstance(outcome, Reading):
            state.readings.append((action, outcome))
        else:
            result.unfinished += not_taken([action], state.assignment)

    state.sources |= {document.source.id: document.source for document in documents}
    state.passages = _new_passages(readings, state) or _background(state)
    state.seen |= {passage.id: passage for passage in in_reading_order(state.passages)}
    state.leads = [lead for reading in readings for lead in reading.leads] + [*map(str, problems)]
    state.late += [url for reading in readings for url in reading.late if url not in state.late]
    state.steps += 1
    state.actions_left = _actions_left(state, run)
    return state


async def review(state: WorkerState, *, runtime: Runtime[RunScope]) -> WorkerState:
    run, result = runtime.context.opened, state.result
    state.pending, state.arrived = [], []
    if not (state.passages or state.actions_left):
        note_step(state)
        return state
    decision = await run.decide(
        f"The task “{state.assignment.task.name}”", lambda agent: agent.review(state)
    )
    result.error = decision.error
    if decision.value.shortfall:
        subject, reason = state.assignment.task.name, decision.value.shortfall
        result.problems.append(Problem(kind="unread", subject=subject, reason=reason))
    result.stop_reason = decision.stop_reason or result.stop_reason
    is_reviewed = not (decision.error or decision.stop_reason or decision.value.shortfall)
    note_step(state, is_reviewed=is_reviewed, model_failed=bool(decision.error))

    new = Evidence.of(decision.value.findings, state.seen, state.sources)
    result.evidence = Evidence.merged([result.evidence, new])

    if not (result.error or result.stop_reason):
        for action in decision.value.actions:
            is_searched = action.arguments.get("query") in state.assignment.searched
            if not is_searched and action not in result.actions + state.pending:
                state.pending.append(action)
        state.pending = state.pending[: state.actions_left]
        if state.assignment.affordable is not None:
            room = max(state.assignment.affordable - len(result.actions), 0)
            result.postponed += state.pending[room:]
            state.pending = state.pending[:room]
        state.arrived = await _arrived(state, run)
        state.late = [url for url in state.late if url not in state.arrived]
    return state


def after_review(state: WorkerState) -> Literal["act", "__end__"]:
    return "act" if state.pending or state.arrived else "__end__"


def searches_failed(result: WorkerResult) -> list[Problem]:
    """The providers' failures, if they are why the worker read nothing."""
    faults = [each for each in result.problems if each.kind in ("provider_failed", "misconfigured")]
    return [] if result.read or result.found else faults


async def _arrived(state: WorkerState, run: Run) -> list[str]:
    """The late pages that are in by now. Recorded, so that a resume asks the model the same."""
    web = run.library.web
    if not (web and state.late and state.actions_left and run.toolbox.has("fetch")):
        return []

    async def look() -> Reading:
        return Reading(found=[url for url in state.late if web.has_arrived(url)])

    key = f"arrived {state.assignment.task.task_id} {state.steps} {content_id(*state.late)}"
    return (await run.journal.once("search", key, Reading, look)).found


def _new_passages(readings: list[Reading], state: WorkerState) -> list[Passage]:
    """Best first: by the rank of the source, and of the passage in it.

    What a search finds again is not shown again, but what the worker asked for is.
    """
    placed = (
        (source_rank + passage_rank, passage, reading.as_asked)
        for reading in readings
        for source_rank, document in enumerate(reading.documents)
        for passage_rank, passage in enumerate(document.passages)
    )
    new: dict[str, Passage] = {}
    texts: set[str] = set()
    for _, passage, as_asked in sorted(placed, key=itemgetter(0)):
        if as_asked or not (passage.text in texts or passage.id in state.seen):
            new[passage.id] = passage
        texts.add(passage.text)
    return list(new.values())


def _background(state: WorkerState) -> list[Passage]:
    """A task with no search of its own starts from what earlier phases found."""
    task, background = state.assignment.task, state.assignment.background
    has_own = task.read_whole or task.sql or (task.queries and task.needs_web_search)
    if state.steps or has_own or state.assignment.again:
        return []
    state.sources |= background.sources
    focus = f"{task.name} {task.description} {state.assignment.question}"
    limit = state.assignment.passages
    return rank_passages(focus, [*background.passages.values()], limit=limit)


def _actions_left(state: WorkerState, run: Run) -> int:
    task = state.assignment.task
    steps = run.settings.effort.worker_steps + (not (task.queries or task.read_whole or task.sql))
    steps += any(lead.startswith(f"{QUERY_TOOL} failed") for lead in state.leads)  # to put it right
    if state.steps >= steps or state.result.stop_reason or searches_failed(state.result):
        return 0
    if again := state.assignment.again:
        # The earlier attempt took its further steps, unless it had nothing to take them from.
        is_still_down = not state.passages and all(each.problems for each in again)
        if is_still_down or all(each.lacks_only_pages for each in again):
            return 0
    return min(state.assignment.allowance - len(state.result.actions), ACTIONS_PER_STEP)


_builder = StateGraph(WorkerState, context_schema=RunScope)
_builder.add_sequence([act, review])
_builder.add_edge(START, "act")
_builder.add_conditional_edges("review", after_review, ["act", END])
# It needs no checkpoints of its own: on a resume, the journal replays its finished steps.
worker_graph = _builder.compile(name="worker", checkpointer=False)
