"""A failure that may pass is told at the top, and can be made up for without paying twice."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from formats.labels import labels_for
from formats.markdown import to_markdown
from research_graph import RunError, Runs, Settings, SettingsError, create_research_graph
from tests.graph.running import research as run_graph
from tests.servers.analyst import Analyst, plan, task, task_name
from tests.servers.islands import ISLANDS, NEEDS_TARIFF, PAGES, QUESTION, TARIFF_PLAN
from tests.servers.loopback import Response

BROKEN = Response({"error": {"message": "Internal error."}}, 500)
ONE_TASK = plan([task("Veldra wind")])


def fail_searches(world, pattern="", response=BROKEN):
    def search(request):
        return response if re.search(pattern, request.json["query"]) else None

    world.web.pages["/search"] = search


def fail_calls(world, *schemas, reply=BROKEN):
    """The model still answers other calls, so it does not count as lost."""
    world.model.reply.override = lambda call: reply if call.schema in schemas else None


def recover(world):
    """Ends the outage, and forgets the requests so far."""
    world.web.pages, world.model.reply.override = dict(PAGES), None
    world.web.requests.clear()
    world.model.calls.clear()


def top(report):
    return report.partition("\n## ")[0]


def schemas(world):
    return Counter(call.schema for call in world.model.calls)


def files(text):
    Path("notes").mkdir()
    Path("notes/veldra.md").write_text(f"# Veldra wind\n\n{text}\n", encoding="utf-8")
    return "--docs", "notes", "--search", "tavily"


def test_files_that_match_without_an_answer_do_not_make_an_outage_final(serve, research):
    world = serve(Analyst(ONE_TASK, TARIFF_PLAN))
    fail_searches(world)
    stopped = research(QUESTION, *files("The wind on Veldra is cold."), "--json")
    run_id = stopped.json["run_id"]
    assert stopped.json["stop_reason"] == "outage"
    assert "No evidence" not in stopped.err and f"research resume {run_id}" in stopped.err
    assert research("resume", "--json").json["stop_reason"] == "outage"  # it is still down

    recover(world)
    resumed = research("resume", "--json").json
    assert (resumed["run_id"], resumed["stop_reason"]) == (run_id, "complete")
    assert "42 wind turbines" in resumed["report"] and not resumed["errors"]
    assert sorted(world.web.queries) == ["Household tariff", "Veldra wind"]
    assert not schemas(world)["Plan"]


def test_a_report_from_the_files_alone_says_so_and_is_completed_by_a_retry(serve, research):
    world = serve(Analyst(ONE_TASK))
    fail_searches(world)
    first = research(QUESTION, *files("The harbour of Veldra has 7 cranes."), "--json")
    command = f"research resume {first.json['run_id']} --retry"
    assert (first.code, first.json["status"]) == (0, "completed")
    assert "judged complete" not in first.json["report"] and command in first.err
    assert f"Failed: searches 1. To do what is missing: `{command}`" in top(first.json["report"])
    for name in ("report.html", "report.json"):
        research("export", first.json["run_id"], "-o", name)
        assert command in Path(name).read_text(encoding="utf-8")

    world.model.calls.clear()
    still_down = research(*command.split()[1:], "--json").json
    assert still_down["retryable"] and not world.model.calls

    research("delete", first.json["run_id"])
    recover(world)
    second = research("resume", "--retry", "--json").json
    assert "7 cranes" in second["report"] and "42 wind turbines" in second["report"]
    assert (second["stop_reason"], second["retryable"]) == ("complete", False)
    assert "incomplete" not in second["report"] and "Failed" not in second["report"]
    assert second["document"]["changes"]["previous_version"] == still_down["run_id"]
    [review] = world.reviews
    assert "<passage" in review.user and "7 cranes.</passage>" not in review.user
    assert "nothing to retry" in research("resume", second["run_id"], "--retry").err


async def test_an_outage_in_a_later_phase_is_not_nothing_new(serve, tmp_path):
    later = ["Norvik tides", "Askoy solar", "Undersea cable", "Household tariff"]
    phases = plan(ISLANDS[:1], [*map(task, later), task("Veldra wind farm")])
    world = serve(Analyst(phases, TARIFF_PLAN, needs=NEEDS_TARIFF))
    fail_searches(world, "^(Norvik|Askoy|Undersea|Household)")
    async with Runs(tmp_path) as runs:
        first = await runs.run(await runs.create(QUESTION))
        assert (first.status, first.result.stop_reason) == ("completed", "outage")
        assert "nothing new" not in first.result.report
        for language in ("de", "ja", "ar"):
            report = first.result.document.model_copy(update={"language": language})
            words = labels_for(language)
            assert all(words[key] in top(to_markdown(report)) for key in ("searches", "retry"))

        recover(world)
        second = await runs.run(await runs.retry(first.run_id))
        assert (await runs.get(first.run_id)).result == first.result
    assert (second.version, second.result.stop_reason) == (2, "complete")
    assert sorted(world.web.queries) == sorted(map(task_name, world.reviews)) == sorted(later)
    assert "31 cents" in second.result.report and not schemas(world)["Plan"]


def test_a_500_while_writing_can_be_resumed(serve, research):
    world = serve(Analyst(ONE_TASK))
    fail_calls(world, "WholeReport", "ShortAnswer")
    brief = research(QUESTION, "--json")
    run_id = brief.json["run_id"]
    assert (brief.code, brief.json["document"]["kind"]) == (0, "brief")
    assert f"`research resume {run_id}`" in top(brief.json["report"])
    assert "--retry" in research("resume", run_id, "--max-cost", "1").err

    recover(world)
    resumed = research("resume", "--json").json
    assert (resumed["run_id"], resumed["document"]["kind"]) == (run_id, "report")
    assert not (world.web.requests or world.reviews)


@pytest.mark.parametrize("reply", [BROKEN, "Nonsense."], ids=["500", "no usable reply"])
async def test_a_retry_asks_only_the_judge_that_failed(serve, tmp_path, reply):
    line = {"text": "On Veldra, 42 turbines make power from wind.", "passages": ["P1"]}
    world = serve(analyst := Analyst(ONE_TASK | {"short_answer": True}))
    analyst.facts = lambda call: [line]
    fail_calls(world, "Judgements", reply=reply)
    async with Runs(tmp_path) as runs:
        first = (await runs.run(await runs.create(QUESTION))).result
        assert [claim.verdict for claim in first.claims] == ["unchecked"]
        assert "Some of the work failed" in top(first.report)

        await runs.accept(first.run_id, first.claims[0].id, note="Seen", by="Ann")
        still_down = (await runs.run(await runs.retry(first.run_id))).result
        assert still_down.claims[0].acceptance.by == "Ann"

        recover(world)
        second = (await runs.run(await runs.retry(first.run_id))).result
    assert [claim.verdict for claim in second.claims] == ["supported"]
    assert schemas(world) == {"Judgements": 1} and not world.web.requests


@pytest.mark.parametrize("path", ["/norvik", "/robots.txt"])
async def test_a_page_that_was_down_is_read_by_a_retry(serve, tmp_path, path):
    world = serve(Analyst(plan([task("Veldra Norvik")])), raw_content=False)
    down = Response("Later.", 503)
    world.web.pages[path] = replace(PAGES[path], response=down) if path in PAGES else down
    async with Runs(tmp_path) as runs:
        first = (await runs.run(await runs.create(QUESTION))).result
        assert "Failed: pages" in top(first.report) and any(each.teaser for each in first.sources)
        assert first.stop_reason == ("complete" if path in PAGES else "outage")

        recover(world)
        second = (await runs.run(await runs.retry(first.run_id))).result
    assert not (second.retryable or world.web.queries or any(s.teaser for s in second.sources))
    assert ("/veldra" in world.web.fetched) == (path not in PAGES)


async def test_two_timeouts_of_one_query_fail_no_later_task(serve):
    world = serve(Analyst(plan([task("Veldra wind", "Veldra wind", "slow")], ISLANDS[1:])))
    fail_searches(world, "slow", Response(delay=5))
    result = await run_graph(fetch_timeout=0.4)
    assert [each.status for each in result.plan.tasks] == ["completed"] * 3
    assert {"Norvik tides", "Askoy solar"} <= set(world.web.queries)
    assert "searches 1. To do what is missing, run the research again." in result.final_report


@pytest.mark.parametrize("note", ["The wind is cold.", "The islands generate electricity by wind."])
def test_with_no_model_files_do_not_hide_an_outage(serve, research, note):
    world = serve()
    fail_searches(world)
    first = research(QUESTION, *files(note), "--model", "none", "--json")
    assert first.json["stop_reason"] == "outage" and "model failed" not in first.out

    recover(world)
    second = research("resume", first.json["run_id"], "--retry", "--json").json
    assert world.web.queries and second["stop_reason"] not in ("outage", "no_evidence")


async def test_a_brief_after_another_failure_than_the_model_s_names_no_model(serve):
    class Failing:
        name = "own"

        async def search(self, request):
            if "Norvik" in request.query and request.query != QUESTION:
                raise RunError("The archive is locked.")
            return []

    serve(Analyst(plan(ISLANDS[:1], ISLANDS[1:])))
    graph = create_research_graph(Settings(search="own,tavily"), sources=[Failing()])
    report = (await graph.ainvoke(QUESTION)).final_report
    assert "A source or service was not available." in top(report)
    assert "The model failed" not in report


async def test_with_a_checkpointer_an_outage_raises_and_the_thread_goes_on(serve):
    world = serve(Analyst(plan([task("Veldra wind"), task("zzyzx")])))
    fail_searches(world, "Veldra wind")
    graph = create_research_graph(checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    with pytest.raises(RunError, match="500"):
        await graph.ainvoke(QUESTION, thread)
    recover(world)
    assert "42 wind turbines" in (await graph.ainvoke(None, thread)).final_report
    assert world.web.queries == ["Veldra wind"]


async def test_a_retry_plans_what_the_planner_could_not(serve, tmp_path):
    world = serve(Analyst(second_plan=TARIFF_PLAN))
    fail_calls(world, "Plan")
    async with Runs(tmp_path) as runs:
        first = await runs.run(await runs.create(QUESTION, settings=Settings(depth="quick")))
        assert first.result.stop_reason == "outage"
        recover(world)
        second = await runs.run(await runs.retry(first.run_id))
    assert world.web.queries == ["Household tariff"] and not second.result.retryable


def test_a_retry_under_a_higher_cap_does_what_the_cap_cut(serve, research):
    names = ["Veldra wind", "Norvik tides", "Askoy solar", "Undersea cable", "Household tariff"]
    world = serve(Analyst(plan(*([task(name)] for name in names[:2]), [*map(task, names[2:])])))
    first = research(QUESTION, "--max-cost", "0.03", "--json").json
    assert first["stop_reason"] == "max_cost" and "--retry`" in top(first["report"])
    searched = set(world.web.queries)
    assert set(names) - searched

    recover(world)
    second = research("resume", first["run_id"], "--retry", "--max-cost", "1", "--json").json
    assert (second["stop_reason"], second["retryable"]) == ("complete", False)
    assert sorted(world.web.queries) == sorted(set(names) - searched)
    assert all(fact in second["report"] for fact in ("42 wind", "63%", "17 hect", "31 cents"))


async def test_a_revision_says_what_its_report_still_lacks_and_which_run_to_retry(serve, tmp_path):
    world = serve(Analyst(plan(ISLANDS)))
    fail_searches(world, "Norvik tides")
    async with Runs(tmp_path) as runs:
        first = (await runs.run(await runs.create(QUESTION))).result
        edited = first.report.replace("# Research Report", "# Island Power")
        second = (await runs.run(await runs.revise(first.run_id, markdown=edited))).result
        assert top(second.report).count(f"resume {first.run_id} --retry") == 1
        with pytest.raises(SettingsError, match=first.run_id):
            await runs.retry(second.run_id)


def test_a_retry_fetches_no_address_that_the_run_had_refused(serve, research):
    world = serve(analyst := Analyst(ONE_TASK))
    made_up = {"tool": "fetch", "arguments": {"url": f"{world.web.url}/tariff?cranes=7"}}

    def ask_for_it_and_fail(call):
        if not task_name(call):
            return None
        is_first = len(world.reviews) == 1
        return analyst.answer_Findings(call) | {"actions": [made_up]} if is_first else BROKEN

    analyst.override = ask_for_it_and_fail
    first = research(QUESTION, *files("The harbour of Veldra has 7 cranes."), "--json").json
    assert "not an address that a search or the user gave" in first["report"]

    recover(world)
    assert research("resume", first["run_id"], "--retry").code == 0
    assert not world.web.fetched


async def test_a_refresh_whose_search_failed_can_be_retried(serve, tmp_path):
    world = serve()
    async with Runs(tmp_path) as runs:
        first = await runs.run(await runs.create(QUESTION, settings=Settings(model="none")))
        fail_searches(world)
        refreshed = (await runs.run(await runs.refresh(first.run_id))).result
        assert f"resume {refreshed.run_id} --retry" in top(refreshed.report)

        recover(world)
        second = (await runs.run(await runs.retry(refreshed.run_id))).result
    assert (second.document.changes.kind, second.retryable) == ("refresh", False)
    assert world.web.queries and "incomplete" not in second.report
