import asyncio
import json
import time
from datetime import date
from pathlib import Path

import pytest
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.state import CompiledStateGraph
from pydantic import ValidationError

import utils
from models.errors import SettingsError
from research_graph import (
    AgentState,
    ExecutionPlan,
    Settings,
    create_research_graph,
    research_graph,
)
from tests.graph.running import research
from tests.servers.analyst import Analyst
from tests.servers.islands import QUESTION

THREAD = {"configurable": {"thread_id": "1"}}


async def test_the_bare_graph_needs_no_thread_and_writes_no_file(serve):
    serve()
    result = await research_graph.with_config(tags=["mine"]).ainvoke(AgentState(query=QUESTION))
    assert isinstance(research_graph, CompiledStateGraph)
    assert result.final_report == result["final_report"] and "42 wind" in result.final_report
    assert isinstance(result.plan, ExecutionPlan) and result.ready_for_synthesis
    assert all(task.status == "completed" and task.output for task in result.plan.tasks)
    assert not list(Path().iterdir())


async def test_the_blocking_call_works_inside_a_running_loop(serve):
    serve()
    assert research_graph.invoke({"query": QUESTION}).status == "completed"


async def test_the_stream_tells_the_story_of_the_run(serve):
    serve()
    events = [e async for e in research_graph.astream({"query": QUESTION}, stream_mode="custom")]
    stages = [event.status for event in events if event.type == "stage_changed"]
    assert [*dict.fromkeys(stages)] == [
        "planning",
        "executing",
        "evaluating",
        "synthesizing",
        "completed",
    ]
    kinds = {event.type for event in events}
    assert {
        "plan_made",
        "action_started",
        "source_read",
        "section_checked",
        "usage_changed",
    } <= kinds


async def test_runs_at_once_share_no_source(serve):
    serve(Analyst())
    wind, tides = await asyncio.gather(research("Veldra turbines?"), research("Norvik barrage?"))
    assert [each.title for each in wind.evidence.sources.values()] == ["Wind on Veldra"]
    assert [each.title for each in tides.evidence.sources.values()] == ["Tides at Norvik"]
    assert wind.usage.model_calls == tides.usage.model_calls


async def test_every_role_is_told_the_date(serve):
    services = serve()
    await research_graph.ainvoke({"query": QUESTION, "today": date(2031, 5, 6)})
    assert len({call.schema for call in services.model.calls}) >= 5
    assert all("2031-05-06" in call.text for call in services.model.calls)


async def test_callbacks_and_tags_reach_every_model_call(serve):
    class Tracer(AsyncCallbackHandler):
        async def on_chat_model_start(self, serialized, messages, *, tags, **_):
            seen.append(tags)

    seen, services = [], serve()
    await research_graph.ainvoke({"query": QUESTION}, {"callbacks": [Tracer()], "tags": ["mine"]})
    assert len(seen) == len(services.model.calls) and all("mine" in tags for tags in seen)


async def test_a_users_own_get_llm_serves_every_role(serve, monkeypatch):
    services = serve()
    monkeypatch.delenv("RESEARCH_MODEL")
    monkeypatch.setattr(utils, "get_llm", lambda temperature: ChatOpenAI(model="my-own"))
    assert (await research()).status == "completed"
    assert {call.body["model"] for call in services.model.calls} == {"my-own"}


async def test_each_role_can_have_its_own_model(serve):
    services = serve()
    await research(worker_model="openai:small", writer_model="openai:large")
    assert {call.body["model"] for call in services.reviews} == {"small"}
    assert {call.body["model"] for call in services.calls("Outline", "Section")} == {"large"}


async def test_checkpoints_hold_plain_data_and_a_thread_starts_afresh(serve):
    serve(Analyst())
    graph = create_research_graph(checkpointer=InMemorySaver())
    await graph.ainvoke(AgentState(query="Veldra turbines?"), THREAD)
    second = await graph.ainvoke(AgentState(query="Norvik barrage?"), THREAD)
    assert second.planning_iteration == 1 and "Veldra" not in second.final_report
    async for saved in graph.checkpointer.alist(THREAD):
        assert json.dumps([saved.checkpoint["channel_values"], saved.pending_writes])


async def test_a_callers_low_recursion_limit_does_not_end_a_valid_run(serve):
    serve()
    result = await research_graph.ainvoke({"query": QUESTION}, {"recursion_limit": 2})
    assert result.status == "completed"


async def test_nothing_is_spent_after_cancellation(serve):
    services = serve(search_delay=0.3)
    run = asyncio.create_task(research())
    while not services.web.queries:
        await asyncio.sleep(0.01)
    run.cancel()
    await asyncio.gather(run, return_exceptions=True)
    cancelled = time.monotonic()
    await asyncio.sleep(0.6)
    assert not [each for each in services.model.requests if each.started > cancelled]
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_wrong_input_is_refused_before_anything_is_spent(serve):
    services = serve()
    with pytest.raises(ValidationError, match="query"):
        await research("  ")
    with pytest.raises(SettingsError, match="missing"):
        await research(docs="missing")
    with pytest.raises(SettingsError, match="literature-review"):
        await research(template="no such")
    with pytest.raises(SettingsError, match="checkpointer"):
        await research(approve=True)
    with pytest.raises(ValidationError, match="dept"):
        Settings(dept="quick")
    assert not services.model.calls


async def test_the_caller_beats_the_environment_which_beats_dotenv(serve, monkeypatch):
    services = serve()
    Path(".env").write_text("RESEARCH_TEMPERATURE=0.1\r\nRESEARCH_DEPTH=quick\r\n", "utf-16")
    for expected, settings in ((0.1, {}), (0.2, {}), (0.3, {"temperature": 0.3})):
        services.model.calls.clear()
        await research(**settings)
        assert {call.body["temperature"] for call in services.model.calls} == {expected}
        monkeypatch.setenv("RESEARCH_TEMPERATURE", "0.2")
