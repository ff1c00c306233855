"""The worker subgraph: act, review what was read, and act again until there is no more to gain."""

import asyncio
from dataclasses import replace
from operator import itemgetter
from typing import Literal

from langgraph.graph import END, START, StateGraph

from agents.toolbox import condense
from environment.secrets import hide_tokens
from models.errors import CapReachedError
from models.events import ActionStarted, ProblemMet, SourceRead
from models.evidence import Evidence, Passage, Problem, Reading, content_id
from models.worker import Action, Assignment, WorkerResult, WorkerState
from nodes.context import Run, RunScope, current_run
from retrieval.ranking import rank_passages
from sources.tooling import ToolContext

ACTIONS_PER_STEP = 3


def first_state(assignment: Assignment) -> WorkerState:
    """The planner's queries are searched at once, so reading begins without a model call."""
    task = assignment.task
    searches = [Action.search(query) for query in task.queries]
    for search in searches:
        if task.source != "any":
            search.arguments["source"] = task.source
    return WorkerState(assignment=assignment, pending=searches[: assignment.allowance])


async def act(state: WorkerState) -> WorkerState:
    run, result = current_run(), state.result
    named = [] if state.steps else state.assignment.urls
    actions = [*(Action(tool="fetch", arguments={"url": url}) for url in named), *state.pending]
    outcomes = await asyncio.gather(*(_take(action, state, run) for action in actions))
    readings = [outcome for outcome in outcomes if isinstance(outcome, Reading)]
    documents = [document for reading in readings for document in reading.documents]
    problems = [problem for reading in readings for problem in reading.problems]

    result.actions += state.pending
    result.found += [url for reading in readings for url in reading.found]
    result.read += [document.source.id for document in documents]
    result.problems += problems
    for outcome in outcomes:
        if isinstance(outcome, CapReachedError):
            result.stop_reason = outcome.reason

    state.sources |= {document.source.id: document.source for document in documents}
    state.passages = _new_passages(readings, state) or _background(state, run)
    state.shown += [passage.id for passage in state.passages]
    state.leads = [lead for reading in readings for lead in reading.leads] + [*map(str, problems)]
    state.steps += 1
    state.actions_left = _actions_left(state, run)
    return state


async def review(state: WorkerState) -> WorkerState:
    run, result = current_run(), state.result
    state.pending = []
    if not (state.passages or state.actions_left):
        return state
    decision = await run.decide(
        f"The task “{state.assignment.task.name}”", lambda agent: agent.review(state)
    )
    result.error = decision.error
    result.stop_reason = decision.stop_reason or result.stop_reason

    seen = result.evidence.passages | {passage.id: passage for passage in state.passages}
    new = Evidence.of(decision.value.findings, seen, state.sources)
    result.evidence = Evidence.merged([result.evidence, new])

    if not (result.error or result.stop_reason):
        for action in decision.value.actions:
            if action not in result.actions + state.pending:
                state.pending.append(action)
        state.pending = state.pending[: state.actions_left]
    return state


def after_review(state: WorkerState) -> Literal["act", "__end__"]:
    return "act" if state.pending else "__end__"


def searches_failed(result: WorkerResult) -> list[Problem]:
    """The providers' failures, if they are why the worker read nothing."""
    faults = [each for each in result.problems if each.kind in ("provider_failed", "misconfigured")]
    return [] if result.read or result.found else faults


async def _take(action: Action, state: WorkerState, run: Run) -> Reading | CapReachedError:
    task = state.assignment.task
    key = content_id(task.task_id, action.model_dump_json())
    reading = await run.journal.get("action", key, Reading)
    if reading is None:
        try:
            reading = await _use_tool(action, state, run)
        except CapReachedError as cap:
            return cap
        # Which slow pages made it in is recorded too, so that a resume asks the model the same.
        if reading.documents or reading.leads:
            await run.journal.put("action", key, reading)
    for document in reading.documents:
        source = document.source
        run.emit(SourceRead(task_id=task.task_id, url=source.url, title=source.title))
    for problem in reading.problems:
        run.emit(ProblemMet(problem=problem))
    return reading


async def _use_tool(action: Action, state: WorkerState, run: Run) -> Reading:
    task, effort = state.assignment.task, run.settings.effort
    query, url = (str(action.arguments.get(name) or "") for name in ("query", "url"))
    if cap := run.budget.research_cap_reached():
        raise CapReachedError(cap)
    if url and run.settings.docs and action.tool == "fetch" and not _was_offered(url, state):
        # A page could otherwise talk the model into sending the user's files out in an address.
        reason = "not an address that a search or the user gave"
        return Reading(problems=[Problem(kind="unread", subject=url[:200], reason=reason)])
    run.emit(
        ActionStarted(task_id=task.task_id, tool=action.tool, subject=hide_tokens(url) or query)
    )
    online = task.needs_web_search or url in state.assignment.urls
    limit = run.researcher.passages_per_action(state.assignment.phase_searches)
    library = replace(run.library if online else run.library.offline(), passages_per_search=limit)
    try:
        async with asyncio.timeout(run.budget.research_seconds_left()):
            reading = await run.toolbox.use(action, ToolContext(library, run.emit))
    except TimeoutError:
        raise CapReachedError("max_time") from None
    focus = f"{query} {task.name}" if query else f"{task.name} {task.description}"
    return await asyncio.to_thread(condense, reading, focus, limit, links=effort.follows_links)


def _was_offered(url: str, state: WorkerState) -> bool:
    return url in state.assignment.urls + state.result.found + state.leads


def _new_passages(readings: list[Reading], state: WorkerState) -> list[Passage]:
    """Best first, as the end may be cut: by the rank of the source, and of the passage in it."""
    placed = (
        (source_rank + passage_rank, passage)
        for reading in readings
        for source_rank, document in enumerate(reading.documents)
        for passage_rank, passage in enumerate(document.passages)
    )
    by_text: dict[str, Passage] = {}
    for _, passage in sorted(placed, key=itemgetter(0)):
        by_text.setdefault(passage.text, passage)
    return [passage for passage in by_text.values() if passage.id not in state.shown]


def _background(state: WorkerState, run: Run) -> list[Passage]:
    """A task with no search of its own starts from what earlier phases found."""
    task, background = state.assignment.task, state.assignment.background
    if state.steps or (task.queries and task.needs_web_search):
        return []
    state.sources |= background.sources
    focus = f"{task.name} {task.description} {state.assignment.question}"
    limit = run.researcher.passages_per_action(state.assignment.phase_searches)
    return rank_passages(focus, [*background.passages.values()], limit=limit)


def _actions_left(state: WorkerState, run: Run) -> int:
    steps = run.settings.effort.worker_steps + (not state.assignment.task.queries)
    if state.steps >= steps or state.result.stop_reason or searches_failed(state.result):
        return 0
    return min(state.assignment.allowance - len(state.result.actions), ACTIONS_PER_STEP)


_builder = StateGraph(WorkerState, context_schema=RunScope)
_builder.add_sequence([act, review])
_builder.add_edge(START, "act")
_builder.add_conditional_edges("review", after_review, ["act", END])
# It needs no checkpoints of its own: on a resume, the journal replays its finished steps.
worker_graph = _builder.compile(name="worker", checkpointer=False)
