"""The sources of earlier runs, as a collection that a new run can search."""

import asyncio
import math

from models.evidence import Document, Passage
from retrieval.ranking import rank
from store.memory import Match, MemoryIndex
from text.terms import terms

_MOST_TERMS = 32
_DOCUMENTS_RANKED = 30


class Memory:
    """The database picks likely documents by their terms, and only those are loaded and ranked."""

    def __init__(self, index: MemoryIndex) -> None:
        self._index = index

    async def refresh(self) -> None:
        """Indexes what is new, so that only runs which ask for memory pay for it."""
        while documents := await self._index.unindexed():
            await self._index.add(await asyncio.to_thread(_terms_of, documents))

    async def search(self, query: str, limit: int) -> list[Document]:
        wanted = list(dict.fromkeys(terms(query)))[:_MOST_TERMS]
        likely = _likeliest(await self._index.matches(wanted)) if wanted else []
        documents = {id_: found for id_ in likely if (found := await self.document(id_))}
        passages = [passage for each in documents.values() for passage in each.passages]
        titles = {id_: each.source.title for id_, each in documents.items()}
        best: dict[str, list[Passage]] = {}
        for passage in await asyncio.to_thread(rank, query, passages, titles=titles, limit=limit):
            best.setdefault(passage.source_id, []).append(passage)
        return [Document(source=documents[id_].source, passages=best[id_]) for id_ in best]

    async def document(self, source_id: str) -> Document | None:
        return await self._index.document(source_id)


def _terms_of(documents: dict[str, Document]) -> dict[str, list[str]]:
    return {
        key: sorted(set(terms(f"{each.source.title} {each.text}")))
        for key, each in documents.items()
    }


def _likeliest(matches: list[Match]) -> list[str]:
    """Source ids, by how rare the terms are that each one has."""
    counts = map(sum, zip(*(match.has_term for match in matches), strict=True))
    weights = [math.log(1 + len(matches) / max(count, 1)) for count in counts]

    def order(match: Match) -> tuple[float, str]:
        found = zip(weights, match.has_term, strict=True)
        return -sum(weight for weight, has in found if has), match.source_id

    ranked = dict.fromkeys(match.source_id for match in sorted(matches, key=order))
    return list(ranked)[:_DOCUMENTS_RANKED]
