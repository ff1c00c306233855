"""How each kind of chat model is told the schema, the reply's limit and the temperature."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable

from llm.schemas import CompactSchema
from models.model_spec import REASONING_TOKENS, Provider

Dialect = Literal["openai", "ollama", "anthropic", "google_genai", ""]
Mode = Literal["schema", "tool", "prompt"]

# By name, since importing the classes is slow and some are extras.
_PROVIDERS_BY_CLASS: dict[str, Provider] = {
    "AzureChatOpenAI": "azure_openai",
    "BaseChatOpenAI": "openai",
    "ChatOllama": "ollama",
    "ChatAnthropic": "anthropic",
    "ChatGoogleGenerativeAI": "google_genai",
}
_LEAST_THINKING = 1024
_NO_SYSTEM_ROLE = re.compile(r"system.(role|message)|'system'|roles must alternate|developer instr")


def provider_by_class(model: BaseChatModel) -> Provider | None:
    """For a model that the user made."""
    known = (_PROVIDERS_BY_CLASS.get(each.__name__) for each in type(model).__mro__)
    return next(filter(None, known), None)


def dialect_of(provider: Provider | None) -> Dialect:
    if provider == "openrouter" or provider == "azure_openai":
        return "openai"
    return provider or ""


def name_of(model: BaseChatModel) -> str:
    name = getattr(model, "model_name", None) or getattr(model, "model", None)
    return name if isinstance(name, str) else type(model).__name__


@dataclass(frozen=True)
class RequestOptions:
    """A way of asking. It gets plainer as a server refuses parts of it."""

    dialect: Dialect
    modes: tuple[Mode, ...]  # the first is in use
    hides_schema: bool = False  # the server enforces a schema that its model never sees
    temperature: bool = True
    reasoning: bool = True
    streams: bool = True
    system_role: bool = True
    old_limit_name: bool = False
    marks_cache: bool = False
    most_reply_tokens: int = 32_000

    @classmethod
    def first_for(cls, model: BaseChatModel, provider: Provider | None) -> Self:
        dialect, name = dialect_of(provider), name_of(model)
        if dialect == "ollama":
            return cls(dialect, ("schema", "prompt"), hides_schema=True)
        if dialect == "google_genai":
            return cls(dialect, ("schema", "prompt"))
        body = getattr(model, "extra_body", None) or {}
        # A forced tool call and thinking exclude each other, and OpenRouter drops the thinking.
        thinks = getattr(model, "thinking", None) or body.get("reasoning")
        modes: tuple[Mode, ...] = ("prompt",) if thinks else ("tool", "prompt")
        if dialect != "openai":
            return cls(dialect, modes, marks_cache=dialect == "anthropic")
        is_claude = "claude" in name.lower()
        if not is_claude:  # whose schema mode takes no bounds or free-form objects
            modes = ("schema", *modes)
        if provider == "azure_openai" or re.match(r"(ft:)?(gpt-\d|o\d|chatgpt)", name):
            return cls(dialect, modes)
        # Other makers' servers may ignore max_completion_tokens silently.
        hides_schema = not re.match(r"openai/(gpt-|o)\d|google/gemini", name)
        marks_cache = is_claude and provider == "openrouter"
        return cls(dialect, modes, hides_schema, old_limit_name=True, marks_cache=marks_cache)

    @property
    def shows_schema(self) -> bool:
        return self.mode == "prompt" or (self.mode == "schema" and self.hides_schema)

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
        if self.marks_cache and "cache_control" in details:
            return replace(self, marks_cache=False)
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
    if options.dialect == "openai":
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
    model: BaseChatModel, options: RequestOptions, shape: CompactSchema | None
) -> Runnable[LanguageModelInput, AIMessage]:
    if shape is None or options.mode == "prompt":
        return model
    if options.mode == "tool":
        tool = {"name": shape.name, "description": "Give your reply.", "parameters": shape.schema}
        return model.bind_tools([{"type": "function", "function": tool}], tool_choice=shape.name)
    match options.dialect:
        case "ollama":
            return model.bind(format=shape.grammar)
        case "google_genai":
            return model.bind(
                response_mime_type="application/json", response_json_schema=shape.schema
            )
    # As a plain argument it would bring in the SDK's own parser, which drops a cut-off reply.
    wanted = {"type": "json_schema", "json_schema": {"name": shape.name, "schema": shape.schema}}
    return model.bind(extra_body=getattr(model, "extra_body", {}) | {"response_format": wanted})
