"""The sole right to carry a run out, and the writes that need it."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from datetime import date
from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection, delete, func, select, update

from models.events import Event
from models.evidence import Evidence
from models.plan import Reply
from models.result import RunResult
from models.run import RunStatus
from models.state import EarlierRun
from store.blobs import free, referred_to_by
from store.database import Database
from store.documents import RunDocuments
from store.errors import RunBusyError, RunTakenError, unknown_run
from store.schema import events, journal, runs
from store.stored_settings import unknown_settings

T = TypeVar("T")
ColumnValues = Mapping[str, BaseModel | None]  # by column of the run's row


@asynccontextmanager
async def locked(database: Database, run_id: str) -> AsyncIterator[None]:
    """Holds the run's lock, or raises `RunBusyError`."""
    held = False

    def lock() -> None:
        nonlocal held
        held = database.backend.lock(run_id)

    def unlock() -> None:
        if held:
            database.backend.unlock(run_id)

    try:
        await database.call(lock, run_id)
        if not held:
            raise RunBusyError(run_id)
        yield
    finally:  # runs after `lock` in the same thread, even if we were cancelled while waiting
        await database.call(unlock, run_id)


class RunLease:
    """Each write first checks that no later lease was taken, so a stale process can do no harm."""

    today: date
    earlier: EarlierRun | None
    reply: Reply | None
    verifies: str | None
    unknown_settings: list[str]

    def __init__(self, database: Database, run_id: str) -> None:
        self.database = database
        self.run_id = run_id
        self._token = secrets.token_hex(8)
        self._is_ours = runs.c.run_id == run_id, runs.c.owner == self._token
        self._fence = select(runs.c.run_id).where(*self._is_ours).with_for_update(read=True)
        self.batch_key = ""
        self._last_event = 0

    async def take(self, *, only_if_queued: bool = False) -> bool:
        """Marks the run as running, unless it is over or waits for a reply. Needs its lock."""
        this_run = runs.c.run_id == self.run_id
        columns = runs.c[
            "status", "queued", "today", "batch_key", "earlier", "reply", "settings", "verifies"
        ]

        def take(connection: Connection) -> bool:
            row = connection.execute(select(*columns).where(this_run).with_for_update()).first()
            if row is None:
                raise unknown_run(self.run_id)
            idle = row.status in ("completed", "failed") or (
                row.status == "waiting" and not row.reply
            )
            if idle or (only_if_queued and not row.queued):
                connection.execute(update(runs).where(this_run).values(queued=False))
                return False
            self.today, self.batch_key = row.today, row.batch_key or ""
            self.verifies = row.verifies
            self.earlier = EarlierRun.model_validate_json(row.earlier) if row.earlier else None
            self.reply = Reply.model_validate_json(row.reply) if row.reply else None
            self.unknown_settings = unknown_settings(row.settings)
            last = select(func.max(events.c.number)).where(events.c.run_id == self.run_id)
            self._last_event = connection.scalar(last) or 0
            taken = update(runs).where(this_run).values(status="running", owner=self._token)
            connection.execute(taken.values(stop_requested=False, pause=None, result=None))
            return True

        return await self.database.write(take, self.run_id)

    def write(self, work: Callable[[Connection], T]) -> asyncio.Future[T]:
        def fenced(connection: Connection) -> T:
            if connection.scalar(self._fence) is None:
                raise RunTakenError(self.run_id)
            return work(connection)

        return self.database.write(fenced, self.run_id)

    def drop_reply(self, connection: Connection) -> None:
        connection.execute(update(runs).where(*self._is_ours).values(reply=None))

    async def stop_requested(self) -> bool:
        query = select(runs.c.stop_requested).where(*self._is_ours)
        requested = await self.database.read(lambda c: c.scalar(query), self.run_id)
        if requested is None:
            raise RunTakenError(self.run_id)
        return bool(requested)

    async def save(
        self, changes: ColumnValues, new_events: Sequence[Event] = (), status: RunStatus = "running"
    ) -> None:
        """One transaction. A run that is over drops what only a resume or a retry would need."""
        values: dict[str, object] = {
            name: value and value.model_dump_json() for name, value in changes.items()
        }
        if changes.get("result") or changes.get("pause"):
            values["queued"] = False
        rows = [
            {"run_id": self.run_id, "number": number, "event": event.model_dump_json()}
            for number, event in enumerate(new_events, self._last_event + 1)
        ]
        self._last_event += len(rows)

        def save(connection: Connection) -> None:
            connection.execute(update(runs).where(*self._is_ours).values(**values, status=status))
            if rows:
                insert = self.database.backend.insert(events)
                connection.execute(insert.on_conflict_do_nothing(), rows)
            if status in ("completed", "failed"):
                _delete_checkpoints(self.database, connection, self.run_id)
                if isinstance(result := changes.get("result"), RunResult) and result.retryable:
                    return
                connection.execute(delete(journal).filter_by(run_id=self.run_id))
                if isinstance(evidence := changes.get("evidence"), Evidence):
                    documents = RunDocuments(self.database, self.run_id)
                    documents.drop_uncited_originals(connection, evidence)

        await self.write(save)


async def delete_run(database: Database, run_id: str) -> None:
    """Removes the run with all that belongs to it alone. Needs its lock."""

    def remove(connection: Connection) -> None:
        # Locked first, so that no late write adds a reference that is then missed.
        query = select(runs.c.previous_version).filter_by(run_id=run_id)
        previous = connection.scalar(query.with_for_update())
        later = update(runs).filter_by(previous_version=run_id)
        connection.execute(later.values(previous_version=previous))
        digests = referred_to_by(connection, run_id)
        connection.execute(delete(runs).filter_by(run_id=run_id))
        free(connection, digests)
        _delete_checkpoints(database, connection, run_id)

    await database.set_up(database.backend.set_up_checkpoints)
    await database.remove(remove, run_id)


def _delete_checkpoints(database: Database, connection: Connection, run_id: str) -> None:
    from store.serialiser import PlainJson  # late, as it loads LangGraph

    database.backend.saver(connection, PlainJson()).delete_thread(run_id)
