"""A document as it was read, for a person or a program to look at."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, Self

from pydantic import BaseModel

from documents.blocks import Code, ContentBlock, Footnote, Heading, Item, Location, Paragraph, Table
from documents.passages import numbered
from documents.table_parts import row_text
from models.evidence import Document


class BlockView(BaseModel):
    kind: Literal["heading", "paragraph", "item", "code", "table"]
    text: str
    level: int | None = None  # of a heading, or of an item in nested lists
    page: int | None = None
    page_label: str | None = None
    place: str | None = None
    ocr: bool = False
    caption: str | None = None
    header_rows: int | None = None
    rows: list[list[str]] | None = None  # the header first


class DocumentView(BaseModel):
    url: str
    title: str
    author: str | None
    published: date | None
    unread: list[str]
    blocks: list[BlockView]

    @classmethod
    def of(cls, document: Document, blocks: Iterable[ContentBlock]) -> Self:
        about = document.source.model_dump(include={"url", "title", "author", "published"})
        return cls(**about, unread=document.unread, blocks=list(_views(blocks)))


def _views(blocks: Iterable[ContentBlock]) -> Iterator[BlockView]:
    location = Location()
    for block in blocks:
        if isinstance(block, Location):
            location = block
        elif (view := _view(block)) and view.text:
            view.page, view.page_label = location.page, location.page_label
            view.place, view.ocr = location.place, location.ocr
            yield view


def _view(block: ContentBlock) -> BlockView | None:
    match block:
        case Heading(text, level):
            return BlockView(kind="heading", text=text, level=max(level, 1))
        case Paragraph(text) | Footnote(text):
            return BlockView(kind="paragraph", text=text)
        case Item(level=level):
            return BlockView(kind="item", text=numbered(block), level=level)
        case Code(text):
            return BlockView(kind="code", text=text)
        case Table(header, body, caption):
            rows = [*header, *body]
            width = max(map(len, rows), default=0)
            return BlockView(
                kind="table",
                text="\n".join(filter(None, [caption, *map(row_text, rows)])),
                caption=caption,
                header_rows=len(header),
                rows=[[*row, *[""] * (width - len(row))] for row in rows],
            )
    return None
