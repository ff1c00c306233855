import asyncio
import json
import time

import pytest

from models.errors import ModelCallError, ModelUnavailableError
from tests.llm.conftest import ANSWER, Facts, answer, numbered
from tests.servers import model_faults as faults
from tests.servers.loopback import Response
from tests.servers.model import API_KEY, ModelServer, Output
from tests.servers.model_faults import faulty, first, refusal

both_protocols = pytest.mark.parametrize("protocol", ["variables", "ollama_variables"])
EVENTS = {"Content-Type": "text/event-stream"}
PAGES = [f"<p>Page {number}. {'word ' * 200}</p>" for number in range(100)]


def event(text, **choice):
    chunk = {"choices": [{"index": 0, "delta": {"role": "assistant", "content": text}} | choice]}
    return f"data: {json.dumps(chunk)}\n\n".encode()


@both_protocols
@pytest.mark.parametrize("fault", faults.PASSING_FAULTS)
async def test_a_passing_fault_is_asked_again(serve, start, protocol, fault):
    server = serve(faulty(answer, faults.PASSING_FAULTS[fault], first(1)))
    run = await start(getattr(server, protocol), model_timeout=1.5 if fault == "silence" else 60)
    assert await run.ask() == ANSWER
    assert len(server.calls) >= 2
    assert await run.warnings() == []


@both_protocols
@pytest.mark.parametrize("fault", faults.LASTING_FAULTS)
async def test_a_lasting_fault_is_met_once(serve, start, protocol, fault):
    server = serve(faulty(answer, faults.LASTING_FAULTS[fault]))
    run = await start(getattr(server, protocol))
    assert await run.ask(numbered(1, PAGES)) == ANSWER
    learning = len(server.calls)
    assert await run.ask(numbered(2, PAGES)) == ANSWER
    assert len(server.calls) == learning + 1
    assert {call.schema for call in server.calls} == {"Facts"}


async def test_it_steps_down_from_schema_to_tool_to_prompt(serve, start):
    server = serve(faulty(answer, faults.no_tools))
    await (await start(server.variables)).ask()
    assert [call.mode for call in server.calls] == ["schema", "tool", "prompt"]
    assert "One sentence." in server.calls[-1].system


async def test_one_refused_prompt_does_not_change_how_others_are_asked(serve, start):
    server = serve(lambda call: refusal(call, 400, "No.") if "Task 1" in call.user else ANSWER)
    run = await start(server.variables)
    with pytest.raises(ModelCallError, match="400 No"):
        await run.ask(numbered(1))
    assert await run.ask(numbered(2)) == ANSWER
    assert server.calls[-1].mode == "schema"


@pytest.mark.parametrize(
    "parameter", ["temperature", "max_completion_tokens", "stream_options", "reasoning_effort"]
)
async def test_a_refused_parameter_is_left_out_from_then_on(serve, start, parameter):
    def reply(call):
        refused = refusal(call, 400, f"Unsupported parameter: '{parameter}'.")
        return refused if parameter in call.body else ANSWER

    server = serve(reply)
    run = await start(server.variables, reasoning=True)
    assert [await run.ask(numbered(n)) for n in range(2)] == [ANSWER] * 2
    assert [parameter in call.body for call in server.calls] == [True, False, False]
    assert all(call.limit and call.mode == "schema" for call in server.calls)
    assert run.budget.usage.input_tokens == server.input_tokens


async def test_a_server_that_never_streams_is_asked_for_whole_replies(serve, start):
    def reply(call):
        call.body["stream"] = False
        return ANSWER

    assert await (await start(serve(reply).variables)).ask() == ANSWER


async def test_a_window_that_is_not_stated_is_found_by_shrinking(serve, start):
    def reply(call):
        too_long = refusal(call, 400, "Bad request.", code="context_length_exceeded")
        return too_long if call.input_tokens + call.limit > 4096 else ANSWER

    server = serve(reply)
    run = await start(server.variables)
    assert await run.ask(numbered(1, PAGES * 4)) == ANSWER
    assert server.calls[-1].user.startswith(PAGES[0])
    assert server.calls[-1].user.endswith("</p>\n\nTask 1")
    assert run.models.room("worker") < 4096 * 4
    assert any("left out" in e.message for e in run.events if e.type == "notice")


@pytest.mark.parametrize(
    ("status", "code", "remedy"),
    [
        (401, None, "Check OPENAI_API_KEY"),
        (402, None, "Add credit"),
        (429, "insufficient_quota", "Add credit"),
        (404, None, "--model"),
    ],
)
async def test_a_final_fault_says_what_to_do_and_fails_fast(serve, start, status, code, remedy):
    server = serve(lambda call: refusal(call, status, f"Not with {API_KEY}.", code=code))
    run = await start(server.variables)
    for number in range(2):
        with pytest.raises(ModelUnavailableError, match=remedy) as raised:
            await run.ask(numbered(number))
        assert API_KEY not in str(raised.value)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("protocol", "remedy"), [("variables", "network"), ("ollama_variables", "ollama serve")]
)
async def test_a_stopped_server(start, protocol, remedy):
    with ModelServer(answer) as server:
        variables = getattr(server, protocol)
    with pytest.raises(ModelUnavailableError, match=remedy):
        await (await start(variables)).ask()


async def test_a_model_that_ollama_lacks(serve, start):
    server = serve(lambda call: refusal(call, 404, "model 'scripted' not found"))
    with pytest.raises(ModelUnavailableError, match="ollama pull scripted"):
        await (await start(server.ollama_variables)).ask()


async def test_without_a_system_role_the_instructions_open_the_user_message(serve, start):
    def refuse(call, answer):
        return faults.refusal(call, 400, "System role not supported") if call.system else answer

    server = serve(faulty(answer, refuse))
    await (await start(server.variables)).ask()
    refused, taken = server.calls
    assert taken.user == refused.text and taken.mode == "schema"


