"""Makes models and loads prompts.

To use a model of your own for every role, replace `get_llm` with any function that takes only a
temperature and returns a LangChain chat model.
"""

import re
import ssl
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from environment.decoding import decode
from environment.extras import needs_extra
from environment.variables import read_variables, resolve_settings
from models.errors import SettingsError
from models.model_spec import REASONING_TOKENS, ModelSpec, default_model
from models.settings import NO_MODEL, Settings

PROMPTS = Path(__file__).parent / "prompts"


def get_llm(temperature: float | None = None, *, spec: ModelSpec | None = None) -> BaseChatModel:
    """The model of `spec`, or else the one that the environment names."""
    spec = spec or _spec_from_environment()
    make = {"ollama": _ollama, "anthropic": _anthropic, "google_genai": _gemini}
    return make.get(spec.provider, _openai)(spec, temperature)


@cache
def load_prompt(name: str) -> str:
    return "\n".join(decode((PROMPTS / f"{name}.md").read_bytes()).splitlines()).strip()


def _spec_from_environment() -> ModelSpec:
    variables = read_variables()
    settings = resolve_settings(Settings(), variables)
    model_id = settings.model or default_model(variables)
    if not model_id or model_id == NO_MODEL:
        raise SettingsError(
            "No model is set up. Set OPENROUTER_API_KEY, OPENAI_API_KEY or OLLAMA_BASE_URL."
        )
    return ModelSpec.of(model_id, settings, variables)


def _is_plain_http(spec: ModelSpec) -> bool:
    return (spec.base_url or "").startswith("http:")


def _verify(spec: ModelSpec) -> ssl.SSLContext | bool:
    """Loading certificates is most of the cost of a client, and plain HTTP needs none."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if _is_plain_http(spec) else True


def _openai(spec: ModelSpec, temperature: float | None) -> BaseChatModel:
    from langchain_openai import AzureChatOpenAI, ChatOpenAI
    from openai import DefaultAsyncHttpxClient, DefaultHttpxClient
    from pydantic import SecretStr

    openrouter = spec.provider == "openrouter"
    extra_body: dict[str, Any] = {}
    if openrouter and spec.routing:
        extra_body["provider"] = {"order": list(spec.routing)}
    if openrouter and spec.reasoning:
        extra_body["reasoning"] = {"max_tokens": REASONING_TOKENS}
    options: dict[str, Any] = {
        # LangChain knows what a model takes, and whether it thinks, by its maker's name for it.
        "model": re.sub(r"^openai/|:\w+$", "", spec.name) if openrouter else spec.name,
        "api_key": spec.api_key or SecretStr("none"),
        "temperature": temperature,
        "reasoning_effort": "medium" if spec.reasoning and not openrouter else None,
        "extra_body": extra_body or None,
        "use_responses_api": False if spec.base_url else None,
        "stream_usage": True,
        # LangChain's own clients are shared by the process, and break when an event loop ends.
        "http_async_client": DefaultAsyncHttpxClient(verify=_verify(spec)),
        "http_client": DefaultHttpxClient(verify=_verify(spec)),
        "http_socket_options": (),
    }
    if spec.provider != "azure_openai":
        # llama-server closes a connection after a stream, unannounced. A plain one is cheap.
        headers = {"Connection": "close"} if _is_plain_http(spec) else None
        model = ChatOpenAI(base_url=spec.base_url, default_headers=headers, **options)
        return model.model_copy(update={"model_name": spec.name})
    if spec.api_version in (None, "v1", "preview"):
        key = {"api-key": options["api_key"].get_secret_value()}
        return ChatOpenAI(base_url=f"{spec.base_url}/openai/v1", default_headers=key, **options)
    return AzureChatOpenAI(
        azure_endpoint=spec.base_url,
        azure_deployment=spec.name,
        api_version=spec.api_version,
        **options,
    )


def _ollama(spec: ModelSpec, temperature: float | None) -> BaseChatModel:
    from langchain_ollama import ChatOllama

    gpt_oss = "gpt-oss" in spec.name  # it takes a level, and cannot stop thinking
    headers = {"Authorization": f"Bearer {spec.api_key.get_secret_value()}"} if spec.api_key else {}
    return ChatOllama(
        model=spec.name,
        base_url=spec.base_url,
        temperature=temperature,
        num_ctx=spec.context_window or (16_384 if gpt_oss or spec.reasoning else 8192),
        reasoning=("high" if spec.reasoning else "low") if gpt_oss else spec.reasoning,
        client_kwargs={"verify": _verify(spec), "headers": headers},
    )


def _anthropic(spec: ModelSpec, temperature: float | None) -> BaseChatModel:
    with needs_extra("anthropic", f"The model {spec.name}"):
        from anthropic import DefaultAsyncHttpxClient
        from langchain_anthropic import ChatAnthropic

    options: dict[str, Any] = {"model": spec.name, "api_key": spec.api_key or "none"}
    if spec.base_url:
        options["base_url"] = spec.base_url
    if not spec.reasoning:
        options["temperature"] = temperature
    elif re.search(r"claude-3|-4(-[0-6])?(-\d{8})?$", spec.name):  # later ones refuse a budget
        options["thinking"] = {"type": "enabled", "budget_tokens": REASONING_TOKENS}
    else:
        options["thinking"] = {"type": "adaptive"}
    client = DefaultAsyncHttpxClient(verify=_verify(spec))
    return ChatAnthropic(**options, http_async_client=client, max_retries=0)


def _gemini(spec: ModelSpec, temperature: float | None) -> BaseChatModel:
    with needs_extra("gemini", f"The model {spec.name}"):
        from langchain_google_genai import ChatGoogleGenerativeAI

    # Later models are made for their own temperature, and the client warns of any other.
    takes_temperature = temperature is not None and spec.name.startswith(("gemini-2", "gemma"))
    options: dict[str, Any] = {"temperature": temperature if takes_temperature else None}
    if spec.reasoning and spec.name.startswith("gemini-2"):
        options["thinking_budget"] = REASONING_TOKENS
    elif spec.reasoning:
        options["thinking_level"] = "high"
    return ChatGoogleGenerativeAI(
        model=spec.name,
        api_key=spec.api_key or "none",
        base_url=spec.base_url,
        max_retries=1,  # it counts tries, so this is no retry
        **options,
    )
