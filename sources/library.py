"""Everything one run may read: the web, the user's files and earlier runs' sources."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from environment.secrets import hide_tokens
from models.errors import UnreadableError
from models.evidence import Document, Problem, Reading, Source
from models.search import SearchRequest, SourceKind
from models.settings import Settings
from retrieval.collection import PassageCollection
from retrieval.file_index import FileIndex
from retrieval.meaning import MeaningScorer
from sources.retrievers import RetrieverSearch
from sources.tables.queries import Tables
from sources.versions import CurrentFiles
from sources.web.client import Web
from sources.web.pages import merged_readings
from sources.web.shared import SharedWeb
from store.journal import Journal

OWN_PASSAGES = 3
FEWEST_RESULTS = 3
SMALL_SOURCE = 3000  # characters, up to which a source that a search finds is read whole
SKIPS_ANNOUNCED = 20  # as events; the result lists every skipped file


@dataclass
class Resources:
    """What a stored run gives the graph. Without them, a run keeps everything in memory."""

    journal: Journal = field(default_factory=Journal)
    index_folder: Path | None = None
    memory: PassageCollection | None = None
    shared_web: SharedWeb | None = None
    uploads: Sequence[str] = ()  # their addresses
    already_read: Sequence[str] = ()  # see `ReadingOptions`
    readings: Path | None = None  # see `ReadingOptions`
    only_writing_left: bool = False  # then a missing file's stored copy is enough


@dataclass(frozen=True)
class Library:
    settings: Settings
    journal: Journal
    web: Web | None  # None when the run may make no web request
    uses_web: bool  # whether searches go there too, or only the pages that the user named
    files: FileIndex | None
    memory: PassageCollection | None
    uploads: Sequence[str] = ()
    tables: Tables | None = None  # None when no file is a CSV file or a workbook
    meaning: MeaningScorer | None = None
    passages_per_search: int = 12  # from each collection
    file_ids: frozenset[str] | None = None  # the only files to search, if not all
    joint_queries: Sequence[str] = ()  # the first of them searches the collections for all
    retrievers: Sequence[RetrieverSearch] = ()

    @property
    def kinds(self) -> list[SourceKind]:
        """Where a search can be sent."""
        on_the_web = self.web.kinds if self.web and self.uses_web else []
        return [*on_the_web, "files"] if self.has_files else on_the_web

    @property
    def has_files(self) -> bool:
        """Whether there is anything to search besides the web."""
        return bool(self.local_collections or self.retrievers)

    def offline(self) -> "Library":
        return replace(self, web=None, uses_web=False)

    def within(self, files: Sequence[Source]) -> "Library":
        file_ids = frozenset(each.id for each in files)
        return replace(self, file_ids=file_ids, memory=None, retrievers=())

    def files_named(self, name: str) -> list[Source]:
        """The file with this name, or the files in this folder. "." stands for all of them."""
        files = list(self.files.sources.values()) if self.files else []
        wanted = name.strip().strip("/").casefold()
        if wanted == ".":
            return files
        exact = [each for each in files if each.name.casefold() == wanted]
        return exact or [each for each in files if f"/{wanted}/" in f"/{each.name.casefold()}/"]

    async def document(self, source_id: str) -> Document | None:
        """The whole text of a file, or of any source that the run has read."""
        if self.files and (document := await self.files.document(source_id)):
            return document
        document = await self.journal.document(source_id)
        return await self.memory.document(source_id) if self.memory and not document else document

    def request(self, query: str, kind: SourceKind = "any") -> SearchRequest:
        pages = max(self.passages_per_search // 2, FEWEST_RESULTS)  # any more would go unread
        return SearchRequest(
            query=query,
            kind=kind if kind in self.kinds else "any",
            max_results=min(self.settings.effort.results_per_search, pages),
        )

    async def search(self, request: SearchRequest) -> Reading:
        """Passages from the user's own sources. Web results are listed as leads, and not read."""
        reading = await self._ask_retrievers(request)
        reading.documents[:0] = await self._search_collections(request)
        if web := self._web_for(request):
            outcome = await web.search(request)
            chunks, _ = await web.take_chunks(outcome)
            reading.documents += chunks.documents
            reading.found += [hit.url for hit in outcome.hits]
            reading.leads = [f"{hit.url} {hit.title}: {hit.snippet[:300]}" for hit in outcome.hits]
            reading.problems += outcome.problems
        return reading

    async def search_and_read(self, request: SearchRequest) -> Reading:
        web = self._web_for(request)
        reading = await web.search_and_read(request) if web else Reading()
        reading = merged_readings([await self._ask_retrievers(request), reading])
        documents = await self._search_collections(request)
        return Reading(
            documents=documents + reading.documents,
            found=[each.source.url for each in documents] + reading.found,
            problems=reading.problems,
            late=reading.late,
        )

    async def read(self, url: str) -> Reading:
        try:
            return Reading(documents=[await self.online().read(url)], found=[url])
        except UnreadableError as error:
            problem = Problem(kind="unread", subject=hide_tokens(url), reason=str(error))
            problem.may_pass = error.may_pass
            return Reading(problems=[problem])

    async def query(self, sql: str) -> Reading:
        if self.tables is None:
            raise UnreadableError("there is no CSV or XLSX file among the sources")
        document = await self.tables.query(sql)
        await self.journal.keep(document)
        return Reading(documents=[document], found=[document.source.url], as_asked=True)

    def online(self) -> Web:
        if self.web is None:
            raise UnreadableError("the web is not among this task's sources")
        return self.web

    async def keep(self, source: Source) -> None:
        """Copy a cited source into the journal, so that the run outlives changes to it."""
        if not await self.journal.keep_if_stored(source):
            for collection in self.local_collections:
                document = await collection.document(source.id)
                if document and document.source.id == source.id:
                    await self.journal.keep(document)
                    break
        if source.digest:
            load = partial(self.current_files.pdf_bytes, source)
            await self.journal.keep_original(source.digest, load)

    @property
    def current_files(self) -> CurrentFiles:
        return CurrentFiles(self.files, self.uploads)

    @property
    def local_collections(self) -> list[PassageCollection]:
        return [each for each in (self.files, self.memory) if each]

    def _web_for(self, request: SearchRequest) -> Web | None:
        return self.web if self.uses_web and request.kind != "files" else None

    async def _ask_retrievers(self, request: SearchRequest) -> Reading:
        asked = self.retrievers if request.kind in ("any", "files") else ()
        return merged_readings(
            await asyncio.gather(*(each.search(request.query) for each in asked))
        )

    async def _search_collections(self, request: SearchRequest) -> list[Document]:
        searches = (
            each.search(queries, limit, self.file_ids)
            for queries, limit in self._searches_for(request.query)
            for each in self.local_collections
            if request.kind in ("any", "files") or each is self.memory
        )
        return [
            await self._whole_if_small(document)
            for found in await asyncio.gather(*searches)
            for document in found
            # Memory's copy of a file that the run reads itself is the same, or out of date.
            if not (document.source.read_on and self.current_files.version_of(document.source))
            and not document.source.query  # which may have been put to an earlier table
        ]

    def _searches_for(self, query: str) -> list[tuple[Sequence[str], int]]:
        """Joint queries may be about different things, so each also gets its own best passages."""
        joint, limit = self.joint_queries, self.passages_per_search
        if query not in joint or len(joint) == 1:
            return [([query], limit)]
        together = [(joint, (limit - 1) * len(joint))] if query == joint[0] else []
        return [*together, ([query], OWN_PASSAGES)]

    async def _whole_if_small(self, matched: Document) -> Document:
        """The passages that matched stay first."""
        source, shown = matched.source, sum(len(each.text) for each in matched.passages)
        if shown < source.characters <= SMALL_SOURCE and (whole := await self.document(source.id)):
            matched.passages += [each for each in whole.passages if each not in matched.passages]
        return matched
