"""Starts a task's searches of the web before its worker does, who then finds them under way."""

from collections.abc import Iterable

from agents.toolbox import Toolbox
from models.events import ignore_event
from models.plan import WorkerTask
from models.worker import Action
from sources.library import Library
from sources.tooling import ToolContext


def planned_searches(task: WorkerTask) -> list[Action]:
    searches = [Action.search(query) for query in task.queries]
    for search in searches if task.source != "any" else ():
        search.arguments["source"] = task.source
    return searches


def start_searches(tasks: Iterable[WorkerTask], library: Library, toolbox: Toolbox) -> None:
    """Not under a cap, which may yet cut the task, nor where files are searched by the task."""
    is_capped = library.settings.has_cap or library.settings.max_iter
    if is_capped or library.local_collections or not (library.uses_web and toolbox.can_search):
        return
    for task in tasks:
        for search in planned_searches(task) if task.needs_web_search else ():
            toolbox.start(search, ToolContext(library, ignore_event))
