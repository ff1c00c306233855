"""Collections and tables through the page's routes, in this process and with a worker."""

import asyncio
import json
import os
import threading
from contextlib import AsyncExitStack
from datetime import date
from pathlib import Path

import pytest

from models.settings import Settings
from runs import upload_reading
from runs.cancelling import cancel_and_wait
from runs.stored import Runs, store_of
from tests.batch.contracts import CLERK, COLUMNS
from tests.runs.helpers import stored_bytes, tables_in_use
from tests.serve.calls import CRANE, NOTES, at_rest, refusal
from tests.serve.collecting import BROKEN, CONTRACTS, add_files, ask, collect, filled


@pytest.fixture
def parsed(monkeypatch):
    """The name of each file that a reader is given."""
    from documents import reading

    names, read_content = [], reading.read_content
    monkeypatch.setattr(reading, "read_content", lambda f: names.append(f.name) or read_content(f))
    return names


@pytest.mark.usefixtures("either_database")
async def test_a_collection_is_read_once_outlives_a_restart_and_leaves_nothing(
    serve,
    world,
    parsed,
):
    world.model.reply = CLERK
    async with serve() as client:
        collection = await collect(client, CONTRACTS | {"cut.pdf": BROKEN})
    async with serve() as client, AsyncExitStack() as stack:
        if "RESEARCH_DATABASE_URL" in os.environ:
            from runs.worker import work

            stack.push_async_callback(cancel_and_wait, asyncio.create_task(work(3, lambda _: None)))
        run = await ask(client, collection=collection, depth="quick")
        made = await client.post(
            "/page/tables", data={"collection": collection, "columns": COLUMNS}
        )
        table = f"/page/tables/{made.json()['table_id']}"
        assert "2200 euros" in (await at_rest(client, run))["result"]["report"]
        rows = (await filled(client, table))["rows"]
        saved = await client.get(f"{table}/table.csv")
        copies = (await client.get(f"/page/collections/{collection}/copies?name=birch.pdf")).json()
        beside_table = (await client.get(f"{table}/copies")).json()
        for path in (table, run, f"/page/collections/{collection}"):
            assert (await client.delete(path)).status_code == 204
            assert (await client.get(path)).status_code == 404

    assert [[cell["text"] for cell in row["found"][1]] for row in rows] == [
        ["1100"],
        ["2200"],
        ["3300"],
        [],
    ]
    assert (rows[3]["status"], "not a valid PDF" in rows[3]["note"]) == ("skipped", True)
    assert "birch.pdf" in saved.text and os.environ["RESEARCH_HOME"] not in saved.text
    assert {each["run_id"]: each["is_row"] for each in copies["runs"]} == {
        rows[1]["run_id"]: True,
        run[-12:]: False,
    }
    assert [each["run_id"] for each in beside_table["runs"]] == [run[-12:]]
    assert [each["files"] for each in beside_table["collections"]] == [[*CONTRACTS]]
    assert sorted(parsed) == [*CONTRACTS, "cut.pdf"]
    assert world.web.requests == []
    async with Runs() as runs:
        assert await tables_in_use(store_of(runs)) == set()
    assert b"Birch" not in stored_bytes()


async def test_new_readers_read_a_file_again_once(serve, parsed, monkeypatch):
    async with serve() as client:
        collection = await collect(client, {"notes.md": NOTES})
        monkeypatch.setattr(upload_reading, "reading_stamp", lambda _: "a later release")
        for _ in range(2):
            done = await at_rest(client, await ask(client, CRANE, collection=collection))
            assert "85 tonnes" in done["result"]["report"]
    assert parsed == ["notes.md"] * 2


async def test_no_file_replaces_another_and_a_full_collection_takes_none(serve, monkeypatch):
    monkeypatch.setattr("store.collections.MOST_FILES", 3)
    monkeypatch.setenv("HARBOUR_API_KEY", key := "sk-harbour-0123456789abcdef")
    async with serve() as client:
        collection = await collect(client, {"a.md": NOTES, "key.txt": f"Pay with {key}".encode()})
        again = [("A.md", NOTES), ("a.md", b"Another text.")]
        for _ in range(2):
            assert await add_files(client, collection, again) == ["a (2).md", "a.md", "key.txt"]
        path = f"/page/collections/{collection}"
        full = await client.post(f"{path}/files", files={"files": ("b.md", b"One more.")})
        twin = await client.post("/page/collections", json={"name": " contracts "})
        blank = await client.patch(path, json={"name": " "})
        foreign = await client.get(path, headers={"Origin": "https://example.org"})
        assert len((await client.get(path)).json()["files"]) == 3
    assert "at most 3 files" in refusal(full)[1]
    assert "already" in refusal(twin)[1]
    assert [each.status_code for each in (full, twin, blank, foreign)] == [422, 422, 422, 403]
    assert key.encode() not in stored_bytes()


