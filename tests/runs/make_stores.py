"""Writes the current format's stores, for SQLite and PostgreSQL, and its bundle into stores/.

    python -m tests.runs.make_stores

Once a format is released its files stay as they are, to prove that later versions can open them.
"""

import asyncio
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing, contextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

import httpx

import main as command_line
from frontends.web.server import serving
from models.settings import Settings
from runs.dispatch import InProcess
from store.schema import FORMAT_VERSION
from tests.batch.contracts import CLERK, COLUMNS
from tests.runs import fixtures
from tests.serve.calls import NOTES, at_rest
from tests.serve.collecting import CONTRACTS, collect, filled
from tests.servers.analyst import Analyst, plan, task_name
from tests.servers.islands import services
from tests.servers.model_faults import faulty, no_credit
from tests.servers.postgres import PostgresServer
from tests.servers.variables import without_services

_RESEARCH = [sys.executable, command_line.__file__]


def _out_of_credit(model, at):
    return faulty(model, no_credit, lambda call: at in task_name(call))


async def _make_runs(model):
    web = Settings(allow_hosts="127.0.0.1")  # any port, since a test has other servers
    files = Settings(docs="papers")
    uploads = {name: text.encode() for name, text in fixtures.FILES.items()}
    on_the_web, in_files = fixtures.ON_THE_WEB, fixtures.IN_FILES
    async with InProcess(1) as runs:

        async def run(status, reply, created):
            model.reply = reply
            record = await runs.run(await created)
            assert record.status == status, record
            return record.run_id

        done = await run("completed", on_the_web, runs.create(fixtures.COMPLETED, web))
        await runs.export(done, fixtures.STORES / f"format-{FORMAT_VERSION}-bundle.zip")
        stopping = _out_of_credit(on_the_web, "Norvik")
        await run("interrupted", stopping, runs.create(fixtures.INTERRUPTED, web))
        approving = web.model_copy(update={"approve": True})
        await run("waiting", on_the_web, runs.create(fixtures.WAITING, approving))

        done = await run("completed", in_files, runs.create(fixtures.OVER_FILES, files))
        await run("completed", Analyst(plan()), runs.follow_up(done, fixtures.FOLLOW_UP))
        await run("completed", in_files, runs.create(fixtures.OVER_UPLOADS, uploads=uploads))
        stopping = _out_of_credit(in_files, "diesel")
        await run("interrupted", stopping, runs.create(fixtures.OVER_FILES_INTERRUPTED, files))
        with_uploads = runs.create(fixtures.OVER_UPLOADS_INTERRUPTED, uploads=uploads)
        await run("interrupted", stopping, with_uploads)
        await runs.run(await runs.create("crane", Settings(model="none", search="memory")))

        first = await runs.run(
            await runs.create(fixtures.REVISED, Settings(model="none", docs="papers"))
        )
        edited = first.result.report.replace("## Sources", f"{fixtures.OWN_CLAIM}\n\n## Sources")
        second = await runs.run(await runs.revise(first.run_id, markdown=edited))
        await runs.accept(second.run_id, second.result.claims[-1].id, note="I saw it.", by="Ann")


async def _use_the_page():
    """A collection with a PDF, a table over it, and a verification."""
    async with (
        serving(Settings(), "127.0.0.1", 0, 1) as (address, _),
        httpx.AsyncClient(base_url=address, timeout=60) as client,
    ):
        collection = await collect(client, {"birch.pdf": CONTRACTS["birch.pdf"]})
        fields = {"collection": collection, "columns": COLUMNS}
        table = (await client.post("/page/tables", data=fields)).json()
        await filled(client, f"/page/tables/{table['table_id']}")
        files = {"report": ("audit.md", fixtures.AUDIT.encode()), "files": ("notes.md", NOTES)}
        verification = (await client.post("/page/verifications", files=files)).json()
        await at_rest(client, f"/api/runs/{verification['run_id']}")


def _spelled(dump, blob, cast):
    """With the checkpoints' JSON spelled out, so that it can be read and searched."""

    def spell(found):
        data = bytes.fromhex(found[1])
        text = data.decode(errors="replace")
        return found[0] if "\ufffd" in text else cast.format(text.replace("'", "''"))

    return re.sub(blob, spell, dump)


def _dump_sqlite(home):
    with closing(sqlite3.connect(home / "runs/runs.sqlite")) as connection:
        return _spelled("\n".join(connection.iterdump()), r",X'([0-9A-F]*)'", ",CAST('{}' AS BLOB)")


def _dump_postgres(url):
    command = ["pg_dump", "--inserts", "--no-owner", url]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    dump = re.sub(r"^(--.*|\\(un)?restrict .*|SET (?!check).*|)\n", "", dump, flags=re.MULTILINE)
    return _spelled(dump, r"'\\x([0-9a-f]*)'", "convert_to('{}', 'UTF8')")


def _make_store(url=None):
    with tempfile.TemporaryDirectory() as name, chdir(name), services() as servers:
        folder = Path.cwd()
        home = folder / ".research-graph"
        store = {"RESEARCH_HOME": str(home)} | ({"RESEARCH_DATABASE_URL": url} if url else {})
        variables = without_services(os.environ) | servers.variables
        with patch.dict(os.environ, variables | store, clear=True):
            fixtures.write_files(folder)
            asyncio.run(_make_runs(servers.model))
            with _worker() if url else nullcontext():
                servers.model.reply = CLERK
                asyncio.run(_use_the_page())
                servers.model.reply = _out_of_credit(Analyst(), "Norvik")
                assert subprocess.run([*_RESEARCH, *fixtures.BATCH], check=False).returncode == 1
        dump = _dump_postgres(url) if url else _dump_sqlite(home)
    file = fixtures.STORES / f"format-{FORMAT_VERSION}-{'postgres' if url else 'sqlite'}.sql"
    file.write_text(fixtures.moved(dump, str(folder), fixtures.PLACEHOLDER) + "\n", "utf-8")


@contextmanager
def _worker():
    with subprocess.Popen([*_RESEARCH, "worker"]) as worker:
        try:
            yield
        finally:
            worker.terminate()


if __name__ == "__main__":
    _make_store()
    with PostgresServer() as server:
        _make_store(server.new_database())
