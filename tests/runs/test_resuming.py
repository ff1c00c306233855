"""Stored runs through the real graph: stopped in every way, and resumed."""

import asyncio
import os
import threading
from contextlib import aclosing
from pathlib import Path

import pytest
from sqlalchemy import text

from models.errors import RunError, SettingsError
from models.events import Paused, RunStarted
from models.plan import Reply
from models.settings import Settings
from runs.recorder import Recorder
from runs.stored import Runs, store_of
from store.lease import RunLease
from store.sqlite import Sqlite
from tests.runs.helpers import Gate, new_run, repeated, resume, stored_bytes, until
from tests.servers import model, web
from tests.servers.analyst import Analyst, task_name
from tests.servers.islands import QUESTION, TWO_PHASES
from tests.servers.loopback import Response
from tests.servers.model_faults import faulty, no_credit

ASKS_FIRST = Analyst(
    TWO_PHASES,
    override=lambda call: (
        {"questions": ["Which year?"]} if call.schema == "Clarification" else None
    ),
)


async def test_no_credit_gives_a_brief_and_a_resume_gives_the_report(world, either_database):
    paid = world.model.reply
    world.model.reply = faulty(paid, no_credit, lambda call: "cable" in task_name(call))
    stopped = await new_run(QUESTION)

    assert (stopped.status, stopped.resumable) == ("interrupted", True)
    assert (stopped.result.stop_reason, stopped.result.document.kind) == ("model_failed", "brief")
    assert "42 wind turbines" in stopped.result.report
    assert "credit" in stopped.result.errors[-1]

    answered = [call.request for call in world.model.calls if "cable" not in task_name(call)]
    world.model.reply, world.model.requests = paid, answered
    done = await resume(stopped.run_id)

    assert (done.status, done.result.document.kind) == ("completed", "report")
    assert "120 megawatts" in done.result.report
    assert done.result.errors == []
    assert repeated(world.model.requests + world.web.requests) == []
    assert done.usage.model_calls == len(world.model.requests)


async def test_approval_survives_a_restart_at_each_pause(world, either_database):
    world.model.reply = ASKS_FIRST
    asked = await new_run(QUESTION, Settings(approve=True))
    assert (asked.status, asked.pause.questions) == ("waiting", ["Which year?"])
    async with Runs() as runs:
        assert [event async for event in runs.stream(asked.run_id)] == [Paused(pause=asked.pause)]

    planned = await resume(asked.run_id, Reply(answers=["In 2024."]))
    assert (planned.status, len(planned.pause.plan.tasks)) == ("waiting", 4)
    assert "In 2024." in world.calls("Plan")[0].user
    assert world.web.requests == []

    del planned.pause.plan.phases[1]
    done = await resume(asked.run_id, Reply(plan=planned.pause.plan))
    assert (done.status, done.pause) == ("completed", None)
    assert "Undersea cable" not in world.web.queries
    assert repeated(world.model.requests) == []
    with pytest.raises(SettingsError, match="not waiting"):
        await resume(asked.run_id, Reply())


async def test_a_reply_is_never_taken_for_the_next_pause(world, monkeypatch):
    world.model.reply = ASKS_FIRST
    asked = await new_run(QUESTION, Settings(approve=True))

    async def die(*_):
        raise RunError("died before the second pause was recorded")

    with monkeypatch.context() as patched, pytest.raises(RunError):
        patched.setattr(Recorder, "save", die)
        await resume(asked.run_id, Reply(answers=["In 2024."]))
    again = await resume(asked.run_id)

    assert again.status == "waiting"
    assert again.pause.plan
    assert world.web.requests == []


@pytest.mark.parametrize("tidily", [True, False])
async def test_a_reply_outlives_an_interruption(world, store, tidily):
    world.model.reply = ASKS_FIRST
    asked = await new_run(QUESTION, Settings(approve=True))
    gate = Gate(world.model, lambda call: call.schema == "Plan")
    replying = asyncio.create_task(resume(asked.run_id, Reply(answers=["In 2024."])))
    await until(lambda: gate.reached)
    if not tidily:  # from here on it can write no more than a killed process
        await RunLease(store.database, asked.run_id).take()
    replying.cancel()
    await asyncio.wait([replying])
    gate.open()

    assert (await resume(asked.run_id)).pause.plan
    assert "In 2024." in world.calls("Plan")[-1].user


async def test_a_caller_can_reply_from_inside_the_stream(world):
    async with Runs() as runs:
        run_id = await runs.create(QUESTION, settings=Settings(approve=True))
        async for event in runs.stream(run_id):
            if isinstance(event, Paused):
                await runs.run(run_id, reply=Reply())
        assert (await runs.get(run_id)).status == "completed"


