"""Runs queued in PostgreSQL through Procrastinate, for any worker to take.

A job holds a run id and nothing else. Whether the run should go on is its row's `queued` flag, so
a job that is delivered twice does nothing the second time.
"""

from typing import Any, LiteralString, Self

from procrastinate import App, SyncPsycopgConnector
from procrastinate.connector import BaseAsyncConnector, BaseConnector
from procrastinate.schema import SchemaManager
from sqlalchemy import Connection, inspect

from runs.dispatch import Dispatcher
from store.database import Database
from store.postgres import driver_of

QUEUE = "research"
TASK = "carry_out"


class Connector(BaseAsyncConnector):
    """Sends Procrastinate's queries through our connections, which wait out a restart."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sync = SyncPsycopgConnector()

    def get_sync_connector(self) -> BaseConnector:
        return self._sync

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        await self._database.write(lambda c: driver_of(c).execute(query, arguments).close())

    async def execute_query_one_async(
        self, query: LiteralString, **arguments: Any
    ) -> dict[str, Any]:
        return (await self.execute_query_all_async(query, **arguments))[0]

    async def execute_query_all_async(
        self, query: LiteralString, **arguments: Any
    ) -> list[dict[str, Any]]:
        execute = self._sync.execute_query_all_with_connection
        return await self._database.write(lambda c: execute(driver_of(c), query, **arguments))


class Queued(Dispatcher):
    """Carries nothing out itself, so leaving the block stops no run."""

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        database = self._store.database
        self._app = App(connector=Connector(database))
        try:
            await database.set_up(self._create_queue)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def _enqueue(self, run_id: str) -> None:
        await self._store.mark_queued(run_id, lambda connection: self._add_job(connection, run_id))

    async def _is_enqueued(self, run_id: str) -> bool:
        return await self._store.is_queued(run_id)

    async def _withdraw(self, run_id: str) -> None:
        """A request to stop clears the flag, and the job then finds nothing to do."""

    def _add_job(self, connection: Connection, run_id: str) -> None:
        job = self._app.configure_task(TASK, queue=QUEUE, connection=driver_of(connection))
        job.defer(run_id=run_id)

    def _create_queue(self) -> None:
        with self._store.database.backend.engine.begin() as connection:
            if not inspect(connection).has_table("procrastinate_jobs"):
                driver_of(connection).execute(SchemaManager.get_schema())
