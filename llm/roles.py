"""The caller's own chat models: one for every role, or one for each."""

from collections.abc import Mapping
from typing import get_args

from langchain_core.runnables import Runnable

from llm.endpoint import ChatModel
from models.errors import SettingsError
from models.usage import Role

ChatModels = ChatModel | Mapping[Role, ChatModel]


def by_role(models: ChatModels | None) -> Mapping[Role, ChatModel]:
    roles = get_args(Role)
    if models is None:
        return {}
    given = models if isinstance(models, Mapping) else dict.fromkeys(roles, models)
    if unknown := given.keys() - roles:
        raise SettingsError(f"Unknown roles: {', '.join(unknown)}. Use {', '.join(roles)}.")
    if not all(isinstance(model, Runnable) for model in given.values()):
        raise SettingsError(
            "`models` takes LangChain chat models. Name one in Settings(model=...)."
        )
    return given
