import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from agents import reviewer
from research_graph import RunError, create_research_graph
from tests.graph.running import NO_CREDIT, REFUSAL, answering, research
from tests.servers.analyst import Analyst, elements, plan, task, task_name
from tests.servers.islands import ISLANDS, NEEDS_TARIFF, PAGES, QUESTION, TARIFF_PLAN, TWO_PHASES
from tests.servers.loopback import Response

THREAD = {"configurable": {"thread_id": "1"}}
BAD_KEY = Response({"detail": {"error": "Unauthorized: missing or invalid API key."}}, status=401)
FAULTS = [Response("", status, {"Retry-After": 0}) for status in (403, 429, 500)]


@pytest.mark.parametrize("fault", [REFUSAL, *FAULTS, "Not JSON."])
async def test_two_phases_a_replan_and_a_failing_worker(serve, fault):
    overlap = threading.Barrier(2, timeout=30)

    def script(call):
        if task_name(call) in ("Veldra wind", "Askoy solar"):
            overlap.wait()
        return fault if task_name(call) == "Norvik tides" else None

    serve(Analyst(TWO_PHASES, TARIFF_PLAN, needs=NEEDS_TARIFF, override=script))
    result = await research()
    statuses = [each.status for done in result.plan_history for each in done.tasks]
    assert statuses == ["completed", "failed", "completed", "completed", "completed"]
    assert result.status == "completed" and result.document.kind == "report" and not overlap.broken
    assert len(result.errors) == 1 and "“Norvik tides”" in result.errors[0]
    for text in ("42 wind", "17 hectares", "120 megawatts", "31 cents", "“Norvik tides”"):
        assert text in result.final_report
    for claim in result.document.claims:
        assert claim.verdict == "quoted" and claim.text in claim.citations[0].quote


async def test_a_phase_that_crashes_costs_only_itself(serve, monkeypatch):
    async def crash_on_islands(models, worker, tools):
        if worker.assignment.task.name != "Undersea cable":
            raise KeyError("a bug")
        return await review(models, worker, tools)

    review = reviewer.review
    monkeypatch.setattr(reviewer, "review", crash_on_islands)
    serve()
    result = await research()
    assert len(result.errors) == 3 and "120 megawatts" in result.final_report
    assert "a bug" in result.final_report


async def test_without_evidence_nothing_is_written(serve):
    services = serve(pages={})
    result = await research()
    assert (result.status, result.stop_reason, result.final_report) == ("failed", "no_evidence", "")
    assert "found nothing" in result.errors[-1]
    assert not services.calls("ShortAnswer", "WholeReport", "Outline")


async def test_a_finding_that_cites_no_real_passage_is_no_evidence(serve):
    invented = {"findings": [{"statement": "Mars has 9 turbines.", "passages": ["P77"]}]}
    serve(Analyst(override=answering("FindingsAndActions", invented)))
    assert "Mars" not in (await research("How many wind turbines has Veldra?")).final_report


async def test_a_wrong_search_key_is_named_and_the_run_can_be_resumed(serve):
    services = serve(pages=PAGES | {"/search": BAD_KEY})
    failed = await research()
    assert failed.status == "failed" and "TAVILY_API_KEY" in failed.errors[-1]

    graph = create_research_graph(checkpointer=InMemorySaver())
    with pytest.raises(RunError, match="No search worked"):
        await graph.ainvoke({"query": QUESTION}, THREAD)
    del services.web.pages["/search"]
    resumed = await graph.ainvoke(None, THREAD)
    assert "42 wind" in resumed.final_report and not resumed.errors


@pytest.mark.parametrize("schema", ["FindingsAndActions", "EvaluationResult", "Section"])
async def test_a_model_lost_late_leaves_the_brief(serve, schema):
    serve(Analyst(TWO_PHASES, override=answering(schema, NO_CREDIT)))
    result = await research()
    assert (result.document.kind, result.stop_reason) == ("brief", "model_failed")
    assert "Veldra" in result.final_report and "credit" in result.errors[-1]


