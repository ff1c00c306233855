"""Reads a search's results at once, and goes on without the slowest, which keep loading."""

import asyncio
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel

from models.errors import UnreadableError
from models.evidence import Document, Reading
from models.search import SearchHit
from sources.web.pages import Pages
from sources.web.papers import Papers
from store.journal import Journal

T = TypeVar("T")

GRACE_SECONDS = 3.0
_TIMEOUTS_FOR_A_PAGE = 4  # for robots.txt, a turn at the host, the fetch and an extractor
_TIMEOUTS_FOR_A_NAMED_PAPER = 3
_Reads = dict[str, asyncio.Task[Reading]]


class _LatePages(BaseModel):
    """Recorded, so that a resumed run leaves out the same pages and repeats no model call."""

    urls: list[str]
    stand_ins: dict[str, str] = {}  # by address, the source id of its abstract or teaser


class ResultLoader:
    def __init__(self, pages: Pages, papers: Papers, journal: Journal, timeout: float) -> None:
        self._pages = pages
        self._papers = papers
        self._journal = journal
        self._timeout = timeout
        self._tasks: set[asyncio.Task[Any]] = set()
        self._abstracts: dict[str, Document] = {}  # by address, while the full text is sought
        self._arrived: set[str] = set()

    async def read(self, hit: SearchHit, live: bool = False) -> Document:
        """One page. A paper whose full text is long in coming is read by its abstract."""
        read = self._start(self._read(hit, live))
        try:
            await asyncio.wait([read], timeout=self._timeout * _TIMEOUTS_FOR_A_NAMED_PAPER)
            if not read.done() and (abstract := self._abstracts.get(hit.url)):
                reason = "only its abstract was read; its full text did not come in time"
                return self._pages.with_unread(abstract, reason)
            return await read
        finally:
            read.cancel()

    async def read_most(self, hits: Sequence[SearchHit], key: str) -> list[Reading]:
        """One reading for each result. `key` names the search."""
        reads: _Reads = {}

        async def race() -> _LatePages:
            reads.update({hit.url: self._start(self._reading(hit)) for hit in hits})
            late = _LatePages(urls=await self._wait_for_most(reads))
            for hit in hits:
                if hit.url in late.urls and (stand_in := await self._stand_in(hit)):
                    late.stand_ins[hit.url] = stand_in.source.id
            return late

        try:
            # Stored runs hold the record under this name.
            late = await self._journal.once("search", f"stragglers {key}", _LatePages, race)
            return [
                await self._late(hit.url, late.stand_ins.get(hit.url))
                if hit.url in late.urls
                else await (reads.get(hit.url) or self._reading(hit))
                for hit in hits
            ]
        except BaseException:
            for read in reads.values():
                read.cancel()
            raise

    def has_arrived(self, url: str) -> bool:
        return url in self._arrived

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _read(self, hit: SearchHit, live: bool = False) -> Document:
        on_abstract = partial(self._abstracts.__setitem__, hit.url)
        document = await self._papers.read(hit, on_abstract, live=live)
        if not (self._abstracts.pop(hit.url, None) and document.source.abstract_only):
            self._arrived.add(hit.url)
        return document

    async def _reading(self, hit: SearchHit) -> Reading:
        return await self._pages.reading(hit, self._read(hit))

    async def _stand_in(self, hit: SearchHit) -> Document | None:
        if abstract := self._abstracts.get(hit.url):
            return abstract
        if teaser := await self._pages.teaser(hit):
            await self._journal.keep(teaser)
        return teaser

    async def _late(self, url: str, stand_in: str | None) -> Reading:
        document = await self._journal.document(stand_in) if stand_in else None
        what = "its full text was " if document and document.source.abstract_only else ""
        slow = UnreadableError(f"{what}much slower than the other results")
        reading = self._pages.unread(url, slow)
        reading.documents, reading.late = [document] if document else [], list(reading.found)
        return reading

    def _start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # nothing was recorded, so whoever next wants the page meets it again

    async def _wait_for_most(self, reads: _Reads) -> list[str]:
        """The pages still on their way a short while after most were in.

        A host with a crawl delay can have a long queue, so that wait has an end too.
        """
        pending, has_text = set(reads.values()), False
        for _ in range(_TIMEOUTS_FOR_A_PAGE):
            with suppress(TimeoutError):
                async with asyncio.timeout(self._timeout):
                    while pending and not (has_text and len(pending) <= len(reads) / 2):
                        done, pending = await asyncio.wait(pending, return_when="FIRST_COMPLETED")
                        has_text |= any(read.result().documents for read in done)
            if any(url in self._abstracts for url in reads):
                break
        if pending:
            await asyncio.wait(pending, timeout=GRACE_SECONDS)
        return [url for url, read in reads.items() if not read.done() and self._is_waiting(url)]

    def _is_waiting(self, url: str) -> bool:
        """For the network, rather than for its text to be parsed or stored."""
        return url in self._abstracts or url in self._papers.waiting or self._pages.is_loading(url)
