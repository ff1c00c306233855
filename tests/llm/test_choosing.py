import asyncio
import json
import os
from contextlib import AsyncExitStack
from pathlib import Path
from unittest import mock

import pytest
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from llm.endpoint import ROLES
from llm.failures import advice
from models.errors import ModelUnavailableError, SettingsError
from models.model_spec import ModelSpec, default_model
from models.settings import Settings
from tests.llm.conftest import ANSWER, Run, answer, numbered
from tests.servers.loopback import Response, Server
from tests.servers.model import MODEL, ModelServer
from utils import get_llm, load_prompt

HAIKU = "anthropic/claude-haiku-4.5"
ROUTER = "https://openrouter.ai/api/v1"
OLLAMA = "http://localhost:11434"
OPENAI_KEY, ROUTER_KEY = {"OPENAI_API_KEY": "a"}, {"OPENROUTER_API_KEY": "r"}
OWN_SERVER = {"OPENAI_BASE_URL": "http://box/v1"}


@pytest.mark.parametrize(
    ("model_id", "variables", "expected"),
    [
        (None, ROUTER_KEY | OPENAI_KEY, ("openrouter", HAIKU, ROUTER, "r")),
        (None, OPENAI_KEY | {"OPENAI_BASE_URL": ROUTER}, ("openrouter", HAIKU, ROUTER, "a")),
        (None, OPENAI_KEY, ("openai", "gpt-5.4-mini", None, "a")),
        (None, {"OLLAMA_BASE_URL": "box:1/v1"}, ("ollama", "gpt-oss:20b", "http://box:1", None)),
        (f"openrouter/openrouter/{HAIKU}", ROUTER_KEY, ("openrouter", HAIKU, ROUTER, "r")),
        ("openrouter/auto", ROUTER_KEY, ("openrouter", "openrouter/auto", ROUTER, "r")),
        ("qwen/big:free", ROUTER_KEY, ("openrouter", "qwen/big:free", ROUTER, "r")),
        ("Qwen/Big", OWN_SERVER, ("openai", "Qwen/Big", "http://box/v1", None)),
        ("openai:x", OWN_SERVER | ROUTER_KEY, ("openai", "x", "http://box/v1", None)),
        ("gpt-4.1", {"OPENAI_API_KEY": " a\r"}, ("openai", "gpt-4.1", None, "a")),
        ("gpt-oss:20b", OPENAI_KEY, ("ollama", "gpt-oss:20b", OLLAMA, None)),
        ("phi3:medium", {}, ("ollama", "phi3:medium", OLLAMA, None)),
        ("mistral:instruct", {}, ("ollama", "mistral:instruct", OLLAMA, None)),
        ("mine:tuned", {"OLLAMA_BASE_URL": OLLAMA}, ("ollama", "mine:tuned", OLLAMA, None)),
        ("mine:tuned", {}, ("ollama", "mine:tuned", OLLAMA, None)),
        ("codellama:python", {}, ("ollama", "codellama:python", OLLAMA, None)),
        ("llama:mine", {}, ("ollama", "llama:mine", OLLAMA, None)),
        ("deepseek:7b-q4_K_M", {}, ("ollama", "deepseek:7b-q4_K_M", OLLAMA, None)),
        ("ollama:a/b:c", {}, ("ollama", "a/b:c", OLLAMA, None)),
        ("gemini-x", {"GEMINI_API_KEY": "g"}, ("google_genai", "gemini-x", None, "g")),
    ],
)
def test_model_ids(model_id, variables, expected):
    spec = ModelSpec.of(model_id or default_model(variables), Settings(), variables)
    key = spec.api_key and spec.api_key.get_secret_value()
    assert (spec.provider, spec.name, spec.base_url, key) == expected