async def test_a_resume_hands_each_task_its_own_result(serve):
    credit = threading.Event()

    def script(call):
        if task_name(call) != "Veldra wind" or credit.is_set():
            return None
        while len([each for each in services.reviews if each.request.finished]) < 2:
            credit.wait(0.01)
        return NO_CREDIT

    services = serve(Analyst(plan(ISLANDS), override=script))
    graph = create_research_graph(checkpointer=InMemorySaver())
    with pytest.raises(RunError, match="credit"):
        await graph.ainvoke({"query": QUESTION}, THREAD)
    credit.set()
    result = await graph.ainvoke(None, THREAD)
    assert all(each.name.split()[0] in each.output for each in result.plan.tasks)
    assert [task_name(call) for call in services.reviews[3:]] == ["Veldra wind"]


async def test_a_section_that_fails_keeps_its_facts(serve):
    def script(call):
        return REFUSAL if "only the section “Figures”" in call.user else None

    serve(Analyst(TWO_PHASES, override=script))
    result = await research()
    assert "“Figures” could not be written" in result.final_report
    assert all(each.statement in result.final_report for each in result.evidence.findings)


async def test_time_running_out_still_ends_in_a_report(serve, monkeypatch):
    def stall(request):
        return Response(delay=60) if "cable" in request.json["query"] else None

    def follow_up_at_the_last_moment(call):
        if not task_name(call):
            return None
        clock.seconds = 599.95  # of the 600 for research
        search = {"tool": "search_and_fetch", "arguments": {"query": "Undersea cable"}}
        return analyst.answer_Findings(call) | {"actions": [search]}

    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)
    monkeypatch.setattr("llm.budget.time", clock)
    analyst = Analyst(plan(ISLANDS[:1]), override=follow_up_at_the_last_moment)
    serve(analyst, PAGES | {"/search": stall})
    result = await research(max_time=1000)
    assert result.stop_reason == "max_time" and "42 wind" in result.final_report
    assert [each.problems for each in result.unfinished] == [[]]


async def test_a_first_task_left_without_queries_searches_its_name(serve):
    services = serve(Analyst(plan([task("Veldra wind") | {"queries": []}])))
    assert not (await research()).errors
    assert services.planned_queries == ["Veldra wind"] and len(services.calls("Plan")) == 1


async def test_a_small_model_that_goes_round_in_circles_is_stopped_and_used(serve, monkeypatch):
    looping = plan([task("Veldra wind")] * 400)
    services = serve(Analyst(looping))
    for name, value in services.model.ollama_variables.items():
        monkeypatch.setenv(name, value)
    result = await research()
    assert [each.name for each in result.plan.tasks] == ["Veldra wind"] and not result.errors
    assert len(services.calls("Plan")) == 1
    assert result.usage.by_role["planner"].output_tokens < 1500


async def test_a_search_past_its_deadline_is_a_failure_and_not_an_empty_result(serve, monkeypatch):
    monkeypatch.setattr("agents.toolbox.TOOL_SECONDS", 0.05)
    monkeypatch.setattr("agents.catalogue.FIRST_SEARCH_SECONDS", 0.05)
    serve(search_delay=60)
    result = await research()
    assert result.status == "failed" and "no answer in time" in result.errors[-1]
    assert "found nothing" not in result.errors[-1]


async def test_a_writer_that_loops_and_cites_nothing_gives_way_to_the_brief(serve):
    lines = [{"text": "Veldra has no wind turbines at all.", "passages": []}] * 400
    draft = {"title": "Wind", "blocks": [{"kind": "paragraph", "lines": lines}]}
    services = serve(Analyst(override=answering("ShortAnswer", draft)))
    result = await research("How many wind turbines has Veldra?")
    assert result.document.kind == "brief" and "42 wind turbines" in result.final_report
    assert len(services.calls("ShortAnswer")) == 1 and "circles" in result.errors[0]


async def test_the_brief_of_a_failed_writer_searches_the_files_again(serve):
    Path("farm.md").write_text("# Farm\n\nThe farm was sold in 2001.", "utf-8")
    Path("wind.md").write_text("# Wind\n\nVeldra has 42 wind turbines.", "utf-8")

    def script(call):
        if call.schema == "FindingsAndActions":
            sold = [each["id"] for each, text in elements(call, "passage") if "sold" in text]
            return {"findings": [{"statement": "It was sold.", "passages": sold}]}
        return REFUSAL if call.schema == "ShortAnswer" else None

    serve(Analyst(plan([task("Farm")]), override=script))
    result = await research("How many wind turbines has Veldra?", docs=".")
    assert result.document.kind == "brief" and "42 wind turbines" in result.final_report
