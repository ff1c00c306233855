"""Brings a store to this version's format, a transaction at a time."""

from sqlalchemy import Connection, insert, inspect, select

from models.errors import SettingsError
from store.migration_steps import STEPS
from store.schema import FORMAT_VERSION, metadata, migrations, store_format


def is_current(connection: Connection) -> bool:
    """Raises SettingsError for a store of a newer format."""
    return _has_tables(connection) and not _steps_to_take(connection)


def advance(connection: Connection) -> None:
    """Creates the tables of an empty store, or else takes the next step, if any is left."""
    if not _has_tables(connection):
        metadata.create_all(connection)
        connection.execute(insert(store_format).values(version=FORMAT_VERSION))
        connection.execute(insert(migrations), [{"name": name} for name in STEPS])
        return
    # The lock on setting up goes with a lost connection; this one lasts as long as the step.
    connection.execute(select(store_format).with_for_update())
    if names := _steps_to_take(connection):
        migrations.create(connection, checkfirst=True)
        has_more_to_do = STEPS[names[0]](connection)
        if not has_more_to_do:
            connection.execute(insert(migrations).values(name=names[0]))


def _has_tables(connection: Connection) -> bool:
    return inspect(connection).has_table(store_format.name)


def _steps_to_take(connection: Connection) -> list[str]:
    version = connection.scalars(select(store_format.c.version)).one()
    if version > FORMAT_VERSION:
        raise SettingsError(
            f"The stored runs have format {version}, and this version of research-graph reads "
            f"format {FORMAT_VERSION}. Upgrade it, or point RESEARCH_HOME or "
            "RESEARCH_DATABASE_URL elsewhere. Nothing was changed."
        )
    has_record = inspect(connection).has_table(migrations.name)
    taken = set(connection.scalars(select(migrations.c.name))) if has_record else set()
    return [name for name in STEPS if name not in taken]
