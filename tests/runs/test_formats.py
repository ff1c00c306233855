"""Runs stored in each released format still open, export and resume."""

from pathlib import Path

import pytest

from formats.bundle import read_bundle
from runs.stored import Runs
from store.schema import FORMAT_VERSION
from tests.runs.make_fixtures import ANALYST, STORES, restore

pytestmark = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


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
