"""One graph, with other settings, models and documents for each call."""

import asyncio
from dataclasses import dataclass
from operator import attrgetter

import pytest
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph._internal import _constants
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

import tools
from nodes import private_keys
from research_graph import ResearchContext, Settings, SettingsError, create_research_graph
from tests.embed.test_nesting import THREAD, Parent
from tests.graph.test_tools import using
from tests.servers.analyst import Analyst
from tests.servers.model import ModelServer

ASKED = {"query": "What is the fee?"}


def contract(fee):
    return {"contract.txt": f"The fee is {fee} euros.".encode()}


def model_at(server, key):
    return ChatOpenAI(model="own", base_url=server.variables["OPENAI_BASE_URL"], api_key=key)


async def test_nothing_of_one_call_reaches_another_or_a_checkpoint():
    saver, unread = InMemorySaver(), {"logo.png": b"\x89PNG bytes-of-a-file"}
    with ModelServer(Analyst()) as first, ModelServer(Analyst()) as second:
        own = model_at(first, "sk-of-the-graph")
        graph = create_research_graph(Settings(depth="quick"), models=own, checkpointer=saver)
        contexts = [
            ResearchContext(documents=contract(4111) | unread),
            ResearchContext(documents=contract(4222), models=model_at(second, "sk-of-a-tenant")),
            ResearchContext(documents=contract(4333), settings=Settings(model="none")),
        ]
        results = await asyncio.gather(
            *(
                graph.ainvoke(ASKED, {"configurable": {"thread_id": n}}, context=each)
                for n, each in enumerate(contexts)
            )
        )

    def fees(text):
        return [fee for fee in (4111, 4222, 4333) if f"{fee} euros" in text]

    assert [fees(each.final_report) for each in results] == [[4111], [4222], [4333]]
    asked = ["".join(map(attrgetter("user"), server.calls)) for server in (first, second)]
    assert [*map(fees, asked)] == [[4111], [4222]]
    assert results[2].document.kind == "brief"
    assert graph.graph_config.settings == Settings(depth="quick")
    stored = repr([saver.storage, saver.writes, saver.blobs])
    assert fees(stored) and "sk-of-" not in stored and "bytes-of-a-file" not in stored


async def test_a_call_changes_only_the_settings_that_it_sets_and_its_model_wins(serve):
    services = serve(Analyst())
    with ModelServer(Analyst()) as unused:
        graph = create_research_graph(Settings(language="de"), models=model_at(unused, "sk"))
        chosen = {"settings": Settings(model="openai:named"), "documents": contract(4111)}
        await graph.ainvoke(ASKED, context=chosen)
    assert not unused.calls and "language: de" in services.calls("Plan")[0].user


async def test_as_a_node_it_takes_its_parents_context_only_if_that_is_ours():
    @dataclass
    class Ours(ResearchContext):
        tenant: str

    @dataclass
    class Theirs:
        settings: str
        documents: int

    graph = create_research_graph(Settings(model="none", search="none"))
    builder = StateGraph(Parent).add_node("research", graph).add_edge(START, "research")
    parent, ours = builder.compile(), Ours("acme", documents=contract(4111))
    assert "4111" in (await parent.ainvoke(ASKED, context=ours))["final_report"]
    assert "4111" in parent.invoke(ASKED, context=ours)["final_report"]
    assert "4111" in [*parent.stream(ASKED, context=ours)][-1]["research"]["final_report"]
    for theirs in (Theirs("dark", 3), {"user_id": 7}):
        assert not (await parent.ainvoke(ASKED, context=theirs)).get("final_report")
        assert (await graph.ainvoke(ASKED, context=theirs)).status == "failed"


async def test_every_way_to_call_the_graph_takes_a_context():
    graph = create_research_graph(Settings(model="none", search="none"))
    context = {"documents": contract(4111)}
    [batched] = await graph.abatch([ASKED], context=context)
    events = [each async for each in graph.astream_events(ASKED, version="v2", context=context)]
    streamed = [*graph.stream(ASKED, stream_mode="values", context=context)]
    for result in (batched, events[-1]["data"]["output"], streamed[-1]):
        assert "The fee is 4111" in str(result)


async def test_a_resume_needs_the_documents_again(serve):
    services = serve(Analyst())
    graph = create_research_graph(Settings(approve=True), checkpointer=InMemorySaver())
    context = ResearchContext(documents=contract(4111))
    assert "__interrupt__" in await graph.ainvoke(ASKED, THREAD, context=context)
    with pytest.raises(SettingsError, match="give them again"):
        await graph.ainvoke(Command(resume=True), THREAD)
    result = await graph.ainvoke(Command(resume=True), THREAD, context=context)
    assert "4111" in result.final_report and not services.web.queries


async def test_a_calls_tool_gets_its_config_and_can_search_its_sources(serve):
    @tool
    async def quote(config: RunnableConfig) -> str:
        """The customer's fee."""
        found = await tools.search.ainvoke({"query": "fee"})
        return f"Customer {config['configurable']['customer']} pays 9 more: {'4111' in found}."

    serve(using("quote"))
    context = ResearchContext(documents=contract(4111), tools=[quote], sources=[])
    config = {"configurable": {"customer": "acme"}}
    result = await create_research_graph().ainvoke(ASKED, config, context=context)
    assert "Customer acme pays 9 more: True" in result.final_report


def test_the_private_keys_of_langgraph_that_we_depend_on():
    """If this fails after an upgrade, nested runs no longer resume, or their workers hang."""
    assert (
        private_keys.CHECKPOINTER == _constants.CONFIG_KEY_CHECKPOINTER == "__pregel_checkpointer"
    )
    assert private_keys.DURABILITY == _constants.CONFIG_KEY_DURABILITY == "__pregel_durability"
