"""A scripted model on loopback, speaking OpenAI's chat completions and Ollama's /api/chat."""

import json
import re
import threading
import time
from dataclasses import dataclass

from tests.servers.loopback import Request, Response, Server

MODEL = "gpt-4.1-mini"  # a name with a known price
API_KEY = "sk-loopback-model-key"
CHARS_PER_TOKEN = 4
_CHARS_PER_CHUNK = 200
_TOKENS_PER_PACED_CHUNK = 5
_SCHEMA_IN_PROMPT = re.compile(r"JSON Schema, named (\S+):\n")


def count_tokens(text):
    return -(-len(text) // CHARS_PER_TOKEN)


@dataclass
class Call:
    """One request to the model."""

    request: Request
    body: dict

    @property
    def ollama(self):
        return self.request.path == "/api/chat"

    @property
    def mode(self):
        """How the answer was asked for: "schema", "tool" or "prompt"."""
        if self.body.get("response_format") or self.body.get("format"):
            return "schema"
        return "tool" if self.body.get("tools") else "prompt"

    @property
    def schema(self):
        """The schema's name, or "" if the call wants plain text."""
        if named := self.body.get("response_format", {}).get("json_schema"):
            return named["name"]
        if self.mode == "tool":
            return self.body["tools"][0]["function"]["name"]
        in_prompt = _SCHEMA_IN_PROMPT.search(self.system)
        return in_prompt[1] if in_prompt else ""

    @property
    def enforced(self):
        """The schema that the server is to hold the reply to, or {}."""
        named = self.body.get("response_format", {}).get("json_schema", {})
        return named.get("schema") or self.body.get("format") or {}

    @property
    def system(self):
        return self._said_by("system", "developer")

    @property
    def user(self):
        return self._said_by("user")

    @property
    def text(self):
        return self._said_by("system", "developer", "user", "assistant", "tool")

    @property
    def limit(self):
        """The most tokens that the reply may have, or None."""
        limit = self.body.get("max_completion_tokens") or self.body.get("max_tokens")
        return limit or self.body.get("options", {}).get("num_predict")

    @property
    def input_tokens(self):
        shape = self.body.get("response_format") or self.body.get("tools")
        return count_tokens(self.text + (json.dumps(shape) if shape else ""))

    def _said_by(self, *roles):
        contents = [m.get("content") or "" for m in self.body["messages"] if m["role"] in roles]
        return "\n\n".join(
            text if isinstance(text, str) else "".join(block.get("text", "") for block in text)
            for text in contents
        )


@dataclass
class Output:
    """What the model says. With `finish=None` the stream breaks off."""

    text: str
    as_tool_call: bool = False
    finish: str | None = "stop"

    @classmethod
    def of(cls, call, answer):
        if isinstance(answer, cls):
            return answer
        if isinstance(answer, str):
            return cls(answer)
        return cls(json.dumps(answer, ensure_ascii=False), as_tool_call=call.mode == "tool")


class ModelServer(Server):
    """`reply(call)` gives a dict (the structured answer), a str, an `Output` or a `Response`.

    `cost` is the price of each call in dollars, reported as OpenRouter does. With
    `per_token`, in seconds, the reply is written at that pace, and a stream comes in small pieces.
    """

    def __init__(self, reply, *, delay=0, cost=None, per_token=0):
        super().__init__()
        self.reply, self.delay, self.cost, self.per_token = reply, delay, cost, per_token
        self.calls = []
        self.input_tokens = self.output_tokens = 0
        self._counting = threading.Lock()

    @property
    def variables(self):
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": API_KEY,
            "RESEARCH_MODEL": f"openai:{MODEL}",
        }

    @property
    def ollama_variables(self):
        return {"OLLAMA_BASE_URL": self.url, "RESEARCH_MODEL": "ollama:scripted"}

    def respond(self, request):
        if not request.path.endswith(("/chat/completions", "/api/chat")):
            return Response({"error": {"message": "No such route."}}, status=404)
        call = Call(request, request.json)
        self.calls.append(call)
        answer = self.reply(call)
        if isinstance(answer, Response):
            return answer
        output = Output.of(call, as_a_grammar_allows(call.enforced, answer))
        if call.limit and count_tokens(output.text) > call.limit:
            kept = output.text[: call.limit * CHARS_PER_TOKEN]
            output = Output(kept, output.as_tool_call, "length")
        with self._counting:
            self.input_tokens += call.input_tokens
            self.output_tokens += count_tokens(output.text)
        is_paced = self.per_token and call.body.get("stream") and not call.ollama
        size = CHARS_PER_TOKEN * _TOKENS_PER_PACED_CHUNK if is_paced else _CHARS_PER_CHUNK
        response = _ollama(call, output) if call.ollama else _openai(call, output, self.cost, size)
        seconds = self.per_token * count_tokens(output.text)
        response.delay = self.delay + (0 if is_paced else seconds)
        if is_paced:
            response.body = _paced(response.body, seconds)
        return response


