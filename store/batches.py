"""The stored runs of one batch, read and changed together."""

from typing import NamedTuple

from sqlalchemy import exists, select, update

from models.settings import Settings
from models.usage import Usage
from store.database import Database
from store.schema import runs, uploads
from store.stored_settings import change_settings

OF_A_FOLDER = ".folder"  # ends the key of a batch that has a row for each file


class StoredRow(NamedTuple):
    row_key: str
    run_id: str
    usage: Usage
    queued: bool


class BatchStore:
    def __init__(self, database: Database, batch_key: str) -> None:
        self._database = database
        self._ours = runs.c.batch_key == batch_key
        self._same_input = runs.c.batch_key.startswith(batch_key.partition(".")[0])

    async def rows(self) -> list[StoredRow]:
        query = select(*runs.c["row_key", "run_id", "usage", "queued"]).where(self._ours)
        return await self._database.read(
            lambda c: [
                StoredRow(row.row_key, row.run_id, Usage.model_validate_json(row.usage), row.queued)
                for row in c.execute(query)
            ]
        )

    async def upload_digests(self) -> set[str]:
        ours = uploads.c.run_id.in_(select(runs.c.run_id).where(self._ours))
        query = select(uploads.c.digest).where(ours).distinct()
        return await self._database.read(lambda c: set(c.scalars(query)))

    async def has_runs_under_other_settings(self) -> bool:
        """Whether another batch was made from the same file or folder."""
        query = select(exists().where(self._same_input, ~self._ours))
        return bool(await self._database.read(lambda c: c.scalar(query)))

    async def queued(self) -> dict[str, str]:
        """The status of each run that is left to the workers, by its id."""
        query = select(*runs.c["run_id", "status"]).where(self._ours, runs.c.queued)
        return await self._database.read(lambda c: dict(c.execute(query).all()))

    async def stop_queued(self) -> None:
        statement = update(runs).where(self._ours, runs.c.queued)
        statement = statement.values(stop_requested=True, queued=False)
        await self._database.write(lambda c: c.execute(statement).close())

    async def change_settings(self, run_id: str, settings: Settings) -> None:
        """They hold from the run's next start."""
        await self._database.write(lambda c: change_settings(c, run_id, settings), run_id)
