"""What goes wrong with models. A fault turns a call and its right answer into what is sent."""

import itertools
import json
import random

from tests.servers.loopback import Response
from tests.servers.model import Output

SMALL_WINDOW = 4096
THOUGHT = "Let me think about {what} the user wants."


def faulty(reply, fault, when=lambda call: True):
    """The `reply` of a `ModelServer`, with `fault` in the calls that `when` picks."""
    return lambda call: fault(call, reply(call)) if when(call) else reply(call)


def first(count):
    calls = itertools.count()
    return lambda call: next(calls) < count


def sometimes(share, seed):
    chance = random.Random(seed)
    return lambda call: chance.random() < share


def refusal(call, status, message, *, code=None, headers=None):
    """An error in the shape of the protocol that `call` speaks."""
    error = message if call.ollama else {"message": message, "code": code}
    return Response({"error": error}, status, headers or {})


def rate_limit(call, answer):
    return refusal(call, 429, "Rate limit reached.", headers={"Retry-After": "0"})


def server_error(call, answer):
    return refusal(call, 500, "The server had an error.")


def no_credit(call, answer):
    return refusal(call, 402, "Insufficient credits.")


def silence(call, answer):
    return Response(status=504, delay=3600)


def cut_stream(call, answer):
    output = Output.of(call, answer)
    return Output(output.text[: len(output.text) // 2], output.as_tool_call, finish=None)


def empty_content(call, answer):
    return ""


def truncated_json(call, answer):
    """Half an answer from a server that calls it whole."""
    output = cut_stream(call, answer)
    return Output(output.text, output.as_tool_call)


def fenced_json(call, answer):
    return f"Here is the result:\n```json\n{json.dumps(answer, indent=1)}\n```\nAnything else?"


def thinking_text(call, answer):
    return f"<think>{THOUGHT}</think>\n{Output.of(call, answer).text}"


def no_schema_mode(call, answer):
    if call.mode == "schema":
        return refusal(call, 400, "This model does not support response_format json_schema.")
    return answer


def no_tools(call, answer):
    """A server with neither schema mode nor tools."""
    if call.mode == "tool":
        return refusal(call, 400, "This model does not support tools.")
    return no_schema_mode(call, answer)


def small_window(call, answer):
    wanted = call.input_tokens + (call.limit or 0)
    if wanted <= SMALL_WINDOW:
        return answer
    message = (
        f"This model's maximum context length is {SMALL_WINDOW} tokens. "
        f"However, you requested {wanted} tokens."
    )
    return refusal(call, 400, message, code="context_length_exceeded")


# These strike some calls; a run cannot finish if they strike all.
PASSING_FAULTS = {
    "429": rate_limit,
    "500": server_error,
    "silence": silence,
    "cut stream": cut_stream,
    "empty content": empty_content,
    "truncated JSON": truncated_json,
}
# These are how a server is, and strike every call.
LASTING_FAULTS = {
    "fenced JSON": fenced_json,
    "thinking text": thinking_text,
    "no schema mode": no_schema_mode,
    "no tools": no_tools,
    "4,096-token window": small_window,
}
