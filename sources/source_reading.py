"""What a worker can do with a source that it knows by name: a file, or a page that it has read."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from models.errors import UnreadableError
from models.evidence import Document, Passage, Problem, Reading, Source
from retrieval.ranking import rank_passages
from sources.library import Library
from sources.navigation import has_pages, outline_of, page_of, section_of, with_neighbours

OUTLINE_CHARACTERS = 8000
SECTION_CHARACTERS = 16_000
PASSAGES_READ_ON = 5
_NAMES_SUGGESTED = 5


@dataclass(frozen=True)
class SourceReading:
    """A failure is an UnreadableError, worded so that the worker can try again."""

    library: Library
    sources: Mapping[str, Source]  # by id: those that the worker has met
    passages: Mapping[str, Passage]  # by the label that it saw

    async def search(self, name: str, query: str) -> Reading:
        library = self.library
        if files := library.files_named(name):
            return await library.offline().within(files).search_and_read(library.request(query))
        document = await self._document(name)
        limit = library.passages_per_search
        return _showing(
            document, await asyncio.to_thread(rank_passages, query, document.passages, limit=limit)
        )

    async def outline(self, name: str, section: str) -> Reading:
        document = await self._document(name)
        passages = section_of(document, section) if section else document.passages
        outline = outline_of(passages, OUTLINE_CHARACTERS) or "It has no headings."
        return Reading(leads=[f"Outline of {document.source.name}:\n{outline}"])

    async def open(self, name: str, section: str, page: int | None) -> Reading:
        document = await self._document(name)
        if page and has_pages(document):
            passages = page_of(document, page)
        else:
            passages = section_of(document, section) if section else document.passages
        if not passages:
            missing = (
                f"no text on page {page}"
                if page and has_pages(document)
                else f"no section “{section}”"
            )
            outline = await self.outline(name, "")
            return Reading(leads=[f"{document.source.name} has {missing}.", *outline.leads])
        shown = _first(passages, SECTION_CHARACTERS)
        reading = _showing(document, shown)
        if len(shown) < len(passages):
            reading.leads.append(
                f"That part of {document.source.name} goes on; read on to see more."
            )
        return reading

    async def read_on(self, label: str, *, back: bool) -> Reading:
        if not (passage := self.passages.get(label.strip().upper())):
            raise UnreadableError(f"no passage has the id {label}")
        document = await self._load(self.sources[passage.source_id])
        count = -PASSAGES_READ_ON if back else PASSAGES_READ_ON
        return _showing(document, with_neighbours(document, passage, count))

    async def whole(self, name: str) -> Reading:
        sources = self.library.files_named(name) or [self._source(name)]
        room = self.library.settings.effort.characters_read_whole
        if are_too_many(sources, room):
            raise UnreadableError(f"{name} is too large to read whole; search in it instead")
        documents = [await self._load(source) for source in sources]
        found = [source.url for source in sources]
        return within_room(Reading(documents=documents, found=found, as_asked=True), room)

    async def _document(self, name: str) -> Document:
        return await self._load(self._source(name))

    async def _load(self, source: Source) -> Document:
        if not (document := await self.library.document(source.id)):
            raise UnreadableError(f"the text of {source.name} is no longer at hand")
        return Document(source=source, passages=document.passages)

    def _source(self, name: str) -> Source:
        wanted = name.strip().rstrip("/")
        met = [
            each for each in self.sources.values() if wanted in (each.name, each.url.rstrip("/"))
        ]
        match met[-1:] or self.library.files_named(name):
            case [source]:
                return source
            case []:
                raise UnreadableError(f"no file, and no page that was read, is named {name}")
            case several:
                names = ", ".join(each.name for each in several[:_NAMES_SUGGESTED])
                raise UnreadableError(f"{name} is {len(several)} files; name one, such as {names}")


def are_too_many(sources: Sequence[Source], room: int) -> bool:
    """Whether too little of each would be read, if they shared `room` characters."""
    return sum(min(each.characters, SECTION_CHARACTERS // 4) for each in sources) > room


def within_room(reading: Reading, room: int) -> Reading:
    """Its documents share the room evenly, and what a small one leaves goes to the rest."""
    reading = reading.model_copy(update={"documents": [e.model_copy() for e in reading.documents]})
    for done, document in enumerate(sorted(reading.documents, key=lambda e: e.source.characters)):
        passages = _first(document.passages, room // (len(reading.documents) - done))
        room -= sum(len(each.text) for each in passages)
        if len(passages) < len(document.passages):
            share = len(passages) / len(document.passages)
            reason = f"too long to read whole at this depth, so its first {share:.0%} was"
            problem = Problem(kind="unread", subject=document.source.name, reason=reason)
            reading.problems = [*reading.problems, problem]
        document.passages = passages
    return reading


def _showing(document: Document, passages: Sequence[Passage]) -> Reading:
    shown = Document(source=document.source, passages=list(passages))
    return Reading(documents=[shown], found=[document.source.url], as_asked=True)


def _first(passages: Sequence[Passage], characters: int) -> list[Passage]:
    kept: list[Passage] = []
    for passage in passages:
        characters -= len(passage.text)
        if kept and characters < 0:
            break
        kept.append(passage)
    return kept
