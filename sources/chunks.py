"""What a run makes of the chunks that an application's own search has found."""

from collections.abc import Iterable
from types import SimpleNamespace

from documents.chunks import document_from_chunk
from documents.options import ReadingOptions
from models.evidence import Document, Reading
from models.search import SearchHit
from store.journal import Journal


def is_chunk(hit: SearchHit, *, is_own: bool) -> bool:
    """A built-in engine's text is that of a whole page, and a paper's may be only its abstract."""
    return is_own and bool(hit.text and hit.text.strip()) and not hit.paper


def read_hit(hit: SearchHit, options: ReadingOptions) -> Document:
    metadata = hit.model_dump(include={"url", "title", "author", "published"})
    return document_from_chunk(SimpleNamespace(page_content=hit.text, metadata=metadata), options)


async def kept_chunks(chunks: Iterable[Document], journal: Journal) -> Reading:
    """Each one that has text, once. They are kept now, since there is no reading them again."""
    documents = [*{each.source.id: each for each in chunks if each.passages}.values()]
    for document in documents:
        await journal.keep(document)
    return Reading(documents=documents, found=[each.source.url for each in documents])
