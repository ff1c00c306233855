"""The cells of a CSV file or an Excel workbook, row by row, as text."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import chain, islice
from typing import Any

from documents.corruption import check_package
from models.errors import UnreadableError

SAMPLE_ROWS = 50
ONE_COLUMN = "\0"  # as a delimiter
_SAMPLE_CHARACTERS = 64_000
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?\r?\n')
_FENCE_OR_RULE = re.compile(r"```\w*|:?-{3}[-: ]*")  # of a table pasted from Markdown


class Typed(str):
    """How a workbook's number, date or truth value reads, with what it takes to write it back."""

    __slots__ = ("number_format", "value")
    value: Any
    number_format: str


def csv_rows(text: str, delimiter: str = "", *, strict: bool = False) -> Iterator[list[str]]:
    """`strict` refuses a quotation mark left open, which takes all later rows into its cell."""
    text = text.replace(ONE_COLUMN, "")
    if declared := _DELIMITER_LINE.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    row: list[str] = []
    for row in _split(text, delimiter or _delimiter_of(text[:_SAMPLE_CHARACTERS])):
        yield row
    if row and strict:
        start = row[-1].partition("\n")[0][:40]
        raise UnreadableError(f"the quotation mark before “{start}” is never closed")


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    """The last row is empty, unless a quotation mark was left open."""
    lines = chain(io.StringIO(text, newline=None), ["\n"])
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return (row for row in rows if not _FENCE_OR_RULE.fullmatch("".join(row)))


def _delimiter_of(sample: str) -> str:
    delimiter = max("\t;,|", key=lambda candidate: _regularity(sample, candidate))
    return delimiter if _regularity(sample, delimiter)[0] else ONE_COLUMN


def _regularity(sample: str, delimiter: str) -> tuple[float, int]:
    """The share of rows that the delimiter cuts alike. csv.Sniffer is misled by a title line."""
    rows = list(islice(filter(None, _split(sample, delimiter)), SAMPLE_ROWS))
    cut = [row for row in rows if len(row) > 1]
    if not cut:
        return 0, 0
    width, count = Counter(map(len, cut)).most_common(1)[0]
    if len(rows[0]) == 1:  # a title, or the header of a single column
        below = len(rows) - rows.index(cut[0])
        if cut[0][-1].endswith(("?", ".")) or count < max(2, below * 0.6):
            return 0, 0
    return count / len(rows), width


def sheets(data: bytes) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each sheet's name and rows. Hidden sheets come last."""
    from openpyxl import load_workbook

    warnings.filterwarnings("ignore", module="openpyxl")  # of what it could not write back
    check_package(data, parsed_whole=False)
    with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook:
        for sheet in sorted(workbook.worksheets, key=lambda each: each.sheet_state != "visible"):
            sheet.reset_dimensions()  # the stated size is often wrong
            yield sheet.title, ([_cell(cell) for cell in row] for row in sheet.iter_rows())


def _cell(cell: Any) -> str:
    if cell.value is None or isinstance(cell.value, str):
        return cell.value or ""
    typed = Typed(_shown(cell.value, cell.number_format))
    typed.value, typed.number_format = cell.value, cell.number_format
    return typed


def _shown(value: object, number_format: str) -> str:
    """With dates year first and percentages as such."""
    match value:
        case bool():
            return str(value).upper()
        case datetime():
            return str(value.date() if value.time() == time() else value)
        case int() | float() if "%" in re.sub(r'".*?"|\\.', "", number_format):
            return f"{value * 100:.12g}%"
        case int() if re.fullmatch("00+", number_format):  # as postcodes are kept
            return str(value).zfill(len(number_format))
        case float():
            return f"{value:.15g}"
    return str(value)
