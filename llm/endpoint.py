"""One model, and what a run has learnt about it."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel

from environment.secrets import redact
from environment.variables import Variables, export_dotenv
from llm.dialects import RequestOptions, dialect_of, name_of
from llm.prices import Prices
from models.errors import SettingsError
from models.model_spec import REASONING_TOKENS, ModelSpec, default_model
from models.settings import NO_MODEL, Settings
from models.usage import Role

ROLES: tuple[Role, ...] = ("planner", "worker", "evaluator", "writer", "judge")
UNASKED_THINKING_TOKENS = 2048
_USUAL_WINDOW = 128_000  # if it is too large, the server says so
_OLLAMA_WINDOW = 8192

Maker = Callable[[float | None], BaseChatModel]


class Endpoint:
    """`make` gives the model at a temperature. None asks for the model as it is."""

    def __init__(self, make: Maker, settings: Settings, *, owned: bool = False) -> None:
        self._make, self._owned = make, owned
        self._made: dict[float | None, BaseChatModel] = {}
        self._model = cast("Any", self.model(settings.temperature))
        self.name = name_of(self._model)
        self.base_url = _base_url(self._model)
        self.provider: str = dialect_of(self._model)
        if self.provider == "openai" and "openrouter" in self.base_url:
            self.provider = "openrouter"
        self.prices = Prices(self.provider, self.name, self.base_url)
        self.options = RequestOptions.first_for(self._model)
        local = self.provider == "ollama"
        profile = self._model.profile or {}
        self.window: int = (
            settings.context_window
            or (local and (self._model.num_ctx or _OLLAMA_WINDOW))
            or profile.get("max_input_tokens", _USUAL_WINDOW)
        )
        thinks = self._model.reasoning if local else profile.get("reasoning_output")
        self.thinking_tokens = UNASKED_THINKING_TOKENS if thinks else 0
        if settings.reasoning:
            self.thinking_tokens = REASONING_TOKENS
        # On a CPU, Ollama can take minutes to load a model and read a prompt.
        self.silence = settings.model_timeout or (900 if local else 120)
        self.slots = asyncio.Semaphore(settings.max_concurrent_calls or (1 if local else 16))
        self.answers = 0
        self.down = ""  # why the model failed for good
        self._window_unchecked = local

    def model(self, temperature: float | None) -> BaseChatModel:
        if temperature not in self._made:
            self._made[temperature] = self._make(temperature)
        return self._made[temperature]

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
    settings: Settings, variables: Variables, given: dict[Role, BaseChatModel]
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
    for endpoint in shared.values():
        endpoint.slots = slots.setdefault(endpoint.base_url or endpoint.provider, endpoint.slots)
    return endpoints


def _open(
    source: str | BaseChatModel | Maker, settings: Settings, variables: Variables
) -> Endpoint:
    from utils import get_llm

    if isinstance(source, BaseChatModel):
        return Endpoint(lambda temperature: _at(source, temperature), settings)
    if not isinstance(source, str):
        export_dotenv()  # the user's own client looks for its key in the environment
        try:
            return Endpoint(lambda temperature: source(temperature or 0), settings)
        except Exception as error:
            cause = redact(f"{type(error).__name__}: {error}", variables)
            raise SettingsError(f"Your get_llm could not make a model. {cause}") from error
    spec = ModelSpec.of(source, settings, variables)
    model = get_llm(settings.temperature or 0, spec=spec)
    takes_temperature = getattr(model, "temperature", None) is not None and (
        (model.profile or {}).get("temperature", True)
    )
    endpoint = Endpoint(lambda temperature: _at(model, temperature), settings, owned=True)
    endpoint.options = replace(endpoint.options, temperature=takes_temperature)
    if spec.provider == "openrouter":  # also behind a gateway
        endpoint.provider = spec.provider
        endpoint.prices = Prices(spec.provider, spec.name, None)
    return endpoint


def _at(model: BaseChatModel, temperature: float | None) -> BaseChatModel:
    if temperature is None or not hasattr(model, "temperature"):
        return model
    return model.model_copy(update={"temperature": temperature})


def _base_url(model: object) -> str:
    client = getattr(model, "root_async_client", model)
    url = urlsplit(str(getattr(client, "base_url", None) or ""))
    return url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl().rstrip("/")
