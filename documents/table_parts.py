"""A table in parts that are short enough to quote, each under the caption and its columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from documents.blocks import Table
from documents.cutting import LONG, SHORT, WHOLE_PARAGRAPH, fits, paragraph_pieces
from documents.marks import join, stripped
from models.evidence import CELL_SEPARATOR, Passage, TableCells

_CELL_BREAK = re.compile(r"(?<!\S)\|(?!\S)")


class TablePart(NamedTuple):
    caption: str
    columns: list[str]
    rows: list[list[str]]

    @property
    def text(self) -> str:
        lines = [self.caption, row_text(self.columns), *map(row_text, self.rows)]
        return join(filter(None, lines), "\n")


def table_parts(table: Table) -> Iterator[TablePart]:
    caption, columns = table.caption, table.columns
    too_wide = _length(columns) > 2 * LONG
    rows: list[list[str]] = []
    length, is_empty = 0, True
    for row in table.rows:
        is_empty, added = False, _length(row)
        is_long = too_wide or added > WHOLE_PARAGRAPH
        if rows and (is_long or not fits(length, added)):
            carried = [rows.pop()] if len(rows) > 1 and _names_a_group(rows[-1]) else []
            yield TablePart(caption, columns, rows)
            rows, length = carried, sum(map(_length, carried))
        if is_long:
            yield from _parts_of_row(caption, columns, row)
        else:
            rows.append(row)
            length += added
    if rows:
        yield TablePart(caption, columns, rows)
    elif is_empty:  # a header alone is all that the table says
        yield from _parts_of_row(caption, [], columns)


def row_text(cells: Sequence[str]) -> str:
    """Empty cells keep their places, except at the end."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return stripped(join(cells[:end], CELL_SEPARATOR))


def cells_of(passage: Passage) -> TableCells:
    """A passage from a bundle or an earlier release has only its text."""
    if passage.table:
        return passage.table
    lines = [[*map(str.strip, _CELL_BREAK.split(line))] for line in passage.text.splitlines()]
    header = next((at for at, cells in enumerate(lines) if len(cells) > 1), len(lines))
    if header >= len(lines) - 1:  # one column, or one row
        return TableCells(rows=lines)
    return TableCells(
        caption="\n".join(cells[0] for cells in lines[:header]),
        columns=lines[header],
        rows=lines[header + 1 :],
    )


def _length(cells: Sequence[str]) -> int:
    return sum(map(len, cells)) + len(CELL_SEPARATOR) * len(cells)


def _names_a_group(row: list[str]) -> bool:
    """As "Current assets" does for the rows below it."""
    return len(row) > 1 and not any(row[1:])


def _parts_of_row(caption: str, columns: list[str], row: list[str]) -> Iterator[TablePart]:
    """A few columns at a time, each time beside the first, which names the row."""
    cells = [(name, cell) for name, cell in zip_longest(columns, row, fillvalue="") if cell]
    label = [cells.pop(0)] if cells and _length(cells[0]) < SHORT // 2 else []
    groups: list[list[tuple[str, str]]] = [[]]
    length = 0
    for name, cell in cells:
        for piece in paragraph_pieces(cell):
            added = _length([name, piece])
            if not fits(length, added):
                groups.append([])
                length = 0
            groups[-1].append((name[:SHORT], piece))
            length += added
    for group in groups:
        names, values = [name for name, _ in label + group], [cell for _, cell in label + group]
        yield TablePart(caption, names if any(names) else [], [values] if values else [])
