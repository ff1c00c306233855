"""One model, and what a run has learnt about it."""

import asyncio
import inspect
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.runnables import Runnable

from environment.secrets import redact
from environment.variables import Variables, export_dotenv
from llm.dialects import RequestOptions, dialect_of, name_of, provider_by_class
from llm.prices import Prices
from llm.unwrapping import Candidate, unwrap
from models.errors import SettingsError
from models.model_spec import REASONING_TOKENS, ModelSpec, Provider, default_model
from models.settings import NO_MODEL, Settings
from models.usage import Role

ROLES: tuple[Role, ...] = ("planner", "worker", "evaluator", "writer", "judge")
_UNASKED_THINKING_TOKENS = 2048
_USUAL_WINDOW = 128_000  # if it is too large, the server says so
_OLLAMA_WINDOW = 8192

ChatModel = Runnable[LanguageModelInput, Any]  # a chat model, or one of LangChain's wrappers of it
Maker = Callable[[float | None], BaseChatModel]


class Fallback(NamedTuple):
    endpoint: "Endpoint"
    after_attempts: int
    errors: tuple[type[BaseException], ...]


class Endpoint:
    """`make` gives the model at a temperature. None asks for the model as it is.

    `named` is the provider in the model's id. A model with an id is ours to close.
    """

    def __init__(self, make: Maker, settings: Settings, named: Provider | None = None) -> None:
        self.model = cache(make)
        self._owned = named is not None
        self._model = cast("Any", self.model(settings.temperature))
        self.name = name_of(self._model)
        self.base_url = _base_url(self._model)
        provider = _provider(self._model, named)
        self.provider: str = provider or ""
        routed = provider == "openrouter"  # its prices hold behind a gateway too
        self.prices = Prices(self.provider, self.name, None if routed else self.base_url)
        self.options = RequestOptions.first_for(self._model, provider)
        local = self.provider == "ollama"
        profile = self._model.profile or {}
        self.window: int = (
            settings.context_window
            or (local and (self._model.num_ctx or _OLLAMA_WINDOW))
            or profile.get("max_input_tokens", _USUAL_WINDOW)
        )
        thinks = self._model.reasoning if local else profile.get("reasoning_output")
        if not profile and provider in ("openrouter", "azure_openai"):
            # The name tells nothing, and room that goes unused is free. Claude thinks when asked.
            thinks = "claude" not in self.name or "thinking" in self.name
        self.thinking_tokens = _UNASKED_THINKING_TOKENS if thinks else 0
        if settings.reasoning:
            self.thinking_tokens = REASONING_TOKENS
        # On a CPU, Ollama can take minutes to load a model and read a prompt.
        self.silence = settings.model_timeout or (900 if local else 120)
        self.most_at_once = settings.max_concurrent_calls or (1 if local else 16)
        self.slots = asyncio.Semaphore(self.most_at_once)
        self.answers = 0
        self.down = ""  # why the model failed for good
        self.paused_until = 0.0  # by the monotonic clock
        self.fallback: Fallback | None = None
        self._window_unchecked = local

    @property
    def with_fallbacks(self) -> list["Endpoint"]:
        return [self, *(self.fallback.endpoint.with_fallbacks if self.fallback else [])]

    def fallback_after(self, error: BaseException) -> Fallback | None:
        return self.fallback if self.fallback and isinstance(error, self.fallback.errors) else None

    def allow_more_thinking_than(self, tokens: int) -> None:
        more = min(max(2 * tokens, _UNASKED_THINKING_TOKENS), REASONING_TOKENS)
        self.thinking_tokens = max(self.thinking_tokens, more)

    async def end_of_pause(self) -> None:
        while (wait := self.paused_until - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(wait)  # it may be made longer meanwhile

    async def check_window(self) -> None:
        """Ollama cuts a prompt to the window that a model was trained for, and says nothing."""
        if not self._window_unchecked:
            return
        with suppress(Exception):  # the call that follows meets the same fault, and reports it
            async with asyncio.timeout(min(self.silence, 10)):
                facts = (await self._model._async_client.show(self.name)).modelinfo
            self.window = min(self.window, facts[f"{facts['general.architecture']}.context_length"])
        self._window_unchecked = False

    async def aclose(self) -> None:
        if not self._owned:
            return
        if self.provider == "ollama":
            await self._model._async_client.close()
        elif self.provider == "google_genai":
            await self._model.async_client.aclose()
        elif client := getattr(self._model, "http_async_client", None):
            await client.aclose()


def open_endpoints(
    settings: Settings, variables: Variables, given: dict[Role, ChatModel]
) -> dict[Role, Endpoint]:
    """Each role's model. Roles with the same model share one, and a run with none has none."""
    from utils import get_llm  # looked up now, since a user may have replaced it

    if settings.model == NO_MODEL:
        return {}
    replaced = "spec" not in inspect.signature(get_llm).parameters
    named = [settings.model_for(role) for role in ROLES]
    usual = default_model(variables) or next((n for n in named if n and n != NO_MODEL), None)
    shared: dict[object, Endpoint] = {}
    endpoints: dict[Role, Endpoint] = {}
    for role, model_id in zip(ROLES, named, strict=True):
        if model_id == NO_MODEL and role == "judge":
            continue
        if model_id == NO_MODEL:
            raise SettingsError(f"Only the judge can go without a model, not the {role}.")
        source = given.get(role) or (get_llm if replaced else model_id or usual)
        if source := source or next(iter(given.values()), None):
            key = source if isinstance(source, str) else id(source)
            shared[key] = endpoints[role] = shared.get(key) or _open(source, settings, variables)
    slots: dict[str, asyncio.Semaphore] = {}
    for endpoint in (each for first in shared.values() for each in first.with_fallbacks):
        endpoint.slots = slots.setdefault(endpoint.base_url or endpoint.provider, endpoint.slots)
    return endpoints


def _open(
    source: str | ChatModel | Callable[[float], ChatModel], settings: Settings, variables: Variables
) -> Endpoint:
    from utils import get_llm

    if isinstance(source, str):
        spec = ModelSpec.of(source, settings, variables)
        candidates = unwrap(get_llm(settings.temperature or 0, spec=spec))
        endpoint, model = _chain(partial(_all_at, candidates), settings, spec), candidates[0].model
        takes_temperature = getattr(model, "temperature", None) is not None and (
            (model.profile or {}).get("temperature", True)
        )
        endpoint.options = replace(endpoint.options, temperature=takes_temperature)
        return endpoint
    if isinstance(source, Runnable):
        return _chain(partial(_all_at, unwrap(source)), settings)
    export_dotenv()  # the user's own client looks for its key in the environment
    try:
        return _chain(cache(lambda temperature: unwrap(source(temperature or 0))), settings)
    except Exception as error:
        cause = redact(f"{type(error).__name__}: {error}", variables)
        raise SettingsError(f"Your get_llm could not make a model. {cause}") from error


def _chain(
    make: Callable[[float | None], list[Candidate]],
    settings: Settings,
    spec: ModelSpec | None = None,
) -> Endpoint:
    """The first candidate's endpoint, which leads to the others'."""

    def model(place: int, temperature: float | None) -> BaseChatModel:
        return make(temperature)[place].model

    candidates = make(settings.temperature)
    endpoints = [
        Endpoint(partial(model, place), settings, spec.provider if spec and not place else None)
        for place in range(len(candidates))
    ]
    for candidate, (endpoint, following) in zip(candidates, pairwise(endpoints), strict=False):
        endpoint.fallback = Fallback(following, candidate.attempts, candidate.falls_back_on)
    return endpoints[0]


def _provider(model: BaseChatModel, named: Provider | None) -> Provider | None:
    by_class = provider_by_class(model)
    if named and dialect_of(named) == dialect_of(by_class):  # an edited get_llm may make another
        return named
    return "openrouter" if by_class == "openai" and "openrouter" in _base_url(model) else by_class


def _all_at(candidates: list[Candidate], temperature: float | None) -> list[Candidate]:
    return [each._replace(model=_at(each.model, temperature)) for each in candidates]


def _at(model: BaseChatModel, temperature: float | None) -> BaseChatModel:
    if temperature is None or "temperature" not in type(model).model_fields:
        return model
    return model.model_copy(update={"temperature": temperature})


def _base_url(model: object) -> str:
    client = getattr(model, "root_async_client", model)
    url = urlsplit(str(getattr(client, "base_url", None) or ""))
    return url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl().rstrip("/")
