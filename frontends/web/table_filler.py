"""Fills tables in the background, a few rows at a time."""

import asyncio
import logging
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing

from frontends.web.wording import unforeseen
from models.errors import ResearchError
from runs.batch.opening import USUAL_CONCURRENCY
from runs.batch.outcome import Outcome
from runs.batch.stored_table import StoredTable, TableSchedule
from runs.cancelling import cancel_and_wait
from runs.dispatch import Dispatcher
from store.lease import locked
from store.tables import TableStore

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.25
_ON_REQUEST = "You stopped it."


class TableFiller:
    """Any process that shares the store can show or stop a table that another is filling."""

    def __init__(self, runs: Dispatcher, runs_at_once: int) -> None:
        self.store = TableStore(runs.store.database)
        self._runs = runs
        self._rows_at_once = max(1, min(USUAL_CONCURRENCY, runs_at_once // 2))
        self._schedules: dict[str, TableSchedule] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self, table: StoredTable, place: AbstractAsyncContextManager[None]) -> None:
        """Does the unfinished rows. `place` is held until they are done or stopped."""
        async with AsyncExitStack() as held:
            await held.enter_async_context(place)
            await held.enter_async_context(locked(self._runs.store.database, table.table_id))
            await self.store.set_stopped_because(table.table_id, "")
            self._schedules[table.table_id] = await self._open(table)
            held.callback(self._schedules.pop, table.table_id)
            task = asyncio.create_task(self._fill(table.table_id, held.pop_all()))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def outcomes(self, table: StoredTable) -> dict[str, Outcome]:
        return (self._schedules.get(table.table_id) or await self._open(table)).outcomes

    async def stop(self, table_id: str) -> None:
        """Returns once nothing more is being spent."""
        while await self.store.is_being_filled(table_id):
            await self.store.set_stopped_because(table_id, _ON_REQUEST)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def delete(self, table: StoredTable) -> None:
        await self.stop(table.table_id)
        await TableSchedule(self._runs, table, self._rows_at_once).delete_runs()
        await self.store.delete(table.table_id)

    async def aclose(self) -> None:
        await cancel_and_wait(*self._tasks)

    async def _open(self, table: StoredTable) -> TableSchedule:
        schedule = TableSchedule(self._runs, table, self._rows_at_once)
        await schedule.open()
        return schedule

    async def _fill(self, table_id: str, held: AsyncExitStack) -> None:
        schedule = self._schedules[table_id]
        async with held:
            rows = asyncio.create_task(_work_through(schedule))
            try:
                while not rows.done() and not await self.store.stopped_because(table_id):
                    await asyncio.wait([rows], timeout=_SECONDS_BETWEEN_LOOKS)
            finally:
                await cancel_and_wait(rows)
            for outcome in schedule.outcomes.values():
                if is_under_way(outcome) and await self._runs.is_active(outcome.run_id):
                    await self._runs.stop(outcome.run_id)
            if not rows.cancelled():
                await self.store.set_stopped_because(table_id, rows.result())


def is_under_way(outcome: Outcome) -> bool:
    """Of a table that is being filled: nothing has ended the row's run so far."""
    return (
        bool(outcome.run_id) and outcome.status in ("interrupted", "pending") and not outcome.note
    )


async def _work_through(schedule: TableSchedule) -> str:
    """Why rows are left, if any are."""
    try:
        async with aclosing(schedule.run()) as ended:
            async for _ in ended:
                pass
    except ResearchError as error:
        return str(error)
    except Exception as error:
        logger.warning("A table stopped", exc_info=True)
        return unforeseen(error)
    return schedule.stopped_because
