"""Which model to call and where, worked out from its id and the environment."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Literal, Self, get_args

from pydantic import BaseModel, SecretStr

from models.errors import SettingsError
from models.settings import Settings

Provider = Literal["openai", "azure_openai", "openrouter", "ollama", "anthropic", "google_genai"]

REASONING_TOKENS = 8192
KEY_VARIABLES: dict[str, str] = {
    "openai": "OPENAI_API_KEY",
    "azure_openai": "AZURE_OPENAI_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "google_genai": "GOOGLE_API_KEY",
}
_PREFIXES: dict[str, Provider] = {
    "openai:": "openai",
    "azure_openai:": "azure_openai",
    "openrouter:": "openrouter",
    "ollama:": "ollama",
    "ollama/": "ollama",
    "anthropic:": "anthropic",
    "google_genai:": "google_genai",
}
# What LangChain and LiteLLM call the providers that we have no client for.
_OTHER_PROVIDERS = re.compile(
    r"(azure|bedrock|google|vertex|anthropic)(_\w+)?|baseten|cerebras|cohere|deepseek|fireworks"
    r"|gemini|groq|huggingface|ibm|langsmith|litellm|meta|mistralai|nvidia|perplexity|together"
    r"|upstage|xai"
)
# Ollama's own ids have a colon too. No provider calls a model by such a tag.
_OLLAMA_TAG = re.compile(r"(latest|v?\d[\d.x]*[bm]?|instruct|chat|text|code|base|cloud)(-[\w.-]+)?")


class ModelSpec(BaseModel, frozen=True):
    """All that `get_llm` needs to make a model. It holds a key, so it is never stored."""

    provider: Provider
    name: str
    base_url: str | None = None
    api_key: SecretStr | None = None
    api_version: str | None = None  # Azure's; without one, its v1 route is used
    routing: tuple[str, ...] = ()  # OpenRouter's providers, in order
    reasoning: bool = False
    context_window: int | None = None

    @classmethod
    def of(cls, model_id: str, settings: Settings, variables: Mapping[str, str]) -> Self:
        provider, name = _split(model_id.strip(), settings, variables)
        if not name:
            raise SettingsError(f"The model id {model_id!r} names no model. Write provider:name.")
        base_url, key = _address(provider, variables)
        if provider == "azure_openai" and not base_url:
            raise SettingsError(
                f"The deployment {name} needs AZURE_OPENAI_ENDPOINT, "
                "such as https://my-resource.openai.azure.com."
            )
        if not key and (not base_url or provider == "azure_openai"):
            raise SettingsError(
                f"The model {name} needs a key. Set {KEY_VARIABLES[provider]} in the environment "
                "or in .env,\nchoose another with --model, or use --model none."
            )
        if key and not re.fullmatch(r"[!-~]+", key := key.strip()):
            raise SettingsError(f"The key for {name} holds a space or a stray character.")
        if provider == "openrouter":
            base_url = base_url or "https://openrouter.ai/api/v1"
        return cls(
            provider=provider,
            name=name,
            base_url=base_url and _as_url(base_url),
            api_key=SecretStr(key) if key else None,
            api_version=variables.get("AZURE_OPENAI_API_VERSION")
            or variables.get("OPENAI_API_VERSION"),
            routing=tuple(settings.provider),
            reasoning=settings.reasoning,
            context_window=settings.context_window,
        )


def default_model(variables: Mapping[str, str]) -> str | None:
    if "OPENROUTER_API_KEY" in variables or _points_at_openrouter(variables):
        return "openrouter:anthropic/claude-haiku-4.5"
    if "OPENAI_API_KEY" in variables:
        return "openai:gpt-5.4-mini"
    return "ollama:gpt-oss:20b" if "OLLAMA_BASE_URL" in variables else None


def _points_at_openrouter(variables: Mapping[str, str]) -> bool:
    return "openrouter" in variables.get("OPENAI_BASE_URL", "")


def _split(model_id: str, settings: Settings, variables: Mapping[str, str]) -> tuple[Provider, str]:
    prefix = next(filter(model_id.startswith, _PREFIXES), "")
    name = model_id.removeprefix(prefix)
    if not prefix:
        _refuse_unknown_provider(model_id)
    provider = _PREFIXES[prefix] if prefix else _guess_provider(name, variables)
    routed = settings.provider and "OPENAI_BASE_URL" in variables and "/" in name
    if provider == "openai" and (routed or _points_at_openrouter(variables)):
        provider = "openrouter"
    if provider == "openrouter":
        name = re.sub(r"^(openrouter/)+(?=.+/)", "", name)  # openrouter/auto is a whole id
    return provider, name


def _refuse_unknown_provider(model_id: str) -> None:
    """Any other name before a colon may be that of a model that the user made in Ollama."""
    head, colon, tag = model_id.partition(":")
    if not colon or _OLLAMA_TAG.fullmatch(tag):
        return
    alike = [each for each in get_args(Provider) if abs(len(each) - len(head)) < 2]
    is_misspelt = head != "llama" and get_close_matches(head.lower(), alike, cutoff=0.8)
    if is_misspelt or _OTHER_PROVIDERS.fullmatch(head):
        raise SettingsError(
            f"There is no model provider {head!r}. Choose from {', '.join(get_args(Provider))}.\n"
            "For a compatible service, set OPENAI_BASE_URL and write openai:NAME. "
            f"For a model of Ollama's, write ollama:{model_id}."
        )


def _guess_provider(name: str, variables: Mapping[str, str]) -> Provider:
    compatible = "OPENAI_BASE_URL" in variables
    if name.startswith(("openrouter/", "anthropic/")):
        return "openrouter"
    if "/" in name:
        return "openai" if compatible and "OPENROUTER_API_KEY" not in variables else "openrouter"
    if compatible or name.startswith("ft:"):
        return "openai"
    if name.startswith("claude-"):
        return "anthropic"
    if name.startswith("gemini-"):
        return "google_genai"
    if ":" in name or ("OLLAMA_BASE_URL" in variables and "OPENAI_API_KEY" not in variables):
        return "ollama"
    return "openai"


def _address(provider: Provider, variables: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The base URL, if it is not the maker's own, and the key that belongs to it."""
    get = variables.get
    if provider == "ollama":
        ollama = get("OLLAMA_BASE_URL", "http://localhost:11434")
        return re.sub(r"/(v1|api)/?$", "", ollama), get("OLLAMA_API_KEY")
    key = get(KEY_VARIABLES[provider])
    if provider == "azure_openai":  # the portal shows the endpoint with a route after it
        endpoint = re.sub(r"(?<!/)/openai(/.*)?$", "", get("AZURE_OPENAI_ENDPOINT", "").strip())
        return endpoint.rstrip("/"), key
    if provider == "anthropic":
        return get("ANTHROPIC_BASE_URL"), key
    if provider == "google_genai":
        return get("GOOGLE_GEMINI_BASE_URL"), key or get("GEMINI_API_KEY")
    if provider == "openai":
        return get("OPENAI_BASE_URL"), key
    if key and not _points_at_openrouter(variables):
        return get("OPENROUTER_BASE_URL"), key
    url = get("OPENROUTER_BASE_URL") or get("OPENAI_BASE_URL")
    return url, key or (get("OPENAI_API_KEY") if url else None)


def _as_url(address: str) -> str:
    url = address.strip() if "://" in address else f"http://{address.strip()}"
    if not re.fullmatch(r"https?://([^/\s]+@)?([\w.-]+|\[[\w:.]+\])(:\d{1,5})?([/?]\S*)?", url):
        raise SettingsError(
            "The model's base URL is not an http(s) address. "
            "Check *_BASE_URL, or AZURE_OPENAI_ENDPOINT."
        )
    return url
