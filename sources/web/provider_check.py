"""Tries a provider with one real search."""

from contextlib import aclosing

from environment.variables import Variables
from llm.budget import Budget
from models.errors import SettingsError
from models.evidence import Problem
from models.search import SearchRequest
from models.settings import Settings
from sources.web.client import Web
from store.journal import Journal


async def try_provider(name: str, settings: Settings, variables: Variables) -> Problem | None:
    """What is wrong with the provider, or None if it found something."""
    alone, journal = Settings(search=[name], fetch_timeout=settings.fetch_timeout), Journal()
    try:
        web = Web(alone, variables, journal, await Budget.open(alone, journal, lambda event: None))
        async with aclosing(web):
            outcome = await web.search(SearchRequest(query="solar energy", max_results=1))
    except SettingsError as error:
        return Problem(kind="misconfigured", subject=name, reason=str(error))
    return None if outcome.hits else outcome.problems[0]
