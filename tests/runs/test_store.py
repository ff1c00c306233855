"""The store on its own, in both databases."""

import asyncio
import os
import sqlite3
import stat
import threading
from contextlib import closing
from pathlib import Path

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from models.errors import RunError, SettingsError
from models.events import Notice
from models.settings import Settings
from runs.dispatch import InProcess
from runs.stored import Runs
from runs.uploads import safely_named
from store.batches import BatchStore
from store.checkpoints import Checkpoints
from store.errors import RunBusyError, RunTakenError
from store.lease import RunLease, locked
from store.new_run import RunToStore
from store.stored_journal import StoredJournal
from tests.servers.postgres import PASSWORD

NOTE = Notice(message="Größe \0 水")


async def claimed(store, run_id=None):
    lease = RunLease(store.database, run_id or await store.add(RunToStore("Why?", Settings())))
    assert await lease.take()
    return lease


async def test_a_journal_belongs_to_one_run_and_outlives_its_claim(store):
    first, other = await claimed(store), await claimed(store)
    await StoredJournal(first).put("model", "key", Notice(message="old"))
    await StoredJournal(first).put("model", "key", NOTE)

    assert await StoredJournal(await claimed(store, first.run_id)).all("model", Notice) == {
        "key": NOTE
    }
    assert await StoredJournal(other).get("model", "key", Notice) is None


async def test_any_text_can_be_a_key(store):
    journal = StoredJournal(await claimed(store))
    for key in ("a\0b", os.urandom(5000).hex()):
        await journal.put("page", key, NOTE)
        assert await journal.get("page", key, Notice) == NOTE


async def test_a_write_survives_the_cancelling_of_its_caller(store):
    lease, disk_is_free = await claimed(store), threading.Event()
    busy = store.database.call(disk_is_free.wait, lease.run_id)
    writing = asyncio.create_task(StoredJournal(lease).put("model", "paid", NOTE))
    await asyncio.sleep(0)
    writing.cancel()
    await asyncio.wait([writing])
    disk_is_free.set()
    await busy

    assert await StoredJournal(lease).get("model", "paid", Notice) == NOTE


async def test_a_process_that_wakes_after_a_takeover_can_write_nothing(store):
    stale = await claimed(store)
    await store.database.set_up(store.database.backend.set_up_checkpoints)
    heir = await claimed(store, stale.run_id)
    config = {"configurable": {"thread_id": stale.run_id, "checkpoint_ns": ""}}
    kept = await Checkpoints(heir).aput(config, empty_checkpoint(), {}, {})

    for write in (
        StoredJournal(stale).put("model", "key", NOTE),
        stale.save({}, [NOTE], "failed"),
        Checkpoints(stale).aput(config, empty_checkpoint(), {}, {}),
        Checkpoints(stale).aput_writes(kept, [("status", "failed")], "task"),
    ):
        with pytest.raises(RunTakenError):
            await write

    latest = await Checkpoints(heir).aget_tuple(config)
    assert (latest.config, latest.pending_writes) == (kept, [])
    assert await store.events(stale.run_id) == []


async def test_events_are_numbered_across_claims(store):
    first = await claimed(store)
    await first.save({}, [Notice(message="a"), Notice(message="b")])
    await (await claimed(store, first.run_id)).save({}, [NOTE])

    assert await store.events(first.run_id, after=1) == [(2, Notice(message="b")), (3, NOTE)]


async def test_a_run_is_running_only_while_someone_holds_it(store):
    run_id = await store.add(RunToStore("Why?", Settings()))
    async with Runs() as others:
        async with locked(store.database, run_id):
            await claimed(store, run_id)
            assert (await others.get(run_id)).status == "running"
            for refused in (others.run, others.delete):
                with pytest.raises(RunBusyError, match="already running"):
                    await refused(run_id)
        assert [run.status for run in await others.list()] == ["interrupted"]


