"""Looks a paper up by its DOI or arXiv id, at those of the run's providers that know papers."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pydantic import BaseModel

from models.errors import UnreadableError
from models.evidence import Problem
from models.search import SearchHit
from models.settings import Settings
from sources.web.caller import NewCaller
from sources.web.provider import SearchProvider
from sources.web.providers.arxiv import Arxiv
from sources.web.providers.openalex import OpenAlex
from store.journal import Journal

logger = logging.getLogger(__name__)


class _LookUp(BaseModel):
    hit: SearchHit | None = None


class Catalogues:
    def __init__(
        self,
        providers: Sequence[SearchProvider],
        settings: Settings,
        journal: Journal,
        new_caller: NewCaller,
    ) -> None:
        # Callers of their own, so that failed look-ups do not stop a provider's searches.
        self._catalogues = {
            each.name: (each, new_caller(each))
            for each in providers
            if isinstance(each, Arxiv | OpenAlex)
        }
        self._seconds = settings.fetch_timeout
        self._journal = journal

    async def by_doi(self, doi: str) -> SearchHit | None:
        return await self._entry(OpenAlex.name, doi)

    async def by_arxiv_id(self, arxiv_id: str) -> SearchHit | None:
        return await self._entry(Arxiv.name, arxiv_id)

    async def _entry(self, name: str, identifier: str) -> SearchHit | None:
        if not (identifier and name in self._catalogues):
            return None
        catalogue, caller = self._catalogues[name]

        async def ask() -> _LookUp:
            found = await caller.call(partial(catalogue.look_up, identifier), self._seconds)
            if isinstance(found, Problem) and found.kind != "nothing_found":
                logger.info("No entry for %s from %s", identifier, found)
                raise UnreadableError(found.reason)
            return _LookUp(hit=None if isinstance(found, Problem) else found)

        with suppress(UnreadableError):  # the paper's own page may say as much
            return (await self._journal.once("search", f"{name} {identifier}", _LookUp, ask)).hit
        return None
