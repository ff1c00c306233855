"""A report's text in one form for every format, with its links still in place.

A link is written inside the text as U+E000, its target, U+E001, its words and U+E002. These
private-use characters are taken out of the report's own text, so it cannot forge a link.
"""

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
    return f"\ue000{without_delimiters(target).strip()}\ue001{unlinked(label)}\ue002"


def unlinked(text: str) -> str:
    return without_delimiters(LINK.sub(r"\2", text))


def without_delimiters(text: str) -> str:
    return _DELIMITERS.sub("", text).replace("\t", " ")
