"""Fetches a page: checks that it is allowed, downloads and parses it, and refuses a wall."""

import asyncio
import re
from functools import partial
from threading import Event

import httpx
from pydantic import BaseModel, ConfigDict

from documents.formats import is_pdf
from documents.options import ReadingOptions
from documents.reading import read_document
from environment.variables import Variables
from models.errors import UnreadableError
from models.evidence import Document, content_id
from models.settings import Settings
from sources.web.connections import HOW_TO_ADD_A_CONTACT, has_contact
from sources.web.download import Download, Downloader
from sources.web.failures import GoneError, NoTextError, PageDownError
from sources.web.robots import Robots
from sources.web.shared import SharedWeb
from sources.web.urls import Scope, clean_url, page_key
from sources.web.walls import check_is_page, check_response
from store.journal import Journal

_ASKS_WHO_WE_ARE = re.compile(rb"user.agent|robot policy|automated tool", re.IGNORECASE)


class _Fetched(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    route: list[str]
    document: Document
    pdf: bytes | None = None


class Fetcher:
    def __init__(
        self,
        settings: Settings,
        variables: Variables,
        journal: Journal,
        shared: SharedWeb,
        options: ReadingOptions,
    ) -> None:
        self._settings = settings
        self._journal = journal
        self._has_contact = has_contact(variables)
        self._options = options
        self._scope = Scope.of(settings)
        self._cache, self._processes = shared.cache, shared.processes
        self._downloader = Downloader(settings, variables, shared)
        self._robots = Robots(self._downloader, journal, shared.cache, self._scope)
        self.parsing: set[str] = set()  # keys of the pages that have arrived and are being parsed

    async def fetch(self, url: str, *, live: bool = False) -> Document:
        fetched = await (self._fetch(url) if live else self._fetch_once(url))
        if fetched.pdf and (digest := fetched.document.source.digest):
            await self._journal.keep_original(digest, lambda: fetched.pdf)  # it may yet be cited
        return fetched.document

    async def _fetch_once(self, url: str) -> _Fetched:
        # Runs share a page only if they have the same exceptions to the guard.
        rules = content_id(*sorted(self._settings.allow_hosts), "", *self._settings.encodings)
        key = f"{rules} {page_key(url)}"
        fetched = await self._cache.once(key, _Fetched, lambda: self._fetch(url))
        for address in fetched.route:
            self._scope.check(address)
        return fetched

    async def check(self, url: str) -> None:
        """Raises if we would not fetch the page ourselves."""
        await self._downloader.addresses(httpx.URL(url))
        await self._permit(httpx.URL(url))

    async def _permit(self, url: httpx.URL) -> None:
        self._scope.check(str(url))
        await self._robots.check(url)

    async def download(self, url: str) -> Download:
        download = await self._downloader.get(url, self._permit)
        if not httpx.codes.is_success(download.status):
            failure = GoneError if download.status in (404, 410) else UnreadableError
            if download.status in (408, 429) or httpx.codes.is_server_error(download.status):
                failure = PageDownError
            phrase = httpx.codes.get_reason_phrase(download.status)
            reason = f"HTTP {download.status} {phrase}".strip()
            if not self._has_contact and _ASKS_WHO_WE_ARE.search(download.body):
                reason += f"; the site wants to know who asks, so {HOW_TO_ADD_A_CONTACT}"
            raise failure(reason)
        return download

    async def _fetch(self, url: str) -> _Fetched:
        download = await self.download(url)
        self.parsing.add(key := page_key(url))
        try:
            document = await self._parse(download)
        except UnreadableError as error:
            raise NoTextError(str(error)) from None
        finally:
            self.parsing.discard(key)
        check_is_page(document)
        check_response(document, download)
        pdf = download.body if document.source.digest and is_pdf(download.body) else None
        return _Fetched(route=download.route, document=document, pdf=pdf)

    async def _parse(self, download: Download) -> Document:
        url, media_type = clean_url(download.route[-1]), download.headers.get("content-type", "")
        parse = partial(read_document, download.body, url, self._options, media_type=media_type)
        stop = Event()
        try:
            if self._options.readers:  # they may hold a model, or not be picklable
                return await asyncio.to_thread(parse, stop=stop)
            return await self._processes.run(parse, len(download.body), stop=stop)
        finally:
            stop.set()  # a cancelled run must not go on parsing a long PDF
