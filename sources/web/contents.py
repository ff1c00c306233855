"""Pages with summaries, links and subpages: from Exa, or else made from the pages themselves."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from pydantic import BaseModel

from models.errors import UnreadableError
from models.evidence import Document, Reading
from models.search import SearchHit
from retrieval.ranking import rank_passages
from sources.web.extraction import Extraction
from sources.web.failures import RefusedError, UnreachableError
from sources.web.fetch import Fetcher
from sources.web.pages import Pages, merged_readings
from sources.web.providers.engine import Extract, PageOptions
from sources.web.urls import clean_url, page_key

MOST_PAGES = 100
MOST_SUBPAGES = 10
MOST_LINKS = 200


class Contents(BaseModel):
    """A summary helps to choose what to read. It is no part of any document, so never quoted."""

    reading: Reading
    summaries: dict[str, str] = {}


class ContentReader:
    def __init__(
        self,
        pages: Pages,
        fetcher: Fetcher,
        extraction: Extraction,
        read: Callable[[SearchHit, bool], Awaitable[Document]],
    ) -> None:
        self._read_page = read
        self._pages = pages
        self._fetcher = fetcher
        self._extraction = extraction

    async def read(self, urls: Sequence[str], options: PageOptions) -> Contents:
        options.links = min(max(options.links, 0), MOST_LINKS)
        options.subpages = min(max(options.subpages, 0), MOST_SUBPAGES)
        urls = list(dict.fromkeys(urls))
        parts = await asyncio.gather(*(self._read(url, options) for url in urls[:MOST_PAGES]))
        too_many = UnreadableError(f"only {MOST_PAGES} pages are read at a time")
        left_out = [self._pages.unread(url, too_many) for url in urls[MOST_PAGES:]]
        return Contents(
            reading=merged_readings([*(part.reading for part in parts), *left_out]),
            summaries={url: text for part in parts for url, text in part.summaries.items()},
        )

    async def _read(self, url: str, options: PageOptions) -> Contents:
        extract = await self._extract(url, options) or Extract(page=SearchHit(url=url))
        hit = extract.page.model_copy(update={"url": url, "snippet": ""})
        reading = await self._reading(hit, options)
        if not reading.documents:
            return Contents(reading=reading)
        [document] = reading.documents
        subpages = (extract.subpages or _subpages(document))[: options.subpages]
        below = await asyncio.gather(*(self._reading(each, options) for each in subpages))
        if options.links:
            document.links = (extract.links or document.links)[: options.links]
        summaries = {}
        if options.summary is not None:
            summaries[document.source.url] = extract.summary or _excerpt(document, options.summary)
        return Contents(reading=merged_readings([reading, *below]), summaries=summaries)

    async def _reading(self, hit: SearchHit, options: PageOptions) -> Reading:
        return await self._pages.reading(hit, self._read_page(hit, options.live))

    async def _extract(self, url: str, options: PageOptions) -> Extract | None:
        if not self._extraction.has_extras:
            return None
        try:
            url = clean_url(url)
            if options == PageOptions() and await self._pages.has_read(url):
                return None
            with suppress(UnreachableError):  # the engine may reach a host that we cannot
                await self._fetcher.check(url)
        except UnreadableError:
            return None  # our own reading of it gives the reason
        return await self._extraction.extract(url, options)


def _subpages(document: Document) -> list[SearchHit]:
    """Links within the site, those below the page itself first."""
    own = page_key(document.source.url)
    folder = own.partition("?")[0] + "/"
    site = folder.partition("/")[0] + "/"
    links: dict[str, str] = {}
    for link in document.links:
        with suppress(RefusedError):
            links.setdefault(page_key(link), link)
    within = [key for key in links if key.startswith(site) and key != own]
    return [SearchHit(url=links[k]) for k in sorted(within, key=lambda k: not k.startswith(folder))]


def _excerpt(document: Document, subject: str) -> str:
    best = rank_passages(subject, document.passages, limit=1) or document.passages
    return best[0].text
