"""What every reader gives: a document's blocks in reading order, and what it says of itself.

Any text of a block or cell may be a `MarkedText`. It need not be tidied.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from models.paper import Paper


@dataclass(frozen=True, slots=True)
class Heading:
    """Opens a section. Without text, it only closes those of its level and below."""

    text: str
    level: int = 1


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    quoted: bool = False  # set off as someone else's words


@dataclass(frozen=True, slots=True)
class Item:
    """An entry of a list, or a numbered clause."""

    text: str
    number: str = ""  # as shown, such as "3." or "(b)"; a bullet has none
    level: int = 1


@dataclass(frozen=True, slots=True)
class Code:
    text: str


class _Spanned(str):
    __slots__ = ()


SPANNED = _Spanned()  # an empty cell over which the one to its left extends


@dataclass(frozen=True, slots=True)
class Table:
    """Cells under their columns. A body cell that spans rows is repeated in each of them."""

    header: Sequence[list[str]]  # as many rows as it has, or none
    rows: Iterable[list[str]]  # may be read only once
    caption: str = ""  # a line each for its title and its units, as in "(Millions)"

    @property
    def columns(self) -> list[str]:
        """Each column's whole name, such as "2024 Revenue" under a header of two rows."""
        names: list[dict[str, None]] = [{} for _ in range(max(map(len, self.header), default=0))]
        for row in self.header:
            name = ""
            for parts, cell in zip(names, row, strict=False):
                name = name if isinstance(cell, _Spanned) else cell
                parts[name] = None
        return [" ".join(filter(None, parts)) for parts in names]


@dataclass(frozen=True, slots=True)
class Footnote:
    """What a `note` mark with the target "#" + `name` leads to."""

    text: str
    name: str


@dataclass(frozen=True, slots=True)
class Anchor:
    """A name by which links inside the document reach the next block."""

    name: str


@dataclass(frozen=True, slots=True)
class Location:
    """The blocks that follow are on this page, or in this slide, sheet, message or attachment."""

    page: int | None = None
    place: str | None = None
    page_label: str | None = None  # as printed, where that is not `page`
    ocr: bool = False


TextBlock = Heading | Paragraph | Item | Code | Footnote
ContentBlock = TextBlock | Table | Anchor | Location


@dataclass
class Content:
    """Blocks may be read lazily, so `unread` is complete only after the last of them."""

    blocks: Iterable[ContentBlock]
    title: str = ""
    author: str | None = None
    published: date | None = None
    links: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # what was left out, and why
    paper: Paper | None = None  # that the page is about


def stated_date(text: str) -> date | None:
    """The date that a year-first text begins with. Other orders are ambiguous, so give none."""
    found = re.match(r"\s*(\d{4})[-/](\d\d?)[-/](\d\d?)", text)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None