async def test_cancelling_stops_every_worker_and_closes_the_store(world, either_database):
    gate, tasks_before = Gate(world.model), asyncio.all_tasks()
    running = asyncio.create_task(new_run(QUESTION))
    await until(lambda: len(gate.reached) == 3)
    running.cancel()
    await asyncio.wait([running])

    assert running.cancelled()
    await until(lambda: asyncio.all_tasks() == tasks_before)
    await until(lambda: not any(each.name.startswith("store") for each in threading.enumerate()))
    assert not list(Path(os.environ["RESEARCH_HOME"]).rglob("*-wal"))

    gate.open()
    async with Runs() as runs:
        [stopped] = await runs.list()
        assert stopped.status == "interrupted"
        assert (await runs.run(stopped.run_id)).status == "completed"
    assert repeated(world.web.requests) == []


async def test_a_resume_keeps_the_settings_that_the_run_began_with(world, monkeypatch, tmp_path):
    Path("notes.md").write_text("Veldra wind gives 77 gigawatt-hours a year.", encoding="utf-8")
    Path("outline.md").write_text("## Gist\n## Details\n## Surprises", encoding="utf-8")
    monkeypatch.delenv("RESEARCH_MODEL")
    settings = Settings(docs="notes.md", template="outline.md")
    gate = Gate(world.model)
    async with (
        Runs() as runs,
        aclosing(runs.stream(await runs.create(QUESTION, settings=settings))) as events,
    ):
        async for event in events:
            if isinstance(event, RunStarted):
                break
    gate.open()
    Path("outline.md").unlink()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RESEARCH_MODEL", "none")
    monkeypatch.setenv("RESEARCH_DEPTH", "deep")

    async with Runs() as runs:
        done = await runs.run((await runs.list())[0].run_id)

    assert (done.settings.model, done.settings.depth) == ("openai:gpt-5.4-mini", "standard")
    assert "77 gigawatt-hours" in done.result.report
    assert "## Gist" in done.result.report


async def test_a_full_disk_is_a_clear_error_and_the_run_resumes(world, monkeypatch):
    connect = Sqlite._connect
    async with Runs() as runs:
        pages = await store_of(runs).database.read(lambda c: c.scalar(text("PRAGMA page_count")))

    def connect_to_a_small_disk(self):
        connection = connect(self)
        connection.execute(f"PRAGMA max_page_count = {pages + 10}")
        return connection

    with monkeypatch.context() as patched, pytest.raises(RunError, match=r"full.*disk has room"):
        patched.setattr(Sqlite, "_connect", connect_to_a_small_disk)
        await new_run(QUESTION)
    assert world.model.calls

    async with Runs() as runs:
        [stopped] = await runs.list()
        assert stopped.status == "interrupted"
        assert "120 megawatts" in (await runs.run(stopped.run_id)).result.report
    assert len(world.calls("Plan")) == 1


async def test_a_refused_run_leaves_nothing_but_a_refused_resume_loses_nothing(world, monkeypatch):
    world.model.reply = faulty(world.model.reply, no_credit, task_name)
    stopped = await new_run(QUESTION)
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")

    async with Runs() as runs:
        for run_id in (await runs.create("Another question?"), stopped.run_id):
            with pytest.raises(SettingsError, match="OPENAI_API_KEY"):
                await runs.run(run_id)
        for query, settings in [(" ", {}), ("Q", {"docs": "gone"}), ("Q", {"template": "gone"})]:
            with pytest.raises(SettingsError):
                await runs.create(query, settings=Settings(**settings))

        assert [run.run_id for run in await runs.list()] == [stopped.run_id]
        assert (await runs.get(stopped.run_id)).result.report == stopped.result.report


async def test_the_store_holds_plain_data_and_no_secret(world):
    echo = Response({"error": {"message": f"Incorrect key: {model.API_KEY}"}}, 401)
    world.model.reply = faulty(ASKS_FIRST, lambda call, answer: echo, task_name)
    address = world.web.url.replace("//", "//ann:hunter2-hunter2@")
    waiting = await new_run(f"{QUESTION} {web.API_KEY}", Settings(approve=True, urls=address))
    await resume(waiting.run_id, Reply())
    assert (await resume(waiting.run_id, Reply())).status == "interrupted"
    await new_run(QUESTION, Settings(approve=True))

    stored = stored_bytes()
    assert b"42 wind turbines" in stored
    for word in (
        model.API_KEY,
        web.API_KEY,
        "hunter2",
        "langgraph.",
        "models.",
        "nodes.",
        "msgpack",
    ):
        assert word.encode() not in stored
