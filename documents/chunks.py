"""Text that an application hands over: a LangChain `Document`, or a string."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import PurePath
from typing import Any, Protocol
from urllib.parse import quote, unquote

from documents.blocks import stated_date
from documents.identity import identified
from documents.mirrors import sketch
from documents.options import DEFAULT_OPTIONS, ReadingOptions
from documents.problems import is_local
from documents.reading import document_from_text
from environment.secrets import hide_tokens, mask_secrets, redact
from models.errors import SettingsError
from models.evidence import PASSAGE_SEPARATOR, Document, content_id
from text.addresses import is_file_address, is_web_address
from text.cleaning import one_line

NO_ADDRESS = "chunk://"
_ADDRESS_KEYS = (
    *("source", "url", "file_path", "filename", "file_name", "link", "uri"),
    *("entry_id", "x-amz-bedrock-kb-source-uri"),  # of arXiv's and Amazon Bedrock's retrievers
)
_DATE_KEYS = ("published", "date")
_PAGE_IN_ADDRESS = re.compile(r"#page=(\d{1,6})$")
_PAGE = re.compile(r"(\d{1,6})(?:\.0)?")  # some stores give every number back as a float
_LONGEST_ADDRESS = 2000
_LONGEST_LABEL = 20
_OPENING = re.compile(r".{1,60}(?!\S)|.{0,60}")


class HasContent(Protocol):
    """What is needed of a LangChain `Document`."""

    @property
    def page_content(self) -> str: ...

    @property
    def metadata(self) -> Mapping[Any, Any]: ...


Chunk = str | HasContent


def document_from_chunk(chunk: Chunk, options: ReadingOptions = DEFAULT_OPTIONS) -> Document:
    """A source of its own, even where other chunks have its address. It may have no passages."""
    text, metadata = _parts(chunk)
    own_id = str(getattr(chunk, "id", None) or metadata.get("id") or "")
    address, title = _first(metadata, *_ADDRESS_KEYS), _first(metadata, "title")
    page, label = _page(metadata), _first(metadata, "page_label")[:_LONGEST_LABEL]
    if in_address := _PAGE_IN_ADDRESS.search(address):
        address, page = address[: in_address.start()], page or int(in_address[1]) or None
    address = shown_address(address, options)
    if address and title and "total_pages" in metadata:
        from documents.pdf.title import is_useful  # late, since it loads the PDF reader

        title = title if is_useful(title) else ""
    shown_id = quote(mask_secrets(own_id, options.secrets)[:100]) or content_id(text)[:8]
    document = document_from_text(
        text,
        address or NO_ADDRESS + shown_id,
        title or ("" if is_web_address(address) else last_step(address)),
        author=_first(metadata, "author", "authors") or None,
        published=stated_date(_first(metadata, *_DATE_KEYS)),
        options=options,
    )
    source = document.source
    source.given = True
    if not (address or title) and (opening := _OPENING.match(one_line(document.text))):
        source.title = opening[0] + "…" * (opening[0] != opening.string)
    label = mask_secrets(label, options.secrets)
    for passage in document.passages:
        passage.page = page
        passage.page_label = label if page and label not in ("", str(page)) else None
    return identified(document, source.url)


def by_origin(chunks: Iterable[Document]) -> list[list[Document]]:
    """In groups that share an address and a title."""
    groups: dict[tuple[str, str], list[Document]] = {}
    for chunk in chunks:
        groups.setdefault((chunk.source.url, chunk.source.title), []).append(chunk)
    return [*groups.values()]


def joined_chunks(chunks: Sequence[Document]) -> Document:
    """One source with all their passages, by page and otherwise in the order given."""
    passages = [passage.model_copy() for chunk in chunks for passage in chunk.passages]
    passages.sort(key=lambda each: each.page or 0)
    offset = 0
    for position, passage in enumerate(passages):
        passage.position, passage.offset = position, offset
        offset += len(passage.text) + len(PASSAGE_SEPARATOR)
    texts = [each.text for each in passages]
    source = chunks[0].source.model_copy(
        update={"characters": sum(map(len, texts)), "sketch": sketch(texts)}
    )
    unread = [*dict.fromkeys(reason for chunk in chunks for reason in chunk.unread)]
    return identified(Document(source=source, passages=passages, unread=unread), source.url)


def _parts(chunk: object) -> tuple[str, Mapping[Any, Any]]:
    if isinstance(chunk, str):
        return chunk, {}
    if isinstance(text := getattr(chunk, "page_content", None), str):
        return text, _in_one_spelling(getattr(chunk, "metadata", None) or {})
    raise SettingsError(f"A text is a string or a LangChain Document, not {type(chunk).__name__}.")


def _in_one_spelling(metadata: Mapping[Any, Any]) -> dict[Any, Any]:
    """Loaders also write "Title" and "Entry ID", or put the source's own keys one level down."""
    nested = metadata.get("source_metadata")
    every = {**(nested if isinstance(nested, Mapping) else {}), **metadata}
    return {str(key).lower().replace(" ", "_"): value for key, value in every.items()} | every


def _first(metadata: Mapping[Any, Any], *keys: str) -> str:
    values = (metadata.get(key) for key in keys)
    plain = (each for each in values if isinstance(each, str | int | float | PurePath | date))
    return next(filter(None, (one_line(str(each)) for each in plain)), "")


def _page(metadata: Mapping[Any, Any]) -> int | None:
    """Counted from 1. LangChain's PDF loaders count `page` from 0, and add one of two keys."""
    if number := _PAGE.fullmatch(_first(metadata, "page_number")):
        return max(int(number[1]), 1)
    if number := _PAGE.fullmatch(_first(metadata, "page")):
        is_from_zero = "total_pages" in metadata or "page_label" in metadata
        return max(int(number[1]) + is_from_zero, 1)
    label = _PAGE.fullmatch(_first(metadata, "page_label"))
    return (int(label[1]) or None) if label else None


def shown_address(address: str, options: ReadingOptions = DEFAULT_OPTIONS) -> str:
    """With no password or token. A `file:` address becomes a path, which nothing opens."""
    address = one_line(address)
    while is_file_address(address.lower()):
        address = one_line(unquote(re.sub(r"(?i)^file:(?://)?", "", address)))
    return hide_tokens(mask_secrets(redact(address, {}), options.secrets))[:_LONGEST_ADDRESS]


def last_step(address: str) -> str:
    path = address if is_local(address) else unquote(re.split("[?#]", address)[0])
    return re.split(r"[\\/]", path.rstrip("/"))[-1]
