"""A run's record of finished work, so that it never pays twice."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import BaseModel

from models.evidence import Document, Source

# A retryable run records its state as a "retry_point". Its retry gets that entry as its "start".
EntryKind = Literal[
    "model", "search", "page", "action", "version", "spend", "admission", "choice", "retry_point",
    "start",
]  # fmt: skip
EntryModel = TypeVar("EntryModel", bound=BaseModel)


class Journal:
    """Entries by kind and key, as JSON, and whole sources by their ids.

    This one lives in memory; a stored run's is a subclass.
    """

    is_stored = False

    def __init__(self) -> None:
        self._entries: defaultdict[EntryKind, dict[str, str]] = defaultdict(dict)
        self._documents: dict[str, Document] = {}
        self._under_way: defaultdict[tuple[EntryKind, str], asyncio.Lock] = defaultdict(
            asyncio.Lock
        )

    async def get(self, kind: EntryKind, key: str, shape: type[EntryModel]) -> EntryModel | None:
        text = await self._read(kind, key)
        return None if text is None else shape.model_validate_json(text)

    async def put(self, kind: EntryKind, key: str, entry: BaseModel) -> None:
        await self._write(kind, key, entry.model_dump_json())

    async def all(self, kind: EntryKind, shape: type[EntryModel]) -> dict[str, EntryModel]:
        texts = await self._read_all(kind)
        return {key: shape.model_validate_json(text) for key, text in texts.items()}

    async def once(
        self,
        kind: EntryKind,
        key: str,
        shape: type[EntryModel],
        work: Callable[[], Awaitable[EntryModel]],
    ) -> EntryModel:
        """The recorded entry, or else the result of `work`. Callers at once share one attempt."""
        async with self._under_way[kind, key]:
            entry = await self.get(kind, key, shape)
            if entry is None:
                entry = await work()
                await self.put(kind, key, entry)
            return entry

    async def document(self, source_id: str) -> Document | None:
        kept = self._documents.get(source_id)
        return kept and kept.model_copy(update={"source": kept.source.model_copy()})

    async def keep(self, document: Document) -> None:
        self._documents[document.source.id] = document

    async def keep_if_stored(self, source: Source) -> bool:
        """Whether the source is kept now, because this run or another had stored it before."""
        return source.id in self._documents

    async def stored_at(self, source_id: str) -> datetime | None:
        """When a stored run, this one or one that it follows, kept the source."""
        return None

    async def keep_original(self, digest: str, load: Callable[[], bytes | None]) -> None:
        """A stored run keeps a PDF's bytes. `load` may block, and is only for new ones."""

    async def _read(self, kind: EntryKind, key: str) -> str | None:
        return self._entries[kind].get(key)

    async def _read_all(self, kind: EntryKind) -> dict[str, str]:
        return dict(self._entries[kind])

    async def _write(self, kind: EntryKind, key: str, text: str) -> None:
        self._entries[kind][key] = text
