"""Tries a provider with one real search."""

from contextlib import aclosing

from environment.variables import Variables
from llm.call_context import CallContext
from models.errors import SettingsError
from models.evidence import Problem
from models.search import SearchRequest
from models.settings import Settings
from sources.web.client import Web


async def try_provider(name: str, settings: Settings, variables: Variables) -> Problem | None:
    """What is wrong with the provider, or None if it found something."""
    alone = Settings(search=[name], fetch_timeout=settings.fetch_timeout)
    try:
        async with aclosing(Web(await CallContext.open(alone, variables))) as web:
            outcome = await web.search(SearchRequest(query="solar energy", max_results=1))
    except SettingsError as error:
        return Problem(kind="misconfigured", subject=name, reason=str(error))
    return None if outcome.hits else outcome.problems[0]
