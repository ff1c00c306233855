"""Stored runs, as any process may add, read and remove them. `store.lease` writes their work."""

import asyncio
import json
import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import ColumnElement, Connection, select, update

from models.errors import SettingsError
from models.events import Event
from models.evidence import Document, Evidence, Source
from models.plan import Reply
from models.result import RunResult
from models.run import RunRecord, RunSummary
from models.settings import Settings
from models.state import EarlierRun
from store.database import Database
from store.documents import RunDocuments
from store.schema import events, journal, runs
from store.stored_settings import settings_of
from store.uploads import PackedUpload, RunUploads, StoredUpload, Upload, pack_uploads

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_ID_BYTES = 6
_DESTINATION = "destination"
_JSON_COLUMNS = ("usage", "plan", "pause", "result")


class JournalRow(NamedTuple):
    kind: str
    key: str
    entry: str


@dataclass
class NewRun:
    query: str
    settings: Settings
    uploads: Mapping[str, Upload | StoredUpload] = field(default_factory=dict)
    follows: str | None = None
    version: int = 1
    previous_version: str | None = None
    earlier: EarlierRun | None = None
    journal: Sequence[JournalRow] = ()  # finished work of the previous version, to start with
    batch_key: str | None = None
    row_key: str | None = None
    verifies: str | None = None  # one of `uploads`


class RunStore:
    """Methods take a whole run id, apart from `find`."""

    def __init__(self, database: Database) -> None:
        self.database = database

    async def add(self, run: NewRun) -> str:
        """The id of the new run, or of the one that its batch already has for the row."""
        run_id = secrets.token_hex(_ID_BYTES)
        row = {
            "run_id": run_id,
            "created_at": datetime.now(UTC).replace(tzinfo=None),
            "today": date.today(),
            "status": "created",
            "query": run.query,
            "settings": run.settings.model_dump_json(),
            "follows": run.follows,
            "version": run.version,
            "previous_version": run.previous_version,
            "earlier": run.earlier and run.earlier.model_dump_json(),
            "batch_key": run.batch_key,
            "row_key": run.row_key,
            "verifies": run.verifies,
        }
        uploads = await asyncio.to_thread(pack_uploads, run.uploads) if run.uploads else []

        def add(connection: Connection) -> str:
            statement = self.database.backend.insert(runs).values(row).on_conflict_do_nothing()
            if connection.scalar(statement.returning(runs.c.run_id)):
                self._attach(connection, run_id, run, uploads)
            elif run.batch_key is not None:
                same_row = runs.c.batch_key == run.batch_key, runs.c.row_key == run.row_key
                return str(connection.scalar(select(runs.c.run_id).where(*same_row)))
            return run_id

        return await self.database.write(add, run_id)

    async def find(self, prefix: str) -> str:
        """The id of the one run that starts with `prefix`."""
        start, ids = prefix.lower(), runs.c.run_id
        # Only a whole id can use the index.
        fits = ids == start if len(start) == 2 * _ID_BYTES else ids.startswith(start)
        matching = select(ids).where(fits).limit(2)
        plausible = prefix.isascii() and prefix.isalnum()
        found = await self.database.read(lambda c: c.scalars(matching).all()) if plausible else []
        if len(found) > 1:
            raise SettingsError(f"Several runs start with {prefix!r}. Give more of the id.")
        if not found:
            raise unknown_run(prefix)
        return str(found[0])

    async def record(self, run_id: str) -> RunRecord:
        rows = await self._rows(RunRecord, runs.c.run_id == run_id, run_id=run_id)
        if not rows:
            raise unknown_run(run_id)
        return RunRecord.model_validate(rows[0])

    async def summaries(
        self, *, run_id: str | None = None, of_batches: bool = True
    ) -> list[RunSummary]:
        """Newest first: every run, or one, or all but the rows `of_batches`."""
        conditions = [] if run_id is None else [runs.c.run_id == run_id]
        conditions += [] if of_batches else [runs.c.batch_key.is_(None)]
        rows = await self._rows(RunSummary, *conditions, run_id=run_id or "")
        return [RunSummary.model_validate(row) for row in rows]

    async def follow_ups(self, run_id: str) -> list[RunSummary]:
        """Oldest first."""
        rows = await self._rows(RunSummary, runs.c.follows == run_id, run_id="")
        return [RunSummary.model_validate(row) for row in reversed(rows)]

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
        """In the journal, since only a resume needs it."""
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

    def _attach(
        self, connection: Connection, run_id: str, run: NewRun, uploads: list[PackedUpload]
    ) -> None:
        """A follow-up or version gets references of its own, so as to outlive the earlier run."""
        RunUploads(self.database, run_id).put(connection, uploads)
        if (earlier_id := run.follows or run.previous_version) and run.earlier:
            earlier = select(runs.c.run_id).filter_by(run_id=earlier_id)
            if not connection.scalar(earlier.with_for_update()):
                raise unknown_run(earlier_id)
            RunUploads(self.database, run_id).inherit(connection, earlier_id)
            documents = RunDocuments(self.database, run_id)
            documents.inherit(connection, earlier_id, None if run.journal else run.earlier.evidence)
        if run.journal:
            own = {"run_id": run_id, "written_on": date.today()}
            connection.execute(journal.insert(), [own | row._asdict() for row in run.journal])

    async def _rows(
        self, shape: type[RunSummary], *conditions: ColumnElement[bool], run_id: str
    ) -> Sequence[dict[str, Any]]:
        query = select(*(runs.c[name] for name in shape.model_fields if name in runs.c))

        def current(connection: Connection, row: Mapping[Any, Any]) -> Mapping[Any, Any] | None:
            backend = self.database.backend
            if row["status"] != "running" or backend.is_locked(connection, row["run_id"]):
                return row
            # Its process died, unless the run ended a moment ago.
            same_run = query.where(runs.c.run_id == row["run_id"])
            again = connection.execute(same_run).mappings().first()
            died = again is not None and again["status"] == "running"
            return {**row, "status": "interrupted"} if died else again

        def read(connection: Connection) -> list[dict[str, Any]]:
            newest_first = query.where(*conditions).order_by(runs.c.created_at.desc())
            rows = connection.execute(newest_first).mappings().all()
            later = _next_versions(connection, run_id)
            return [
                _decoded(now) | {"next_versions": later.get(now["run_id"], [])}
                for row in rows
                if (now := current(connection, row))
            ]

        return await self.database.read(read, run_id)


def unknown_run(run_id: str) -> SettingsError:
    return SettingsError(f"There is no run {run_id!r}. `research runs` lists the stored ones.")


def _next_versions(connection: Connection, run_id: str) -> dict[str, list[str]]:
    """By the id of the run that they come from: one run, or with "" every run."""
    previous = runs.c.previous_version
    query = select(previous, runs.c.run_id).order_by(runs.c.created_at)
    later: dict[str, list[str]] = {}
    for row in connection.execute(query.where(previous == run_id if run_id else previous != "")):
        later.setdefault(row.previous_version, []).append(row.run_id)
    return later


def _decoded(row: Mapping[str, Any]) -> dict[str, Any]:
    parsed = {name: json.loads(row[name]) for name in _JSON_COLUMNS if row.get(name)}
    parsed |= {"settings": settings_of(row["settings"])} if "settings" in row else {}
    return {**row, **parsed, "created_at": row["created_at"].replace(tzinfo=UTC)}


def _known_event(text: str) -> Event | None:
    """None for a type of event that a later version added."""
    try:
        return _EVENT.validate_json(text)
    except ValidationError:
        return None
