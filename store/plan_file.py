"""The plan as a file in the working folder, for editors and scripts to watch."""

import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from environment.decoding import decode
from environment.files import write_atomically
from models.errors import UnreadableError
from models.events import Todo

PLAN_FILE = Path(".research_plan.json")

_updating = threading.Lock()  # tools run in threads, and an update reads before it writes


class _PlanFile(BaseModel):
    explanation: str = ""
    updated_at: datetime | None = None
    todos: list[Todo] = []


def update_plan_file(
    todos: Sequence[Todo], explanation: str = "", *, fresh: bool = False, path: Path = PLAN_FILE
) -> None:
    """Merge `todos` by id into the file, or into an empty plan when `fresh`."""
    with _updating:
        before = _PlanFile() if fresh else _read(path)
        merged = {todo.id: todo for todo in before.todos}
        for todo in todos:
            known = merged.get(todo.id) or Todo(id=todo.id, status="pending", content="")
            merged[todo.id] = known.model_copy(update=todo.model_dump(exclude_none=True))
        after = _PlanFile(
            explanation=explanation or before.explanation,
            updated_at=datetime.now(UTC),
            todos=list(merged.values()),
        )
        write_atomically(path, f"{after.model_dump_json(indent=2)}\n".encode())


def _read(path: Path) -> _PlanFile:
    """The file only mirrors a run, so a missing or broken one is started again."""
    try:
        return _PlanFile.model_validate_json(decode(path.read_bytes()))
    except (FileNotFoundError, UnreadableError, ValidationError):
        return _PlanFile()
