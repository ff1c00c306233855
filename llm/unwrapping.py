"""Finds the chat models inside LangChain's wrappers.

A wrapper would retry or change models out of the budget's sight, so we do what it stands for.
"""

from typing import Any, NamedTuple

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager, Callbacks
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig, RunnableWithFallbacks, ensure_config
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable
from langchain_core.runnables.retry import RunnableRetry

from models.errors import SettingsError

_LANGGRAPH_KEYS = ("__", "checkpoint_", "thread_id")


class Candidate(NamedTuple):
    """A model, and when to leave it for the next."""

    model: BaseChatModel
    attempts: int = 1
    falls_back_on: tuple[type[BaseException], ...] = (Exception,)


def unwrap(given: object) -> list[Candidate]:
    """In the order to ask them. A configurable model is resolved by the run's config."""
    chosen = ensure_config().get("configurable", {})
    return _unwrap(given, {k: v for k, v in chosen.items() if not k.startswith(_LANGGRAPH_KEYS)})


def _unwrap(given: object, chosen: dict[str, Any]) -> list[Candidate]:
    if isinstance(given, BaseChatModel):
        return [Candidate(given)]
    if isinstance(given, RunnableWithFallbacks):
        groups = [_unwrap(each, chosen) for each in given.runnables]
        for group in groups:
            group[-1] = group[-1]._replace(falls_back_on=given.exceptions_to_handle)
        return [candidate for group in groups for candidate in group]
    if isinstance(given, RunnableBindingBase):
        inner = _unwrap(given.bound, given.config.get("configurable", {}) | chosen)
        if isinstance(given, RunnableRetry) and len(inner) == 1:
            inner = [inner[0]._replace(attempts=given.max_attempt_number)]
        return [each._replace(model=_with_bound(each.model, given)) for each in inner]
    return _unwrap(_configured(given, RunnableConfig(configurable=chosen)), chosen)


def _configured(given: object, config: RunnableConfig) -> object:
    from langchain.chat_models.base import _ConfigurableModel

    if not isinstance(given, DynamicRunnable | _ConfigurableModel):
        raise SettingsError(f"A {type(given).__name__} is not a LangChain chat model.")
    try:
        if isinstance(given, DynamicRunnable):
            return given.prepare(config)[0]
        return given._model(config)
    except (TypeError, ValueError, ImportError) as error:
        cause = str(error).partition("\n")[0]  # Pydantic's later lines quote the values, keys too
        raise SettingsError(
            f"The configurable model could not be made from the run's config: {cause}"
        ) from error


def _with_bound(model: BaseChatModel, binding: RunnableBindingBase[Any, Any]) -> BaseChatModel:
    if unknown := binding.kwargs.keys() - type(model).model_fields.keys():
        raise SettingsError(f"Give the model without binding {', '.join(sorted(unknown))} to it.")
    changes, config = dict(binding.kwargs), binding.config
    if tags := config.get("tags"):
        changes["tags"] = [*(model.tags or []), *tags]
    if metadata := config.get("metadata"):
        changes["metadata"] = (model.metadata or {}) | metadata
    if callbacks := config.get("callbacks"):
        changes["callbacks"] = [*_handlers(model.callbacks), *_handlers(callbacks)]
    return model.model_copy(update=changes)


def _handlers(callbacks: Callbacks) -> list[BaseCallbackHandler]:
    return callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks or []
