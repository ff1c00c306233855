"""Whole runs with 8 workers, against what the servers counted."""

import random

import pytest

from tests.runs.capped import PAGES, QUESTION, run_capped
from tests.runs.helpers import new_run, resume
from tests.servers import model_faults as faults
from tests.servers.analyst import Analyst
from tests.servers.islands import TWO_PHASES

SMALLEST = {"max_tokens": 10_000, "max_cost": 0.02}


def seeded_caps(seed):
    """From too small to ample. Two runs in three lose their credit on the way, and are resumed."""
    chance = random.Random(seed)
    cap, least, most = [("max_tokens", 7000, 70_000), ("max_cost", 0.012, 0.13)][seed % 2]
    limit = type(least)(least * (most / least) ** chance.random())
    return {cap: limit, "credit_for": chance.randint(1, 16) if seed % 3 else None}


def check_outcome(outcome, world, caps):
    cap = next(iter(caps))
    assert (outcome.tokens if cap == "max_tokens" else outcome.usd) <= caps[cap]
    assert (outcome.result is None) == (caps[cap] < SMALLEST[cap])
    if outcome.result is None:
        assert not world.model.requests and not world.web.requests
        return
    result = outcome.result
    assert result.status == "completed" and result.claims
    is_whole = len(result.sources) == len(PAGES)
    is_whole &= all(claim.verdict == "supported" for claim in result.claims)
    is_cut = result.stop_reason == cap and "cut short" in result.report[:400].lower()
    is_enough = result.stop_reason == "complete" and "was sized down" in result.report
    assert is_whole or is_cut or is_enough


@pytest.mark.parametrize("seed", range(6))
async def test_a_cap_holds_and_ends_in_a_report_or_a_refusal(world, seed):
    caps = seeded_caps(seed)
    check_outcome(await run_capped(world, **caps), world, caps)


async def test_a_cap_that_buys_no_search_is_refused_before_planning(world):
    outcome = await run_capped(world, max_cost=0.012)
    assert outcome.result is None and not world.model.requests


async def test_a_dear_plan_leaves_enough_for_one_search(world):
    world.model.cost = 0.007
    result = (await run_capped(world, max_cost=0.02)).result
    assert result.status == "completed" and result.usage.cost_usd <= 0.02


async def test_a_moderate_cap_gives_a_written_and_judged_report_that_says_it_was_sized_down(world):
    result = (await run_capped(world, max_tokens=30_000)).result
    assert result.document.kind == "report" and "sized down to fit --max-tokens" in result.report
    assert {claim.verdict for claim in result.claims} == {"supported"}
    assert len({source.title.split()[0] for source in result.sources}) == 8


async def test_a_resume_goes_on_writing_in_the_way_it_began(world):
    await run_capped(world, max_tokens=95_000, credit_for=13)
    assert world.calls("Outline") and not world.calls("WholeReport")


async def test_what_a_finished_worker_lost_is_admitted_after_a_resume(world):
    def cut_off(call):
        if call.schema == "EvaluationResult":
            return faults.no_credit(call, None)
        if call.schema.startswith("Findings"):
            first = usual(call)["findings"][0]
            return {"findings": [first | {"statement": f"Survey {n} agrees."} for n in range(900)]}
        return None

    usual = Analyst(TWO_PHASES)
    world.model.reply = Analyst(TWO_PHASES, override=cut_off)
    stopped = await new_run(QUESTION)
    world.model.reply = usual
    assert "worker was cut off" in (await resume(stopped.run_id)).result.report