@pytest.mark.parametrize("fault", ["429", "500", "silence", "cut stream"])
async def test_an_outage_ends_the_run(serve, start, fault):
    server = serve(faulty(answer, faults.PASSING_FAULTS[fault]))
    run = await start(server.variables, model_timeout=0.1 if fault == "silence" else 60)
    with pytest.raises(ModelUnavailableError):
        await run.ask()
    assert len(server.calls) <= 8


async def test_a_prompt_that_always_fails_is_no_outage(serve, start):
    server = serve(faulty(answer, faults.server_error, lambda call: "Task 1" in call.user))
    run = await start(server.variables)
    with pytest.raises(ModelCallError, match="500"):
        await run.ask(numbered(1))
    assert await run.ask(numbered(2)) == ANSWER


@pytest.mark.parametrize("status", [429, 402])
async def test_retry_after_is_obeyed(serve, start, status):
    def later(call, _):
        return refusal(call, status, "Later.", headers={"Retry-After": "0.2"})

    server = serve(faulty(answer, later, first(1)))
    assert await (await start(server.variables)).ask() == ANSWER
    assert server.requests[1].started - server.requests[0].started >= 0.2


async def test_a_retry_after_of_hours_is_not_waited_for(serve, start):
    server = serve(lambda call: refusal(call, 429, "Tomorrow.", headers={"Retry-After": "86400"}))
    with pytest.raises(ModelUnavailableError, match="Tomorrow"):
        await (await start(server.variables)).ask()


@pytest.mark.parametrize(
    "body",
    [
        event("{") + b'data: {"error": {"code": 502, "message": "Provider failed"}}\n\n',
        event('{"title": "Half"}', finish_reason="error"),
        b"data: <html>\n\n",
    ],
)
async def test_an_error_inside_a_stream_is_tried_again(serve, start, body):
    server = serve(faulty(answer, lambda *_: Response(body, headers=EVENTS), first(1)))
    assert await (await start(server.variables)).ask() == ANSWER


async def test_a_slow_reply_is_not_silence(serve, start):
    def drip():
        for piece in ['{"title":', *"     ", '"Slow"}']:
            time.sleep(0.25)
            yield event(piece)
        yield event("", finish_reason="stop")

    server = serve(lambda call: Response(drip(), headers=EVENTS))
    run = await start(server.variables, model_timeout=1.5)
    assert (await run.ask())["title"] == "Slow"


async def test_an_endless_reply_is_cut(serve, start):
    server = serve(lambda call: Response(iter(lambda: event("la " * 300), None), headers=EVENTS))
    with pytest.raises(ModelCallError, match="cut off"):
        await (await start(server.variables)).ask(reply_tokens=100)


async def test_useless_output_is_asked_again_with_the_reason(serve, start):
    def needs_facts(facts):
        if not facts.facts:
            raise ValueError("it names no fact")

    server = serve(lambda call: ANSWER if "it names no fact" in call.user else {"facts": []})
    assert await (await start(server.variables)).ask(check=needs_facts) == ANSWER


async def test_asking_again_is_bounded(serve, start):
    server = serve(lambda call: "I would rather not.")
    with pytest.raises(ModelCallError, match="no usable reply"):
        await (await start(server.variables)).ask()
    assert len(server.calls) == 4


async def test_a_cut_off_reply_gets_more_room(serve, start):
    long = {"facts": ANSWER["facts"] * 10, "title": ""}
    server = serve(lambda call: long)
    run = await start(server.variables)
    assert await run.ask(reply_tokens=100) == long
    assert [call.limit for call in server.calls] == [100, 200]
    assert await run.warnings() == []


async def test_a_reply_that_stays_cut_off_is_salvaged_and_admitted(serve, start):
    many = [{"text": f"Tide {n:03} follows moons.", "passages": ["P1"]} for n in range(100)]
    server = serve(lambda call: {"facts": many})
    run = await start(server.variables)
    facts = (await run.ask(role="writer", reply_tokens=100))["facts"]
    assert len(facts) > 10 and facts == many[: len(facts)]
    assert "writer was cut off" in (await run.warnings())[0]
    assert [e.message for e in run.events if e.type == "notice"] == await run.warnings()


async def test_a_model_that_thinks_unasked_gets_room_for_it(serve, start):
    server = serve(lambda call: Output(f"<think>{'Hmm. ' * 1000}</think>{json.dumps(ANSWER)}"))
    run = await start(server.variables)
    assert [await run.ask(numbered(n), reply_tokens=100) for n in range(2)] == [ANSWER] * 2
    assert len(server.calls) == 3


@pytest.mark.parametrize(
    ("protocol", "limit", "expected"), [("variables", 3, 3), ("ollama_variables", None, 1)]
)
async def test_calls_at_once_are_limited(serve, start, protocol, limit, expected):
    running, counts = [], []

    def reply(call):
        running.append(call)
        counts.append(len(running))
        time.sleep(0.05)
        running.pop()
        return ANSWER

    run = await start(getattr(serve(reply), protocol), max_concurrent_calls=limit)
    await asyncio.gather(*(run.ask(numbered(n)) for n in range(8)))
    assert max(counts) <= expected


async def test_an_early_call_that_failed_is_no_failure_of_the_run(serve, start):
    async def early(models):
        with pytest.raises(ModelCallError):
            await models.ask("judge", numbered(1), Facts)
        ended.set()

    run, ended = await start(serve(lambda call: "Nonsense.").variables), asyncio.Event()
    run.models.start(early)
    await ended.wait()
    assert run.models.failed_calls == []
