"""A run's settings as JSON, which an earlier or a later version may have written."""

import json

from sqlalchemy import Connection, select, update

from models.settings import Settings
from store.schema import runs


def settings_of(text: str) -> Settings:
    """Every field is set, so that a newer one takes its default and not the environment's."""
    known = {
        name: value for name, value in json.loads(text).items() if name in Settings.model_fields
    }
    # Unchecked, so that a run opens even if an earlier version took a schema that we refuse.
    schema = {"output_schema": known.pop("output_schema", None)}
    return Settings.model_validate(Settings().model_dump() | known).model_copy(update=schema)


def unknown_settings(text: str) -> list[str]:
    """Those of a later version, unless they are off or empty."""
    stored = json.loads(text)
    return [name for name, value in stored.items() if value and name not in Settings.model_fields]


def change_settings(connection: Connection, run_id: str, settings: Settings) -> None:
    """Those of a later version stay as they are."""
    query = select(runs.c.settings).filter_by(run_id=run_id).with_for_update()
    if stored := connection.scalar(query):
        merged = json.dumps(json.loads(stored) | settings.model_dump(mode="json"))
        connection.execute(update(runs).filter_by(run_id=run_id).values(settings=merged))
