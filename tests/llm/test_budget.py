import asyncio
import copy
import random
import threading
from unicodedata import normalize

import pytest

from llm.charges import Charge
from models.errors import CapReachedError, ModelCallError, SettingsError
from store.journal import Journal
from tests.llm.conftest import ANSWER, answer, numbered
from tests.servers import model_faults as faults
from tests.servers.model import Call
from tests.servers.model_faults import faulty, first, sometimes

PAGES = [f"<p>{'word ' * 100}</p>"] * 10


def cost(server):
    return (server.input_tokens * 0.4 + server.output_tokens * 1.6) / 1e6


def wordy(call):
    return {"title": "x" * (call.limit * 4 - 20)}


async def spend_all(run, role, worker):
    for step in range(1000):
        try:
            await run.ask(numbered((worker, step), PAGES), role)
        except CapReachedError:
            return step
        except ModelCallError:
            continue
    pytest.fail("the cap was never reached")


async def test_usage_is_what_the_server_counted(serve, start):
    server = serve()
    run = await start(server.variables)
    assert run.budget.usage.cost_usd is None
    await asyncio.gather(run.ask(numbered(1)), run.ask(numbered(2)), run.ask(role="writer"))
    async with run.budget.paid_search(0.02) as charge:
        charge.usd = 0.007
    usage = run.budget.usage
    assert (usage.input_tokens, usage.output_tokens) == (server.input_tokens, server.output_tokens)
    assert usage.cost_usd == pytest.approx(cost(server) + 0.007)
    assert {role: s.model_calls for role, s in usage.by_role.items()} == {"worker": 2, "writer": 1}
    assert run.events[-1].usage.cost_usd == usage.cost_usd


async def test_one_unknown_price_makes_the_total_unknown(serve, start):
    run = await start(serve().variables, worker_model="homemade")
    await run.ask(role="worker")
    await run.ask(role="writer")
    assert run.budget.usage.cost_usd is None
    assert run.budget.usage.by_role["writer"].cost_usd > 0


@pytest.mark.parametrize("cap", ["max_tokens", "max_cost"])
@pytest.mark.parametrize("seed", range(4))
async def test_caps_hold_with_eight_workers_and_leave_room_to_write(serve, start, cap, seed):
    tokens = random.Random(seed).randint(10_000, 60_000)
    limit = tokens if cap == "max_tokens" else tokens * 0.7e-6
    server = serve(faulty(wordy, faults.cut_stream, sometimes(0.1, seed)), delay=0.01)
    run = await start(server.variables, **{cap: limit})
    assert run.budget.research_cap_reached() == ""
    assert sum(await asyncio.gather(*(spend_all(run, "worker", n) for n in range(8)))) > 0
    assert run.budget.research_cap_reached() == cap
    server.reply = wordy
    for role in ("writer", "judge"):
        assert sum(await asyncio.gather(*(spend_all(run, role, n) for n in range(8)))) > 0
    spent = server.input_tokens + server.output_tokens if cap == "max_tokens" else cost(server)
    assert spent <= limit
    assert "cut short by --max-" in (await run.warnings())[0]


@pytest.mark.parametrize("letters", ["Yh", "\ufdfa"], ids=["rare pair", "long when normalised"])
async def test_a_page_that_is_made_to_take_many_tokens_passes_no_cap(
    serve, start, monkeypatch, letters
):
    def count(call):
        on_the_page = normalize("NFKC", letters * call.text.count(letters))
        return len(call.text.replace(letters, "")) // 4 + len(on_the_page.encode())

    monkeypatch.setattr(Call, "input_tokens", property(count))
    server = serve()
    run = await start(server.variables, max_tokens=20_000)
    await run.ask(numbered("plan", PAGES), "planner")
    assert run.budget.trusts_bound
    await run.ask(numbered("check", [f"<p>{letters * 200}</p>"] * 100), "judge")
    assert 10_000 < server.input_tokens + server.output_tokens <= 20_000


async def test_room_held_by_others_is_waited_for(serve, start):
    server = serve(delay=0.02)
    run = await start(server.variables, max_tokens=10_000)
    assert await asyncio.gather(*(run.ask(numbered(n)) for n in range(8))) == [ANSWER] * 8
    assert {call.limit for call in server.calls} == {2000}


