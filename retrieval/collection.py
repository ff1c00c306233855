"""Text that is already at hand and can be searched by passage."""

from typing import Protocol

from models.evidence import Document


class Collection(Protocol):
    """The user's files, or the sources of earlier runs."""

    async def search(self, query: str, limit: int) -> list[Document]:
        """The best `limit` passages, grouped by source, with the best source first."""

    async def document(self, source_id: str) -> Document | None:
        """The whole source, if it is in this collection."""
