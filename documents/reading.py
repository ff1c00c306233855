"""Bytes or text in, a document of passages out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from threading import Event
from urllib.parse import unquote

from documents.blocks import Block, Content
from documents.formats import format_of, refusing_corrupt
from documents.html import read_html
from documents.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES, MAX_TEXT_BYTES, check_size
from documents.markdown import read_markdown
from documents.mirrors import sketch
from documents.office import read_docx, read_pptx
from documents.passages import split_passages
from documents.pdf import read_pdf
from documents.plain import read_rst, read_text
from documents.tables import read_csv, read_xlsx
from environment.decoding import decode
from models.errors import UnreadableError
from models.evidence import Document, Source, content_id
from models.settings import DEFAULT_ENCODINGS
from text.cleaning import clean, one_line

_BINARY_READERS = {"PDF": read_pdf, "DOCX": read_docx, "PPTX": read_pptx, "XLSX": read_xlsx}
_TEXT_READERS = {"CSV": read_csv, "reStructuredText": read_rst, "text": read_text}
# What calls itself ISO 8859-1 is cp1252, as browsers have it.
_CHARSET = re.compile(r"""charset=["']?(?!iso-8859-1\b|latin-?1)([\w-]+)""", re.IGNORECASE)
_LONGEST_NAME = 300


def read_document(
    data: bytes,
    url: str,
    *,
    media_type: str = "",
    encodings: Sequence[str] = DEFAULT_ENCODINGS,
    stop: Event | None = None,
) -> Document:
    """Read a file or page of any known format, or raise UnreadableError with the reason.

    It blocks. Another thread can end it early by setting `stop`.
    """
    check_size(len(data), MAX_FILE_BYTES)
    if not data or data.isspace():
        raise UnreadableError("empty")
    name = format_of(data, _file_name(url), media_type)
    with refusing_corrupt(name):
        if name in _BINARY_READERS:
            content = _BINARY_READERS[name](data)
        else:
            check_size(len(data), MAX_TEXT_BYTES if name in ("CSV", "text") else MAX_MARKUP_BYTES)
            head = data[:2048].decode("latin-1") if name == "HTML" else ""
            declared = _CHARSET.findall(f"{media_type} {head}")
            content = _read_decoded(name, decode(data, [*declared, *encodings]), url)
        document = _document(replace(content, blocks=_until(stop, content.blocks)), url)
    if not document.passages:
        raise UnreadableError("no text")
    return document


def document_from_text(
    text: str,
    url: str,
    title: str = "",
    *,
    author: str | None = None,
    published: date | None = None,
    teaser: bool = False,
) -> Document:
    """Markdown or plain text, as a search engine or a tool gives it. It may have no passages."""
    text = clean(_unix_lines(text[:MAX_MARKUP_BYTES]))
    content = read_markdown(text, loose=True)
    content.title = title or content.title
    content.author = author or content.author
    content.published = published or content.published
    try:
        document = _document(content, url)
    except RecursionError:  # markup nested too deep to be meant as markup
        document = _document(replace(content, blocks=read_text(text).blocks), url)
    document.source.teaser = teaser
    return document


def _read_decoded(format_name: str, text: str, url: str) -> Content:
    text = _unix_lines(text)
    if format_name == "HTML":
        return read_html(text, url)
    if format_name == "Markdown":
        return read_markdown(text)
    return _TEXT_READERS[format_name](text)


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")


def _until(stop: Event | None, blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if stop and stop.is_set():
            raise UnreadableError("reading was stopped")
        yield block


def _document(content: Content, url: str) -> Document:
    source_id = content_id(url)
    title = one_line(content.title)[:_LONGEST_NAME]
    passages = split_passages(content.blocks, source_id, title)
    source = Source(
        id=source_id,
        url=url,
        title=title or one_line(_file_name(url) or url)[:_LONGEST_NAME],
        author=one_line(content.author or "")[:_LONGEST_NAME] or None,
        published=content.published,
        sketch=sketch(passage.text for passage in passages),
    )
    return Document(source=source, passages=passages, links=content.links, unread=content.unread)


def _file_name(url: str) -> str:
    return unquote(re.split("[?#]", url)[0].rstrip("/").rpartition("/")[2])
