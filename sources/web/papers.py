"""Reads a page. If it is a paper's, that means the paper: in full, or else by its abstract."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from documents.identity import identified
from models.errors import UnreadableError
from models.evidence import Document
from models.paper import Paper
from models.search import SearchHit
from sources.web.catalogues import Catalogues
from sources.web.pages import Pages
from sources.web.providers.arxiv import arxiv_paper
from sources.web.urls import Scope, page_key
from store.journal import Journal
from text.identifiers import ARXIV_DOI, arxiv_id_at, doi_at, says_retracted
from text.terms import terms

T = TypeVar("T")

MOST_COPIES_TRIED = 4
SHORTEST_FULL_TEXT = 8000  # characters of a page, without its lists of references and links


class Papers:
    def __init__(
        self, pages: Pages, catalogues: Catalogues, journal: Journal, scope: Scope
    ) -> None:
        self._pages = pages
        self._catalogues = catalogues
        self._journal = journal
        self._scope = scope
        self.waiting: list[str] = []  # addresses whose catalogue entry or full text is being sought

    async def read(
        self, hit: SearchHit, on_abstract: Callable[[Document], None], *, live: bool = False
    ) -> Document:
        """`on_abstract` is given the abstract before the full text is sought."""
        self._scope.check(hit.url, hit.published)
        hit = await self._described(hit)
        self._scope.check(hit.url, hit.published)
        try:
            page = await self._pages.read(hit, live=live)
        except UnreadableError:
            if not (hit.paper and hit.paper.copies):
                raise
            return await self._wait(hit, self._full_text(hit, hit.paper, longer_than=0))
        paper = _paper_of(hit, page)
        if paper is None:
            return page
        entry = hit if hit.paper else SearchHit(url=hit.url)
        named = SearchHit(
            url=hit.url,
            title=entry.title or page.source.title,
            published=entry.published or page.source.published,
        )
        page = await self._keep(page, named, paper)
        if page.source.abstract_only:
            on_abstract(page)
        # Only OpenAlex knows of retractions. What it found itself has a DOI for its address.
        if not ((hit.paper and doi_at(hit.url)) or paper.doi.startswith(ARXIV_DOI)):
            listed = await self._wait(hit, self._catalogues.by_doi(paper.doi))
            paper = paper.completed_by(listed.paper if listed else None)
            page = await self._keep(page, named, paper)
        if not (page.source.abstract_only and paper.copies):
            return page
        on_abstract(page)
        try:
            return await self._full_text(named, paper, longer_than=page.source.characters)
        except UnreadableError as error:
            return self._pages.with_unread(page, f"only its abstract was read; {error}")

    async def _wait(self, hit: SearchHit, work: Awaitable[T]) -> T:
        self.waiting.append(hit.url)
        try:
            return await work
        finally:
            self.waiting.remove(hit.url)

    async def _described(self, hit: SearchHit) -> SearchHit:
        """With its catalogue entry, which is recorded for whoever has only the address later."""
        key = f"paper {page_key(hit.url)}"
        if hit.paper:
            await self._journal.put("search", key, hit)
            return hit
        if earlier := await self._journal.get("search", key, SearchHit):
            return earlier
        entry = await self._wait(hit, self._catalogues.by_arxiv_id(arxiv_id_at(hit.url)))
        entry = entry or await self._wait(hit, self._catalogues.by_doi(doi_at(hit.url)))
        if entry is None:
            return hit
        abstract = None if _is_arxiv_copy(hit.url) else entry.text
        return entry.model_copy(update={"url": hit.url, "text": hit.text or abstract})

    async def _full_text(self, hit: SearchHit, paper: Paper, *, longer_than: int) -> Document:
        copies, reasons = list(paper.copies), []
        for tried, address in enumerate(copies):
            if tried == MOST_COPIES_TRIED:
                break
            try:
                copy = await self._pages.read_copy(address)
            except UnreadableError as error:
                reasons.append(f"{address}: {error}")
                continue
            is_longer = copy.source.characters > longer_than and _is_full_text(copy)
            if is_longer and await asyncio.to_thread(_bears_title, copy, hit.title):
                return await self._keep(copy, hit, paper)
            reasons.append(f"{address}: not the paper's full text")
            if copy.source.paper:  # a repository's page about it, which names the file
                copies += [each for each in copy.source.paper.copies if each not in copies]
        raise UnreadableError(reasons[0])

    async def _keep(self, page: Document, hit: SearchHit, paper: Paper) -> Document:
        """The page under the paper's own title, authors and date."""
        titles = (hit.title, page.source.title)
        paper = paper.completed_by(Paper(retracted=any(map(says_retracted, titles))))
        paper.year = paper.year or (hit.published.year if hit.published else None)
        details = {
            "title": hit.title or page.source.title,
            "author": paper.byline or page.source.author,
            "published": hit.published,
            "paper": paper,
            "abstract_only": not _is_full_text(page),
        }
        source = page.source.model_copy(update=details)
        if source == page.source:
            return page
        passages = [each.model_copy() for each in page.passages]
        described = page.model_copy(update={"source": source, "passages": passages})
        await self._pages.replace(await asyncio.to_thread(identified, described, source.url))
        return described


def _paper_of(hit: SearchHit, page: Document) -> Paper | None:
    """What the search result, the page and the address say, in that order."""
    paper = hit.paper.completed_by(page.source.paper) if hit.paper else page.source.paper
    if arxiv_id := arxiv_id_at(hit.url):
        return (paper or Paper()).completed_by(arxiv_paper(arxiv_id))
    return paper.completed_by(Paper(doi=doi_at(hit.url))) if paper else None


def _is_arxiv_copy(url: str) -> bool:
    return bool(arxiv_id_at(url)) and ("/pdf/" in url or "/html/" in url)


def _is_full_text(page: Document) -> bool:
    if any(passage.page for passage in page.passages):
        return True
    return sum(len(each.text) for each in page.passages if not each.set_off) >= SHORTEST_FULL_TEXT


def _bears_title(copy: Document, title: str) -> bool:
    """A catalogue's link can lead to another paper, or to the terms of a licence."""
    wanted = set(terms(title))
    opening = f"{copy.source.title} {copy.text[:SHORTEST_FULL_TEXT]}"
    headings = " ".join(each.heading for each in copy.passages[:20])
    return len(wanted.intersection(terms(f"{opening} {headings}"))) >= len(wanted) / 2
