"""An application's LangChain retriever, which a run searches as it does the user's files."""

import asyncio
from collections.abc import Sequence
from typing import Any, Protocol

from documents.chunks import Chunk, document_from_chunk
from documents.options import ReadingOptions
from environment.variables import Variables
from models.evidence import Document, Problem, Reading
from models.settings import Settings
from sources.chunks import kept_chunks
from sources.web.caller import ProviderCaller
from sources.web.limits import Limiter
from sources.web.provider import USUAL_RATE, SearchError
from store.journal import Journal


class Retriever(Protocol):
    """A LangChain retriever, wrapped or not."""

    def get_name(self) -> str: ...

    async def ainvoke(self, input: str) -> Any: ...


class RetrieverSearch:
    """One run's use of one retriever, limited and retried as a search provider is."""

    def __init__(
        self,
        retriever: Retriever,
        settings: Settings,
        variables: Variables,
        journal: Journal,
        options: ReadingOptions,
    ) -> None:
        self._retriever = retriever
        self._caller = ProviderCaller(retriever.get_name(), Limiter(USUAL_RATE), variables)
        self._seconds = settings.fetch_timeout
        self._journal = journal
        self._options = options

    async def search(self, query: str) -> Reading:
        if not query.strip():
            return Reading()
        found = await self._caller.call(lambda: self._ask(query), self._seconds, query)
        if isinstance(found, Problem):
            found.may_pass = found.kind != "nothing_found"
            return Reading(problems=[found])
        return await kept_chunks(found, self._journal)

    async def _ask(self, query: str) -> list[Document]:
        chunks = await self._retriever.ainvoke(query)
        if not isinstance(chunks, list | tuple) or not all(map(_is_chunk, chunks)):
            raise SearchError("it did not return a list of LangChain Documents")
        return await asyncio.to_thread(self._read, chunks)

    def _read(self, chunks: Sequence[Chunk]) -> list[Document]:
        return [document_from_chunk(each, self._options) for each in chunks]


def _is_chunk(found: object) -> bool:
    return isinstance(getattr(found, "page_content", found), str)
