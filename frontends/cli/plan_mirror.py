"""Keeps the plan file in step with a run's events."""

import asyncio
from collections.abc import Sequence

from frontends.cli.terminal import say
from frontends.progress import Progress
from models.events import Event, PlanMade, RunStarted, TaskChanged, Todo, TodosUpdated
from store.plan_file import PLAN_FILE, update_plan_file


class PlanMirror:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._added_by_workers: list[Todo] = []
        self._writable = True

    async def update(self, event: Event) -> None:
        if self._progress.is_verification:  # it has no plan
            return
        match event:
            case RunStarted() | PlanMade():
                await self._write_whole()
            case TaskChanged():
                await self._write([Todo(id=event.task_id, status=event.status)])
            case TodosUpdated():
                self._added_by_workers += [t for t in event.todos if not self._progress.task(t.id)]
                await self._write(event.todos, event.explanation)

    async def _write_whole(self) -> None:
        """Afresh, since another run's tasks, or those of a rejected plan, may be in the file."""
        progress = self._progress
        todos = [Todo(id=t.task_id, status=t.status, content=t.name) for t in progress.tasks]
        explanation = progress.plan.summary if progress.plan else progress.query
        await self._write([*todos, *self._added_by_workers], explanation, fresh=True)

    async def _write(
        self, todos: Sequence[Todo], explanation: str = "", *, fresh: bool = False
    ) -> None:
        if not self._writable:
            return
        try:
            await asyncio.to_thread(update_plan_file, todos, explanation, fresh=fresh)
        except OSError as error:
            self._writable = False
            say(f"Warning: going on without {PLAN_FILE}, which cannot be written: {error.strerror}")
