"""The sources of earlier runs, as a collection that a new run can search."""

import asyncio
from collections.abc import Iterable
from itertools import compress

from models.evidence import Document
from retrieval.collection import by_source
from retrieval.query import query_terms
from retrieval.ranking import (
    Queries,
    Ranker,
    TextTerms,
    best_first,
    passage_terms,
    rank_passages,
    rarity,
)
from store.memory import MemoryIndex
from text.stems import untagged

_MOST_TERMS = 32
_DOCUMENTS_RANKED = 30


class Memory:
    """The database picks likely documents by their terms, and only those are loaded and ranked."""

    def __init__(self, index: MemoryIndex) -> None:
        self._index = index

    async def refresh(self) -> None:
        """Indexes what is new, so that only runs which ask for memory pay for it."""
        while documents := await self._index.unindexed():
            found = await asyncio.to_thread(lambda: [*map(_terms_of, documents.values())])
            await self._index.add(dict(zip(documents, found, strict=True)))

    async def search(
        self, queries: Queries, limit: int, within: Iterable[str] | None = None
    ) -> list[Document]:
        likely = await self._likeliest(queries) if within is None else within
        documents = [found for source_id in likely if (found := await self.document(source_id))]
        sources = {each.source.id: each.source for each in documents}
        passages = [passage for each in documents for passage in each.passages]
        titles = {source.id: source.names for source in sources.values()}
        best = await asyncio.to_thread(rank_passages, queries, passages, titles=titles, limit=limit)
        return by_source(best, sources.get)

    async def document(self, source_id: str) -> Document | None:
        return await self._index.document(source_id)

    async def _likeliest(self, queries: Queries) -> list[str]:
        """Source ids, by how rare the terms are that each one has."""
        wanted = [
            term._replace(forms=frozenset(map(untagged, term.forms)))
            for term in query_terms(queries if isinstance(queries, str) else "\n".join(queries))
            if not term.is_phrase
        ][:_MOST_TERMS]
        forms = sorted({form for term in wanted for form in term.forms})
        found = await self._index.matches(forms) if forms else []
        matches = sorted(found, key=lambda match: match.source_id)
        ranker = Ranker(TextTerms([*compress(forms, match.has_term)]) for match in matches)
        scores = ranker.scores(
            {term: rarity(ranker.holding(term), len(matches)) for term in wanted}
        )
        return [*dict.fromkeys(matches[at].source_id for at in best_first(scores))][
            :_DOCUMENTS_RANKED
        ]


def _terms_of(document: Document) -> list[str]:
    source = document.source
    entries = passage_terms(document.passages, {source.id: source.names})
    return sorted({untagged(term) for entry in entries for part in entry.fields for term in part})