async def test_what_could_not_start_is_refused_and_never_turns_to_the_web(serve, world):
    sheet = {"spreadsheet": ("firms.csv", b"company\nAlder\n")}
    async with serve() as client:
        empty = (await client.post("/page/collections", json={"name": "New"})).json()
        unreadable = await collect(client, {"cut.pdf": BROKEN})
        good = await collect(client, {"notes.md": NOTES}, "Notes")
        for path, fields, files, cause in [
            ("runs", {}, None, "nothing to read"),
            ("runs", {"collection": empty["collection_id"]}, None, "no files yet"),
            ("runs", {"collection": "gone"}, None, "no such collection"),
            ("runs", {"collection": unreadable}, None, "cut.pdf: corrupt"),
            ("runs", {"again": "gone", "kept": '["a.md"]'}, None, "has been deleted"),
            ("tables", {"collection": good}, None, "Say what to find"),
            ("tables", {"collection": good, "columns": "fee: money"}, None, "'money'"),
            ("tables", {"question": "Who owns {company}?"}, sheet, "nothing to read"),
            ("tables", {"question": "Who owns {firm}?", "web": "on"}, sheet, "no column {firm}"),
        ]:
            fields |= {"query": CRANE} if path == "runs" else {}
            status, detail = refusal(await client.post(f"/page/{path}", data=fields, files=files))
            assert (status, cause in detail) == (422, True), detail
        assert (await client.get("/api/runs")).json() == []
        assert (await client.get("/page/tables")).json() == []
    assert (world.web.requests, world.model.calls) == ([], [])


async def test_a_run_of_the_command_line_is_asked_again_with_the_parts_that_are_kept(serve):
    for name in ("notes.md", "other.md"):
        Path(name).write_bytes(NOTES)
    given = Settings(docs=["notes.md", "other.md"], since=date(2020, 1, 1), words=80, max_time=500)
    async with Runs() as runs:
        earlier = await runs.create(CRANE, settings=given)
    async with serve(max_time=100) as client:
        request = (await client.get(f"/page/runs/{earlier}/request")).json()
        keys = {part["name"]: part["key"] for part in request["parts"]}
        kept = json.dumps([keys["notes.md"], keys["Since 2020-01-01"]])
        run = await ask(client, CRANE, again=earlier, kept=kept)
    async with Runs() as runs:
        settings = (await runs.get(run[-12:])).settings
    fields = request["fields"]
    assert [fields[name] for name in ("query", "web", "words", "max_time")] == [
        CRANE,
        False,
        80,
        None,
    ]
    assert str(Path.cwd()) not in str(request)
    assert (settings.docs, settings.since) == ([Path("notes.md").absolute()], given.since)


async def test_a_run_that_took_an_uploads_text_from_memory_is_a_copy(serve):
    async with serve() as client:
        await at_rest(
            client,
            first := await ask(
                client, CRANE, collection=await collect(client, {"notes.md": NOTES})
            ),
        )
        await at_rest(client, second := await ask(client, CRANE, search="memory"))
        copies = (await client.get(f"/page/runs/{first[-12:]}/copies")).json()
    assert [run["run_id"] for run in copies["runs"]] == [second[-12:]]
    assert [(it["name"], it["files"]) for it in copies["collections"]] == [
        ("Contracts", ["notes.md"])
    ]


@pytest.mark.parametrize("rows", [None, {"spreadsheet": ("a.txt", b"One?\nTwo?\nThree?")}])
async def test_rows_whose_files_have_gone_do_not_turn_to_the_web(serve, world, rows):
    gate = threading.Event()
    world.model.reply = lambda call: gate.wait(60) and CLERK(call)
    async with serve(concurrency=2) as client:
        collection = await collect(client, CONTRACTS)
        fields = {"collection": collection, "columns": COLUMNS}
        made = await client.post("/page/tables", data=fields, files=rows)
        table = f"/page/tables/{made.json()['table_id']}"
        while not world.model.calls:
            await asyncio.sleep(0.05)
        await client.delete(f"/page/collections/{collection}")
        gate.set()
        shown = await filled(client, table)
    left = "pending" if rows else "skipped"
    assert [row["status"] for row in shown["rows"]] == ["completed", left, left]
    assert "collection" in shown["stopped_because"] + shown["rows"][1]["note"]
    assert world.web.requests == []
