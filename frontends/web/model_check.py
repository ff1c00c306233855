"""Finds what would keep a run from starting, while someone is there to be told."""

from environment.variables import Variables
from llm.call_context import CallContext
from llm.opening import open_models
from models.settings import NO_MODEL, Settings


async def try_model(settings: Settings, variables: Variables) -> str:
    """The model's name. A missing key or too small a cap raises SettingsError. Spends nothing."""
    async with open_models(await CallContext.open(settings, variables)) as models:
        return models.name if models else NO_MODEL
