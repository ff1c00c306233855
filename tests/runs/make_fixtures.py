"""Writes a finished and an interrupted run of the current stored format into stores/.

    python -m tests.runs.make_fixtures

Once a format is released its files stay as they are, to prove that later versions can open them.
"""

import asyncio
import os
import re
import sqlite3
import tempfile
from contextlib import chdir, closing
from pathlib import Path
from unittest.mock import patch

from models.settings import Settings
from runs.stored import Runs
from store.schema import FORMAT_VERSION
from tests.servers.analyst import Analyst, plan, task, task_name
from tests.servers.islands import services
from tests.servers.model_faults import faulty, no_credit
from tests.servers.variables import without_services

STORES = Path(__file__).parent / "stores"
QUESTION = "How many wind turbines does Veldra have, and how long is the Norvik barrage?"
ANALYST = Analyst(plan([task("Veldra wind"), task("Norvik tides")]))
OUT_OF_CREDIT = faulty(ANALYST, no_credit, lambda call: "Norvik" in task_name(call))


def restore(dump, home):
    (home / "runs").mkdir(parents=True)
    with closing(sqlite3.connect(home / "runs/runs.sqlite")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(dump.read_text(encoding="utf-8"))


def _dump(home):
    """With the checkpoints' JSON spelled out, so that it can be read and searched."""

    def spelled(blob):
        text = bytes.fromhex(blob[1]).decode().replace("'", "''")
        return f",CAST('{text}' AS BLOB)"

    with closing(sqlite3.connect(Path(home, "runs/runs.sqlite"))) as connection:
        return re.sub(r",X'([0-9A-F]*)'", spelled, "\n".join(connection.iterdump())) + "\n"


async def _run(home):
    async with Runs(home) as runs:
        settings = Settings(allow_hosts="127.0.0.1")  # any port, since a test has other servers
        return await runs.run(await runs.create(QUESTION, settings=settings))


def main():
    STORES.mkdir(exist_ok=True)
    for status, model in {"completed": ANALYST, "interrupted": OUT_OF_CREDIT}.items():
        with (
            tempfile.TemporaryDirectory() as home,
            chdir(home),
            services(model) as servers,
            patch.dict(os.environ, without_services(os.environ) | servers.variables, clear=True),
        ):
            assert asyncio.run(_run(home)).status == status
            file = STORES / f"format-{FORMAT_VERSION}-{status}.sql"
            file.write_text(_dump(home), encoding="utf-8")


if __name__ == "__main__":
    main()
