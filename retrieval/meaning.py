"""How close passages are to a question in meaning, whatever their words."""

import asyncio
from collections.abc import Sequence
from functools import cache
from math import fsum, hypot
from operator import mul

from langchain_core.embeddings import Embeddings

from models.evidence import HEADING_SEPARATOR, Passage
from models.settings import Settings
from retrieval.onnx_embeddings import OnnxEmbeddings

_AT_ONCE = 16  # texts, so that a stop is soon noticed


class MeaningScorer:
    """Embeds each text once, for the length of a run."""

    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        self._questions: dict[str, list[float]] = {}
        self._texts: dict[str, list[float]] = {}
        self._lock = asyncio.Lock()

    async def closeness(self, question: str, passages: Sequence[Passage]) -> dict[str, float]:
        """The cosine of each passage's angle to the question, by its id."""
        texts = {passage.id: _text_of(passage) for passage in passages}
        async with self._lock:
            if question not in self._questions:
                self._questions[question] = _unit(await self._embeddings.aembed_query(question))
            new = [text for text in dict.fromkeys(texts.values()) if text not in self._texts]
            for start in range(0, len(new), _AT_ONCE):
                batch = new[start : start + _AT_ONCE]
                vectors = await self._embeddings.aembed_documents(batch)
                self._texts.update(zip(batch, map(_unit, vectors), strict=True))
        asked = self._questions[question]
        return {id_: fsum(map(mul, asked, self._texts[text])) for id_, text in texts.items()}


async def open_meaning(settings: Settings, embeddings: Embeddings | None) -> MeaningScorer | None:
    """The caller's own embeddings need no setting."""
    if embeddings is None and settings.semantic:
        embeddings = await asyncio.to_thread(_loaded, settings.embedding_model)
    return None if embeddings is None else MeaningScorer(embeddings)


@cache
def _loaded(name: str) -> Embeddings:
    """Once for all the runs of a batch or a server."""
    return OnnxEmbeddings(name)


def _text_of(passage: Passage) -> str:
    return f"{passage.heading.rpartition(HEADING_SEPARATOR)[2]}\n{passage.text}".strip()


def _unit(vector: list[float]) -> list[float]:
    length = hypot(*vector) or 1
    return [each / length for each in vector]
