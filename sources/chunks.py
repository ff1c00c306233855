"""What a run makes of the chunks that an application's own search has found."""

from collections.abc import Iterable
from types import SimpleNamespace

from documents.chunks import document_from_chunk
from documents.options import ReadingOptions
from models.errors import UnreadableError
from models.evidence import Document, Reading
from models.search import SearchHit
from sources.web.walls import check_is_page
from store.journal import Journal
from text.addresses import is_web_address


def has_own_text(hit: SearchHit) -> bool:
    """The text that comes with a paper may be only its abstract, so it does not count."""
    return bool(hit.text and hit.text.strip()) and not hit.paper


def chunks_and_pages(
    hits: Iterable[SearchHit], options: ReadingOptions
) -> tuple[list[Document], list[SearchHit]]:
    """Sorts the results of a user's provider into texts and pages still to fetch. It blocks."""
    chunks, pages = [], []
    for hit in hits:
        if has_own_text(hit) and not _stands_for_a_page(chunk := _read(hit, options)):
            chunks.append(chunk)
        else:
            pages.append(hit)
    return chunks, pages


async def kept_chunks(chunks: Iterable[Document], journal: Journal) -> Reading:
    """Each one that has text, once. They are kept now, since there is no reading them again."""
    documents = [*{each.source.id: each for each in chunks if each.passages}.values()]
    for document in documents:
        await journal.keep(document)
    return Reading(documents=documents, found=[each.source.url for each in documents])


def _read(hit: SearchHit, options: ReadingOptions) -> Document:
    metadata = hit.model_dump(include={"url", "title", "author", "published"})
    return document_from_chunk(SimpleNamespace(page_content=hit.text, metadata=metadata), options)


def _stands_for_a_page(chunk: Document) -> bool:
    """Whether it is what a web site showed the provider in place of the page, as a bot check is."""
    if is_web_address(chunk.source.url):
        try:
            check_is_page(chunk)
        except UnreadableError:
            return True
    return False
