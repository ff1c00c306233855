"""A CSV file or a workbook as one table of data, whose rows a batch works through."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from documents.corruption import refusing_corrupt
from documents.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES, check_size
from documents.office.package import Package
from documents.office.workbook import Workbook
from documents.tables.cells import SAMPLE_ROWS, Typed
from documents.tables.csv_rows import ONE_COLUMN, csv_rows
from environment.decoding import decode
from models.errors import UnreadableError
from models.settings import DEFAULT_ENCODINGS
from text.cleaning import clean_text

IsHeader = Callable[[list[str]], bool]


class Rows(NamedTuple):
    """A table. A row is longer than the header only where a CSV line has too many delimiters."""

    header: list[str]
    rows: list[list[str]]


def read_table(
    data: bytes,
    extension: str,
    encodings: Sequence[str] = DEFAULT_ENCODINGS,
    is_header: IsHeader = lambda _: True,
    enough_rows: int | None = None,
) -> Rows:
    """A CSV file or a sheet, without empty rows or a title. Reading may stop after `enough_rows`.

    The sheet is the first with a row that `is_header` accepts, or else the first filled one.
    """
    workbook = extension.lower().lstrip(".") in ("xlsx", "xlsm")
    check_size(len(data), MAX_FILE_BYTES if workbook else MAX_TEXT_BYTES)
    most_lines = enough_rows and enough_rows + SAMPLE_ROWS

    def table_in(cells: Iterable[list[str]]) -> Rows:
        return _whole_table(list(islice(_filled(cells), most_lines)), is_header)

    with refusing_corrupt("XLSX" if workbook else "CSV"):
        if workbook:
            table = _best(map(table_in, _sheets(data)), is_header)
        else:
            text = decode(data, encodings)
            table = table_in(csv_rows(text, strict=True))
            cut_up = any(len(row) > 1 for row in table.rows)
            if cut_up and len(table.header) == 1 and is_header(table.header):  # commas are text
                table = table_in(csv_rows(text, ONE_COLUMN, strict=True))
    if not table.header:
        raise UnreadableError("empty")
    width = max(map(len, [table.header, *table.rows])) if workbook else len(table.header)
    header, *rows = (row + [""] * (width - len(row)) for row in [table.header, *table.rows])
    return Rows(header, rows)


def _sheets(data: bytes) -> Iterator[Iterator[list[str]]]:
    """Hidden ones come last."""
    workbook = Workbook(Package(data), as_seen=False)
    return map(workbook.stored_rows, sorted(workbook.sheets, key=lambda sheet: sheet.is_hidden))


def _best(tables: Iterable[Rows], is_header: IsHeader) -> Rows:
    first = Rows([], [])
    for table in tables:
        if table.header and is_header(table.header):
            return table
        first = first if first.header else table
    return first


def _whole_table(lines: list[list[str]], is_header: IsHeader) -> Rows:
    """The header keeps those of its blank last cells that have something under them."""
    if not lines:
        return Rows([], [])
    rows = list(map(_trimmed, lines))
    sample = rows[:SAMPLE_ROWS]
    guess = _header_place(sample)
    start = next((at for at in (guess, *range(len(sample))) if is_header(rows[at])), guess)
    margin, width = _margin(rows[start:]), max(map(len, rows[start:]))
    return Rows(lines[start][margin:width], [row[margin:] for row in rows[start + 1 :]])


def _header_place(sample: Sequence[list[str]]) -> int:
    """The header is the first row of full width."""
    filled = [sum(map(bool, row)) for row in sample]
    usual = max(Counter(filled).items(), key=lambda pair: (pair[0] > 1, pair[1], pair[0]))[0]
    start = next(i for i, count in enumerate(filled) if count >= max(usual * 0.6, min(usual, 2)))
    if start and len(sample[start - 1]) == len(sample[start]):
        start -= 1  # a header whose first cell is blank
    return start + _groups_columns(*sample[start : start + 2])


def _groups_columns(row: list[str], below: Sequence[str] = ()) -> bool:
    """Whether a row has gaps, as merged cells leave, over a full row of names."""
    named = len(below) >= len(row) and all(cell[:1].isalpha() for cell in below)
    return named and bool(row[0]) and not all(row)


def _margin(rows: Iterable[list[str]]) -> int:
    """How many columns on the left are empty."""
    return min(next(i for i, cell in enumerate(row) if cell) for row in rows)


def _filled(cells: Iterable[list[str]]) -> Iterator[list[str]]:
    return filter(any, ([_tidied(cell) for cell in row] for row in cells))


def _tidied(cell: str) -> str:
    if isinstance(cell, Typed):
        return cell
    return (cell if cell.isprintable() else clean_text(cell)).strip()


def _trimmed(row: list[str]) -> list[str]:
    """Without the empty cells at the end of a filled row."""
    end = len(row)
    while not row[end - 1]:
        end -= 1
    return row[:end]
