"""Runs that an earlier or a later version stored."""

import json
from pathlib import Path

from sqlalchemy import insert, select, update

from formats.bundle import read_bundle
from models.settings import Settings
from runs.batch.attempts import batch_key
from runs.stored import Runs
from store import schema
from store.new_run import RunToStore
from tests.runs.fixtures import ON_THE_WEB, STORES, restore_sqlite
from tests.runs.helpers import new_run, resume
from tests.servers.analyst import task_name
from tests.servers.islands import QUESTION
from tests.servers.model_faults import faulty, no_credit


def restore(name, home):
    restore_sqlite((STORES / name).read_text(encoding="utf-8"), home)


async def test_a_completed_run_exports_and_can_be_followed_up(world, tmp_path):
    restore("format-1-completed.sql", tmp_path)
    world.model.reply = ON_THE_WEB
    async with Runs(tmp_path) as runs:
        [run] = await runs.list()
        await runs.export(run.run_id, "report.md")
        await runs.export(run.run_id, "report.zip")
        answer = await runs.run(await runs.follow_up(run.run_id, "How long is the barrage?"))

    assert "42 wind turbines" in Path("report.md").read_text(encoding="utf-8")
    assert any("850 m" in text for text in read_bundle(Path("report.zip")).texts.values())
    assert "850 m" in answer.result.report


async def test_an_interrupted_run_exports_its_brief_and_resumes(world, tmp_path):
    restore("format-1-interrupted.sql", tmp_path)
    world.model.reply = ON_THE_WEB
    async with Runs(tmp_path) as runs:
        [run] = await runs.list()
        await runs.export(run.run_id, "brief.md")
        done = await runs.run(run.run_id)

    assert (run.status, done.status) == ("interrupted", "completed")
    assert "Veldra" in Path("brief.md").read_text(encoding="utf-8")
    assert "850 m" in done.result.report
    assert (world.calls("Plan"), world.web.requests) == ([], [])


async def test_what_a_later_version_added_is_passed_over_and_kept(world, store, monkeypatch):
    monkeypatch.delenv("RESEARCH_MODEL")  # so the run's settings are written again when it starts
    run_id = await store.add(RunToStore(QUESTION, Settings(allow_hosts="127.0.0.1")))
    later = {"max_charts": 3, "glossary": False}

    def add_what_is_unknown(connection):
        settings = json.loads(connection.scalar(select(schema.runs.c.settings))) | later
        usage = json.dumps({"watt_hours": 2})
        connection.execute(update(schema.runs).values(settings=json.dumps(settings), usage=usage))
        event = json.dumps({"type": "chart_drawn"})
        connection.execute(insert(schema.events).values(run_id=run_id, number=1, event=event))
        connection.execute(insert(schema.migrations).values(name="add_a_table_of_charts"))

    await store.database.write(add_what_is_unknown)
    done = await resume(run_id)

    assert "42 wind turbines" in done.result.report
    number, notice = (await store.events(run_id))[0]
    assert (number, "settings max_charts, and ignores" in notice.message) == (2, True)
    stored = json.loads(
        await store.database.read(lambda c: c.scalar(select(schema.runs.c.settings)))
    )
    assert stored.items() >= (later | {"model": done.settings.model}).items()


async def test_a_setting_that_is_newer_than_a_run_has_its_default(world, store, monkeypatch):
    paid = world.model.reply
    world.model.reply = faulty(paid, no_credit, task_name)
    stopped = await new_run(QUESTION)
    older = update(schema.runs).values(
        settings=stopped.settings.model_dump_json(exclude={"max_tokens"})
    )
    await store.database.write(lambda c: c.execute(older).close())
    monkeypatch.setenv("RESEARCH_MAX_TOKENS", "1")
    world.model.reply = paid

    assert (await resume(stopped.run_id)).result.stop_reason == "complete"


def test_a_batch_is_found_again_after_an_upgrade():
    """With another key, all its rows would be paid for again."""
    settings = Settings(model="none", template="brief", words=150, max_cost=1)
    assert batch_key(Path("in.csv"), settings).endswith(".d1dd81172a4dd984")
