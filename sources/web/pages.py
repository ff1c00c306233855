"""Reads each page once in a run: from an engine's text, by fetching, or through an extractor."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pydantic import BaseModel

from documents.options import ReadingOptions
from documents.reading import document_from_text
from environment.secrets import hide_tokens, redact
from environment.variables import Variables
from models.errors import UnreadableError
from models.evidence import Document, Problem, Reading
from models.search import SearchHit
from sources.versions import SourceVersion
from sources.web.extraction import Extraction
from sources.web.failures import GoneError, NoTextError, PageDownError, RefusedError
from sources.web.fetch import Fetcher
from sources.web.processes import PageProcesses
from sources.web.providers.engine import PageOptions
from sources.web.urls import Scope, clean_url, page_key
from sources.web.walls import check_is_page, check_is_result
from store.journal import Journal
from text.identifiers import arxiv_id_at, doi_at

SHORTEST_TEASER = 80


class _PageOutcome(BaseModel):
    """How the reading of a page ended. Its text is the journal's document of that id."""

    source_id: str = ""
    failure: str = ""
    citable: bool = True  # whether an engine's excerpt may stand in for the page


class Pages:
    def __init__(
        self,
        fetcher: Fetcher,
        extraction: Extraction,
        journal: Journal,
        scope: Scope,
        variables: Variables,
        options: ReadingOptions,
        processes: PageProcesses,
    ) -> None:
        self._options = replace(options, readers=())  # an engine's text needs none
        self._processes = processes
        self._fetcher = fetcher
        self._extraction = extraction
        self._variables = variables
        self._journal = journal
        self._scope = scope
        self._down: dict[str, str] = {}
        self._loading: set[str] = set()

    async def read(self, hit: SearchHit, *, live: bool = False) -> Document:
        hit = hit.model_copy(update={"url": clean_url(hit.url)})
        self._scope.check(hit.url, hit.published)
        return await self._once(page_key(hit.url), lambda: self._first_reading(hit, live))

    async def read_copy(self, url: str) -> Document:
        """What may be a paper's full text, even at the address that its abstract is cited by.

        No date limit applies, since a file can be dated before the paper that it holds.
        """

        async def fetch() -> _PageOutcome:
            try:
                document = await self._fetch(SearchHit(url=url), live=False)
            except PageDownError:
                raise
            except UnreadableError as error:
                return _PageOutcome(failure=redact(str(error), self._variables))
            await self._journal.keep(document)
            return _PageOutcome(source_id=document.source.id)

        self._scope.check(url := clean_url(url))
        return await self._once(f"copy {page_key(url)}", fetch)

    async def reading(self, hit: SearchHit, read: Awaitable[Document]) -> Reading:
        """The page, or else why it is unread, with a labelled teaser if there is one."""
        try:
            return Reading(documents=[await read], found=[hit.url])
        except UnreadableError as error:
            reading = self.unread(hit.url, error)
            if not isinstance(error, RefusedError | GoneError) and (
                found := await self.teaser(hit)
            ):
                if error.may_pass:  # the page itself may yet be read
                    await self._journal.keep(found)
                reading.documents.append(found if error.may_pass else await self._keep(found))
            return reading

    def unread(self, url: str, error: UnreadableError) -> Reading:
        url, reason = self._shown(url), self._shown(str(error))
        problem = Problem(kind="unread", subject=url, reason=reason, may_pass=error.may_pass)
        return Reading(found=[url], problems=[problem])

    def with_unread(self, document: Document, reason: str) -> Document:
        return document.model_copy(update={"unread": [*document.unread, self._shown(reason)]})

    async def replace(self, document: Document) -> None:
        """The same text, with more known about it, is what its address gives from now on."""
        source = document.source
        await self._journal.keep(document)
        await self._journal.put("version", source.url, SourceVersion(url=source.url, source=source))
        await self._journal.put("page", page_key(source.url), _PageOutcome(source_id=source.id))

    async def count_as_read(self, given: Document) -> None:
        """Whoever asks for its address gets this text, and nothing is fetched."""

        async def page() -> _PageOutcome:
            return _PageOutcome(source_id=given.source.id)

        with suppress(RefusedError):  # not a web address
            await self._journal.once("page", page_key(given.source.url), _PageOutcome, page)

    async def has_read(self, url: str) -> bool:
        page = await self._journal.get("page", page_key(url), _PageOutcome)
        return bool(page and page.source_id)

    def is_loading(self, url: str) -> bool:
        """Whether the page is being waited for on the network, rather than parsed or stored."""
        return page_key(url) in self._loading - self._fetcher.parsing

    async def teaser(self, hit: SearchHit) -> Document | None:
        """The engine's excerpt, for a page that is allowed but was not read."""
        if len(hit.snippet) >= SHORTEST_TEASER:
            with suppress(UnreadableError):
                teaser = await self._from_text(hit, hit.snippet, teaser=True)
                teaser.source.paper = hit.paper
                return teaser
        return None

    def _shown(self, text: str) -> str:
        return hide_tokens(redact(text, self._variables))

    async def _once(self, key: str, read: Callable[[], Awaitable[_PageOutcome]]) -> Document:
        page = await self._journal.once("page", key, _PageOutcome, read)
        document = await self._journal.document(page.source_id)
        if document is None:
            raise (UnreadableError if page.citable else GoneError)(page.failure)
        return document

    async def _first_reading(self, hit: SearchHit, live: bool) -> _PageOutcome:
        key = page_key(hit.url)
        if key in self._down and not hit.text:
            raise PageDownError(self._down[key])
        try:
            document = await self._obtain(hit, live)
            source = document.source
            source.author = source.author or hit.author
            source.published = source.published or hit.published
            self._scope.check(source.url, source.published)
        except PageDownError as error:
            self._down[key] = redact(str(error), self._variables)
            raise PageDownError(self._down[key]) from None
        except UnreadableError as error:
            citable = not isinstance(error, RefusedError | GoneError)
            return _PageOutcome(failure=redact(str(error), self._variables), citable=citable)
        kept = await self._keep(document)
        page, reached = _PageOutcome(source_id=kept.source.id), page_key(source.url)
        if reached != key and not await self._journal.get("page", reached, _PageOutcome):
            await self._journal.put("page", reached, page)
        return page

    async def _obtain(self, hit: SearchHit, live: bool) -> Document:
        if hit.text and not hit.paper and _is_about_a_paper(hit.url):
            with suppress(UnreadableError):  # an engine's text lacks the tags that describe it
                return await self._fetch(hit, live)
            return await self._from_text(hit, hit.text)
        if hit.text:
            with suppress(UnreadableError):  # the engine was refused, but we may not be
                return await self._from_text(hit, hit.text)
        return await self._fetch(hit, live)

    async def _fetch(self, hit: SearchHit, live: bool) -> Document:
        self._loading.add(key := page_key(hit.url))
        try:
            document = await self._fetcher.fetch(hit.url, live=live)
            check_is_result(document, hit)
            return document
        except NoTextError:
            if extract := await self._extraction.extract(hit.url, PageOptions(live=live)):
                page = extract.page.model_copy(update={"url": hit.url})
                page.title = hit.title or page.title
                with suppress(UnreadableError):
                    return await self._from_text(page, page.text or "")
            raise
        finally:
            self._loading.discard(key)

    async def _from_text(self, hit: SearchHit, text: str, *, teaser: bool = False) -> Document:
        split = partial(
            document_from_text,
            text,
            hit.url,
            hit.title,
            author=hit.author,
            published=hit.published,
            teaser=teaser,
            options=self._options,
        )
        document = await self._processes.run(split, len(text))
        if not document.passages:
            raise NoTextError("no text")
        check_is_page(document)
        return document

    async def _keep(self, document: Document) -> Document:
        """The first text that a run reads at an address stays, since it may have been quoted."""
        source = document.source

        async def keep() -> SourceVersion:
            await self._journal.keep(document)
            return SourceVersion(url=source.url, source=source)

        first = (
            await self._journal.once("version", source.url, SourceVersion, keep)
        ).source or source
        return document if first == source else await self._journal.document(first.id) or document


def _is_about_a_paper(url: str) -> bool:
    return bool(doi_at(url) or ("/abs/" in url and arxiv_id_at(url)))


def merged_readings(readings: Sequence[Reading]) -> Reading:
    """In order, with each source once: two addresses may redirect to the same page."""
    documents: dict[str, Document] = {}
    for reading in readings:
        for document in reading.documents:
            documents.setdefault(document.source.id, document)
    return Reading(
        documents=list(documents.values()),
        found=[url for reading in readings for url in reading.found],
        problems=[problem for reading in readings for problem in reading.problems],
        late=[url for reading in readings for url in reading.late],
    )
