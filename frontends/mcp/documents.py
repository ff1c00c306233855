"""The MCP tools that search and read the server's documents. No model takes part.

A document is only ever looked up among the indexed files, so no name leads out of the folders.
"""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from difflib import get_close_matches
from itertools import accumulate
from typing import Annotated

from pydantic import BaseModel, Field

from documents.files import FoundFiles
from documents.options import ReadingOptions
from documents.problems import by_reason
from environment.variables import Variables
from formats.addresses import FileNames
from frontends.counting import count
from frontends.mcp.outcome import ToolAnswer
from models.errors import ResearchError, SettingsError
from models.evidence import Document, Passage, Source
from models.settings import Settings
from retrieval.docs import open_docs
from retrieval.file_index import FileIndex
from runs.cancelling import cancel_and_wait
from sources.navigation import has_pages, outline_of, page_of, section_of
from text.normalising import comparable

_PASSAGES_FOUND = 10
_CHARACTERS_READ = 16_000
_CHARACTERS_OF_OUTLINE = 4000
_CHARACTERS_OF_NAMES = 1200  # some clients cut a description at 2,000
_MOST_SUGGESTED = 10


class Excerpt(BaseModel):
    document: str
    position: int = Field(description="Its place in the document: a `start` for read_document.")
    page: int | None
    section: str
    text: str


class Excerpts(ToolAnswer):
    passages: list[Excerpt]
    next_start: int | None = Field(default=None, description="The `start` at which it goes on.")
    outline: str = Field(default="", description="Of a document too long for one answer.")
    unread: list[str] = Field(default=[], description="What could not be read, and why.")


class DocumentTools:
    def __init__(self, settings: Settings, variables: Variables) -> None:
        self._settings, self._variables = settings, variables
        self._indexing: asyncio.Task[None] | None = None

    async def aclose(self) -> None:
        await cancel_and_wait(*filter(None, [self._indexing]))

    def describe(self) -> str:
        """Their names, or for many their folders and the first names. It blocks."""
        try:
            found = FoundFiles(
                self._settings.docs, ReadingOptions.of(self._settings, self._variables)
            )
        except SettingsError as error:
            return f"The user's documents cannot be listed: {error}"
        names, room = [*found.files.values()], _CHARACTERS_OF_NAMES
        opening, quoted = f"The user has {count(len(names), 'document')}", [*map(_quoted, names)]
        if sum(len(each) + 2 for each in quoted) > room:
            folders = Counter("/".join(each.split("/")[:-1][:2]) or "." for each in names)
            sizes = [f"{_quoted(folder)} ({size:,})" for folder, size in folders.most_common()]
            room //= 2
            opening += f", in {_listed(sizes, room)}"
        return f"{opening}: {_listed(quoted, room) or 'none'}."

    async def search_documents(
        self,
        query: Annotated[
            str, Field(description="A few words that the text would use.", max_length=2000)
        ],
        document: Annotated[str, Field(description="Search only this file or folder.")] = "",
    ) -> Excerpts:
        """Find the passages of the user's documents that best match some keywords. It is free."""
        async with self._files() as files:
            within = [each.id for each in _named(files, document)] if document else None
            found = await files.search(query, _PASSAGES_FOUND, within)
            problems = by_reason(files.skipped, FileNames([*files.sources.values()]).of)
        return Excerpts(
            passages=[_excerpt(e.source, passage) for e in found for passage in e.passages],
            unread=[str(each) for each in problems[:_MOST_SUGGESTED]],
        )

    async def read_document(
        self,
        document: Annotated[str, Field(description="Its name, as listed or found.")],
        page: Annotated[int | None, Field(description="Only this page or slide.", ge=1)] = None,
        section: Annotated[
            str, Field(description="Only the part with this heading or number.")
        ] = "",
        start: Annotated[int, Field(description="The first passage's position.", ge=0)] = 0,
    ) -> Excerpts:
        """Read one of the user's documents, or a part of it, some pages at a time. It is free."""
        async with self._files() as files:
            source, *others = _named(files, document)
            if others:
                names = _listed([_quoted(e.name) for e in (source, *others)], _CHARACTERS_OF_NAMES)
                raise SettingsError(f"That is {len(others) + 1:,} documents. Name one: {names}.")
            whole = await files.document(source.id)
        assert whole
        part, ignored = _part_of(whole, page, section)
        rest = [each for each in part if each.position >= start]
        outline = outline_of(whole.passages, _CHARACTERS_OF_OUTLINE)
        if not rest:
            raise SettingsError(
                f"{source.name} has no such page, section or start.\n{outline}".strip()
            )
        sizes = accumulate(len(each.text) for each in rest)
        shown = max(sum(size <= _CHARACTERS_READ for size in sizes), 1)
        next_start = rest[shown].position if shown < len(rest) else None
        return Excerpts(
            passages=[_excerpt(source, each) for each in rest[:shown]],
            next_start=next_start,
            outline=outline if next_start and not start else "",
            unread=whole.unread[:_MOST_SUGGESTED],
            ignored=ignored,
        )

    @asynccontextmanager
    async def _files(self) -> AsyncIterator[FileIndex]:
        """As they are now. The first reading goes on even if the client gives up waiting."""
        self._indexing = self._indexing or asyncio.create_task(self._index())
        await asyncio.wait([self._indexing])
        async with aclosing(await open_docs(self._settings, self._variables)) as files:
            yield files

    async def _index(self) -> None:
        with suppress(ResearchError):  # the waiting call gets it when it opens them
            await (await open_docs(self._settings, self._variables)).aclose()


def _named(files: FileIndex, name: str) -> list[Source]:
    """The file with this name or address, or else those whose path has it as a part."""
    wanted = comparable(name).replace("\\", "/").strip("/")
    names = [(comparable(each.name), each) for each in files.sources.values()]
    found = [each for own, each in names if own == wanted or each.url == name]
    if found := found or [each for own, each in names if f"/{wanted}/" in f"/{own}/"]:
        return found
    for problem in files.skipped:
        if f"/{comparable(problem.subject)}".endswith(f"/{wanted}"):
            raise SettingsError(f"That document could not be read: {problem.reason}.")
    alike = get_close_matches(name[:200], [each.name for _, each in names], _MOST_SUGGESTED)
    hint = f"Alike are {', '.join(map(_quoted, alike))}." if alike else "Try search_documents."
    raise SettingsError(f"None of the user's documents has that name. {hint}")


def _part_of(whole: Document, page: int | None, section: str) -> tuple[list[Passage], list[str]]:
    """With what to say of an argument that had no effect."""
    if page and has_pages(whole):
        ignored = ["`section` was ignored, since `page` was given."] if section else []
        return page_of(whole, page), ignored
    passages = section_of(whole, section) if section else whole.passages
    return passages, ["`page` was ignored: this document has no pages."] * bool(page)


def _excerpt(source: Source, passage: Passage) -> Excerpt:
    return Excerpt(
        document=source.name,
        position=passage.position,
        page=passage.page,
        section=", ".join(filter(None, [passage.place, passage.heading])),
        text=passage.text,
    )


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _listed(items: Sequence[str], room: int) -> str:
    shown = sum(size <= room for size in accumulate(len(each) + 2 for each in items))
    return ", ".join([*items[:shown], *[f"and {len(items) - shown:,} more"] * (shown < len(items))])
