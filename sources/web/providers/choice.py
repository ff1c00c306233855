"""Which providers a run uses."""

from collections.abc import Sequence

from environment.variables import Variables
from llm.budget import Budget
from models.errors import SettingsError
from models.settings import MEMORY, NO_SEARCH, Settings
from sources.web.connections import Connections
from sources.web.provider import SearchProvider
from sources.web.providers.arxiv import Arxiv
from sources.web.providers.brave import Brave
from sources.web.providers.engine import Engine
from sources.web.providers.exa import Exa
from sources.web.providers.metasearch import Ddgs
from sources.web.providers.openalex import OpenAlex
from sources.web.providers.searxng import SearXNG
from sources.web.providers.tavily import Tavily
from sources.web.providers.wikipedia import Wikipedia

_GENERAL = (Exa, Tavily, Brave, SearXNG)
_KEYLESS = (Tavily, Ddgs, Wikipedia, OpenAlex, Arxiv)
ENGINES: dict[str, type[Engine]] = {engine.name: engine for engine in _GENERAL + _KEYLESS}
_NOT_ON_THE_WEB = (MEMORY, NO_SEARCH)


def chosen_names(
    settings: Settings,
    variables: Variables,
    own: Sequence[SearchProvider] = (),
    *,
    has_files: bool = False,
) -> list[str]:
    """In fallback order: those named, else the user's own and the configured, else the keyless."""
    own_names = [provider.name.lower() for provider in own]
    if settings.search:
        names = [name.lower() for name in settings.search if name not in _NOT_ON_THE_WEB]
    elif settings.docs or has_files:
        names = own_names
    elif own or any(engine.is_configured(variables) for engine in _GENERAL):
        names = own_names + [
            name for name, each in ENGINES.items() if each.is_configured(variables)
        ]
    else:
        names = [engine.name for engine in _KEYLESS]
    return list(dict.fromkeys(names))


def open_providers(
    settings: Settings,
    variables: Variables,
    own: Sequence[SearchProvider],
    connections: Connections,
    budget: Budget,
    *,
    has_files: bool = False,
) -> list[SearchProvider]:
    own_by_name = {provider.name.lower(): provider for provider in own}
    names = chosen_names(settings, variables, own, has_files=has_files)
    known = [*own_by_name, *ENGINES, *_NOT_ON_THE_WEB]
    if unknown := [name for name in names if name not in known]:
        raise SettingsError(
            f"There is no search provider {unknown[0]!r}. Choose from {', '.join(known)}."
        )
    return [
        own_by_name[name] if name in own_by_name else ENGINES[name](variables, connections, budget)
        for name in names
    ]
