"""What every reader gives: a document's blocks in reading order, and what it says of itself."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date


@dataclass(frozen=True, slots=True)
class Heading:
    """Opens a section. Without text, it only closes those of its level and below."""

    text: str
    level: int = 1


@dataclass(frozen=True, slots=True)
class Prose:
    text: str


@dataclass(frozen=True, slots=True)
class Code:
    text: str


@dataclass(frozen=True, slots=True)
class Table:
    header: list[str]
    rows: Iterable[list[str]]


@dataclass(frozen=True, slots=True)
class Location:
    """The blocks that follow are on this page, slide or sheet."""

    page: int | None = None
    place: str | None = None


Block = Heading | Prose | Code | Table | Location


@dataclass
class Content:
    """Blocks may be read lazily, so `unread` is complete only after the last of them."""

    blocks: Iterable[Block]
    title: str = ""
    author: str | None = None
    published: date | None = None
    links: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def stated_date(text: str) -> date | None:
    """The date that a year-first text begins with. Other orders are ambiguous, so give none."""
    found = re.match(r"\s*(\d{4})[-/](\d\d?)[-/](\d\d?)", text)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None
