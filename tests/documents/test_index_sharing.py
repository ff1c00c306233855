"""Several runs on one index, and what must leave it."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest

from retrieval import index_database, parallel_reading
from retrieval.index_database import IndexDatabase
from tests.documents.indexes import found, opened, write
from tests.documents.test_workers import run_program

LONG = "".join(f"## Part {number}\n\nOtters swim, {number}.\n\n" for number in range(30))


def stored_passages():
    (file,) = Path("index").glob("*.sqlite")
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute("SELECT count(*) FROM passages").fetchone()[0]


async def texts(index):
    return [document.text for document in await index.search("fee", 5)]


async def test_each_run_keeps_the_version_that_it_chose():
    docs = write({"a.txt": "The fee is 10.", "b.txt": "No fee."})
    async with opened(docs) as first:
        write({"a.txt": "The fee is 200."})
        (docs / "b.txt").unlink()
        async with opened(docs) as second:
            assert await found(docs, "fee", encodings=["utf_8"]) == ["The fee is 200."]
            assert sorted(await texts(first)) == ["No fee.", "The fee is 10."]
            assert await texts(second) == ["The fee is 200."]
        old = await first.document(next(iter(first.sources.values())).id)
        assert old.text == "The fee is 10."
    await found(docs, "fee")
    assert stored_passages() == 1


async def test_a_large_file_lets_others_write_and_is_unseen_until_whole(monkeypatch):
    monkeypatch.setattr(index_database, "ROWS_AT_ONCE", 10)
    docs, other = write({"long.md": LONG}), write({"b.txt": "Otters dive."}, "other")
    paused, go_on, writing = Event(), Event(), IndexDatabase.writing

    def pause_after_one_part(database):
        if not paused.is_set() and database.connection.execute("SELECT 1 FROM passages").fetchall():
            paused.set()
            go_on.wait(60)
        return writing(database)

    monkeypatch.setattr(IndexDatabase, "writing", pause_after_one_part)
    slow = asyncio.create_task(found(docs, "otters", limit=99))
    await asyncio.to_thread(paused.wait, 60)
    try:
        assert stored_passages() == 10
        assert await found(other, "otters") == ["Otters dive."]
        assert len(await found(docs, "otters", limit=99)) == 30
    finally:
        go_on.set()
    assert len(await slow) == 30
    await found(docs, "otters")
    assert stored_passages() == 31


async def test_what_a_killed_run_half_wrote_is_deleted():
    docs = write({"long.md": LONG}, "docs")
    code = """
import asyncio, signal
from pathlib import Path
from retrieval import index_database
from tests.documents.indexes import found
index_database.ROWS_AT_ONCE = 10
index_database.IndexDatabase._publish = lambda *_: signal.raise_signal(signal.SIGKILL)
asyncio.run(found(Path("docs"), "otters"))
"""
    assert run_program(code).wait() == -9
    assert stored_passages() == 20
    assert len(await found(docs, "otters", limit=99)) == 30
    assert stored_passages() == 30
    assert len(list(Path("index").glob("run-*"))) <= 1


@pytest.mark.parametrize("other_files", [0, 40])
async def test_a_newly_configured_key_leaves_the_index(other_files):
    key = "zq81hx7730vvk2m9"
    docs = write({"a.md": f"# About {key}\n\nThe key is {key}."})
    others = write({f"{n}.md": LONG for n in range(other_files)} | {"b.txt": "Hi."}, "others")

    def is_stored():
        return any(key[4:].encode() in file.read_bytes() for file in Path("index").iterdir())

    async with opened(docs, others):
        assert is_stored()
    async with opened(docs, secrets={"SHOP_KEY": key}) as index:
        assert not is_stored()
        assert [each.text for each in await index.search("key", 5)] == ["The key is <SHOP_KEY>."]


async def test_other_keys_have_only_the_files_read_again_that_hold_one(monkeypatch):
    key, names, read_rows = "zq81hx7730vvk2m9", [], parallel_reading.read_rows
    docs = write(
        {
            "clean.txt": "No key.",
            "in-bytes.html": f"<p>A key.</p><!-- {key} -->",
            "in-text.txt": f"The key is {key}.".encode("utf-16"),
            "wrapped.md": f"Use {key[:9]}\n{key[9:]}.",
        }
    )
    await found(docs, "key", secrets={"TERMINAL_TOKEN": "0123456789"})
    monkeypatch.setattr(
        parallel_reading, "read_rows", lambda *a: names.append(a[0].path.name) or read_rows(*a)
    )
    assert "The key is <SHOP_KEY>." in await found(docs, "key", secrets={"SHOP_KEY": key})
    assert sorted(names) == ["in-bytes.html", "in-text.txt", "wrapped.md"]
    assert f"The key is {key}." in await found(docs, "key")


async def test_the_index_of_another_release_is_removed():
    write(dict.fromkeys(["files-2.sqlite", "files-2.sqlite-wal"], "old text"), "index")
    await found(write({"a.txt": "Otters swim."}), "otters")
    assert not list(Path("index").glob("files-2.*"))
