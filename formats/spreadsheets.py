"""Rows of cells as a CSV or XLSX file in which no text can become a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from documents.tables.cells import Typed
from formats.inline import plain

Cell = str | int | float | bool | None

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠](?!\d[\d.,]*%?\Z|\Z)")  # but not a plain signed number
_LONGEST_CELL = 32_000  # Excel's limit is 32,767
_LARGEST_EXACT_NUMBER = 10**15
_GROUPED_FROM = 10**6  # with no format, Excel shows a long number as 2.11915E+11
_NARROWEST, _WIDEST = 10, 40  # characters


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


def to_xlsx(rows: Sequence[Sequence[Cell]]) -> bytes:
    """The first row is the header."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Research")
    sheet.freeze_panes = "A2"
    for number, column in enumerate(zip_longest(*rows), 1):
        letter = get_column_letter(number)
        sheet.column_dimensions[letter].width = min(max(map(_width, column)), _WIDEST)
        sheet.auto_filter.ref = f"A1:{letter}{len(rows)}"

    def shown(value: Cell) -> object:
        if isinstance(value, Typed):
            cell = WriteOnlyCell(sheet, value.value)
            cell.number_format = value.number_format
            return cell
        if isinstance(value, int) and abs(value) >= _LARGEST_EXACT_NUMBER:
            value = str(value)
        if isinstance(value, int | float) and abs(value) >= _GROUPED_FROM:
            cell = WriteOnlyCell(sheet, value)
            cell.number_format = "#,##0" if isinstance(value, int) else "#,##0.00####"
            return cell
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


def _width(cell: Cell) -> int:
    """With room for the filter's button."""
    return max(len(f"{cell:,}" if isinstance(cell, int | float) else cell or "") + 3, _NARROWEST)
