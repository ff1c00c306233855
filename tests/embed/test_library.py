"""What an application does with the public names alone."""

import json
import sys
from pathlib import Path

import pytest

from research_graph import (
    ProviderBusyError,
    ResearchError,
    SearchHit,
    Settings,
    SettingsError,
    create_research_graph,
    export_report,
    research_graph,
    verify_report,
    verify_text,
)
from tests.embed.test_examples import ROOT
from tests.graph.test_tools import using
from tests.servers.islands import QUESTION

LEAVE = "Staff get 28 days of leave a year."


class Handbook:
    name = "handbook"

    def __init__(self, busy_for=0):
        self.busy_for = busy_for

    async def search(self, request):
        self.busy_for -= 1
        if self.busy_for >= 0:
            raise ProviderBusyError("too many requests", retry_after=0)
        return [SearchHit(url="https://handbook.example.org/leave", title="Leave", text=LEAVE)]


async def test_a_graphs_result_is_saved_in_any_format(serve):
    serve()
    result = await research_graph.ainvoke({"query": QUESTION})
    for extension in ("md", "html", "json", "zip"):
        export_report(result, f"out/report.{extension}")
    assert Path("out/report.md").read_text("utf-8") == result.final_report
    assert "42 wind turbines" in Path("out/report.html").read_text("utf-8")
    assert json.loads(Path("out/report.json").read_bytes())["report"] == result.final_report
    checked = await verify_report("out/report.zip", settings=Settings(model="none"))
    assert {claim.verdict for claim in checked.claims} == {"quoted"}
    with pytest.raises(SettingsError, match=r"\.docx"):
        export_report(result, "report.rtf")


async def test_a_streamed_state_and_a_verification_are_saved_too(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    graph = create_research_graph(sources=[Handbook()])
    *_, state = graph.stream({"query": "How much leave?"}, stream_mode="values")
    export_report(state, "~/state.html")
    export_report(await verify_text(f"{LEAVE} [1]\n\n[1] handbook.pdf"), "checked.html")
    assert all(LEAVE in Path(name).read_text("utf-8") for name in ("state.html", "checked.html"))


async def test_a_failed_result_has_no_report_to_save():
    result = await create_research_graph(sources=[Handbook()]).ainvoke({"query": "Zebra stripes?"})
    with pytest.raises(ResearchError, match="no report"):
        export_report(result, "report.html")


async def test_a_busy_provider_is_asked_again():
    graph = create_research_graph(sources=[Handbook(busy_for=2)])
    result = await graph.ainvoke({"query": "How much leave?"})
    assert LEAVE in result.final_report and not result.document.account.problems


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        ({"settings": {"depth": "quick"}}, "Settings"),
        ({"models": "openai:gpt-4.1-mini"}, r"Settings\(model="),
        ({"models": {"writer": "gpt-4.1-mini"}}, r"Settings\(model="),
        ({"tools": [len]}, "@tool"),
        ({"sources": ["tavily"]}, r"Settings\(search="),
        ({"sources": [Handbook]}, "instances"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused_at_once(wrong, advice):
    with pytest.raises(SettingsError, match=advice):
        create_research_graph(**wrong)


async def test_an_mcp_file_takes_its_keys_from_the_environment(serve):
    pytest.importorskip("fastmcp", reason="needs the mcp extra")
    serve(using("harbour_ferries", island="Veldra"))
    entry = {
        "command": "${UNSET_PYTHON:-" + sys.executable + "}",
        "args": [str(ROOT / "tests/graph/harbour_mcp.py")],
        "env": {"HARBOUR_KEY": "${HARBOUR_PASS}"},
    }
    unused = {"url": "${UNSET_ADDRESS}", "disabled": True}
    Path("mcp.json").write_text(json.dumps({"mcpServers": {"harbour": entry, "old": unused}}))
    graph = create_research_graph(Settings(mcp_config="mcp.json"))
    with pytest.raises(SettingsError, match="HARBOUR_PASS is not set"):
        await graph.ainvoke({"query": QUESTION})
    Path(".env").write_text("HARBOUR_PASS=hk-123456789")
    result = await graph.ainvoke({"query": QUESTION})
    assert "14 ferries" in result.final_report and "hk-123456789" not in str(result)
