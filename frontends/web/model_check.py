"""Finds what would keep a run from starting, while someone is there to be told."""

import asyncio

from environment.variables import Variables
from llm.budget import Budget
from llm.client import Models
from models.settings import NO_MODEL, Settings
from store.journal import Journal


async def try_model(settings: Settings, variables: Variables) -> str:
    """The model's name. A missing key or too small a cap raises SettingsError. Spends nothing."""
    journal = Journal()
    budget = await Budget.open(settings, journal, lambda _: None)
    models = await asyncio.to_thread(
        Models.open, settings, variables, journal, budget, lambda _: None
    )
    if models is None:
        return NO_MODEL
    await models.aclose()
    return models.name
