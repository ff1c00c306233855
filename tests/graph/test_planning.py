import itertools
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from research_graph import Pause, Settings, create_research_graph
from tests.graph.running import answering, research
from tests.servers import islands
from tests.servers.analyst import Analyst, plan, task, task_name
from tests.servers.islands import ISLANDS, NEEDS_TARIFF, QUESTION, TARIFF_PLAN, TWO_PHASES

NEVER_SATISFIED = {"no page says this": "What else is there?"}


async def test_a_tasks_temperature_is_its_workers(serve):
    services = serve(Analyst(plan([task("Veldra wind", temperature=0.6), task("Askoy solar")])))
    await research()
    sent = {task_name(call): call.body["temperature"] for call in services.model.calls}
    assert sent == {"": 0, "Veldra wind": 0.6, "Askoy solar": 0}


@pytest.mark.parametrize(
    ("depth", "asked"),
    [("quick", []), ("standard", ["description"]), ("deep", ["description", "expected_output"])],
)
async def test_a_shallower_run_asks_for_a_shorter_plan(serve, depth, asked):
    services = serve(Analyst(plan(ISLANDS)))
    assert (await research(depth=depth)).status == "completed"
    schema = services.calls("Plan")[0].body["response_format"]["json_schema"]["schema"]
    phase = schema["properties"]["phases"]["items"]
    fields = phase["properties"]["worker_tasks"]["items"]["properties"]
    assert [name for name in ("description", "expected_output") if name in fields] == asked


@pytest.mark.parametrize("depth", ["quick", "standard"])
async def test_a_report_says_judged_complete_only_if_it_was_judged(serve, depth):
    services = serve(Analyst(plan(ISLANDS)))
    result = await research(depth=depth)
    assert result.stop_reason == "complete"
    assert ("judged complete" in result.final_report) == bool(services.calls("EvaluationResult"))


async def test_a_task_without_web_search_works_from_earlier_findings(serve):
    analysis = task("Weigh Veldra against Askoy", needs_web_search=False)
    services = serve(Analyst(plan(ISLANDS, [analysis])))
    result = await research()
    assert sorted(services.planned_queries) == ["Askoy solar", "Norvik tides", "Veldra wind"]
    assert "42 wind turbines" in result.plan.tasks[-1].output


async def test_a_later_task_without_queries_chooses_them_from_what_was_found(serve):
    def look_further(call):
        if task_name(call) == "Veldra's link" and "120" not in call.user:
            assert "42 wind turbines" in call.user
            search = {"tool": "search_and_fetch", "arguments": {"query": "undersea cable"}}
            return {"findings": [], "actions": [search]}
        return None

    dependent = task("Veldra's link") | {"queries": []}
    serve(Analyst(plan([task("Veldra wind")], [dependent]), override=look_further))
    assert "120 megawatts" in (await research()).final_report


async def test_a_follow_up_plan_repeats_no_finished_work(serve):
    again = plan([task("Wind once more", "wind VELDRA"), task("Household tariff")])
    services = serve(Analyst(TWO_PHASES, again, needs=NEEDS_TARIFF))
    result = await research()
    assert [(each.task_id, each.name) for each in result.plan.tasks] == [("t5", "Household tariff")]
    assert len(services.planned_queries) == 5 and result.stop_reason == "complete"


@pytest.mark.parametrize(
    ("settings", "rounds", "reason"),
    [
        ({"max_rounds": 1}, 1, "max_rounds"),
        ({"max_rounds": 2}, 2, "max_rounds"),
        ({"max_rounds": 50}, 3, "nothing_new"),
        ({"completeness_threshold": 0.5}, 1, "complete"),
    ],
)
async def test_code_ends_the_loop_of_an_evaluator_never_satisfied(serve, settings, rounds, reason):
    serve(Analyst(TWO_PHASES, TARIFF_PLAN, needs=NEVER_SATISFIED))
    result = await research(**settings)
    assert (result.planning_iteration, result.stop_reason) == (rounds, reason)
    assert result.status == "completed" and "What else is there?" in result.final_report


@pytest.mark.parametrize("cap", [1, 3, 8, 13])
async def test_max_iter_holds_against_workers_that_never_stop(serve, cap):
    numbers = itertools.count()

    def greedy(call):
        if call.schema != "FindingsAndActions":
            return None
        searches = ({"query": f"Veldra {next(numbers)}"} for _ in range(9))
        actions = [{"tool": "search_and_fetch", "arguments": each} for each in searches]
        return analyst.answer_Findings(call) | {"actions": actions}

    analyst = Analyst(TWO_PHASES, TARIFF_PLAN, needs=NEVER_SATISFIED, override=greedy)
    services = serve(analyst)
    result = await research(max_iter=cap)
    assert len(services.web.queries) == result.actions_used == cap
    assert result.stop_reason == "max_iter" and result.status == "completed"
    assert ("Household tariff" in services.web.queries) == (cap >= 4)


