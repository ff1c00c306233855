"""Stores as each format's release wrote them: what they hold, and how one is put back."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from models.evidence import content_id
from tests.servers.analyst import Analyst, plan, task

STORES = Path(__file__).parent / "stores"
PLACEHOLDER = "/home/user"  # stands in a dump for the folder that the runs were made in

# Each run of a store is known by its question.
COMPLETED = "How many wind turbines does Veldra have, and how long is the Norvik barrage?"
INTERRUPTED = "What do Veldra and Norvik generate?"
WAITING = "Which power do Veldra and Norvik use?"
OVER_FILES = "What do the harbour's papers say?"
FOLLOW_UP = "What is the mooring fee?"
OVER_FILES_INTERRUPTED = "What does the harbour offer?"
OVER_UPLOADS = "What do the uploaded papers say?"
OVER_UPLOADS_INTERRUPTED = "What do the uploaded papers offer?"
REVISED = "What does the crane lift?"  # in two versions, the second with an acceptance
OWN_CLAIM = "The crane is the largest on the coast of Norvik."
AUDIT = "The harbour crane lifts 85 tonnes [1].\n\n[1] notes.md"  # verified on the web page
ROWS = ["Veldra wind turbines", "Norvik barrage"]
BATCH = ["batch", "rows.txt", "-o", "rows.jsonl", "--concurrency", "1"]

FILES = {
    "harbour.md": (
        "# Harbour guide\n\n## Mooring\n\nThe mooring fee is 18 crowns a night.\n\n"
        "## Crane\n\nThe crane lifts 12 tonnes.\n\n## Fuel\n\nThe diesel pump opens at 7 daily.\n"
    ),
    "ferries.csv": "ferry,seats\nPuffin,140\nSkua,95\n",
}
ON_THE_WEB = Analyst(plan([task("Veldra wind"), task("Norvik tides")]))
IN_FILES = Analyst(
    plan([task("mooring fee"), task("ferry seats")], [task("crane"), task("diesel pump")])
)


def write_files(folder):
    (folder / "papers").mkdir()
    for name, text in FILES.items():
        (folder / "papers" / name).write_bytes(text.encode())
    (folder / "rows.txt").write_text("\n".join(ROWS), encoding="utf-8")


def moved(dump, old, new):
    """The dump as if made in another folder, with the ids that were made from its paths."""
    addresses = re.findall(rf"file://{re.escape(old)}[\w/.-]+", dump)
    for name in {*addresses, f"{old}/rows.txt"}:
        dump = dump.replace(content_id(name), content_id(name.replace(old, new)))
    return dump.replace(old, new)


def restore(version):
    """Fills the store that the environment names, and the working folder with the runs' files."""
    write_files(Path.cwd())
    url = os.environ.get("RESEARCH_DATABASE_URL")
    file = STORES / f"format-{version}-{'postgres' if url else 'sqlite'}.sql"
    dump = moved(file.read_text(encoding="utf-8"), PLACEHOLDER, str(Path.cwd()))
    if url:
        import psycopg

        with psycopg.connect(url) as connection:
            connection.execute(dump)
    else:
        restore_sqlite(dump, Path(os.environ["RESEARCH_HOME"]))


def restore_sqlite(dump, home):
    (home / "runs").mkdir(parents=True)
    with closing(sqlite3.connect(home / "runs/runs.sqlite")) as connection:
        connection.execute("PRAGMA auto_vacuum = FULL")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(dump)
