"""What is particular to each model service."""

import asyncio
from typing import Any

import pytest
from pydantic import BaseModel, Field, create_model

from agents.reviewer import FindingsAndActions
from models.errors import CapReachedError, ModelCallError, ModelUnavailableError
from tests.llm.conftest import ANSWER, PROMPT, answer, numbered
from tests.servers.model_faults import faulty, first, refusal
from tests.servers.model_services import OUTPUT_LIMIT, Azure, Gemini, OpenRouter, stream_of

SEARCH = {"tool": "search", "arguments": {"query": "tides"}}


class Bounded(BaseModel):
    facts: list[dict] = Field(max_length=3)


@pytest.mark.parametrize("model", ["ollama:small", "openai:small.gguf"])
async def test_a_local_model_sees_the_schema_and_may_write_a_query(serve, start, model):
    server = serve(lambda call: {"findings": [], "actions": [SEARCH]})
    run = await start(server.variables | server.ollama_variables, model=model)
    reply = await run.models.ask("worker", PROMPT, FindingsAndActions)
    assert reply.actions[0].model_dump() == SEARCH
    [call] = server.calls
    assert call.mode == "schema" and '"confirmations"' in call.system


async def test_no_connection_is_kept_that_llama_server_may_have_closed(serve, start):
    server = serve()
    await (await start(server.variables, model="openai:small.gguf")).ask()
    assert server.requests[0].headers["connection"] == "close"


async def test_a_field_with_no_type_may_be_a_string(serve, start):
    run = await start(serve(lambda call: {"value": "high", "others": [4]}).ollama_variables)
    reply = await run.models.ask("writer", PROMPT, create_model("Loose", value=Any, others=list))
    assert (reply.value, reply.others) == ("high", [4])


@pytest.mark.parametrize("reasoning", [False, True])
async def test_the_default_openrouter_model_refuses_nothing(closing, start, reasoning):
    server = closing.enter_context(OpenRouter(answer))
    run = await start(server.variables, reasoning=reasoning)
    assert (await run.models.ask("planner", PROMPT, Bounded)).facts
    assert (len(server.calls), server.thought) == (1, [reasoning])


async def test_reasoning_outlasts_a_refused_schema(closing, start):
    def reply(call):
        return refusal(call, 400, "No response_format.") if call.mode == "schema" else ANSWER

    server = closing.enter_context(OpenRouter(reply))
    await (await start(server.variables, model="maker/big", reasoning=True)).ask()
    assert server.thought[-1]


@pytest.mark.parametrize(
    ("model", "room"),
    [("openai/gpt-5-mini", 2148), ("maker/new:nitro", 2148), ("openai/gpt-4.1-mini", 100)],
)
async def test_a_model_that_may_think_has_room_from_its_first_call(closing, start, model, room):
    server = closing.enter_context(OpenRouter(answer))
    await (await start(server.variables, model=model)).ask(reply_tokens=100)
    assert [(call.body["model"], call.limit) for call in server.calls] == [(model, room)]


async def test_token_limit_reached_is_a_paid_reply_that_wants_more_room(closing, start):
    server = closing.enter_context(OpenRouter(answer, thinking=4000))
    run = await start(server.variables, model="openai/gpt-5-mini")
    assert await run.ask(reply_tokens=100) == ANSWER
    assert [call.mode for call in server.calls] == ["schema"] * 2
    assert run.budget.usage.model_calls == 2
    assert run.budget.usage.output_tokens > server.calls[0].limit


async def test_calls_that_end_at_the_output_limit_count_against_the_cap(serve, start):
    server = serve(lambda call: refusal(call, 400, OUTPUT_LIMIT))
    run = await start(server.variables, max_cost=0.02)
    with pytest.raises(CapReachedError):
        await run.ask()
    assert all("max_completion_tokens" in call.body for call in server.calls)
    billed = sum(call.limit for call in server.calls) * 1.6e-6
    assert 0 < billed <= run.budget.usage.cost_usd <= 0.02


async def test_an_error_after_the_reply_began_is_not_free(serve, start):
    begun = {"choices": [{"index": 0, "delta": {"role": "assistant", "content": "{"}}]}
    broken = stream_of(begun, {"error": {"code": 500, "message": "Failed"}})
    run = await start(serve(faulty(answer, lambda *_: broken, first(1))).variables, max_tokens=1e5)
    before = run.budget.left("worker").tokens
    await run.ask()
    assert before - run.budget.left("worker").tokens > 2000


async def test_what_openrouters_provider_said_is_shown(closing, start):
    server = closing.enter_context(OpenRouter(lambda call: OpenRouter.provider_error("No region")))
    with pytest.raises(ModelCallError, match=r"Anthropic said: .*No region"):
        await (await start(server.variables)).ask()


async def test_a_low_rate_limit_slows_every_call_and_fails_none(closing, start, monkeypatch):
    monkeypatch.setattr("llm.request._NOTICEABLE_WAIT", 0)
    server = closing.enter_context(Gemini(ANSWER, most=1, seconds=0.3))
    run = await start(server.variables)
    assert await asyncio.gather(*(run.ask(numbered(n)) for n in range(12))) == [ANSWER] * 12
    assert any("rate limit" in each.message for each in run.events if each.type == "notice")


async def test_a_daily_quota_is_named_and_not_waited_for(closing, start):
    server = closing.enter_context(Gemini(ANSWER, most=1, period="Day"))
    run = await start(server.variables)
    await run.ask()
    with pytest.raises(ModelUnavailableError, match=r"PerDay.*free_tier_requests, limit: 1"):
        await run.ask(numbered(2))
    assert len(server.requests) == 2


@pytest.mark.parametrize("version", [{}, {"OPENAI_API_VERSION": "2024-10-21"}])
async def test_azure(closing, start, version):
    server = closing.enter_context(Azure(answer))
    assert (
        await (await start(server.variables | version, model="azure_openai:mine")).ask() == ANSWER
    )
    [request] = server.requests
    assert request.query.get("api-version") == version.get("OPENAI_API_VERSION")
    with pytest.raises(ModelUnavailableError, match="deployment's name"):
        await (await start(server.variables | version, model="azure_openai:other")).ask()