async def test_quick_is_one_phase_of_at_most_five_and_no_replanning(serve):
    many = plan(ISLANDS, [task(f"Undersea cable {n}") for n in range(6)])
    services = serve(Analyst(many, needs=NEVER_SATISFIED))
    result = await research(depth="quick")
    assert [len(phase.worker_tasks) for phase in result.plan.phases] == [5]
    assert result.planning_iteration == 1 and "Executive Summary" in result.final_report
    assert [call.schema for call in services.model.calls] == ["Plan", "WholeReport", "Judgements"]
    assert {each.json["max_results"] for each in services.web.requests} == {3}


@pytest.mark.parametrize(
    "useless",
    ["I would search the web.", {}, plan(), plan([task("Search", "<your query here>")])],
)
async def test_without_a_usable_plan_the_question_itself_is_researched(serve, useless):
    serve(Analyst(override=answering("Plan", useless)))
    result = await research("How many wind turbines has Veldra?")
    assert "42 wind turbines" in result.final_report
    assert "Planning went on without the model" in result.final_report


async def test_when_plans_find_nothing_the_question_itself_is_searched(serve):
    astray = plan([task("Zebra migration")])
    services = serve(Analyst(astray, astray))
    assert "42 wind turbines" in (await research()).final_report
    assert services.planned_queries == ["Zebra migration", QUESTION]


async def test_a_task_planned_without_queries_searches_its_name(serve):
    tasks = [{"task_id": n, "name": each["name"], "output": None} for n, each in enumerate(ISLANDS)]
    services = serve(Analyst(plan(tasks)))
    result = await research()
    assert sorted(services.planned_queries) == ["Askoy solar", "Norvik tides", "Veldra wind"]
    assert len(services.calls("Plan")) == 1 and not result.errors


async def test_a_planned_language_that_is_none_gives_way_to_the_questions(serve):
    services = serve(Analyst(plan(ISLANDS, language="string")))
    assert (await research()).document.language == "en" and not services.calls("Translation")


async def test_documents_alone_make_no_web_request(serve):
    services = serve(Analyst(plan([task("Veldra wind", source="web")])))
    Path("notes.md").write_text("# Veldra\n\nVeldra is adding 7 wind turbines.", "utf-8")
    assert "adding 7" in (await research(docs="notes.md")).final_report
    assert not services.web.requests
    both = await research(docs="notes.md", search="tavily")
    assert "42 wind" in both.final_report and "Veldra" in services.calls("Plan")[-1].user


@pytest.mark.parametrize(("name", "hint"), [("mail.xyz", "1 .xyz"), ("scan.pdf", "corrupt")])
async def test_documents_that_give_nothing_cost_nothing(serve, name, hint):
    services = serve()
    Path(name).write_text("Veldra is adding 7 wind turbines.", "utf-8")
    result = await research(docs=".")
    assert (result.status, result.stop_reason) == ("failed", "no_evidence")
    assert hint in result.errors[-1] and not services.model.calls


async def test_the_same_words_may_be_tried_on_another_kind_of_source(serve):
    again = plan([task("Wind in the news", "Veldra wind", source="news")])
    services = serve(Analyst(plan([task("Veldra wind")]), again, needs=NEVER_SATISFIED))
    await research()
    assert [each.json["topic"] for each in services.web.requests[1:]] == ["general", "news"]


async def test_named_pages_are_read_first(serve):
    services = serve(Analyst(plan([task("Veldra wind")])))
    result = await research(urls=[f"{services.web.url}/tariff"])
    assert services.web.fetched == ["/tariff"] and "31 cents" in result.final_report


async def test_the_user_clarifies_changes_edits_and_approves(serve):
    def script(call):
        if call.schema == "Clarification":
            return {"questions": ["Which islands?"]}
        return TARIFF_PLAN if call.schema == "Plan" and "only prices" in call.user else None

    async def reply(**said):
        result = await graph.ainvoke(Command(resume=said), thread)
        waiting = result.get("__interrupt__")
        return Pause(**waiting[0].value) if waiting else result

    services = serve(Analyst(islands.TWO_PHASES, override=script))
    graph = create_research_graph(Settings(approve=True), checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    started = await graph.ainvoke({"query": QUESTION}, thread)
    assert started["__interrupt__"][0].value["questions"] == ["Which islands?"]
    assert len((await reply(answers=["The northern ones"])).plan.tasks) == 4
    assert (await reply(answers=["The northern ones"])).plan, "answers approve no plan"
    changed = (await reply(feedback="only prices")).plan
    assert not services.web.requests
    changed.phases[0].worker_tasks[0].queries = ["tariff cents"]
    result = await reply(plan=changed.model_dump(mode="json"))
    assert services.web.queries == ["tariff cents"] and result.planning_iteration == 1
    assert len(services.calls("Clarification", "Plan")) == 3
    assert "The northern ones" in services.reviews[0].user
