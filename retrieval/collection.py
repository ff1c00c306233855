"""Text that is held locally and can be searched by passage."""

from collections.abc import Callable, Iterable
from typing import Protocol

from models.evidence import Document, Passage, Source
from retrieval.ranking import Queries


class PassageCollection(Protocol):
    """The user's files, or the sources of earlier runs."""

    async def search(
        self, queries: Queries, limit: int, within: Iterable[str] | None = None
    ) -> list[Document]:
        """The best `limit` passages, grouped by source, with the best source first.

        With `within`, only the sources that have these ids are searched.
        """

    async def document(self, source_id: str) -> Document | None:
        """The whole source, if it is in this collection."""


def by_source(
    passages: Iterable[Passage], source_of: Callable[[str], Source | None]
) -> list[Document]:
    """Keeps the order of the passages in each source, and of the sources' first passages."""
    grouped: dict[str, list[Passage]] = {}
    for passage in passages:
        grouped.setdefault(passage.source_id, []).append(passage)
    return [
        Document(source=source, passages=own)
        for source_id, own in grouped.items()
        if (source := source_of(source_id))
    ]
