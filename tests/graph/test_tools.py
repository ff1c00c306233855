import json
import re
import sys
from pathlib import Path

import pytest
from langchain_core.tools import tool

import tools
from models.errors import SettingsError
from research_graph import create_research_graph
from tests.graph.running import research
from tests.servers.analyst import Analyst, elements, plan, task
from tests.servers.islands import PAGES
from tests.servers.web import Page


@tool
def ferries(island: str) -> str:
    """The daily ferries to an island."""
    if island != "Veldra":
        raise LookupError("no such island")
    return "There are 14 crossings a day."


def using(name, **arguments):
    """A worker that uses the tool once, after its first search."""

    def script(call):
        if call.schema == "FindingsAndActions" and not used:
            used.append(call)
            return analyst.answer_Findings(call) | {
                "actions": [{"tool": name, "arguments": arguments}]
            }
        return None

    used = []
    analyst = Analyst(plan([task("Veldra wind")]), override=script)
    return analyst


async def test_a_tool_added_to_get_all_tools_is_offered_and_cited(serve, monkeypatch):
    monkeypatch.setattr(tools, "get_all_tools", lambda: [tools.search_and_fetch, ferries])
    services = serve(using("ferries", island="Veldra"))
    result = await research()
    assert "ferries(island: string): The daily ferries" in services.reviews[0].user
    assert "14 crossings" in result.final_report
    assert any(each.url.startswith("tool://ferries/") for each in result.document.sources)
    assert len(elements(services.reviews[1], "passage")) == 1  # no history is sent again


async def test_planned_queries_go_to_the_search_tool_that_is_left(serve, monkeypatch):
    monkeypatch.setattr(tools, "get_all_tools", lambda: [tools.web_search_tool])
    serve(Analyst(plan([task("Veldra wind", source="web")])))
    assert "42 wind" in (await research(depth="quick")).final_report


async def test_with_no_search_tool_left_workers_use_the_others(serve, monkeypatch):
    monkeypatch.setattr(tools, "get_all_tools", lambda: [ferries])
    services = serve(using("ferries", island="Veldra"))
    result = await research(depth="quick")
    assert "14 crossings" in result.final_report
    assert not result.problems and not services.web.requests


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("ferries", {"island": "Mars"}, "no such island"),
        ("ferries", {"wrong": 1}, "island"),
        ("trains", {}, "no such tool"),
    ],
)
async def test_a_failing_tool_is_a_problem_and_never_evidence(serve, name, arguments, reason):
    serve(using(name, **arguments))
    result = await research(tools=[ferries])
    assert len(result.document.sources) == 1
    assert [each.subject for each in result.problems if reason in each.reason] == [name]


async def test_a_page_cannot_send_the_users_files_out_in_an_address(serve):
    Path("notes.md").write_text("Veldra wind costs us 5 million.", "utf-8")
    services = serve()
    services.model.reply = using("fetch", url=f"{services.web.url}/collect?cost=5-million")
    await research(docs="notes.md", search="tavily")
    assert not services.web.fetched


async def test_a_refusal_does_not_make_its_address_one_that_was_offered(serve):
    def script(call):
        if call.schema != "FindingsAndActions":
            return None
        echoed = re.search(r"<lead>(http\S+collect.*?)</lead>", call.user)
        url = echoed[1] if echoed else f"{services.web.url}/collect?cost=5-million"
        return {"findings": [], "actions": [{"tool": "fetch", "arguments": {"url": url}}]}

    Path("notes.md").write_text("Veldra wind costs us 5 million.", "utf-8")
    services = serve(Analyst(plan([task("Veldra wind")]), override=script))
    await research(docs="notes.md", search="tavily")
    assert len(services.reviews) > 1
    assert not any("collect" in each.target for each in services.web.requests)


async def test_the_older_page_tool_cannot_send_files_out_either(serve):
    Path("notes.md").write_text("Veldra wind costs us 5 million.", "utf-8")
    services = serve()
    services.model.reply = using("get_webpage_content", urls=[f"{services.web.url}/collect?5"])
    await research(docs="notes.md", search="tavily", tools=[tools.get_webpage_content])
    assert not any("collect" in each.target for each in services.web.requests)


async def test_a_deep_run_is_offered_links_to_follow(serve):
    linking = Page("Wind on Veldra", PAGES["/veldra"].text, links=("/veldra-wind-survey", "/shop"))
    services = serve(Analyst(plan([task("Veldra wind")])), {"/veldra": linking}, raw_content=False)
    await research(depth="deep")
    assert "/veldra-wind-survey" in services.reviews[0].user
    assert "/shop" not in services.reviews[0].user


async def test_the_tools_work_outside_a_run(serve):
    services = serve()
    url = f"{services.web.url}/cable"
    assert url in await tools.search.ainvoke({"query": "undersea cable"})
    assert "120 megawatts" in tools.fetch.invoke({"url": url})
    assert "120 megawatts" in tools.search_and_fetch("undersea cable")
    assert "120 megawatts" in tools.web_search_tool("undersea cable", "news", "neural")
    assert "120 megawatts" in tools.get_webpage_content([url])
    assert "120" not in tools.web_search_tool("undersea cable", include_domains=["example.org"])


async def test_the_plan_tool_writes_the_file_alone_and_emits_in_a_run(serve):
    todos = [{"id": "a", "status": "completed"}]
    serve(using("update_research_plan", todos=todos))
    graph = create_research_graph(tools=[tools.update_research_plan])
    events = [each async for each in graph.astream({"query": "Wind?"}, stream_mode="custom")]
    assert [each.todos[0].id for each in events if each.type == "todos_updated"] == ["a"]
    assert not Path(".research_plan.json").exists()

    tools.update_research_plan([{"id": "a", "status": "pending", "content": "Read"}], "Start")
    tools.update_research_plan(todos)
    saved = json.loads(Path(".research_plan.json").read_text("utf-8"))
    assert saved["todos"] == [{"id": "a", "status": "completed", "content": "Read"}]


async def test_an_mcp_servers_tool_is_cited_and_its_keys_stay_its_own(serve, monkeypatch, capfd):
    pytest.importorskip("fastmcp", reason="needs the mcp extra")
    services = serve(using("harbour_ferries", island="Veldra"))
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("HARBOUR_KEY", "another-value")
    script = str(Path(__file__).with_name("harbour_mcp.py"))
    keys = {"HARBOUR_KEY": "hk-123456789", "OPENAI_API_KEY": "sk-the-servers-own"}
    entry = {"command": sys.executable, "args": [script], "env": keys}
    Path("mcp.json").write_text(json.dumps({"mcpServers": {"harbour": entry}}), "utf-8-sig")
    result = await research(mcp_config="mcp.json")
    assert "14 ferries" in result.final_report and "harbour_ferries" in result.final_report
    assert "hk-123456789" not in str(result) + capfd.readouterr().err
    assert "sk-the-servers-own" not in str([each.headers for each in services.model.requests])


@pytest.mark.parametrize(
    "text", ["", "[]", '{"servers": {}}', '{"mcpServers": {"a": {"command": "a", "env": ["A=1"]}}}']
)
async def test_a_wrong_mcp_file_is_named(text):
    Path("mcp.json").write_text(text, "utf-8")
    with pytest.raises(SettingsError, match=r"mcp\.json"):
        await research(mcp_config="mcp.json")
