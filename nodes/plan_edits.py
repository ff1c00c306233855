"""What a user's edits to a proposed plan mean."""

from typing import NamedTuple

from models.plan import ExecutionPlan, WorkerTask
from text.terms import terms

# What the planner wrote for a task, and the editors don't show.
_UNSHOWN = ("detailed_task_outline", "expected_output", "covers", "sources", "read_whole", "sql")


class EditedPlan(NamedTuple):
    plan: ExecutionPlan
    removed: list[WorkerTask]


def apply_edits(proposed: ExecutionPlan, edited: ExecutionPlan, *, has_files: bool) -> EditedPlan:
    """The edited plan, without what the planner wrote for tasks that are now gone or reworded."""
    plan, before = edited.model_copy(deep=True), {each.task_id: each for each in proposed.tasks}
    outdated: set[str] = set()
    for task in plan.tasks:
        old = before.get(task.task_id)
        # The editors give a task that has no searches its name as one.
        is_filled_in = old and not old.queries and task.queries == [task.name]
        if old and is_filled_in and (old.read_whole or _wording(old) == _wording(task)):
            task.queries = []
        if old and task.queries and task.queries != old.queries and not has_files:
            task.needs_web_search = True  # or the user's searches would go nowhere
        if old and _wording(old) != _wording(task):
            outdated.update(old.covers)
            blank = WorkerTask(task_id="", name="")
            # With no search, a task that is to read sources whole has nothing else to go by.
            stays = ("sources", "read_whole") if old.read_whole and not task.queries else ()
            for field in set(_UNSHOWN).difference(stays):
                if getattr(task, field) == getattr(old, field):
                    setattr(task, field, getattr(blank, field))
    kept_ids = {task.task_id for task in plan.tasks}
    gone = [each for each in proposed.tasks if each.task_id not in kept_ids]
    outdated.update(point for each in gone for point in each.covers)
    outdated.difference_update(point for task in plan.tasks for point in task.covers)
    plan.must_cover = [point for point in plan.must_cover if point not in outdated]
    return EditedPlan(
        plan, [old for old in gone if not any(repeats(new, old) for new in plan.tasks)]
    )


def repeats(task: WorkerTask, other: WorkerTask) -> bool:
    """Whether two tasks have the same name or a search in common, whatever the words' order."""

    def keys(of: WorkerTask) -> set[frozenset[str]]:
        return {frozenset(terms(text)) for text in (of.name, *of.queries)} - {frozenset()}

    return not keys(task).isdisjoint(keys(other))


def _wording(task: WorkerTask) -> tuple[list[str], list[str]]:
    """The editors fill an empty description with the name."""
    return task.name.split(), (task.description or task.name).split()
