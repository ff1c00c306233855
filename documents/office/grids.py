"""A table in a document or on a slide, built cell by cell."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from documents.blocks import SPANNED, ContentBlock, Footnote, Heading, Item, Paragraph, Table
from documents.figure_tables import typeset_table
from documents.marks import join
from documents.tables.cells import CellAllowance
from documents.tables.headers import MOST_HEADER_ROWS, header_of, kind_of

_LONE_SIGNS = {"$", "€", "£", "¥"}  # in a cell of their own, as accounts are typeset


class Grid:
    def __init__(self, allowance: CellAllowance) -> None:
        self._allowance = allowance
        self._rows: list[list[str]] = []
        self._contents: list[ContentBlock] = []
        self._declared_header = 0
        self._holds_tables = False

    def add_row(self, *, is_header: bool = False) -> None:
        self._declared_header += is_header and self._declared_header == len(self._rows)
        self._rows.append([])

    def add_cell(self, blocks: Sequence[ContentBlock], width: int = 1) -> None:
        self._contents += blocks
        self._holds_tables |= any(isinstance(block, Table) for block in blocks)
        self._extend(blocks_as_line(blocks), width)

    def continue_above(self, width: int = 1) -> None:
        above, column = self._rows[-2] if len(self._rows) > 1 else [], len(self._rows[-1])
        self._extend(above[column] if column < len(above) else "", width)

    def continue_left(self) -> None:
        self._extend(SPANNED, 1)

    def blocks(self) -> Iterator[ContentBlock]:
        """One that only frames or arranges other things gives those."""
        rows = [row for row in self._rows if any(row)]
        full_rows = sum(sum(map(bool, row)) > 1 for row in rows)
        if len(rows) == full_rows == 1 and len(self._contents) == sum(map(bool, rows[0])):
            yield Table([], rows)
        elif len(rows) < 2 or full_rows < (3 if self._holds_tables else 1):
            yield from self._contents
        elif any(a in _LONE_SIGNS and kind_of(b) == "figure" for r in rows for a, b in pairwise(r)):
            yield typeset_table(rows, self._declared_header)
        else:
            titles = 0
            while titles < min(len(rows) - 2, MOST_HEADER_ROWS) and _is_title(rows[titles]):
                titles += 1
            header = header_of(rows[titles:], self._declared_header - titles)
            caption = join((row[0] for row in rows[:titles]), "\n")
            yield Table(header, rows[titles + len(header) :], caption)

    def _extend(self, text: str, width: int) -> None:
        self._allowance.spend(max(width, 1), stored=1)
        self._rows[-1] += [text, *[SPANNED] * (width - 1)]


def blocks_as_line(blocks: Iterable[ContentBlock]) -> str:
    """On one line, as a cell or a note holds them."""
    parts: list[str] = []
    for block in blocks:
        match block:
            case Item(text, number):
                parts += [number, text]
            case Heading(text) | Paragraph(text) | Footnote(text):
                parts.append(text)
            case Table(header, rows, caption):
                lines = (join(filter(None, row), ", ") for row in [*header, *rows])
                parts += [caption, join(lines, "; ")]
    return join(filter(None, parts), " ")


def _is_title(row: list[str]) -> bool:
    return len(row) > 1 and all(cell is SPANNED for cell in row[1:])
