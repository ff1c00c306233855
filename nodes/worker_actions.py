"""One action of a worker: permitted, carried out, cut down to its best passages and recorded."""

import asyncio
from dataclasses import replace
from functools import partial

from agents.material import LabelledPassages
from agents.toolbox import WEB_TOOLS
from environment.secrets import hide_tokens
from models.errors import CapReachedError
from models.events import ActionStarted, ProblemMet, SourceRead
from models.evidence import Passage, Problem, Reading, content_id
from models.worker import Action, WorkerState
from nodes.context import Run
from nodes.unfinished import earlier_attempt, has_outage
from retrieval.condensing import condense
from sources.library import SMALL_SOURCE, Library
from sources.source_reading import SECTION_CHARACTERS, within_room
from sources.tooling import ToolContext
from sources.versions import is_file


async def take_action(action: Action, state: WorkerState, run: Run) -> Reading | CapReachedError:
    task = state.assignment.task
    key = content_id(task.task_id, action.model_dump_json())
    reading = await run.journal.get("action", key, Reading)
    if reading is None or has_outage(reading):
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
    if made_up := addresses_not_offered(action, state, run):
        # A page could otherwise talk the model into sending the user's files out in an address.
        reason = "not an address that a search or the user gave"
        return Reading(problems=[Problem(kind="unread", subject=made_up[0][:200], reason=reason)])
    run.emit(ActionStarted(task_id=task.task_id, tool=action.tool, subject=_subject(action, state)))
    earlier = earlier_attempt(action, state.assignment)
    is_named = url in state.assignment.urls or bool(url and earlier and earlier.problems)
    library = _library_for(state, run, online=task.needs_web_search or is_named)
    try:
        async with asyncio.timeout(run.budget.research_seconds_left()):
            context = ToolContext(library, run.emit, state.sources, _labelled(state))
            reading = await run.toolbox.use(action, context)
    except TimeoutError:
        raise CapReachedError("max_time") from None
    if earlier:
        reading.documents = [e for e in reading.documents if e.source.id not in earlier.reviewed]
    if reading.as_asked or all(each.source.path for each in reading.documents):
        return reading  # the index of files has chosen already, and knows which words are rare
    queries = library.joint_queries if query in library.joint_queries else [query]
    focus = f"{' '.join(queries)} {task.name}" if query else f"{task.name} {task.description}"
    whole = SECTION_CHARACTERS if url else SMALL_SOURCE
    if url and task.read_whole:
        whole = effort.characters_read_whole
        reading = within_room(reading, whole)
    limit, links = library.passages_per_search, effort.follows_links
    work = partial(condense, reading, focus, limit, whole_up_to=whole, links=links)
    size = sum(each.source.characters for each in reading.documents)
    return await (library.web.processes.run(work, size) if library.web else asyncio.to_thread(work))


def _library_for(state: WorkerState, run: Run, *, online: bool) -> Library:
    """The task's own view: its files, and its first queries as one."""
    task, library = state.assignment.task, run.library if online else run.library.offline()
    if tied := [file for name in task.sources for file in library.files_named(name)]:
        library = library.within(tied)
    pending = (each.arguments.get("query") for each in state.pending if not state.steps)
    return replace(
        library,
        passages_per_search=state.assignment.passages,
        joint_queries=[query for query in pending if isinstance(query, str)],
    )


def _labelled(state: WorkerState) -> dict[str, Passage]:
    return LabelledPassages(state.seen.values(), state.sources).by_label


def _subject(action: Action, state: WorkerState) -> str:
    """What an action is about, for the user who watches."""
    if address := action.arguments.get("url"):
        return hide_tokens(str(address))
    if passage := _labelled(state).get(str(action.arguments.get("passage"))):
        return state.sources[passage.source_id].name
    parts = (action.arguments.get(name) for name in ("name", "query", "section", "page", "sql"))
    return ": ".join(str(part) for part in parts if part and part != ".")


def _may_know_files(state: WorkerState, run: Run) -> bool:
    """Memory and an earlier run's evidence can hold files that this run was not given."""
    inherited = state.assignment.background.sources.values()
    return run.library.has_files or any(is_file(e) or e.query or e.given for e in inherited)


def addresses_not_offered(action: Action, state: WorkerState, run: Run) -> list[str]:
    """An unfinished action was put to this test when it was first asked for."""
    asked = action.arguments.get("url" if action.tool == "fetch" else "urls")
    if action.tool not in WEB_TOOLS or not asked or not _may_know_files(state, run):
        return []
    if earlier_attempt(action, state.assignment):
        return []
    # Any other lead is a note, which can repeat what the model wrote.
    links = [lead for lead in state.leads if len(lead.split()) == 1]
    labels = {each.url for each in state.sources.values() if each.given}
    offered = state.assignment.urls + [e for e in state.result.found + links if e not in labels]
    urls = asked if isinstance(asked, list) else [asked]
    return [str(url) for url in urls if url not in offered]
