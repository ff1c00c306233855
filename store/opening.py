"""Chooses the database that runs are kept in, and opens it."""

import asyncio
from pathlib import Path

from environment.extras import needs_extra
from store.backend import Backend
from store.database import Database
from store.sqlite import Sqlite


async def open_database(home: Path, url: str | None) -> Database:
    """PostgreSQL at `url`, or else SQLite in `home`, brought to this version's format."""
    database = Database(await asyncio.to_thread(backend_for, home, url))
    try:
        await database.open()
    except BaseException:
        await database.close()
        raise
    return database


def backend_for(home: Path, url: str | None) -> Backend:
    if url is None:
        return Sqlite(home)
    with needs_extra("postgres", "RESEARCH_DATABASE_URL"):
        from store.postgres import Postgres
    return Postgres(url)