@pytest.mark.parametrize(
    ("chosen", "variables", "message"),
    [
        ({"model": "openai:gpt-4.1"}, {}, "OPENAI_API_KEY"),
        ({"model": HAIKU}, OPENAI_KEY, "OPENROUTER_API_KEY"),
        ({"model": "ollama:"}, {}, "names no model"),
        ({}, {"OPENAI_API_KEY": "“sk-1”"}, "stray character"),
        ({}, {"OLLAMA_BASE_URL": "http://box:port"}, "not an http"),
        ({"model": "groq:llama-3.3-70b"}, OWN_SERVER, "no model provider 'groq'"),
        ({"model": "opnai:gpt-5"}, {"OLLAMA_BASE_URL": OLLAMA}, "no model provider 'opnai'"),
        ({"model": "bedrock:x"}, {}, "no model provider 'bedrock'"),
        ({"model": "Antropic:claude-x"}, {}, "no model provider 'Antropic'"),
        ({"model": "azure_openai:mine"}, OPENAI_KEY, "AZURE_OPENAI_ENDPOINT"),
        ({"model": "azure_openai:mine"}, {"AZURE_OPENAI_ENDPOINT": "box"}, "AZURE_OPENAI_API_KEY"),
        ({"writer_model": "none"}, OPENAI_KEY, "Only the judge"),
    ],
)
async def test_wrong_settings(start, chosen, variables, message):
    with pytest.raises(SettingsError, match=message):
        await start(variables, **chosen)


@pytest.mark.parametrize("kind", ["missing", "unreachable"])
def test_an_id_that_went_to_ollama_in_vain_is_told_the_providers(kind):
    told = advice(kind, "ollama", "acme:big", "")
    assert "If 'acme' was meant as a provider, choose from openai, azure_openai" in told


async def test_no_model(start):
    assert (await start({})).models is None
    assert (await start(OPENAI_KEY, model="none")).models is None
    with pytest.raises(SettingsError, match="No model"):
        get_llm()


async def test_each_role_has_its_model(serve, start):
    server = serve()
    variables = server.ollama_variables | server.variables
    run = await start(variables, worker_model="ollama:small", judge_model="none")
    await run.ask(role="worker")
    await run.ask(role="writer")
    assert [(c.body["model"], c.ollama) for c in server.calls] == [("small", True), (MODEL, False)]
    assert not run.models.has("judge")
    assert run.models.name == f"{MODEL}, small"


@pytest.mark.parametrize(("chosen", "sent"), [(None, [0, 0.7]), (0.2, [0.2, 0.2])])
async def test_temperature(serve, start, chosen, sent):
    server = serve()
    run = await start(server.variables, temperature=chosen)
    await run.ask(numbered(1))
    await run.ask(numbered(2), temperature=0.7)
    assert [call.body["temperature"] for call in server.calls] == sent


async def test_what_is_sent(serve, start):
    server = serve()
    await (await start(server.variables, model="gpt-5-mini")).ask(temperature=0.7)
    [call] = server.calls
    assert (call.system, call.user) == ("Find facts.", "<p>One.</p>\n\n<p>Two.</p>\n\nWhy?")
    assert "temperature" not in call.body
    schema = call.body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["title"] == {"type": "string"}
    assert json.dumps(schema).count('"title"') == 1


async def test_openrouter(serve, start):
    server = serve(cost=0.25)
    model = f"openrouter/openrouter/{HAIKU}"
    run = await start(server.variables, model=model, provider="a,b", reasoning=True)
    await run.ask()
    [call] = server.calls
    assert call.body["model"] == HAIKU
    assert call.body["provider"] == {"order": ["a", "b"]}
    assert call.body["reasoning"] == {"max_tokens": 8192}
    assert call.limit == 8192 + 2000
    assert run.budget.usage.cost_usd == 0.25


@pytest.mark.parametrize(("trained_for", "window"), [(131_072, 8192), (4096, 4096)])
async def test_ollama_gets_a_window_that_holds_the_prompt(closing, start, trained_for, window):
    class Ollama(ModelServer):
        def respond(self, request):
            facts = {"general.architecture": "x", "x.context_length": trained_for}
            showing = request.path == "/api/show"
            return Response({"model_info": facts}) if showing else super().respond(request)

    server = closing.enter_context(Ollama(answer))
    run = await start(server.ollama_variables)
    await run.ask(numbered(1, ["word " * 100] * 200))
    [call] = server.calls
    assert call.body["options"]["num_ctx"] == window
    assert window / 2 < call.input_tokens + call.limit <= window
    assert call.body["format"]["required"] == ["facts", "title"]
    assert "One sentence." in call.system
    assert run.budget.usage.cost_usd is None


def test_get_llm_alone_reads_the_environment(monkeypatch):
    with ModelServer(lambda call: "Hello.") as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        assert get_llm(temperature=0.3).invoke("Hi").text == "Hello."
    assert server.calls[0].body["temperature"] == 0.3


