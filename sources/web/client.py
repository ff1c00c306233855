"""The web as one run sees it."""

import asyncio
from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel

from documents.options import Reader, ReadingOptions
from environment.secrets import hide_tokens
from environment.variables import Variables
from llm.budget import Budget
from models.errors import UnreadableError
from models.evidence import Document, Reading, content_id
from models.search import SearchHit, SearchRequest
from models.settings import Settings
from sources.web.caller import Caller
from sources.web.contents import ContentReader, Contents
from sources.web.extraction import Extraction
from sources.web.fetch import Fetcher
from sources.web.pages import Pages, merged
from sources.web.provider import SearchProvider
from sources.web.providers.choice import open_providers
from sources.web.providers.engine import PageOptions
from sources.web.search import Searcher, SearchOutcome
from sources.web.shared import SharedWeb
from sources.web.urls import Scope, check_urls
from store.journal import Journal

GRACE_SECONDS = 3.0
_Reads = dict[str, asyncio.Task[Reading]]


class _LatePages(BaseModel):
    """Recorded, so that a resumed run leaves out the same pages and repeats no model call."""

    urls: list[str]


class Web:
    def __init__(
        self,
        settings: Settings,
        variables: Variables,
        journal: Journal,
        budget: Budget,
        *,
        providers: Sequence[SearchProvider] = (),
        shared: SharedWeb | None = None,
        readers: Sequence[Reader] = (),
    ) -> None:
        check_urls(settings.urls)
        self._named = settings.urls
        self._is_lent = shared is not None
        self._shared = shared = shared or SharedWeb(cache_characters=0)
        self._journal = journal
        self._reads: set[asyncio.Task[Reading]] = set()
        chosen = open_providers(settings, variables, providers, shared.connections, budget)
        new_caller = partial(Caller, shared=shared, variables=variables)
        extraction = Extraction(chosen, settings, journal, new_caller)
        reading = ReadingOptions.of(settings, variables, readers)
        fetcher = Fetcher(settings, variables, journal, shared, reading)
        self._searcher = Searcher(chosen, settings, journal, new_caller)
        self._pages = Pages(fetcher, extraction, journal, Scope.of(settings), variables, reading)
        self._contents = ContentReader(self._pages, fetcher, extraction)
        self.kinds = self._searcher.kinds
        self.search_usd: float = getattr(chosen[0], "search_usd", 0) if chosen else 0
        self.provider_names = [provider.name for provider in chosen]

    async def search(self, request: SearchRequest) -> SearchOutcome:
        """Raises CapReachedError if a paid search would pass the run's cap."""
        return await self._searcher.search(request)

    async def read(self, url: str) -> Document:
        document = await self._pages.read(SearchHit(url=url))
        if url not in self._named:
            return document
        # A token in the user's own address is theirs, and must not travel with the report.
        source = document.source.model_copy(update={"url": hide_tokens(document.source.url)})
        return document.model_copy(update={"source": source})

    async def search_and_read(self, request: SearchRequest) -> Reading:
        outcome = await self.search(request)
        if not outcome.hits:
            return Reading(problems=outcome.problems)
        reads: _Reads = {}

        async def race() -> _LatePages:
            reads.update({hit.url: self._start_reading(hit) for hit in outcome.hits})
            return _LatePages(urls=await self._wait_for_most(reads))

        key = f"stragglers {content_id(*(hit.url for hit in outcome.hits), ascii(request))}"
        try:
            late = (await self._journal.once("search", key, _LatePages, race)).urls
            readings = [Reading(problems=outcome.problems)]
            for hit in outcome.hits:
                if hit.url in late:
                    slow = UnreadableError("much slower than the other results")
                    readings.append(self._pages.unread(hit.url, slow))
                else:
                    readings.append(await (reads.get(hit.url) or self._pages.reading(hit)))
        except BaseException:
            for read in reads.values():
                read.cancel()
            raise
        return merged(readings)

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
        for read in self._reads:
            read.cancel()
        await asyncio.gather(*self._reads, return_exceptions=True)
        self._pages.close()
        if not self._is_lent:
            await self._shared.aclose()

    def _start_reading(self, hit: SearchHit) -> asyncio.Task[Reading]:
        """A straggler goes on loading, for whichever search finds it next."""
        read = asyncio.create_task(self._pages.reading(hit))
        self._reads.add(read)
        read.add_done_callback(self._forget)
        return read

    def _forget(self, read: asyncio.Task[Reading]) -> None:
        self._reads.discard(read)
        if not read.cancelled():
            read.exception()  # nothing was recorded, so whoever next wants the page meets it again

    async def _wait_for_most(self, reads: _Reads) -> list[str]:
        """The pages still on the network a short while after most were in."""
        pending, has_text = set(reads.values()), False
        while pending and not (has_text and len(pending) <= len(reads) / 2):
            done, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            has_text |= any(read.result().documents for read in done)
        if pending:
            await asyncio.wait(pending, timeout=GRACE_SECONDS)
        return [
            url for url, read in reads.items() if not read.done() and self._pages.is_loading(url)
        ]
