"""Work that starts before the step that leads to it has ended. No test here looks at a clock."""

import time

import pytest

from agents.toolbox import Toolbox
from tests.graph.running import research
from tests.servers.analyst import Analyst, elements, paragraph, plan, task
from tests.servers.islands import PAGES
from tests.servers.judge import cases
from tests.servers.loopback import Response
from tests.servers.model import streamed_until
from tests.servers.web import Page

PATIENCE = 30


def happens(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return bool(condition())


async def test_a_task_is_searched_for_while_the_rest_of_the_plan_is_written(serve):
    services, so_far = serve(), []
    usual = services.model.reply

    def searched():
        happens(lambda: services.planned_queries)
        so_far.extend(services.planned_queries)

    services.model.reply = lambda call: (
        streamed_until(call, usual(call), "Norvik", searched)
        if call.schema == "Plan"
        else usual(call)
    )
    result = await research()
    assert so_far == ["Veldra wind"] and "42 wind turbines" in result.final_report
    assert len(services.planned_queries) == len(set(services.planned_queries)) == 4


async def test_the_next_phase_searches_while_the_slowest_worker_reads(serve):
    services, was_early = serve(), []
    usual = services.model.reply

    def reply(call):
        if "Your task: Norvik" in call.user:
            was_early.append(happens(lambda: "Undersea cable" in services.web.queries))
        return usual(call)

    services.model.reply = reply
    assert "120 megawatts" in (await research()).final_report
    assert was_early == [True] and services.web.queries.count("Undersea cable") == 1


async def test_an_early_search_that_failed_is_made_again_by_its_worker(serve, monkeypatch):
    services, started, tries = serve(), [], []
    usual, use = services.model.reply, Toolbox._use

    async def noted(toolbox, action, context):
        reading = await use(toolbox, action, context)
        started.append(action.arguments["query"])
        return reading

    def search(request):
        tries.append(request.json["query"])
        is_down = tries[-1] == "Undersea cable" and "Undersea cable" not in started
        return Response("Later.", 500) if is_down else None

    def reply(call):
        if "Your task: Norvik" in call.user:
            happens(lambda: "Undersea cable" in started)
        return usual(call)

    monkeypatch.setattr(Toolbox, "_use", noted)
    monkeypatch.setattr("sources.web.caller.BACK_OFF_SECONDS", ())  # one request a try
    services.web.pages, services.model.reply = PAGES | {"/search": search}, reply
    result = await research()
    assert tries.count("Undersea cable") == 2 and result.stop_reason == "complete"


@pytest.mark.parametrize("cap", [{}, {"max_cost": 50}, {"max_iter": 40}])
async def test_under_a_cap_nothing_is_searched_for_a_plan_that_is_not_used(serve, cap):
    services, attempts = serve(), []
    usual = services.model.reply

    def reply(call):
        attempts.append(call.schema)
        if attempts == ["Plan"]:
            task = {"name": "Abandoned", "queries": ["abandoned search"]}
            begun = {"summary": "", "phases": [{"name": "A", "worker_tasks": [task, {"a": 1}]}]}
            return streamed_until(call, begun, '{"a"', lambda: None)
        return usual(call)

    services.model.reply = reply
    assert (await research(**cap)).status == "completed"
    assert ("abandoned search" in services.web.queries) == (not cap)


@pytest.mark.parametrize(("depth", "schema"), [("quick", "WholeReport"), ("standard", "Section")])
async def test_sentences_are_judged_while_the_rest_is_written_and_only_once(serve, depth, schema):
    facts = [f"Pier {number} on Veldra is {100 + number} metres long." for number in range(30)]
    page = Page("Veldra piers", "\n\n".join(facts))
    services, was_early = serve(Analyst(plan([task("Veldra piers")] * 2)), {"/piers": page}), []
    usual = services.model.reply

    def reply(call):
        if call.schema == "Plan":
            return usual(call) | {"short_answer": False}
        if call.schema == "Outline":
            return {"title": "Piers", "sections": [{"part": 2, "findings": [*range(1, 31)]}]}
        if call.schema != schema:
            return usual(call)
        labels = [about["id"] for about, _ in elements(call, "passage")]
        lines = [{"text": f"On Veldra, {each}", "passages": labels} for each in facts]
        summary = {"part": 1, "blocks": paragraph(lines)}
        draft = summary | {"title": "Piers", "sections": [summary]}
        wanted = ["blocks"] if schema == "Section" else ["title", "sections"]

        def judged():
            was_early.append(happens(lambda: services.calls("Judgements")))

        return streamed_until(call, {name: draft[name] for name in wanted}, "Pier 25", judged)

    services.model.reply = reply
    claims = (await research("How long are Veldra's piers?", depth=depth)).document.claims
    assert was_early == [True] and {claim.verdict for claim in claims} == {"supported"}
    judged = [case.text for call in services.calls("Judgements") for case in cases(call.user)]
    assert [judged.count(f"On Veldra, {each}") for each in facts[2:]] == [1] * 28
