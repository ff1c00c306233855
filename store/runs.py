"""Stored runs, as any process may read and steer them. `store.lease` writes their work."""

import json
from collections.abc import Callable, Collection
from datetime import date
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection, select, update

from models.errors import SettingsError
from models.events import Event
from models.evidence import Document, Evidence, Source
from models.plan import Reply
from models.result import RunResult
from models.run import RunRecord, RunSummary
from store.database import Database
from store.documents import RunDocuments
from store.errors import unknown_run
from store.new_run import ID_BYTES, JournalRow, RunToStore, add_run
from store.records import read_records
from store.schema import events, journal, runs

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_DESTINATION = "destination"


class RunStore:
    """Methods take a whole run id, apart from `find`."""

    def __init__(self, database: Database) -> None:
        self.database = database

    async def add(self, run: RunToStore) -> str:
        """The id of the new run, or of the one that its batch already has for the row."""
        return await add_run(self.database, run)

    async def find(self, prefix: str) -> str:
        """The id of the one run that starts with `prefix`."""
        start, ids = prefix.lower(), runs.c.run_id
        # Only a whole id can use the index.
        fits = ids == start if len(start) == 2 * ID_BYTES else ids.startswith(start)
        matching = select(ids).where(fits).limit(2)
        plausible = prefix.isascii() and prefix.isalnum()
        found = await self.database.read(lambda c: c.scalars(matching).all()) if plausible else []
        if len(found) > 1:
            raise SettingsError(f"Several runs start with {prefix!r}. Give more of the id.")
        if not found:
            raise unknown_run(prefix)
        return str(found[0])

    async def record(self, run_id: str) -> RunRecord:
        records = await read_records(self.database, RunRecord, run_id=run_id)
        if not records:
            raise unknown_run(run_id)
        return records[0]

    async def summaries(
        self, *, run_id: str | None = None, of_batches: bool = True
    ) -> list[RunSummary]:
        """Newest first: every run, or one, or all but the rows `of_batches`."""
        conditions = [] if of_batches else [runs.c.batch_key.is_(None)]
        return await read_records(self.database, RunSummary, *conditions, run_id=run_id)

    async def follow_ups(self, run_id: str) -> list[RunSummary]:
        """Oldest first."""
        return (await read_records(self.database, RunSummary, runs.c.follows == run_id))[::-1]

    async def verified_upload(self, run_id: str) -> str | None:
        """The name of the report that the run checks, if it was started for that."""
        query = select(runs.c.verifies).filter_by(run_id=run_id)
        name: str | None = await self.database.read(lambda c: c.scalar(query), run_id)
        return name

    async def evidence(self, run_id: str) -> Evidence | None:
        query = select(runs.c.evidence).where(runs.c.run_id == run_id)
        text = await self.database.read(lambda c: c.scalar(query), run_id)
        return Evidence.model_validate_json(text) if text else None

    async def documents(self, run_id: str, source_ids: Collection[str]) -> dict[str, Document]:
        return await RunDocuments(self.database, run_id).read(source_ids)

    async def original(self, run_id: str, source: Source) -> bytes | None:
        """The bytes of a PDF that the run cites, as it read them."""
        return await RunDocuments(self.database, run_id).original(source.digest or "")

    async def events(self, run_id: str, after: int = 0) -> list[tuple[int, Event]]:
        """Events with their numbers, which count from 1 and go on across resumes."""
        query = (
            select(events.c.number, events.c.event)
            .where(events.c.run_id == run_id, events.c.number > after)
            .order_by(events.c.number)
        )
        rows = await self.database.read(lambda c: c.execute(query).all(), run_id)
        return [(number, event) for number, text in rows if (event := _known_event(text))]

    async def journal(self, run_id: str) -> list[JournalRow]:
        query = select(*journal.c[JournalRow._fields]).filter_by(run_id=run_id)
        rows = await self.database.read(lambda c: c.execute(query).all(), run_id)
        return [JournalRow(*row) for row in rows]

    async def note_destination(self, run_id: str, path: Path) -> None:
        """Where the report is to be saved. In the journal, since only a resume needs it."""
        entry = {"entry": json.dumps(str(path)), "written_on": date.today()}
        statement = (
            self.database.backend.insert(journal)
            .values(run_id=run_id, kind=_DESTINATION, key="", **entry)
            .on_conflict_do_update(index_elements=journal.primary_key, set_=entry)
        )
        await self.database.write(lambda c: c.execute(statement).close(), run_id)

    async def destination(self, run_id: str) -> Path | None:
        query = select(journal.c.entry).filter_by(run_id=run_id, kind=_DESTINATION)
        entry = await self.database.read(lambda c: c.scalar(query), run_id)
        return Path(json.loads(entry)) if entry else None

    async def leave_reply(self, run_id: str, reply: Reply) -> None:
        """Kept with the pause, so that it cannot be applied twice, or to a later one."""
        waiting = update(runs).filter_by(run_id=run_id, status="waiting")
        statement = waiting.values(reply=reply.model_dump_json())
        if not await self.database.write(lambda c: c.execute(statement).rowcount, run_id):
            raise SettingsError(f"Run {run_id} is not waiting for a reply.")

    async def change_result(self, run_id: str, change: Callable[[RunResult], None]) -> None:
        """Of a completed run, in one transaction, so that no change made meanwhile is lost."""
        query = select(runs.c.result).filter_by(run_id=run_id, status="completed")

        def write(connection: Connection) -> None:
            if not (stored := connection.scalar(query.with_for_update())):
                raise unknown_run(run_id)
            change(result := RunResult.model_validate_json(stored))
            changed = update(runs).filter_by(run_id=run_id)
            connection.execute(changed.values(result=result.model_dump_json()))

        await self.database.write(write, run_id)

    async def request_stop(self, run_id: str) -> None:
        """Whichever process is carrying the run out interrupts it within a second."""
        statement = update(runs).filter_by(run_id=run_id).values(stop_requested=True, queued=False)
        await self.database.write(lambda c: c.execute(statement).close(), run_id)

    async def mark_queued(self, run_id: str, add_job: Callable[[Connection], None]) -> None:
        """Adds the job in the same transaction, unless the run is queued already."""
        statement = update(runs).filter_by(run_id=run_id, queued=False).values(queued=True)

        def mark(connection: Connection) -> None:
            if connection.execute(statement).rowcount:
                add_job(connection)

        await self.database.write(mark, run_id)

    async def is_queued(self, run_id: str) -> bool:
        query = select(runs.c.queued).filter_by(run_id=run_id)
        return bool(await self.database.read(lambda c: c.scalar(query), run_id))


def _known_event(text: str) -> Event | None:
    """None for a type of event that a later version added."""
    try:
        return _EVENT.validate_json(text)
    except ValidationError:
        return None
