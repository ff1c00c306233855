"""A run that is about to be stored, and the transaction that stores it."""

import asyncio
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from models.settings import Settings
from models.state import EarlierRun
from store.database import Database
from store.documents import RunDocuments
from store.errors import unknown_run
from store.schema import journal, runs
from store.uploads import RunUploads, StoredUpload, Upload, pack_uploads

ID_BYTES = 6


class JournalRow(NamedTuple):
    kind: str
    key: str
    entry: str


@dataclass
class RunToStore:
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


async def add_run(database: Database, run: RunToStore) -> str:
    run_id = secrets.token_hex(ID_BYTES)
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
        statement = database.backend.insert(runs).values(row).on_conflict_do_nothing()
        if connection.scalar(statement.returning(runs.c.run_id)):
            RunUploads(database, run_id).put(connection, uploads)
            _inherit(database, connection, run_id, run)
        elif run.batch_key is not None:
            same_row = runs.c.batch_key == run.batch_key, runs.c.row_key == run.row_key
            return str(connection.scalar(select(runs.c.run_id).where(*same_row)))
        return run_id

    return await database.write(add, run_id)


def _inherit(database: Database, connection: Connection, run_id: str, run: RunToStore) -> None:
    """A follow-up or version gets references of its own, so as to outlive the earlier run."""
    if (earlier_id := run.follows or run.previous_version) and run.earlier:
        earlier = select(runs.c.run_id).filter_by(run_id=earlier_id)
        if not connection.scalar(earlier.with_for_update()):
            raise unknown_run(earlier_id)
        RunUploads(database, run_id).inherit(connection, earlier_id)
        documents = RunDocuments(database, run_id)
        documents.inherit(connection, earlier_id, None if run.journal else run.earlier.evidence)
    if run.journal:
        own = {"run_id": run_id, "written_on": date.today()}
        connection.execute(journal.insert(), [own | row._asdict() for row in run.journal])
