"""The graph inside other people's graphs, agents and tools."""

import json
import runpy
import threading

import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import AsyncCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command
from pydantic import BaseModel

from research_graph import (
    Reply,
    RunError,
    Settings,
    SettingsError,
    create_research_graph,
    research_graph,
)
from tests.embed.test_examples import EXAMPLES, ROOT, Delegator
from tests.graph.running import NO_CREDIT
from tests.servers.analyst import Analyst
from tests.servers.islands import QUESTION, TWO_PHASES

THREAD = {"configurable": {"thread_id": "1"}}
ASKED = {"query": QUESTION}


class Parent(BaseModel):
    query: str
    final_report: str = ""
    reader: str = "Ada"


def inside_a_parent(graph=research_graph, checkpointer=None):
    builder = StateGraph(Parent).add_node("research", graph).add_edge(START, "research")
    return builder.compile(checkpointer)


def as_subgraph():
    return inside_a_parent(checkpointer=InMemorySaver()), ASKED


def as_tool():
    tool = runpy.run_path(str(EXAMPLES / "agent_tool.py"))["research"]
    return create_agent(Delegator(), [tool], checkpointer=InMemorySaver()), {"messages": QUESTION}


@pytest.mark.parametrize("embed", [as_subgraph, as_tool])
async def test_callbacks_tags_and_tokens_reach_the_outermost_caller(serve, embed):
    class Tracer(AsyncCallbackHandler):
        async def on_chat_model_start(self, serialized, messages, *, tags, metadata, **_):
            if metadata["ls_provider"] == "openai":
                traced.append("mine" in tags and metadata["user"] == "Ada")

    services, traced, (graph, given) = serve(), [], embed()
    config = THREAD | {"callbacks": [Tracer()], "tags": ["mine"], "metadata": {"user": "Ada"}}
    stream = graph.astream(given, config, stream_mode=["messages", "custom"], subgraphs=True)
    parts = [(mode, part) async for inner, mode, part in stream if inner]
    assert traced == [True] * len(services.model.calls) != []
    assert len({part[0].id for mode, part in parts if mode == "messages"}) == len(traced)
    assert "source_read" in {part.type for mode, part in parts if mode == "custom"}


async def test_astream_events_shows_every_model_call_and_tool(serve):
    services = serve()
    kinds = [each["event"] async for each in research_graph.astream_events(ASKED, version="v2")]
    assert kinds.count("on_chat_model_end") == len(services.model.calls) > 0
    assert kinds.count("on_tool_end") == len(services.planned_queries)


async def test_a_parents_checkpointer_resumes_a_failed_run(serve):
    def answer(call):
        return NO_CREDIT if out_of_credit and call.schema == "Outline" else None

    services, out_of_credit = serve(Analyst(TWO_PHASES, override=answer)), True
    parent = inside_a_parent(checkpointer=InMemorySaver())
    with pytest.raises(RunError, match="credit"):
        await parent.ainvoke(ASKED, THREAD)
    out_of_credit, searches = False, len(services.web.queries)
    assert "42 wind" in (await parent.ainvoke(None, THREAD))["final_report"]
    assert len(services.web.queries) == searches and len(services.calls("Plan")) == 1


def test_approval_passes_through_a_blocking_parent(serve):
    services = serve()
    parent = inside_a_parent(create_research_graph(Settings(approve=True)), InMemorySaver())
    assert parent.invoke(ASKED, THREAD)["__interrupt__"] and not services.web.queries
    assert "42 wind" in parent.invoke(Command(resume=Reply()), THREAD)["final_report"]


async def test_bookkeeping_stays_out_of_results_streams_and_parents(serve):
    class Crowded(Parent):
        report: str = "mine"
        evidence: str = "mine"

    serve()
    builder = StateGraph(Crowded).add_node("research", research_graph).add_edge(START, "research")
    outer = await builder.compile().ainvoke(Crowded(query=QUESTION))
    assert "42 wind" in outer["final_report"] and outer["report"] == outer["evidence"] == "mine"
    states = [each async for each in research_graph.astream(ASKED, stream_mode="values")]
    result = await research_graph.ainvoke(ASKED)
    assert result.keys() == states[-1].keys() and not {"evidence", "searched"} & result.keys()


async def test_the_second_output_version_holds_the_same_result(serve):
    serve()
    assert "42 wind" in (await research_graph.ainvoke(ASKED, version="v2")).value.final_report


def test_the_blocking_stream_yields_events_and_raises_errors(serve):
    serve()
    assert list(research_graph.stream(ASKED, stream_mode="custom"))[-1].status == "completed"
    with pytest.raises(SettingsError, match="missing"):
        list(create_research_graph(Settings(docs="missing")).stream(ASKED))


def test_leaving_the_blocking_stream_stops_the_run(serve, monkeypatch):
    monkeypatch.setattr("agents.catalogue.FIRST_SEARCH_SECONDS", 0.05)
    services = serve(search_delay=30)
    for event in research_graph.stream(ASKED, stream_mode="custom"):
        if event.type == "action_started":
            break
    assert not services.reviews
    assert not [each for each in threading.enumerate() if each.name.startswith("ThreadPool")]


def test_the_served_graph_asks_only_for_a_question():
    target = json.loads((ROOT / "langgraph.json").read_text("utf-8"))["graphs"]["research"]
    file, name = target.split(":")
    graph = runpy.run_path(str(ROOT / file))[name]
    assert [*graph.get_input_jsonschema()["properties"]] == ["query"]
    assert graph.get_context_jsonschema() is None
    assert "final_report" in graph.get_output_jsonschema()["properties"]
