"""Tables that are filled from the web page. Their rows are the runs of a batch."""

from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from store.database import Database
from store.schema import tables


class TableSummary(NamedTuple):
    table_id: str
    title: str
    created_at: datetime


class TableStore:
    """A table's lock is held by the process that is filling it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, table_id: str, title: str, definition: str) -> None:
        now = datetime.now(UTC).replace(tzinfo=None)
        row = {"table_id": table_id, "title": title, "created_at": now, "definition": definition}
        await self._database.write(lambda c: c.execute(insert(tables), row).close(), table_id)

    async def summaries(self) -> list[TableSummary]:
        """Newest first."""
        query = select(*tables.c[TableSummary._fields]).order_by(tables.c.created_at.desc())
        rows = await self._database.read(lambda c: c.execute(query).all())
        return [TableSummary(id_, title, made.replace(tzinfo=UTC)) for id_, title, made in rows]

    async def definition(self, table_id: str) -> str | None:
        query = select(tables.c.definition).filter_by(table_id=table_id)
        text: str | None = await self._database.read(lambda c: c.scalar(query), table_id)
        return text

    async def is_being_filled(self, table_id: str) -> bool:
        is_locked = self._database.backend.is_locked
        return await self._database.read(lambda c: is_locked(c, table_id), table_id)

    async def stopped_because(self, table_id: str) -> str:
        """Why the table should not be filled further, or ""."""
        query = select(tables.c.stopped_because).filter_by(table_id=table_id)
        return await self._database.read(lambda c: c.scalar(query), table_id) or ""

    async def set_stopped_because(self, table_id: str, cause: str) -> None:
        statement = update(tables).filter_by(table_id=table_id).values(stopped_because=cause)
        await self._database.write(lambda c: c.execute(statement).close(), table_id)

    async def delete(self, table_id: str) -> None:
        def remove(connection: Connection) -> None:
            connection.execute(delete(tables).filter_by(table_id=table_id))

        await self._database.remove(remove, table_id)
