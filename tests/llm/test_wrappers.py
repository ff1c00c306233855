"""Models that come inside LangChain's wrappers."""

import pytest
from langchain.chat_models import init_chat_model
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.runnables import ConfigurableField, RunnableLambda
from langchain_openai import ChatOpenAI

from models.errors import ModelUnavailableError, SettingsError
from research_graph import Settings, create_research_graph
from tests.llm.conftest import ANSWER, answer
from tests.servers.analyst import Analyst
from tests.servers.model import MODEL
from tests.servers.model_faults import faulty, refusal, server_error


def chat(server, name=MODEL):
    return ChatOpenAI(model=name, base_url=server.url, api_key="x")


@pytest.mark.parametrize("attempts", [1, 3])
async def test_a_fallback_answers_after_the_retries_and_at_its_own_price(serve, start, attempts):
    down, spare = serve(faulty(answer, server_error)), serve()
    usual = chat(down).with_retry(stop_after_attempt=attempts) if attempts > 1 else chat(down)
    model = usual.with_fallbacks([chat(spare, "gpt-4.1")])
    run = await start({}, chat_models={"worker": model})
    assert await run.ask() == ANSWER
    assert (len(down.calls), len(spare.calls)) == (attempts, 1)
    price = spare.input_tokens * 2e-6 + spare.output_tokens * 8e-6
    assert run.budget.usage.cost_usd == pytest.approx(price)


async def test_a_fallback_is_only_for_the_errors_that_it_names(serve, start):
    locked, spare = serve(lambda call: refusal(call, 401, "Who?")), serve()
    model = chat(locked).with_fallbacks([chat(spare)], exceptions_to_handle=(TimeoutError,))
    with pytest.raises(ModelUnavailableError, match="Who"):
        await (await start({}, chat_models={"worker": model})).ask()
    assert spare.calls == []


async def test_a_cap_needs_the_price_of_a_fallback_too(serve, start):
    model = chat(serve()).with_fallbacks([chat(serve(), "unlisted")])
    with pytest.raises(SettingsError, match="unlisted"):
        await start({}, chat_models={"worker": model}, max_cost=1)


async def test_what_is_bound_to_a_model_stays(serve, start):
    class Tracer(AsyncCallbackHandler):
        async def on_chat_model_start(self, *_, tags, **__):
            seen.append(tags)

    seen, server = [], serve()
    model = chat(server).bind(seed=7).with_config(tags=["mine"], callbacks=[Tracer()])
    await (await start({}, chat_models={"worker": model})).ask()
    assert (server.calls[0].body["seed"], seen) == (7, [["mine"]])


async def test_a_replaced_get_llm_may_give_a_wrapped_model(serve, start, monkeypatch):
    down, spare = serve(faulty(answer, server_error)), serve()
    monkeypatch.setattr("utils.get_llm", lambda _: chat(down).with_fallbacks([chat(spare)]))
    assert await (await start({})).ask(temperature=0.5) == ANSWER


@pytest.mark.parametrize("by_init", [True, False])
async def test_a_configurable_model_follows_the_runs_config(serve, tmp_path, by_init):
    (note := tmp_path / "tides.md").write_text("The tide rises twice a day.", "utf-8")
    server = serve(Analyst())
    model = chat(server).configurable_fields(model_name=ConfigurableField(id="model"))
    if by_init:
        model = init_chat_model(base_url=server.url, api_key="x")
    graph = create_research_graph(Settings(docs=[note], depth="quick"), models=model)
    await graph.ainvoke(
        {"query": "When does the tide rise?"}, {"configurable": {"model": "gpt-4.1"}}
    )
    assert {call.body["model"] for call in server.calls} == {"gpt-4.1"}


@pytest.mark.parametrize(
    ("model", "message"),
    [(RunnableLambda(str), "not a LangChain chat model"), (init_chat_model(), "run's config")],
)
async def test_what_holds_no_model_is_refused(start, model, message):
    with pytest.raises(SettingsError, match=message):
        await start({}, chat_models={"worker": model})
