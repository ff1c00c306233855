"""A plan as simple text, to read and to edit."""

from frontends.cli.terminal import safe_line
from models.plan import ExecutionPhase, ExecutionPlan, WorkerTask

EDITING_HELP = """\
// "# " starts a phase and "- " a task. The tasks of a phase run at once.
// Under a task, "search:" is one of its first searches; any other line describes it.
// Add, change, move or delete lines, then save and close.
"""


def plan_to_text(plan: ExecutionPlan) -> str:
    lines = []
    for phase in plan.phases:
        lines += ["", f"# {safe_line(phase.name)}"]
        for task in phase.worker_tasks:
            lines.append(f"- {safe_line(task.name)}")
            if task.description and task.description != task.name:
                lines.append(f"    {safe_line(task.description)}")
            lines += [f"    search: {safe_line(query)}" for query in task.queries]
    return "\n".join([*lines, ""])


def plan_from_text(text: str, original: ExecutionPlan) -> ExecutionPlan:
    """A task that keeps its name keeps what the text does not show. The graph gives the ids."""
    known = {safe_line(task.name): task for task in original.tasks}
    phases: list[ExecutionPhase] = []
    for line in map(safe_line, text.splitlines()):
        if not line or line.startswith("//"):
            continue
        if line.startswith("#") or not phases:
            name = line.lstrip("# ") if line.startswith("#") else "Research"
            phases.append(ExecutionPhase(phase_id="", name=name, worker_tasks=[]))
        tasks = phases[-1].worker_tasks
        if line.startswith(("- ", "* ")):
            task = known.pop(line[2:], None) or WorkerTask(task_id="", name=line[2:])
            tasks.append(task.model_copy(update={"description": "", "queries": []}))
        elif not line.startswith("#"):
            if not tasks:
                raise ValueError(f'"{line}" belongs to no task. Start a task with "- ".')
            _add_detail(tasks[-1], line)
    edited = original.model_copy(update={"phases": [each for each in phases if each.worker_tasks]})
    if not edited.tasks:
        raise ValueError("The plan needs at least one task.")
    for task in edited.tasks:
        task.description = task.description or task.name
        task.queries = task.queries or [task.name]
    return edited


def _add_detail(task: WorkerTask, line: str) -> None:
    label, _, query = line.partition(":")
    if label.lower() != "search":
        task.description = f"{task.description} {line}".strip()
    elif query:
        task.queries.append(query.strip())
