"""A report's text in one form for every format, with its links still in place."""

import re
from dataclasses import dataclass, field
from typing import Literal

RAISED = "^"  # the target of raised digits, which may cite a note or be a power
LINK = re.compile("\ue000([^\ue000-\ue002]*)\ue001([^\ue000-\ue002]*)\ue002")
_DELIMITERS = re.compile("[\ue000-\ue002]")

PieceKind = Literal["heading", "paragraph", "bullet", "quote", "header", "row"]


@dataclass
class Piece:
    """A heading, paragraph or list item, or a table's row, whose cells are divided by tabs."""

    kind: PieceKind
    text: str
    level: int = 1  # of a heading
    number: int | None = None  # in a numbered list
    anchors: list[str] = field(default_factory=list)  # by which links inside the report reach it
    code: str = ""  # that stands under a paragraph which is one of our captions for code


def linked(label: str, target: str) -> str:
    """The label, leading to an address, to `#anchor` or to `RAISED`."""
    return f"\ue000{literal(target).strip()}\ue001{unlinked(label)}\ue002"


def raised(text: str) -> str:
    return linked(text, RAISED) if re.fullmatch(r"\d[\d,–\- ]*", text) else text


def unlinked(text: str) -> str:
    return literal(LINK.sub(r"\2", text))


def literal(text: str) -> str:
    return _DELIMITERS.sub("", text).replace("\t", " ")
