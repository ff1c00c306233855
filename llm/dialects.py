"""How each kind of chat model is told the schema, the reply's limit and the temperature."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable

from llm.schemas import CompactSchema
from models.model_spec import REASONING_TOKENS

Dialect = Literal["openai", "ollama", "anthropic", "google_genai", ""]
Mode = Literal["schema", "tool", "prompt"]

# Told apart by a field, since importing their classes is slow and some are extras.
_MARKS: dict[str, Dialect] = {
    "root_async_client": "openai",
    "num_ctx": "ollama",
    "anthropic_api_key": "anthropic",
    "response_mime_type": "google_genai",
}
_LEAST_THINKING = 1024
_NO_SYSTEM_ROLE = re.compile(r"system.(role|message)|'system'|roles must alternate|developer instr")


def dialect_of(model: BaseChatModel) -> Dialect:
    return next((dialect for mark, dialect in _MARKS.items() if hasattr(model, mark)), "")


def name_of(model: BaseChatModel) -> str:
    name = getattr(model, "model_name", None) or getattr(model, "model", None)
    return name if isinstance(name, str) else type(model).__name__


@dataclass(frozen=True)
class RequestOptions:
    """A way of asking. It gets plainer as a server refuses parts of it."""

    modes: tuple[Mode, ...]  # the first is in use
    shows_schema: bool = False
    temperature: bool = True
    reasoning: bool = True
    streams: bool = True
    system_role: bool = True
    old_limit_name: bool = False
    most_reply_tokens: int = 32_000

    @classmethod
    def first_for(cls, model: BaseChatModel) -> Self:
        match dialect_of(model):
            case "openai":  # other makers' servers may ignore max_completion_tokens silently
                own = re.match(r"(ft:)?(gpt-\d|o\d|chatgpt)", name_of(model))
                return cls(("schema", "tool", "prompt"), old_limit_name=not own)
            case "ollama":
                return cls(("schema", "prompt"), shows_schema=True)
            case "google_genai":
                return cls(("schema", "prompt"))
        # Anthropic's schema mode takes no free-form objects, and thinking allows no forced tool.
        return cls(("prompt",) if getattr(model, "thinking", None) else ("tool", "prompt"))

    @property
    def mode(self) -> Mode:
        return self.modes[0]

    def after_refusal(self, details: str, reply_tokens: int) -> Self | None:
        """The next way to try, going by the error's words. None when none is left."""
        names_limit = re.search(r"max_(completion_|output_)?tokens", details)
        if self.temperature and "temperature" in details:
            return replace(self, temperature=False)
        if self.reasoning and re.search("reasoning|thinking", details):
            return replace(self, reasoning=False)
        if self.streams and re.search(r"\bstream|no generation chunks", details):
            return replace(self, streams=False)
        if self.system_role and _NO_SYSTEM_ROLE.search(details):
            return replace(self, system_role=False)
        if names_limit and re.search(r"too large|at most|less than|maximum|range", details):
            return replace(self, most_reply_tokens=reply_tokens // 2)
        if names_limit:
            return replace(self, old_limit_name=not self.old_limit_name)
        return replace(self, modes=self.modes[1:]) if self.modes[1:] else None


def configure(
    model: BaseChatModel, options: RequestOptions, reply_tokens: int, window: int
) -> BaseChatModel:
    """A copy of `model` for one request. It shares the original's connections."""
    changes: dict[str, Any] = {"stream_chunk_timeout": None}  # silence is timed for all alike
    for field in ("max_tokens", "max_output_tokens", "num_predict"):
        own = getattr(model, field, None) or 0
        changes[field] = min(own, reply_tokens) if own > 0 else reply_tokens
    changes["num_ctx"] = window
    if not options.temperature:
        changes["temperature"] = None
    if not options.streams:
        changes["disable_streaming"] = True
    if not options.reasoning:
        changes |= dict.fromkeys(["reasoning", "reasoning_effort", "thinking", "thinking_budget"])
    # A budget for thinking must leave room for the answer.
    thinking = min(REASONING_TOKENS, reply_tokens * 5 // 6) if options.reasoning else 0
    if "budget_tokens" in (getattr(model, "thinking", None) or {}):
        enabled = {"type": "enabled", "budget_tokens": thinking}
        changes["thinking"] = enabled if thinking >= _LEAST_THINKING else None
    if dialect_of(model) == "openai":
        changes |= _openai_changes(model, options, changes["max_tokens"], thinking)
    fields = type(model).model_fields
    return model.model_copy(update={k: value for k, value in changes.items() if k in fields})


def _openai_changes(
    model: Any, options: RequestOptions, limit: int, thinking: int
) -> dict[str, Any]:
    client = model.root_async_client.with_options(max_retries=0)  # a retry must be reserved for
    body = dict(model.extra_body or {})
    if budget := body.get("reasoning", {}).get("max_tokens"):
        del body["reasoning"]
        if thinking >= _LEAST_THINKING:
            body["reasoning"] = {"max_tokens": min(budget, thinking)}
    if options.old_limit_name:
        body["max_tokens"] = limit
    return {
        "root_async_client": client,
        "async_client": client.chat.completions,
        "extra_body": body,
        "max_tokens": None if options.old_limit_name else limit,
        "stream_usage": True,
    }


def bind_shape(
    model: BaseChatModel, mode: Mode, shape: CompactSchema | None
) -> Runnable[LanguageModelInput, AIMessage]:
    if shape is None or mode == "prompt":
        return model
    if mode == "tool":
        tool = {"name": shape.name, "description": "Give your reply.", "parameters": shape.schema}
        return model.bind_tools([{"type": "function", "function": tool}], tool_choice=shape.name)
    match dialect_of(model):
        case "ollama":
            return model.bind(format=shape.grammar)
        case "google_genai":
            return model.bind(
                response_mime_type="application/json", response_json_schema=shape.schema
            )
    # As a plain argument it would bring in the SDK's own parser, which drops a cut-off reply.
    wanted = {"type": "json_schema", "json_schema": {"name": shape.name, "schema": shape.schema}}
    return model.bind(extra_body=getattr(model, "extra_body", {}) | {"response_format": wanted})
