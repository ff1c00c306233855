"""Where a run's models are set up, and refused if its caps are too small for them."""

import asyncio
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager

from llm.call_context import CallContext
from llm.client import Models
from llm.endpoint import ChatModel, Endpoint, open_endpoints
from models.errors import SettingsError
from models.settings import Settings
from models.usage import Role

_LEAST_INPUT_TOKENS, _LEAST_OUTPUT_TOKENS = 8000, 2000  # to plan, read and write a little
_LEAST_SECONDS = 5


@asynccontextmanager
async def open_models(
    context: CallContext, chat_models: Mapping[Role, ChatModel] = {}
) -> AsyncIterator[Models | None]:
    """None if the run has no model. It sends no request."""
    if endpoints := await asyncio.to_thread(_checked_endpoints, context, chat_models):
        async with aclosing(Models(endpoints, context)) as models:
            yield models
    else:
        yield None


def _checked_endpoints(
    context: CallContext, chat_models: Mapping[Role, ChatModel]
) -> dict[Role, Endpoint]:
    """It imports the model's client, so it blocks a while."""
    endpoints = open_endpoints(context.settings, context.variables, dict(chat_models))
    for first in endpoints.values():
        for endpoint in first.with_fallbacks:
            _check_caps(context.settings, endpoint)
    return endpoints


def _check_caps(settings: Settings, endpoint: Endpoint) -> None:
    def too_small(option: str, least: str) -> SettingsError:
        return SettingsError(
            f"--{option} is too small for any report by {endpoint.name}. "
            f"Give at least {least}, or use --model none."
        )

    least_tokens = _LEAST_INPUT_TOKENS + _LEAST_OUTPUT_TOKENS
    if settings.max_tokens and settings.max_tokens < least_tokens:
        raise too_small("max-tokens", str(least_tokens))
    if settings.max_time and settings.max_time < _LEAST_SECONDS:
        raise too_small("max-time", f"{_LEAST_SECONDS} seconds")
    if not settings.max_cost:
        return
    least_usd = endpoint.prices.listed(_LEAST_INPUT_TOKENS, _LEAST_OUTPUT_TOKENS)
    if least_usd is None:
        why = "Ollama states no prices" if endpoint.provider == "ollama" else "its price is unknown"
        raise SettingsError(
            f"--max-cost cannot be kept with {endpoint.name}: {why}. Use --max-tokens instead."
        )
    if settings.max_cost < least_usd:
        raise too_small("max-cost", f"{math.ceil(least_usd * 10_000) / 10_000:g}")
