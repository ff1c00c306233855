"""CSV files and Excel workbooks."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, time
from itertools import chain, islice
from typing import Any, NamedTuple

from environment.decoding import decode
from models.errors import UnreadableError
from models.settings import DEFAULT_ENCODINGS
from sources.documents.cleaning import clean
from sources.documents.content import Block, Content, Heading, Location, Prose, Table
from sources.documents.formats import check_package, refusing_corrupt
from sources.documents.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES, check_size

_SAMPLE_ROWS = 50
_SAMPLE_CHARACTERS = 64_000
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?\r?\n')


class Rows(NamedTuple):
    """A table. Every row is at least as long as the header."""

    header: list[str]
    rows: list[list[str]]


def read_table(
    data: bytes,
    extension: str,
    encodings: Sequence[str] = DEFAULT_ENCODINGS,
    prefer: Callable[[Rows], bool] = lambda _: True,
) -> Rows:
    """A CSV file or a workbook's first filled sheet, without empty rows or a title above it.

    A later sheet is taken if it is the first to satisfy `prefer`.
    """
    first = None
    workbook = extension.lower().lstrip(".") in ("xlsx", "xlsm")
    check_size(len(data), MAX_FILE_BYTES if workbook else MAX_TEXT_BYTES)
    with refusing_corrupt("XLSX" if workbook else "CSV"):
        sheets = _sheets(data) if workbook else [("", _csv_rows(decode(data, encodings)))]
        for _, cells in sheets:
            _, table = _find_table(cells)
            if width := len(table.header):
                rows = Rows(table.header, [row + [""] * (width - len(row)) for row in table.rows])
                if prefer(rows):
                    return rows
                first = first or rows
    if first is None:
        raise UnreadableError("empty")
    return first


def read_csv(text: str) -> Content:
    return Content(_blocks(_csv_rows(text)))


def read_xlsx(data: bytes) -> Content:
    return Content(
        block
        for name, cells in _sheets(data)
        for block in chain([Location(place=f"sheet {clean(name)}")], _blocks(cells))
    )


def _blocks(cells: Iterable[list[str]]) -> Iterator[Block]:
    above, table = _find_table(cells)
    yield from map(Heading, above[:1])
    yield from map(Prose, above[1:])
    yield table


def _find_table(cells: Iterable[list[str]]) -> tuple[list[str], Table]:
    """The lines above the header, and the table. The header is the first row of full width."""
    rows = filter(None, map(_trimmed, cells))
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        return [], Table([], [])
    filled = [sum(map(bool, row)) for row in sample]
    usual = max(Counter(filled).items(), key=lambda pair: (pair[0] > 1, pair[1], pair[0]))[0]
    start = next(i for i, count in enumerate(filled) if count >= max(usual * 0.6, min(usual, 2)))
    if start and len(sample[start - 1]) == len(sample[start]):
        start -= 1  # a header whose first cell is blank
    if _groups_columns(*sample[start : start + 2]):
        start += 1
    margin = min(next(i for i, cell in enumerate(row) if cell) for row in sample[start:])
    body = (row if any(row[:margin]) else row[margin:] for row in chain(sample[start:], rows))
    return [" ".join(filter(None, row)) for row in sample[:start]], Table(next(body), body)


def _groups_columns(row: list[str], below: Sequence[str] = ()) -> bool:
    """Whether a row has gaps, as merged cells leave, over a full row of names."""
    named = len(below) >= len(row) and all(cell[:1].isalpha() for cell in below)
    return named and bool(row[0]) and not all(row)


def _trimmed(row: list[str]) -> list[str]:
    cells = [(cell if cell.isprintable() else clean(cell)).strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _csv_rows(text: str) -> Iterator[list[str]]:
    if declared := _DELIMITER_LINE.match(text):
        return _split(text[declared.end() :], declared[1])
    sample = text[:_SAMPLE_CHARACTERS]
    delimiter = max("\t;,|", key=lambda candidate: _regularity(sample, candidate))
    # With no delimiter there is one column, whose commas are text.
    return _split(text, delimiter if _regularity(sample, delimiter)[0] else "\0")


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _regularity(sample: str, delimiter: str) -> tuple[float, int]:
    """The share of rows that the delimiter cuts alike. csv.Sniffer is misled by a title line."""
    rows = list(islice(filter(None, _split(sample, delimiter)), _SAMPLE_ROWS))
    cut = [row for row in rows if len(row) > 1]
    if not cut:
        return 0, 0
    width, count = Counter(map(len, cut)).most_common(1)[0]
    if len(rows[0]) == 1:  # a title, or the header of a single column
        below = len(rows) - rows.index(cut[0])
        if cut[0][-1].endswith(("?", ".")) or count < max(2, below * 0.6):
            return 0, 0
    return count / len(rows), width


def _sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    from openpyxl import load_workbook

    warnings.filterwarnings("ignore", module="openpyxl")  # of what it could not write back
    check_package(data, parsed_whole=False)
    with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # the stated size is often wrong
            yield sheet.title, ([_shown(cell) for cell in row] for row in sheet.iter_rows())


def _shown(cell: Any) -> str:
    """A cell's value, with dates year first and percentages as such."""
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case datetime() as moment:
            return str(moment.date() if moment.time() == time() else moment)
        case int(number) | float(number) if "%" in re.sub(r'".*?"|\\.', "", cell.number_format):
            return f"{number * 100:.12g}%"
        case int(number) if re.fullmatch("00+", cell.number_format):  # as postcodes are kept
            return str(number).zfill(len(cell.number_format))
        case float(number):
            return f"{number:.15g}"
    return str(cell.value)
