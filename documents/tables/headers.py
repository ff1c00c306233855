"""Tells the rows that name a table's columns from those that hold its data."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from documents.blocks import SPANNED
from documents.tables.cells import Emphasised, Typed

MOST_HEADER_ROWS = 4
_FIGURE = re.compile(r"[^\w]{0,3}(?:[A-Z]{3} )?\d[\d.,' \xa0\u202f]*[^\w]{0,3}(?:[A-Z]{3})?")
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d.{0,16})?|\d\d?[./]\d\d?[./]\d{2,4}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NO_VALUE = re.compile(r"[-–—.?*\s]*|n\.?/?a\.?|tb[acd]|none|null|nan|unknown|#.*", re.IGNORECASE)
_LONGEST_NAME = 120


def kind_of(cell: str) -> str:
    """One of "figure", "date", "words", or "" for a cell with no value."""
    if isinstance(cell, Typed):
        return "date" if isinstance(cell.value, date) else "figure"
    if len(cell) > _LONGEST_NAME:
        return "words"
    if _NO_VALUE.fullmatch(cell):
        return ""
    return "date" if _DATE.fullmatch(cell) else "figure" if _FIGURE.fullmatch(cell) else "words"


def could_be_names(row: Sequence[str]) -> bool:
    """Whether it has no figures but years, and no long text."""
    figures = [cell for cell in row if cell and kind_of(cell) == "figure"]
    if not all(map(_YEAR.fullmatch, figures)) or max(map(len, row), default=0) > _LONGEST_NAME:
        return False
    years = list(map(int, figures))
    in_steps = len(years) > 1 and any(abs(a - b) in (1, 5, 10) for a, b in pairwise(years))
    return not years or in_steps or is_emphasised(row)


def is_emphasised(row: Sequence[str]) -> bool:
    words = [cell for cell in row if cell and not isinstance(cell, Typed)]
    return bool(words) and all(isinstance(cell, Emphasised) for cell in words)


def stands_over_values(names: Sequence[str], row: Sequence[str]) -> bool:
    """Whether the figures and dates of a row have things of another kind above them."""
    pairs = [
        (name, cell)
        for name, cell in zip(names, row, strict=False)
        if name and kind_of(cell) in ("figure", "date")
    ]
    return bool(pairs) and all(
        kind_of(name) not in ("", kind_of(cell))
        or (_YEAR.fullmatch(name) and not _YEAR.fullmatch(cell))
        for name, cell in pairs
    )


def header_of(rows: Sequence[list[str]], declared: int = 0) -> list[list[str]]:
    """The first rows of a table that are its header, which can be none or several.

    `declared` is how many the file itself says that there are.
    """
    if 1 < declared < len(rows):
        return list(rows[:declared])
    if declared < 1 and _lists_fields(rows):
        return []
    depth = 1
    while depth < min(MOST_HEADER_ROWS, len(rows) - 1) and _goes_on(*rows[depth - 1 : depth + 2]):
        depth += 1
    upper = [_with_spans(row, len(rows[depth - 1])) for row in rows[: depth - 1]]
    return [*upper, rows[depth - 1]]


def _lists_fields(rows: Sequence[list[str]]) -> bool:
    """Whether each row is a label and its value, as on a form."""
    filled = [[cell for cell in row if cell] for row in rows[:MOST_HEADER_ROWS]]
    if len(filled[0]) != 2 or max(map(len, filled)) > 2:
        return False
    label, value = filled[0]
    has_value = kind_of(value) != "words" and not _YEAR.fullmatch(value)
    return (label.endswith(":") and not value.endswith(":")) or has_value


def _goes_on(above: list[str], row: list[str], below: list[str]) -> bool:
    """Whether `row` belongs to the header that `above` is in."""
    is_merged = any(a is SPANNED and cell for a, cell in zip(above, row, strict=False))
    first = next(at for at, cell in enumerate(above) if cell)
    if sum(map(bool, row)) < 2 and row[:1] != [""]:
        return False  # it names a group of rows
    if not could_be_names(row):
        return False
    if is_merged and (row[0] in ("", above[0]) or not above[0] or is_emphasised(row)):
        return True
    has_gaps = not all(above[first : len(row)]) or len(above) < len(row)
    names = row if row[0] else [cell if kind_of(cell) else "" for cell in row]  # "-" for no unit
    return stands_over_values(names, below) and (has_gaps or row[0] in ("", above[0]))


def _with_spans(row: list[str], width: int) -> list[str]:
    """A name over several columns stands in the first, where cells were not or cannot be merged."""
    if any(cell is SPANNED for cell in row):
        return row
    first = next(at for at, cell in enumerate(row) if cell)
    return row[:first] + [cell or SPANNED for cell in row[first:]] + [SPANNED] * (width - len(row))
