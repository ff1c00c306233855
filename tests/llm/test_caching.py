import pytest

from models.prompt import Prompt
from tests.llm.conftest import ANSWER, Facts, answer
from tests.llm.test_choosing import HAIKU, events
from tests.servers.loopback import Server
from tests.servers.model_services import OpenRouter

MARK = {"type": "ephemeral"}
PROMPT = Prompt(instructions="Find.", shared=["Tools."], material=["One."], request="Why?")


def marked(*contents):
    return [(block["text"], block.get("cache_control")) for each in contents for block in each]


async def test_claude_is_told_what_to_cache_and_priced_for_it(closing, start):
    pytest.importorskip("langchain_anthropic")
    usage = {"input_tokens": 100, "output_tokens": 20}
    usage |= {"cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 2000}
    message = {"id": "m", "role": "assistant", "model": "c", "content": [], "usage": usage}
    stream = events(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {
            "type": "content_block_delta",
            "index": 0,
            "delta": {"type": "text_delta", "text": '{"title": "Tides"}'},
        },
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    )
    server = closing.enter_context(Server(lambda _: stream))
    run = await start({"ANTHROPIC_BASE_URL": server.url}, model="anthropic:claude-haiku-4-5")
    await run.models.ask("worker", PROMPT, Facts)

    body = server.requests[0].json
    assert marked(body["system"], body["messages"][0]["content"]) == [
        ("Find.", MARK),
        ("Tools.\n\n", MARK),
        ("One.\n\nWhy?", None),
    ]
    spent = run.budget.usage
    assert (spent.input_tokens, spent.cached_tokens) == (12_100, 10_000)
    # Dollars for a million tokens: 1 plain, 0.1 from the cache, 1.25 into it, and 5 written.
    assert spent.cost_usd == pytest.approx((100 + 10_000 * 0.1 + 2000 * 1.25 + 20 * 5) / 1e6)


@pytest.mark.parametrize("model", [HAIKU, "openai/gpt-5.4"])
async def test_on_openrouter_only_claude_needs_the_marks(closing, start, model):
    server = closing.enter_context(OpenRouter(answer))
    run = await start(server.variables, model=model)
    assert (await run.models.ask("worker", PROMPT, Facts)).model_dump() == ANSWER
    [call] = server.calls
    assert call.user == "Tools.\n\nOne.\n\nWhy?"
    assert (b"cache_control" in call.request.body) == (model == HAIKU)
