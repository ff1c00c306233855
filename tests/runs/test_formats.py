"""Runs stored in each released format still open, export and resume."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from formats.bundle import read_bundle
from models.settings import Settings
from runs.batch.attempts import batch_key
from runs.stored import Runs
from store.schema import FORMAT_VERSION, metadata
from tests.runs.make_fixtures import ANALYST, STORES, restore

each_format = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


@each_format
async def test_a_completed_run_exports_and_can_be_followed_up(version, world, tmp_path):
    restore(STORES / f"format-{version}-completed.sql", tmp_path)
    world.model.reply = ANALYST
    async with Runs(tmp_path) as runs:
        [run] = await runs.list()
        await runs.export(run.run_id, "report.md")
        await runs.export(run.run_id, "report.zip")
        answer = await runs.run(await runs.follow_up(run.run_id, "How long is the barrage?"))

    assert "42 wind turbines" in Path("report.md").read_text(encoding="utf-8")
    assert any("850 m" in text for text in read_bundle(Path("report.zip")).texts.values())
    assert "850 m" in answer.result.report


@each_format
async def test_an_interrupted_run_exports_its_brief_and_resumes(version, world, tmp_path):
    restore(STORES / f"format-{version}-interrupted.sql", tmp_path)
    world.model.reply = ANALYST
    async with Runs(tmp_path) as runs:
        [run] = await runs.list()
        await runs.export(run.run_id, "brief.md")
        done = await runs.run(run.run_id)

    assert (run.status, done.status) == ("interrupted", "completed")
    assert "Veldra" in Path("brief.md").read_text(encoding="utf-8")
    assert "850 m" in done.result.report
    assert (world.calls("Plan"), world.web.requests) == ([], [])


def test_a_new_column_or_setting_needs_a_new_format(tmp_path):
    restore(STORES / f"format-{FORMAT_VERSION}-completed.sql", tmp_path)
    with closing(sqlite3.connect(tmp_path / "runs/runs.sqlite")) as stored:
        for name, table in metadata.tables.items():
            columns = [row[1] for row in stored.execute(f"PRAGMA table_info({name})")]
            assert columns == table.c.keys()
        [settings] = stored.execute("SELECT settings FROM research_runs").fetchone()
    assert json.loads(settings).keys() == Settings.model_fields.keys()


def test_a_batch_is_found_again_after_an_upgrade():
    """With another key, all its rows would be paid for again."""
    settings = Settings(model="none", template="brief", words=150, max_cost=1)
    assert batch_key(Path("in.csv"), settings).endswith(".d1dd81172a4dd984")
