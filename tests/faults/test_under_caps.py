"""Where caps meet outages, resumes and retries."""

from pathlib import Path

import pytest

from research_graph import Runs, Settings
from tests.faults.test_outages import fail_calls, fail_searches, recover, top
from tests.servers.analyst import Analyst, plan, task, task_name
from tests.servers.islands import ISLANDS, QUESTION, TARIFF_PLAN


def test_a_plan_that_max_iter_cut_says_so_and_is_completed_by_a_retry(serve, research):
    world = serve(Analyst(plan(ISLANDS), plan(ISLANDS)))
    first = research(QUESTION, "--depth", "quick", "--max-iter", "2", "--json").json
    assert first["stop_reason"] == "max_iter" and "--retry`" in top(first["report"])

    recover(world)
    second = research("resume", "--retry", "--max-iter", "9", "--json", "-o", "whole.md").json
    assert world.web.queries == ["Askoy solar"] and "sized down" not in second["report"]
    assert (second["stop_reason"], second["retryable"]) == ("complete", False)
    assert all(fact in Path("whole.md").read_text("utf-8") for fact in ("42 wind", "17 hect"))


async def test_a_small_plan_that_was_judged_complete_can_still_be_retried(serve, tmp_path):
    world = serve(Analyst(plan(ISLANDS), TARIFF_PLAN))
    async with Runs(tmp_path) as runs:
        first = (await runs.run(await runs.create(QUESTION, settings=Settings(max_iter=4)))).result
        assert first.stop_reason == "complete" and "3 tasks at most" in first.report
        recover(world)
        higher = Settings(max_iter=19)
        second = (await runs.run(await runs.retry(first.run_id, settings=higher))).result
    assert world.web.queries == [*map(task_name, world.reviews)] == ["Household tariff"]
    assert not second.retryable


async def test_max_iter_holds_across_a_resume_after_an_outage(serve, tmp_path):
    more = plan([task("Norvik tides"), task("Askoy solar"), task("Undersea cable")])
    first_plan = plan([task("Veldra wind"), task("zzyzx"), task("qwxyz")])
    world = serve(Analyst(first_plan, more, needs={"never": "More?"}))
    fail_searches(world, "Veldra wind")
    async with Runs(tmp_path) as runs:
        stopped = await runs.run(await runs.create(QUESTION, settings=Settings(max_iter=3)))
        assert stopped.status == "interrupted"
        before = set(world.web.queries)
        recover(world)
        result = (await runs.run(stopped.run_id)).result
    assert "42 wind" in result.report and "sized down" in result.report
    assert len(before | set(world.web.queries)) == 3


@pytest.mark.parametrize("stage", ["searching", "writing"])
async def test_an_outage_does_not_use_up_a_cap(serve, tmp_path, stage):
    world = serve(Analyst(plan(ISLANDS)))
    fail_searches(world) if stage == "searching" else fail_calls(world, "WholeReport")
    async with Runs(tmp_path) as runs:
        stopped = await runs.run(await runs.create(QUESTION, settings=Settings(max_cost=0.04)))
        assert stopped.status == "interrupted"
        recover(world)
        result = (await runs.run(stopped.run_id)).result
    assert result.document.kind == "report" and "17 hectares" in result.report
    assert result.usage.cost_usd <= 0.04


async def test_a_plan_for_approval_states_the_room_that_a_cap_leaves(serve, tmp_path):
    serve(Analyst(plan(ISLANDS[:1])))
    async with Runs(tmp_path) as runs:
        settings = Settings(approve=True, max_cost=0.04)
        pause = (await runs.run(await runs.create(QUESTION, settings=settings))).pause
    assert 1 <= pause.most_tasks <= 4


def test_a_model_that_is_refused_ends_the_indexing_beside_it(serve, research):
    serve()
    Path("notes").mkdir()
    for number in range(40):
        Path(f"notes/{number}.md").write_text(f"Veldra has {number} cranes.", encoding="utf-8")
    asked = "How many cranes has Veldra?", "--docs", "notes"
    assert "too small" in research(*asked, "--max-tokens", "5").err
    assert research(*asked, "--model", "none").code == 0