def as_a_grammar_allows(schema, value):
    """Ollama and llama.cpp read the empty schema as "an object", and allow nothing else there."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, list):
        return [as_a_grammar_allows(schema.get("items"), item) for item in value]
    if not isinstance(value, dict):
        return value
    named, others = schema.get("properties", {}), schema.get("additionalProperties")
    parts = {name: named.get(name, others) for name in value}
    return {
        name: {}
        if part == {} and not isinstance(value[name], dict)
        else as_a_grammar_allows(part, value[name])
        for name, part in parts.items()
    }


def _pieces(text, size=_CHARS_PER_CHUNK):
    return [text[at : at + size] for at in range(0, len(text), size)]


def streamed_until(call, answer, words, wait):
    """A stream that stops just before `words`, and goes on once `wait` has returned."""
    output = Output.of(call, answer)
    response = _openai(call, output, None, size=1)
    events = [f"{event}\n\n".encode() for event in response.body.split("\n\n")[:-1]]
    stop = output.text.index(words) + 1

    def body():
        yield b"".join(events[:stop])
        wait()
        yield b"".join(events[stop:])

    return Response(body(), headers=response.headers)


def _paced(stream, seconds):
    events, started = stream.split("\n\n")[:-1], time.monotonic()
    for number, event in enumerate(events, 1):
        time.sleep(max(started + seconds * number / len(events) - time.monotonic(), 0))
        yield f"{event}\n\n".encode()


def _openai(call, output, cost, size=_CHARS_PER_CHUNK):
    usage = {"prompt_tokens": call.input_tokens, "completion_tokens": count_tokens(output.text)}
    usage["total_tokens"] = sum(usage.values())
    if cost is not None:
        usage["cost"] = cost
    finish = "tool_calls" if output.as_tool_call and output.finish == "stop" else output.finish
    head = {"id": "chatcmpl-1", "created": 0, "model": call.body["model"]}

    def message(text, first=True):
        role = {"role": "assistant"} if first else {}
        if not output.as_tool_call:
            return role | {"content": text}
        function = {"arguments": text} | ({"name": call.schema} if first else {})
        named = {"id": "call_1", "type": "function"} if first else {}
        return role | {"content": None, "tool_calls": [{"index": 0, "function": function} | named]}

    if not call.body.get("stream"):
        choice = {"index": 0, "message": message(output.text), "finish_reason": finish}
        whole = head | {"object": "chat.completion", "choices": [choice], "usage": usage}
        return Response(whole if finish else iter([json.dumps(whole).encode()[:100]]))

    deltas = [message(""), *(message(piece, first=False) for piece in _pieces(output.text, size))]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    if finish:
        chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
        if call.body.get("stream_options", {}).get("include_usage"):
            chunks.append({"choices": [], "usage": usage})
    events = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    body = "".join(f"data: {event}\n\n" for event in events + ["[DONE]"] * bool(finish))
    return Response(body, headers={"Content-Type": "text/event-stream"})


def _ollama(call, output):
    def line(content, **rest):
        message = {"role": "assistant", "content": content}
        return json.dumps({"model": call.body["model"], "message": message} | rest) + "\n"

    streamed = call.body.get("stream", True)
    lines = [line(piece, done=False) for piece in _pieces(output.text) if streamed]
    if output.finish:
        counts = {"prompt_eval_count": call.input_tokens, "eval_count": count_tokens(output.text)}
        last = "" if streamed else output.text
        lines.append(line(last, done=True, done_reason=output.finish, **counts))
    return Response("".join(lines), headers={"Content-Type": "application/x-ndjson"})