async def test_a_row_of_a_batch_gets_one_run(store):
    rows = [RunToStore("Why?", Settings(), batch_key="table", row_key=key) for key in "aaab"]
    ids = await asyncio.gather(*map(store.add, rows))
    await store.add(RunToStore("Alone", Settings()))

    assert ids[0] == ids[1] == ids[2] != ids[3]
    assert {run.run_id for run in await BatchStore(store.database, "table").rows()} == set(ids)


async def test_a_unique_start_of_an_id_finds_the_run(store):
    ids = [await store.add(RunToStore("Why?", Settings())) for _ in range(17)]
    firsts = [run_id[0] for run_id in ids]

    assert await store.find(ids[0][:10].upper()) == ids[0]
    with pytest.raises(SettingsError, match="Several runs"):
        await store.find(max(firsts, key=firsts.count))
    for wrong in ("", "%", "_", "../x", "zzz", "a\0"):
        with pytest.raises(SettingsError, match="There is no run"):
            await store.find(wrong)


async def test_many_can_open_an_empty_store_at_once(either_database):
    async def open_and_add():
        async with InProcess(1) as runs:
            database = runs.store.database
            await database.set_up(database.backend.set_up_checkpoints)
            return await runs.store.add(RunToStore("Why?", Settings()))

    ids = await asyncio.gather(*(open_and_add() for _ in range(6)))

    async with Runs() as runs:
        assert {run.run_id for run in await runs.list()} == set(ids)


async def test_a_newer_store_is_refused_and_left_untouched(tmp_path):
    async with Runs(tmp_path):
        file = tmp_path / "runs/runs.sqlite"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE research_format SET version = 99")
    before = file.read_bytes()

    with pytest.raises(SettingsError, match=r"have format 99.*Upgrade"):
        await Runs(tmp_path).__aenter__()
    assert file.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
async def test_the_store_is_private_even_in_a_shared_home(tmp_path):
    tmp_path.chmod(0o755)
    async with Runs(tmp_path), Runs(tmp_path / "new"):
        modes = [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("runs", "new")]
    assert modes == [0o700, 0o700]


@pytest.mark.parametrize("obstacle", ["home", "home/runs/runs.sqlite"])
async def test_an_unusable_home_is_a_clear_error(obstacle):
    Path(obstacle).parent.mkdir(parents=True, exist_ok=True)
    Path(obstacle).write_text("Neither a folder nor a database. " * 9, encoding="utf-8")

    with pytest.raises(RunError, match=r"Cannot use the stored runs in .*RESEARCH_HOME"):
        await Runs("home").__aenter__()


@pytest.mark.parametrize("spoil", [lambda url: url + "_missing", lambda url: "my" + url])
async def test_a_wrong_database_is_refused_without_its_password(postgres, monkeypatch, spoil):
    monkeypatch.setenv("RESEARCH_DATABASE_URL", spoil(postgres.new_database()))

    with pytest.raises((RunError, SettingsError), match="RESEARCH_DATABASE_URL") as refusal:
        await Runs().__aenter__()
    assert PASSWORD not in str(refusal.value)


def test_uploads_get_names_that_stay_in_their_folder():
    given = ["../../a.txt", "C:\\x\\A.txt", ".env", "..", "水" * 300 + ".pdf", "a\0b.md"]

    assert list(safely_named(dict.fromkeys(given, b""))) == [
        "a.txt",
        "A (2).txt",
        "env",
        "file",
        "水" * 26 + "…" + "水" * 26 + ".pdf",
        "a_b.md",
    ]


@pytest.mark.parametrize("start", ["Lease of the north quay ", "Lease v1.2 ", "Договор " * 40])
@pytest.mark.parametrize("end", ["version.txt", "version"])
def test_the_names_of_uploads_keep_their_ends(start, end):
    ends = [f"as agreed with the harbour board, {year} {end}" for year in (2023, 2024)]
    names = safely_named({start + each: b"" for each in ends})

    assert [name[-len(ends[0]) :] for name in names] == ends
    assert all(name.startswith(start[:10]) and len(name.encode()) < 200 for name in names)