async def test_calls_lost_to_a_kill_still_count(serve, start):
    killed = threading.Event()
    server = serve(lambda call: killed.wait(30) and wordy(call))
    run = await start(server.variables, max_tokens=30_000)
    asking = asyncio.gather(*(run.ask(numbered(n)) for n in range(4)))
    while len(server.calls) < 4:
        await asyncio.sleep(0.01)
    on_disk = Journal()
    on_disk._entries = copy.deepcopy(run.journal._entries)
    killed.set()
    await asking
    resumed = await start(server.variables, journal=on_disk, max_tokens=30_000)
    assert resumed.budget.usage.model_calls == 0
    await spend_all(resumed, "judge", 0)
    assert server.input_tokens + server.output_tokens <= 30_000


async def test_a_resume_repeats_no_request_and_remembers_the_spend(serve, start):
    server = serve(faulty(answer, faults.empty_content, first(1)))
    run = await start(server.variables, max_time=1000)
    assert await asyncio.gather(run.ask(), run.ask()) == [ANSWER] * 2
    before = run.budget.usage
    await run.budget.record_time()
    resumed = await start(server.variables, journal=run.journal, max_time=1000)
    assert await resumed.ask() == ANSWER
    assert len(server.calls) == 2
    assert resumed.events[0].usage.by_role == before.by_role
    assert resumed.events[0].usage.seconds >= before.seconds > 0


async def test_a_router_that_bills_above_the_list_price(serve, start):
    server = serve(cost=0.002, delay=0.01)
    run = await start(server.variables, max_cost=0.05)
    await run.ask(numbered("plan", PAGES), "planner")
    await asyncio.gather(*(spend_all(run, "judge", n) for n in range(16)))
    assert run.budget.usage.cost_usd == pytest.approx(len(server.calls) * 0.002)
    assert run.budget.usage.cost_usd <= 0.05


async def test_max_time_ends_a_call(serve, start):
    journal = Journal()
    await journal.put("spend", "time", Charge(seconds=57.5))
    run = await start(
        serve(faulty(answer, faults.silence)).variables, journal=journal, max_time=100
    )
    with pytest.raises(CapReachedError, match="--max-time"):
        await run.ask()
    assert run.budget.research_cap_reached() == "max_time"


async def test_the_planner_cannot_use_up_the_time_or_the_right_to_search(serve, start):
    run = await start(serve().variables, max_time=1000, max_tokens=10_000)
    assert run.budget.seconds_for("planner") < 0.6 * run.budget.research_seconds_left()
    with pytest.raises(CapReachedError):
        await run.ask(numbered("long question " * 600), "planner")
    assert run.budget.research_cap_reached() == ""


async def test_nothing_is_sent_after_a_cancellation(serve, start):
    server = serve(faulty(answer, faults.silence, first(1)))
    run = await start(server.variables, max_concurrent_calls=1)
    asking = asyncio.gather(*(run.ask(numbered(n)) for n in range(4)))
    while not server.calls:
        await asyncio.sleep(0.01)
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    assert await run.ask() == ANSWER
    assert len(server.calls) == 2


async def test_paid_searches_stop_at_the_cap(start):
    run = await start({}, max_cost=0.1)
    for _ in range(2):
        async with run.budget.paid_search(0.025):
            pass
    with pytest.raises(CapReachedError, match="--max-cost"):
        await run.budget.paid_search(0.025).__aenter__()
    assert run.budget.research_cap_reached() == "max_cost"


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"max_tokens": 500}, "--max-tokens is too small"),
        ({"max_cost": 0.0001}, "at least 0.0064"),
        ({"max_time": 0.01}, "--max-time is too small"),
        ({"max_cost": 5, "judge_model": "homemade"}, "price is unknown"),
        ({"max_cost": 5, "model": "ollama:gpt-4.1"}, "Ollama states no prices"),
    ],
)
async def test_caps_that_cannot_be_kept_are_refused_up_front(serve, start, chosen, message):
    server = serve()
    with pytest.raises(SettingsError, match=message):
        await start(server.variables, **chosen)
    assert server.requests == []


async def test_what_searches_cost_holds_nothing_back_for_the_judge(serve, start):
    budget = (await start(serve().variables, max_cost=1)).budget
    async with budget.paid_search(0.5) as charge:
        charge.usd = 0.5
    assert budget.left("writer").usd == pytest.approx(0.9 * 0.5)
