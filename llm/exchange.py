"""One request to a model, and its reply."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import add_ai_message_chunks
from pydantic import BaseModel

from llm.dialects import RequestOptions, bind_shape
from llm.failures import BrokenStreamError, is_output_limit
from llm.parsing import is_looping
from llm.schemas import CompactSchema
from models.errors import RunError
from models.report import StopReason

_FINISH_KEYS = ("finish_reason", "done_reason", "stop_reason", "status")
_OUT_OF_ROOM = ("length", "max_tokens", "incomplete", "model_context_window_exceeded")
_CACHE_WRITES = ("cache_creation", "ephemeral_5m_input_tokens")
_MOST_CHARS_PER_TOKEN = 16


class ModelReply(BaseModel):
    """A finished reply, as the journal keeps it."""

    text: str
    out_of_room: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    newly_cached_tokens: int = 0
    usd: float | None = None  # the provider's own figure
    cap: StopReason = ""  # the cap that cost the prompt some material
    window: int = 0  # the window that did so, in tokens


async def exchange(
    model: BaseChatModel,
    messages: list[BaseMessage],
    options: RequestOptions,
    shape: CompactSchema | None,
    *,
    reply_tokens: int,
    silence: float,
    on_text: Callable[[str], None] | None = None,
) -> ModelReply:
    """The caller's callbacks and tags reach the model through LangChain's context.

    `on_text` gets the reply so far, whenever an object in it may have closed.
    """
    tap, dialect = _CostRecorder(getattr(model, "async_client", None)), options.dialect
    if dialect == "openai":
        model = model.model_copy(update={"async_client": tap})
    stream = cast("AsyncGenerator[AIMessage]", bind_shape(model, options, shape).astream(messages))
    chunks: list[AIMessage] = []
    pieces: list[str] = []
    chars_left = reply_tokens * _MOST_CHARS_PER_TOKEN  # for a server that ignores the limit
    is_local = dialect == "ollama"  # slow, and with no bill to wait for
    try:
        async with asyncio.timeout(silence) as timer, aclosing(stream):
            async for chunk in stream:
                timer.reschedule(asyncio.get_running_loop().time() + silence)
                chunks.append(chunk)
                pieces.append(_text(chunk))
                chars_left -= max(1, len(pieces[-1]))
                if on_text and "}" in pieces[-1]:
                    on_text("".join(pieces))
                if is_local and len(chunks) % 20 == 0 and is_looping(_joined(pieces)):
                    chars_left = -1
                if chars_left < 0:
                    break
    except Exception as error:
        if is_output_limit(error):
            return ModelReply(text=_joined(pieces), out_of_room=True, output_tokens=reply_tokens)
        if chunks and not isinstance(error, RunError):
            raise BrokenStreamError from error
        raise
    streamed = [chunk for chunk in chunks if isinstance(chunk, AIMessageChunk)]
    message = add_ai_message_chunks(*streamed) if streamed else chunks[0]
    facts = message.response_metadata
    finish = next((str(facts[key]).lower() for key in _FINISH_KEYS if facts.get(key)), "")
    unfinished = streamed and dialect and not finish and not message.usage_metadata
    if finish == "error" or (unfinished and chars_left >= 0):
        raise BrokenStreamError("its reply broke off")
    # Some servers repeat a running total in every chunk, which LangChain would add up.
    counted = [chunk for chunk in chunks if chunk.usage_metadata]
    last = counted[-1] if counted and dialect == "openai" else message
    usage: dict[str, Any] = dict(last.usage_metadata or {})
    cost = (tap.usage or facts.get("token_usage") or {}).get("cost")
    details = usage.get("input_token_details", {})
    return ModelReply(
        text=_text(message).encode(errors="replace").decode(),
        out_of_room=finish.startswith(_OUT_OF_ROOM) or chars_left < 0,
        input_tokens=usage.get("input_tokens", 0),
        output_tokens=usage.get("output_tokens", 0),
        cached_tokens=details.get("cache_read", 0),
        newly_cached_tokens=sum(details.get(key, 0) for key in _CACHE_WRITES),
        usd=cost if isinstance(cost, int | float) and cost >= 0 else None,
    )


def _joined(pieces: list[str]) -> str:
    return "".join(pieces).encode(errors="replace").decode()


def _text(message: AIMessage) -> str:
    """The arguments of its tool call as they were written, or else its text."""
    if isinstance(message, AIMessageChunk):
        written = [call["args"] for call in message.tool_call_chunks]
    else:
        written = [json.dumps(call["args"]) for call in message.tool_calls]
        written += [call["args"] for call in message.invalid_tool_calls]
    return next(filter(None, written), str(message.text))


class _CostRecorder:
    """Stands in for OpenAI's completions client, to keep the cost that LangChain drops."""

    def __init__(self, completions: Any) -> None:
        self._completions = completions
        self.usage: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._completions, name)

    async def create(self, **payload: Any) -> Any:
        return self._open(await self._completions.create(**payload))

    @asynccontextmanager
    async def _open(self, stream: Any) -> AsyncIterator[AsyncIterator[Any]]:
        async with stream:
            yield self._read(stream)

    async def _read(self, stream: Any) -> AsyncIterator[Any]:
        async for chunk in stream:
            self.usage = dict(chunk.usage or self.usage)
            yield chunk
