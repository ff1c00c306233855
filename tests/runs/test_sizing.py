"""A run is sized to its caps. Spending is what the servers counted."""

import json
import math
from types import SimpleNamespace

import pytest

from benchmarks.caps import Series, carry_out, measure, misses
from benchmarks.simulation.our_model import OurModel
from benchmarks.simulation.server import INSTANT, Simulation
from benchmarks.simulation.world import World
from models.events import PlanMade
from models.settings import Settings
from retrieval.file_index import FileIndex
from runs.stored import Runs
from tests.runs.capped import ISLANDS, PAGES, QUESTION, USD_PER_SEARCH, Paraphraser, run_capped
from tests.runs.helpers import new_run
from tests.servers.analyst import Analyst, elements, plan, task, task_name
from tests.servers.model import Call, count_tokens


@pytest.fixture(scope="module")
def small_world():
    """With facts enough that 1.5 quick runs cover the reservation for a quick run's writer."""
    return World(topics=10, pages_per_topic=8, facts_per_page=5, seed=5)


@pytest.fixture(autouse=True)
def no_page_processes(monkeypatch):
    """Each run would start its own, and they have no part in sizing."""
    monkeypatch.setattr("sources.web.processes.WORTH_A_PROCESS", math.inf)


@pytest.fixture
def clock(monkeypatch):
    """The budget's, which moves only when a test moves it."""
    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr("llm.budget.time", clock)
    return clock


@pytest.mark.parametrize("cap", ["max_cost", "max_tokens"])
async def test_a_cap_is_kept_and_used_and_a_larger_one_buys_more(small_world, cap):
    series = Series(cap, "gpt-4.1-mini", [1.5, 2.5])
    outcomes = await measure(small_world, series)
    assert outcomes[1].is_cut and outcomes[1].unchecked == 0
    assert outcomes[1].facts < outcomes[2].facts
    assert not any(misses(series, [[each] for each in outcomes]).values())


async def test_a_slow_model_gets_a_plan_and_a_length_that_it_has_time_for(
    small_world, clock, monkeypatch
):
    def slow(call):
        answer = usual(call)
        clock.seconds += 1 + count_tokens(json.dumps(answer)) / 50
        return answer

    usual = OurModel(small_world)
    with Simulation(small_world, slow, INSTANT) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        settings = Settings(max_time=90, max_concurrent_calls=1)
        result = (await new_run(small_world.question, settings)).result
    assert 0.8 * 90 <= clock.seconds <= 90
    assert result.document.kind == "report" and "sized down to fit --max-time" in result.report
    assert "unchecked" not in {claim.verdict for claim in result.claims}


async def test_no_search_is_bought_that_cannot_be_read(world):
    result = (await run_capped(world, max_tokens=16_000)).result
    read = " ".join(text for call in world.model.calls for _, text in elements(call, "passage"))
    assert 0 < len(world.web.queries) < len(ISLANDS)
    assert all(query in read for query in world.web.queries)
    left_out = [island for island in ISLANDS if island not in world.web.queries]
    assert result.document.account.open_questions == left_out
    assert result.stop_reason == "max_tokens" and "cut short" in result.report[:400]
    assert "The plan was sized down to fit --max-tokens" in result.report


async def test_a_resume_is_sized_as_the_unbroken_run_is(world):
    def asked():
        return {call.text for call in world.model.calls}, sorted(world.web.queries)

    await run_capped(world, max_cost=0.06)
    unbroken, calls = asked(), len(world.model.calls)
    for credit_for in (2, calls - 1):
        world.model.calls.clear()
        world.web.requests.clear()
        await run_capped(world, max_cost=0.06, credit_for=credit_for)
        assert asked() == unbroken


async def test_a_follow_up_that_had_to_wait_is_made_with_what_others_left(world):
    def follows_up(call):
        if task_name(call) == "Veldra" and call.schema == "FindingsAndActions":
            searches = ({"query": f"Veldra {plant}"} for plant in ("tidal", "solar", "diesel"))
            actions = [{"tool": "search_and_fetch", "arguments": each} for each in searches]
            return usual(call) | {"actions": actions}
        return None

    usual, world.model.reply = Paraphraser(), Paraphraser()
    world.model.reply.override, world.web.pages = follows_up, PAGES
    async with Runs() as runs:
        run_id = await runs.create(QUESTION, settings=Settings(max_cost=0.17))
        plans = [each.plan async for each in runs.stream(run_id) if isinstance(each, PlanMade)]
        result = (await runs.get(run_id)).result
    assert [phase.name for phase in plans[-1].phases] == ["Phase 1", "Further searches"]
    assert len(set(world.web.queries)) == len(world.web.queries) == len(ISLANDS) + 4
    assert (result.stop_reason, result.errors) == ("complete", [])


async def test_a_narrow_question_under_a_small_cap_is_not_called_cut_short(world):
    world.model.reply, world.web.pages = Analyst(plan([task("Veldra wind")])), PAGES
    result = (await new_run("What does Veldra's wind make?", Settings(max_cost=0.05))).result
    assert (result.stop_reason, result.errors) == ("complete", [])


async def test_a_cap_holds_with_a_server_that_counts_a_token_for_each_byte(world, monkeypatch):
    monkeypatch.setattr(Call, "input_tokens", property(lambda call: len(call.text.encode())))
    outcome = await run_capped(world, max_tokens=30_000)
    assert outcome.result.claims and outcome.tokens <= 30_000


async def test_with_no_model_the_whole_cap_goes_to_searches(world):
    world.web.pages, world.web.raw_content = PAGES, True
    question = " ".join(f"How does {island} get its power?" for island in ISLANDS)
    await new_run(question, Settings(model="none", max_cost=3.5 * USD_PER_SEARCH))
    assert len(world.web.queries) == 3


async def test_indexing_is_not_charged_to_the_time(world, clock, monkeypatch, tmp_path):
    async def slowly(*arguments, **options):
        clock.seconds += 600
        return await usual(*arguments, **options)

    usual = FileIndex.open
    monkeypatch.setattr(FileIndex, "open", slowly)
    (tmp_path / "wind.txt").write_text("The Veldra wind farm has 12 turbines.")
    settings = Settings(docs=tmp_path / "wind.txt", model="none", max_time=30)
    result = (await new_run("How many turbines has the Veldra wind farm?", settings)).result
    assert "12 turbines" in result.report and result.stop_reason != "max_time"


async def test_a_cap_with_barely_room_for_sections_keeps_the_summary(small_world):
    series = Series("max_cost", "gpt-5.4", [])
    outcome = await carry_out(small_world, series, INSTANT, max_cost=0.5)
    assert outcome.is_whole and outcome.unchecked == 0
