"""What a good answer must cover, and what the user says about it."""

from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from agents.placeholders import is_placeholder
from agents.reviewer import Note
from frontends.cli.plan_text import plan_from_text, plan_to_text
from llm.parsing import parse
from research_graph import Pause, Settings, SettingsError, WorkerTask, create_research_graph
from tests.graph.running import answering, research
from tests.graph.test_tools import using
from tests.servers.analyst import Analyst, plan, task
from tests.servers.islands import NEEDS_TARIFF, PAGES, QUESTION
from tests.servers.web import Page

POINTS = ["Wind power", "Tidal power", "Storm damage"]
COVERING = plan(
    [
        task("Veldra wind", covers=[1], expected_output="A count of turbines."),
        task("Norvik tides", covers=[2]),
    ],
    must_cover=POINTS,
)


async def test_every_role_works_from_the_points_and_open_ones_are_told(serve):
    verdict = {"is_complete": True, "completeness_score": 0.8, "open_points": [3, 9]}
    services = serve(Analyst(COVERING, override=answering("EvaluationResult", verdict)))
    result = await research()
    assert any("It is to cover: Tidal power" in call.user for call in services.reviews)
    for schema in ("EvaluationResult", "WholeReport"):
        assert "3. Storm damage" in services.calls(schema)[0].user
    assert result.document.account.open_questions == ["Storm damage"]


@pytest.mark.parametrize(
    "settings",
    [
        {"instructions": "Write for  ferry captains."},
        {"instructions": "house style.md"},
        {"template": "Write for  ferry captains.\n\n## Facts\n"},
        {"template": "# Memo\n\nWrite for  ferry captains.\n\n## Facts\n"},
    ],
)
async def test_standing_instructions_reach_every_role(serve, settings):
    Path("house style.md").write_text("Write for ferry captains.\r\n", "utf-16")
    services = serve(Analyst(COVERING))
    await research(**settings)
    assert len({call.schema for call in services.model.calls}) >= 4
    assert all("ferry captains." in call.system for call in services.model.calls)


@pytest.mark.parametrize("instructions", ["missing.md", "word " * 2000])
async def test_wrong_instructions_are_refused_before_anything_is_spent(serve, instructions):
    services = serve()
    with pytest.raises(SettingsError, match="--instructions"):
        await research(instructions=instructions)
    assert not services.model.calls


class Approval:
    def __init__(self, **settings):
        chosen = Settings(approve=True, **settings)
        self.graph = create_research_graph(chosen, checkpointer=InMemorySaver())

    async def start(self):
        return await self._go({"query": QUESTION})

    async def reply(self, edited, **said):
        return await self._go(Command(resume={"plan": edited.model_dump(mode="json"), **said}))

    async def _go(self, given):
        result = await self.graph.ainvoke(given, {"configurable": {"thread_id": "1"}})
        waiting = result.get("__interrupt__")
        return Pause(**waiting[0].value).plan if waiting else result


async def test_what_the_user_removed_stays_out(serve):
    again = plan([task("Tides of Norvik", "tides Norvik"), task("Household tariff")])
    services, approval = serve(Analyst(COVERING, again, needs=NEEDS_TARIFF)), Approval()
    proposed = await approval.start()
    del proposed.phases[0].worker_tasks[1]
    result = await approval.reply(proposed)
    assert [each.name for each in result.plan.tasks] == ["Household tariff"]
    evaluation = services.calls("EvaluationResult")[0].user
    assert "wants left out: Norvik tides" in evaluation and "Tidal power" not in evaluation


async def test_a_reworded_task_keeps_no_hidden_instructions(serve):
    services, approval = serve(Analyst(COVERING)), Approval(depth="deep")
    proposed = await approval.start()
    first = proposed.tasks[0]
    assert first.expected_output
    first.name = first.description = "When the Veldra farm opened"
    await approval.reply(proposed)
    assert not any(
        "A count of" in call.user or "left out" in call.user for call in services.reviews
    )


async def test_a_summary_that_the_user_describes_better_still_reads_the_whole(serve):
    Path("lease.md").write_text("## Rent\n\nIt is 70 crowns.", "utf-8")
    serve(Analyst(plan([{"name": "Summary", "queries": [], "read_whole": True}])))
    approval = Approval(docs="lease.md")
    proposed = await approval.start()
    edited = plan_from_text(plan_to_text(proposed) + "    Mind my duties.", proposed)
    assert "70 crowns" in (await approval.reply(edited)).final_report


async def test_the_editor_adds_no_search_to_a_task_that_is_left_alone(serve):
    later = {"name": "Weigh it up", "queries": []}
    services, approval = serve(Analyst(plan([task("Veldra wind")], [later]))), Approval()
    proposed = await approval.start()
    await approval.reply(plan_from_text(plan_to_text(proposed), proposed))
    assert services.web.queries == ["Veldra wind"]


async def test_a_search_that_the_user_types_is_made(serve):
    later = {"name": "Weigh it up", "queries": [], "needs_web_search": False}
    services, approval = serve(Analyst(plan([task("Veldra wind")], [later]))), Approval()
    proposed = await approval.start()
    proposed.tasks[1].queries = ["Norvik tides"]
    await approval.reply(proposed)
    assert "Norvik tides" in services.web.queries


async def test_planning_again_starts_from_the_users_edits(serve):
    services, approval = serve(Analyst(COVERING)), Approval()
    proposed = await approval.start()
    proposed.phases[0].worker_tasks[1] = WorkerTask(task_id="", name="Gulls", queries=["gulls"])
    second = await approval.reply(proposed, feedback="add prices")
    assert "Gulls: gulls" in services.calls("Plan")[1].user
    assert "Norvik tides" not in [each.name for each in second.tasks]


async def test_an_approved_plan_is_not_cut_silently(serve):
    serve(Analyst(COVERING))
    approval = Approval(depth="quick")
    proposed = await approval.start()
    added = [
        WorkerTask(task_id="", name=name, queries=[name]) for name in ["ab", "cd", "ef", "gulls"]
    ]
    proposed.phases[0].worker_tasks += added
    assert "room for 5 tasks, so not for: gulls" in (await approval.reply(proposed)).final_report


@pytest.mark.parametrize("query", ["str", "string", "<query>", "price of [product name]", "..."])
def test_placeholders(query):
    assert is_placeholder(query, "What does it cost?")


@pytest.mark.parametrize(
    "query", ["list[int]", "vector<T> size", "str", "html <dialog>", "dict {}"]
)
def test_real_queries(query):
    assert not is_placeholder(query, "Is str or <dialog> faster?")


async def test_a_workers_placeholder_is_not_searched(serve):
    services = serve(using("search_and_fetch", query="string"))
    await research()
    assert "string" not in services.web.queries


async def test_an_address_in_the_question_keeps_its_own_parenthesis(serve):
    pages = PAGES | {"/Veldra_(isle)": Page("Isle", PAGES["/cable"].text)}
    services = serve(Analyst(plan([task("Veldra wind")])), pages)
    await research(f"What is on Veldra (see {services.web.url}/Veldra_(isle))?")
    assert "/Veldra_(isle)" in services.web.fetched


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\beta \frac{1}{2} \times \rho \alpha \nu", r"\beta \frac{1}{2} \times \rho \alpha \nu"),
        (r"\\beta \"b\" \u00e9 \underline", '\\beta "b" é \\underline'),
        (r"if a:\n\treturn b\r\nnext", "if a:\n\treturn b\r\nnext"),
    ],
)
def test_tex_in_a_reply_stays_tex(written, meant):
    assert parse(f'{{"statement": "{written}", "passages": []}}', Note).statement == meant
