"""Bytes or text in, a document of passages out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import chain
from threading import Event
from typing import TypeVar

from documents.blocks import Content, ContentBlock, Table
from documents.corruption import refusing_corrupt
from documents.cutting import in_stretches
from documents.formats import format_of
from documents.identity import identified
from documents.lead_ins import with_captions
from documents.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES, check_size
from documents.markdown.reader import markdown_content
from documents.mirrors import sketch
from documents.options import DEFAULT_OPTIONS, Reader, ReadingOptions, reading_file
from documents.passages import split_passages
from documents.raw_file import RawFile, file_name, unix_lines
from documents.tidying import Tidier
from documents.works import linked_files
from models.errors import UnreadableError
from models.evidence import Document, Source, digest_of
from text.cleaning import clean_text, one_line

T = TypeVar("T")

_LONGEST_NAME = 300


def read_document(
    data: bytes,
    url: str,
    options: ReadingOptions = DEFAULT_OPTIONS,
    *,
    media_type: str = "",
    stop: Event | None = None,
) -> Document:
    """Read a file or page of any known format, or raise UnreadableError with the reason.

    It blocks. Another thread can end it early by setting `stop`.
    """
    if url in options.already_read:
        return _readable(identified(Document.model_validate_json(data), url))
    if options.readings and (earlier := reading_file(options.readings, url)).exists():
        document = Document.model_validate_json(earlier.read_bytes())
        document.source.linked_files = linked_files(data, url)
        return _readable(identified(document, url))
    tidier = Tidier(options.secrets)
    file = raw_file(data, url, options, media_type, stop)
    return _document_of(file, tidied(read_content(file), tidier), tidier)


def read_with_blocks(
    data: bytes, url: str, options: ReadingOptions, *, media_type: str, stop: Event
) -> tuple[Document, list[ContentBlock]]:
    """Like `read_document`, with the blocks that its passages were cut from."""
    tidier = Tidier(options.secrets)
    file = raw_file(data, url, options, media_type, stop)
    content = tidied(read_content(file), tidier)
    content.blocks = blocks = [
        replace(block, rows=list(block.rows)) if isinstance(block, Table) else block
        for block in content.blocks
    ]
    return _document_of(file, content, tidier), blocks


def document_from_text(
    text: str,
    url: str,
    title: str = "",
    *,
    author: str | None = None,
    published: date | None = None,
    teaser: bool = False,
    options: ReadingOptions = DEFAULT_OPTIONS,
) -> Document:
    """Markdown or plain text, as a search engine or a tool gives it. It may have no passages."""
    content = markdown_content(clean_text(unix_lines(text[:MAX_MARKUP_BYTES])), loose=True)
    content.title = title or content.title
    content.author = author or content.author
    content.published = published or content.published
    document = _document(tidied(content, Tidier(options.secrets)), url)
    document.source.teaser = teaser
    return identified(document, url)


def document_from_content(content: Content, url: str, options: ReadingOptions) -> Document:
    """Of blocks that code has made."""
    return identified(_document(tidied(content, Tidier(options.secrets)), url), url)


def raw_file(
    data: bytes, url: str, options: ReadingOptions, media_type: str = "", stop: Event | None = None
) -> RawFile:
    read_any_format = partial(_read_in_its_format, options.readers)
    return RawFile(data, url, media_type, options.encodings, stop or Event(), read_any_format)


def read_content(file: RawFile) -> Content:
    """The blocks as the format's reader gives them. Going through them can raise too."""
    return file.read_any_format(file)


def tidied(content: Content, tidier: Tidier) -> Content:
    def blocks() -> Iterator[ContentBlock]:
        yield from with_captions(tidier.blocks(content.blocks))
        unread.extend(map(tidier.line, content.unread))

    unread: list[str] = []
    return Content(
        blocks(),
        tidier.line(content.title)[:_LONGEST_NAME],
        tidier.line(content.author or "")[:_LONGEST_NAME] or None,
        content.published,
        [link for link in content.links if tidier.line(link) == link],
        unread,
        content.paper and tidier.paper(content.paper),
    )


def _read_in_its_format(readers: Sequence[Reader], file: RawFile) -> Content:
    check_size(len(file.data), MAX_FILE_BYTES)
    if not file.data or file.data.isspace():
        raise UnreadableError("empty")
    file_format = format_of(file, readers)
    check_size(len(file.data), file_format.max_bytes)
    with refusing_corrupt(file_format.name):
        content = file_format.read(file)

    def guarded(items: Iterable[T]) -> Iterator[T]:
        with refusing_corrupt(file_format.name):
            for item in items:
                file.check_stop()
                yield item

    def blocks() -> Iterator[ContentBlock]:
        for block in guarded(chain.from_iterable(map(in_stretches, content.blocks))):
            yield replace(block, rows=guarded(block.rows)) if isinstance(block, Table) else block
        content.unread.extend(file.warnings)

    return replace(content, blocks=blocks())


def _document_of(file: RawFile, content: Content, tidier: Tidier) -> Document:
    data, url = file.data, file.url
    document = _readable(_document(content, url, file.check_stop))
    document.source.linked_files = linked_files(data, url)
    if not tidier.has_secret(data):
        document.source.digest = digest_of(data)
    return identified(document, url)


def _readable(document: Document) -> Document:
    if not document.passages:
        raise UnreadableError(next(iter(document.unread), "no text"))
    return document


def _document(
    content: Content, url: str, check_stop: Callable[[], None] = lambda: None
) -> Document:
    def texts() -> Iterator[str]:
        for passage in passages:
            check_stop()
            yield passage.text

    passages = split_passages(content.blocks, "", content.title)
    source = Source(
        id="",
        url=url,
        title=content.title or one_line(file_name(url) or url)[:_LONGEST_NAME],
        author=content.author,
        published=content.published,
        paper=content.paper,
        characters=sum(len(passage.text) for passage in passages),
        sketch=sketch(texts()),
    )
    return Document(source=source, passages=passages, links=content.links, unread=content.unread)
