"""Rows of cells as a CSV or XLSX file in which no text can become a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence

from documents.tables.cells import Typed
from formats.inline import plain

Cell = str | int | float | bool | None

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠](?!\d[\d.,]*%?\Z|\Z)")  # but not a plain signed number
_LONGEST_CELL = 32_000  # Excel's limit is 32,767
_LARGEST_EXACT_NUMBER = 10**15


def to_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """With a byte-order mark, by which Excel knows UTF-8."""

    def shown(cell: Cell) -> str:
        if not isinstance(cell, str):
            return "" if cell is None else json.dumps(cell)
        text = plain(cell)
        return f"'{text}" if _FORMULA.match(text) else text

    text = io.StringIO()
    # Where Excel splits at semicolons, one in an unquoted cell could start a formula.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(shown, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def to_xlsx(rows: Iterable[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Research")
    sheet.freeze_panes = "A2"

    def shown(value: Cell) -> object:
        if isinstance(value, Typed):
            cell = WriteOnlyCell(sheet, value.value)
            cell.number_format = value.number_format
            return cell
        if isinstance(value, int) and abs(value) >= _LARGEST_EXACT_NUMBER:
            value = str(value)
        if not (value and isinstance(value, str)):
            return None if value == "" else value
        text = plain(value)
        cell = WriteOnlyCell(sheet, text[:_LONGEST_CELL] + " […]" * (len(text) > _LONGEST_CELL))
        cell.data_type, cell.quotePrefix = "s", True
        return cell

    for row in rows:
        sheet.append([shown(value) for value in row])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
