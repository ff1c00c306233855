"""Reads the rows of runs as summaries or whole records."""

import json
from collections.abc import Mapping
from datetime import UTC
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, select

from models.run import RunSummary
from store.database import Database
from store.schema import runs
from store.stored_settings import settings_of

Record = TypeVar("Record", bound=RunSummary)
_JSON_COLUMNS = ("usage", "plan", "pause", "result")


async def read_records(
    database: Database,
    shape: type[Record],
    *conditions: ColumnElement[bool],
    run_id: str | None = None,
) -> list[Record]:
    """Newest first. A run that is marked as running, and that nobody locks, is interrupted."""
    columns = select(*(runs.c[name] for name in shape.model_fields if name in runs.c))
    query = columns.where(*conditions).order_by(runs.c.created_at.desc())
    query = query if run_id is None else query.where(runs.c.run_id == run_id)

    def current(connection: Connection, row: Mapping[Any, Any]) -> Mapping[Any, Any] | None:
        if row["status"] != "running" or database.backend.is_locked(connection, row["run_id"]):
            return row
        # Its process died, unless the run ended a moment ago.
        again = connection.execute(columns.where(runs.c.run_id == row["run_id"])).mappings().first()
        died = again is not None and again["status"] == "running"
        return {**row, "status": "interrupted"} if died else again

    def read(connection: Connection) -> list[dict[str, Any]]:
        rows = connection.execute(query).mappings().all()
        later = _next_versions(connection, run_id)
        return [
            _decoded(now) | {"next_versions": later.get(now["run_id"], [])}
            for row in rows
            if (now := current(connection, row))
        ]

    return [shape.model_validate(fields) for fields in await database.read(read, run_id or "")]


def _next_versions(connection: Connection, run_id: str | None) -> dict[str, list[str]]:
    """By the id of the run that they come from: this one, or with None every run."""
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
