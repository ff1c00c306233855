"""Stores a run's events a few times a second, and watches for a request to stop."""

import asyncio

from models.events import Emit, Event, PlanMade, TaskChanged, UsageChanged
from models.run import RunRecord, RunStatus
from store.lease import ColumnValues, RunLease

_SECONDS_BETWEEN_WRITES = 0.4


class Recorder:
    """Events serve only to show progress, so a kill may lose the last few."""

    def __init__(self, lease: RunLease, record: RunRecord, listener: Emit) -> None:
        self._lease = lease
        self._listener = listener
        self._plan = record.plan
        self._unsaved: list[Event] = []
        self.usage = record.usage

    def emit(self, event: Event) -> None:
        match event:
            case UsageChanged():
                self.usage = event.usage
                self._unsaved = [each for each in self._unsaved if each.type != event.type]
            case PlanMade():
                self._plan = event.plan.after(self._plan)
            case TaskChanged() if self._plan:
                for task in self._plan.tasks:
                    if task.task_id == event.task_id:
                        task.status = event.status
        self._unsaved.append(event)
        self._listener(event)

    async def record_until_stopped(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_WRITES)
            if self._unsaved:
                await self.save("running", {})
            if await self._lease.stop_requested():
                return

    async def save(self, status: RunStatus, changes: ColumnValues, *last: Event) -> None:
        """The listener hears `last` only once the new status is stored."""
        events, self._unsaved = [*self._unsaved, *last], []
        await self._lease.save({"usage": self.usage, "plan": self._plan, **changes}, events, status)
        for event in last:
            self._listener(event)
