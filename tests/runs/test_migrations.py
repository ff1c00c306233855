"""The migration of a first-format store: killed, raced, and compared with a new store."""

import os
import signal
from contextlib import ExitStack

import pytest
from sqlalchemy import inspect, text

from environment.variables import read_variables, research_home
from models.evidence import Document
from runs.stored import Runs, store_of
from store import migration_steps, schema
from store.database import Database
from store.opening import backend_for
from store.uploads import RunUploads, Upload
from tests.runs import fixtures
from tests.servers.forked import Forked


async def as_it_is(work):
    """Reads the store without migrating it."""
    variables = read_variables()
    url = variables.get("RESEARCH_DATABASE_URL")
    database = Database(backend_for(research_home(variables), url))
    try:
        return await database.write(work)
    finally:
        await database.close()


def rows(query):
    return as_it_is(lambda connection: connection.execute(text(query)).all())


def migrate(*dying_at):
    """The exit codes of processes that start at once, each to be killed before that commit."""
    with ExitStack() as stack:
        started = [stack.enter_context(Forked(n, module="tests.runs.migrating")) for n in dying_at]
        return [process.wait() for process in started]


@pytest.fixture
async def assert_migrated(either_database):
    """Restores the store, and gives the check that it has all it had."""
    fixtures.restore(1)
    documents = await rows("SELECT run_id, key, entry FROM research_journal WHERE kind='document'")
    uploads = await rows("SELECT run_id, name, content FROM research_uploads")
    assert (len(documents) > 10, len(uploads)) == (True, 4)

    async def check():
        assert await rows("SELECT * FROM research_format") == [(schema.FORMAT_VERSION,)]
        assert len(await rows("SELECT * FROM research_migrations")) == len(migration_steps.STEPS)
        assert await rows("SELECT * FROM research_journal WHERE kind = 'document'") == []
        async with Runs() as runs:
            store = store_of(runs)
            for run_id, key, entry in documents:
                was = Document.model_validate_json(entry)
                assert await store.documents(run_id, [key]) == {key: was}
            for run_id, name, content in uploads:
                assert (await RunUploads(store.database, run_id).read())[name] == Upload(content)
        assert len(await rows("SELECT * FROM research_blobs")) < len(documents)

    return check


async def test_a_kill_in_each_step_loses_nothing(assert_migrated):
    for dying_at, steps_taken in [(1, 0), (2, 1), (3, 2), (99, len(migration_steps.STEPS))]:
        assert migrate(dying_at) == [-signal.SIGKILL if dying_at < 99 else 0]
        if dying_at == 1:
            assert await rows("SELECT * FROM research_format") == [(1,)]
            assert await rows("SELECT * FROM research_uploads")
            continue
        assert len(await rows("SELECT * FROM research_migrations")) == steps_taken
        if steps_taken == 2:  # the rest of the documents, the end of that step, and one upload
            left = len(await rows("SELECT * FROM research_journal WHERE kind = 'document'"))
            assert migrate(left + 3) == [-signal.SIGKILL]
            assert len(await rows("SELECT * FROM research_uploaded_files")) == 1
    await assert_migrated()


async def test_processes_that_start_at_once_share_the_work(assert_migrated):
    """One of them may die on the way."""
    assert migrate(2, 0, 0, 0)[1:] == [0, 0, 0]
    await assert_migrated()


async def test_a_run_that_an_older_process_carries_out_is_taken_from_it(either_database):
    fixtures.restore(1)
    await rows("UPDATE research_runs SET status = 'running' WHERE status = 'waiting' RETURNING 1")
    async with Runs():
        assert await rows("SELECT owner FROM research_runs WHERE status = 'running'") == [(None,)]


async def test_the_steps_lead_to_the_tables_of_a_new_store(either_database, request, monkeypatch):
    """So a change to store/schema.py fails here until it has its step."""

    def tables(connection):
        seen = inspect(connection)
        return {
            name: (
                [(it["name"], str(it["type"]), it["nullable"]) for it in seen.get_columns(name)],
                seen.get_pk_constraint(name)["constrained_columns"],
                sorted(
                    (it["constrained_columns"], it["referred_table"], it["options"])
                    for it in seen.get_foreign_keys(name)
                ),
                [(it["name"], it["column_names"]) for it in seen.get_indexes(name)],
            )
            for name in seen.get_table_names()
            if name.startswith("research_")
        }

    fixtures.restore(1)
    async with Runs():
        migrated = await as_it_is(tables)
    monkeypatch.setenv("RESEARCH_HOME", "new")
    if "RESEARCH_DATABASE_URL" in os.environ:
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("RESEARCH_DATABASE_URL", url)
    async with Runs():
        assert migrated == await as_it_is(tables)