@pytest.mark.parametrize("own", [False, True])
def test_every_role_works_in_one_event_loop_after_another(monkeypatch, own):
    async def research():
        async with AsyncExitStack() as closing:
            run = await Run.open(closing, {} if own else server.variables)
            answers = await asyncio.gather(*(run.ask(role=role, temperature=0.4) for role in ROLES))
        assert answers == [ANSWER] * len(ROLES)
        assert run.budget.usage.cost_usd > 0

    def own_get_llm(temperature):
        return ChatOpenAI(model=MODEL, base_url=server.url, api_key="x", temperature=temperature)

    if own:
        monkeypatch.setattr("utils.get_llm", own_get_llm)
    with ModelServer(answer) as server:
        asyncio.run(research())
        asyncio.run(research())
    assert {call.body["temperature"] for call in server.calls} == {0.4}


async def test_the_users_own_get_llm_finds_the_key_in_dotenv(serve, start, monkeypatch):
    lines = (f"{name}={value}\n" for name, value in serve().variables.items())
    Path(".env").write_text("".join(lines), "utf-8")
    monkeypatch.setattr("utils.get_llm", lambda temperature: ChatOpenAI(model=MODEL))
    with mock.patch.dict(os.environ):
        assert await (await start({})).ask() == ANSWER


async def test_any_chat_model_can_be_given(start):
    run = await start({}, chat_models={"writer": FakeListChatModel(responses=[json.dumps(ANSWER)])})
    assert await run.ask(role="planner") == ANSWER
    assert run.budget.usage.output_tokens > 0


async def test_callbacks_and_tags_reach_every_request(serve, start):
    class Tracer(AsyncCallbackHandler):
        async def on_chat_model_start(self, *_, tags, **__):
            seen.append(tags)

    async def node(_):
        return await run.ask()

    seen, replies = [], iter(["Hm.", ANSWER])
    run = await start(serve(lambda call: next(replies)).variables)
    await RunnableLambda(node).ainvoke(None, {"callbacks": [Tracer()], "tags": ["mine"]})
    assert seen == [["mine"], ["mine"]]


def events(*chunks):
    body = "".join(f"event: {c.get('type', 'message')}\ndata: {json.dumps(c)}\n\n" for c in chunks)
    return Response(body, headers={"Content-Type": "text/event-stream"})


def claude(request):
    usage = {"input_tokens": 30, "output_tokens": 20}
    message = {"id": "m", "role": "assistant", "model": "c", "content": [], "usage": usage}
    block = {
        "type": "tool_use",
        "id": "t",
        "name": request.json["tool_choice"]["name"],
        "input": {},
    }
    delta = {"type": "input_json_delta", "partial_json": json.dumps(ANSWER)}
    assert request.json["max_tokens"] < 5000
    return events(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
        {"type": "message_stop"},
    )


def gemini(request):
    config = request.json["generationConfig"]
    assert config["maxOutputTokens"] < 5000
    assert "facts" in config["responseJsonSchema"]["properties"]
    content = {"role": "model", "parts": [{"text": json.dumps(ANSWER)}]}
    usage = {"promptTokenCount": 30, "candidatesTokenCount": 20, "totalTokenCount": 50}
    chunk = {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}
    return Response(f"data: {json.dumps(chunk)}\n\n", headers={"Content-Type": "text/event-stream"})


@pytest.mark.parametrize(
    ("package", "model", "variable", "respond"),
    [
        ("langchain_anthropic", "anthropic:claude-haiku-4-5", "ANTHROPIC_BASE_URL", claude),
        ("langchain_google_genai", "gemini-3.8-flash", "GOOGLE_GEMINI_BASE_URL", gemini),
    ],
)
async def test_extras(closing, start, package, model, variable, respond):
    pytest.importorskip(package)
    server = closing.enter_context(Server(respond))
    run = await start({variable: server.url}, model=model)
    assert await run.ask() == ANSWER
    usage = run.budget.usage
    assert (usage.input_tokens, usage.output_tokens) == (30, 20)
    assert usage.cost_usd > 0
    server.respond = lambda _: Response({"error": {"code": 401, "message": "Who?"}}, 401)
    with pytest.raises(ModelUnavailableError, match="_API_KEY"):
        await run.ask(numbered(2))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_edited_prompt_is_read_however_it_was_saved(monkeypatch, encoding):
    text = "You plan research – for a café.\n\nKeep it short."
    Path(f"{encoding}.md").write_text(text, encoding, newline="\r\n")
    monkeypatch.setattr("utils.PROMPTS", Path())
    assert load_prompt(encoding) == text
