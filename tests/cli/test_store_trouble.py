"""A full disk, a damaged database, and what stays behind after `delete`."""

import asyncio
import os
import random
import shlex
import sqlite3
from pathlib import Path

import pytest

from frontends.cli import interrupts
from models.settings import Settings
from retrieval.index_database import IndexDatabase
from runs.stored import Runs, store_of
from store.new_run import RunToStore
from store.reserve import RESERVE_BYTES
from store.sqlite import Sqlite
from store.uploads import Upload
from tests.cli.conftest import FACT, QUESTION
from tests.runs.helpers import stored_bytes


@pytest.fixture
def home():
    return Path(os.environ["RESEARCH_HOME"])


def ask(research, docs):
    return research(QUESTION, "--docs", docs, "--model", "none", "--json").json["run_id"]


def size_of(folder):
    return sum(file.stat().st_size for file in folder.iterdir())


def fill_the_disk(monkeypatch, folder):
    """SQLite fails once `folder` has grown. benchmarks/full_disk.py fills a real disk."""
    room, open_file, excess = size_of(folder), Sqlite._open_file, []

    def refuse_if_full(needed):
        if size_of(folder) + needed > room:
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error

    def open_on_a_full_disk(self):
        refuse_if_full(0 if (folder / "runs.sqlite-shm").exists() else 2**15)
        connection = open_file(self)
        connection.set_trace_callback(lambda _: excess.append(size_of(folder) - room))
        return connection

    def begin_writing(self, connection):
        refuse_if_full(RESERVE_BYTES // 2)
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    monkeypatch.setattr(Sqlite, "_open_file", open_on_a_full_disk)
    monkeypatch.setattr(Sqlite, "begin_writing", begin_writing)
    monkeypatch.setattr("store.reserve.Reserve.fill", lambda _: None)
    return excess


async def add_a_large_run(seed):
    upload = Upload(random.Random(seed).randbytes(2 * RESERVE_BYTES))
    async with Runs() as runs:
        return await store_of(runs).add(RunToStore(QUESTION, Settings(), {"noise.pdf": upload}))


def test_a_run_larger_than_the_reserve_is_deleted_on_a_full_disk(
    research, notes, home, monkeypatch
):
    large, _ = (asyncio.run(add_a_large_run(seed)) for seed in range(2))
    finished, before = ask(research, notes), size_of(home / "runs")
    excess = fill_the_disk(monkeypatch, home / "runs")

    assert large in research("runs").out
    assert research("export", finished, "-o", "first.md").code == 0
    assert research("delete", large).code == 0
    assert max(excess) <= 0 and size_of(home / "runs") < before - 2.5 * RESERVE_BYTES
    assert research("export", finished, "-o", "second.zip").code == 0


@pytest.mark.parametrize("share_left", [0.5, 0.0002])
def test_a_truncated_database_is_named_with_a_way_on(research, notes, home, share_left):
    ask(research, notes)
    file = home / "runs" / "runs.sqlite"
    os.truncate(file, int(file.stat().st_size * share_left))
    left = file.read_bytes()
    for command in ("runs", "doctor"):
        code, out, err = research(command, *(["--search", "none"] if command == "doctor" else []))
        assert code == 1 and "runs.sqlite is damaged or cut short" in out + err
        assert "backup" in out + err and "disk has room" not in out + err
    assert file.read_bytes() == left

    file.parent.rename(home / "damaged")
    assert ask(research, notes) in research("runs").out


def test_delete_can_clear_the_runs_files_from_the_index(research, notes, home):
    Path("other.md").write_text(f"# Other\n\n{FACT} Its keeper grew quinces.\n")
    first, second, other = ask(research, notes), ask(research, notes), ask(research, "other.md")
    research("delete", first)
    assert b"dough" in stored_bytes()

    open_elsewhere = IndexDatabase(home / "index")
    refused = research("delete", second, "--from-index")
    open_elsewhere.close()
    assert refused.code == 1 and "Another run has the index open" in refused.err

    assert research("delete", second, "--from-index").code == 0
    assert b"dough" not in stored_bytes()
    assert b"quinc" in b"".join(file.read_bytes() for file in home.glob("index/*.sqlite"))
    assert [run["run_id"] for run in research("runs", "--json").json] == [other]


def test_the_command_after_ctrl_c_during_export_saves_to_the_same_file(
    research, notes, monkeypatch
):
    async def interrupted(*_):
        interrupts._exit_callbacks[-1]()
        raise SystemExit(130)

    with monkeypatch.context() as patched:
        patched.setattr(Runs, "export", interrupted)
        _, _, err = research(QUESTION, "--docs", notes, "--model", "none", "-o", "my report.md")
    _, *command = shlex.split(err.partition("To go on with this run: ")[2].splitlines()[0])
    assert research(*command).code == 0 and FACT in Path("my report.md").read_text()
