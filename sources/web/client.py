"""The web as one run sees it."""

import asyncio
from collections.abc import Sequence
from functools import partial

from documents.options import Reader, ReadingOptions
from environment.secrets import hide_tokens
from llm.call_context import CallContext
from models.evidence import Document, Reading, content_id
from models.search import SearchHit, SearchRequest
from sources.chunks import chunks_and_pages, kept_chunks
from sources.web.caller import ProviderCaller
from sources.web.catalogues import Catalogues
from sources.web.contents import ContentReader, Contents
from sources.web.extraction import Extraction
from sources.web.fetch import Fetcher
from sources.web.loading import ResultLoader
from sources.web.pages import Pages, merged_readings
from sources.web.papers import Papers
from sources.web.provider import SearchProvider
from sources.web.providers.choice import open_providers
from sources.web.providers.engine import PageOptions
from sources.web.search import Searcher, SearchOutcome
from sources.web.shared import SharedWeb
from sources.web.urls import Scope, check_urls


class Web:
    def __init__(
        self,
        context: CallContext,
        *,
        providers: Sequence[SearchProvider] = (),
        shared: SharedWeb | None = None,
        readers: Sequence[Reader] = (),
        has_files: bool = False,  # then no engine is asked unless named
    ) -> None:
        settings, variables, journal = context.settings, context.variables, context.journal
        check_urls(settings.urls)
        self._named = settings.urls
        self._owns_shared = shared is None
        self._shared = shared = shared or SharedWeb(cache_characters=0)
        chosen = open_providers(
            settings, variables, providers, shared.connections, context.budget, has_files=has_files
        )
        new_caller = partial(ProviderCaller.of, shared=shared, variables=variables)
        extraction = Extraction(chosen, settings, journal, new_caller)
        options = ReadingOptions.of(settings, variables, readers)
        self._journal, self._options = journal, options
        fetcher = Fetcher(settings, variables, journal, shared, options)
        self._searcher = Searcher(chosen, settings, journal, new_caller)
        self._pages = Pages(
            fetcher, extraction, journal, Scope.of(settings), variables, options, shared.processes
        )
        catalogues = Catalogues(chosen, settings, journal, new_caller)
        papers = Papers(self._pages, catalogues, journal, Scope.of(settings))
        self._loader = ResultLoader(self._pages, papers, journal, settings.fetch_timeout)
        self._contents = ContentReader(self._pages, fetcher, extraction, self._loader.read)
        self.processes = shared.processes
        self.kinds = self._searcher.kinds
        self.search_usd: float = getattr(chosen[0], "search_usd", 0) if chosen else 0

    async def search(self, request: SearchRequest) -> SearchOutcome:
        """Raises CapReachedError if a paid search would pass the run's cap."""
        return await self._searcher.search(request)

    async def read(self, url: str, *, live: bool = False) -> Document:
        document = await self._loader.read(SearchHit(url=url), live)
        if url not in self._named:
            return document
        # A token in the user's own address is theirs, and must not travel with the report.
        source = document.source.model_copy(update={"url": hide_tokens(document.source.url)})
        return document.model_copy(update={"source": source})

    async def search_and_read(self, request: SearchRequest) -> Reading:
        outcome = await self.search(request)
        chunks, pages = await self.take_chunks(outcome)
        readings = [Reading(problems=outcome.problems), chunks]
        if pages:
            key = content_id(*(hit.url for hit in pages), ascii(request))
            readings += await self._loader.read_most(pages, key)
        return merged_readings(readings)

    async def take_chunks(self, outcome: SearchOutcome) -> tuple[Reading, list[SearchHit]]:
        """The texts that a provider of the user's own gave, and the results still to be read."""
        if not outcome.is_own:
            return Reading(), outcome.hits
        chunks, pages = await asyncio.to_thread(chunks_and_pages, outcome.hits, self._options)
        reading = await kept_chunks(chunks, self._journal)
        for document in reading.documents:
            await self._pages.count_as_read(document)
        return reading, pages

    def has_arrived(self, url: str) -> bool:
        """Whether a page that a search left behind has been read since."""
        return self._loader.has_arrived(url)

    async def contents(
        self,
        urls: Sequence[str],
        *,
        live: bool = False,
        summary: str | None = None,
        links: int = 0,
        subpages: int = 0,
    ) -> Contents:
        """Pages with their extras. `summary` is what each page's summary should be about."""
        options = PageOptions(live=live, summary=summary, links=links, subpages=subpages)
        return await self._contents.read(urls, options)

    async def aclose(self) -> None:
        await self._loader.aclose()
        if self._owns_shared:
            await self._shared.aclose()
