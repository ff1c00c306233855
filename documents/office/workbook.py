"""An Excel workbook's sheets, and the values of their cells."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from functools import cache
from typing import NamedTuple

from lxml.etree import _Element as Element

from documents.office.package import RELATION_ID, Package, integer, is_true, local_name
from documents.office.spans import HIDDEN, STRUCK, OfficeSpan, spans_as_text
from documents.tables.cells import CellAllowance, Emphasised
from documents.tables.number_formats import as_shown, typed, typed_number

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_EAST_ASIAN_DATES = (*range(27, 32), 36, *range(50, 55), 57, 58)  # built in, but not listed


class Sheet(NamedTuple):
    name: str
    part: str
    is_hidden: bool


class _Look(NamedTuple):
    number_format: str = "General"
    is_bold: bool = False
    is_struck: bool = False
    script: str = ""


class _Run(NamedTuple):
    text: str
    look: _Look | None  # where it has its own


_Text = str | list[_Run]


class Workbook:
    """With `as_seen`, cells have their units, and nothing that is struck or hidden.

    Without it they are data to be written back, so nothing is added or taken away.
    """

    def __init__(self, package: Package, *, as_seen: bool) -> None:
        self.package, self.allowance, self._as_seen = package, CellAllowance(), as_seen
        self.main = package.main_part("xl/workbook.xml")
        root = package.xml(self.main)
        self.sheets = [
            Sheet(
                each.get("name", ""),
                package.target(self.main, each.get(RELATION_ID)),
                each.get("state", "visible") != "visible",
            )
            for each in root.iterfind("{*}sheets/{*}sheet")
        ]
        self._from_1904 = any(is_true(e.get("date1904")) for e in root.iterfind("{*}workbookPr"))
        self._looks = _looks(package.related_xml(self.main, "styles"))
        self._strings = [
            _stored_text(each)
            for name in package.related(self.main, "sharedStrings")
            for each in package.stream(name, "si")
        ]

    def stored_rows(self, sheet: Sheet) -> Iterator[list[str]]:
        return map(self.cells, self.package.stream(sheet.part, "row"))

    def cells(self, row: Element) -> list[str]:
        """Up to the last that is filled."""
        cells: list[str] = []
        column = -1
        for cell in row:
            address = cell.get("r")
            column = column_index(address.rstrip("0123456789")) if address else column + 1
            if len(cell) and (text := self._value(cell)):
                if column != len(cells):
                    self.allowance.spend(max(column - len(cells), 0), stored=1)
                    cells += [""] * (column - len(cells))
                cells[column : column + 1] = [text]
        return cells

    def text(self, element: Element) -> str:
        """Of a comment."""
        return self._written(_stored_text(element), _Look())

    def _value(self, cell: Element) -> str:
        kind, look = cell.get("t", "n"), self._looks.get(cell.get("s", "0"), _PLAIN)
        parts = {local_name(part): part for part in cell}
        stored = parts["v"].text or "" if "v" in parts else ""
        if "is" in parts:
            return self._written(_stored_text(parts["is"]), look)
        if not stored:
            if "f" in parts and kind != "str":
                self.package.leave_out("formulas with no saved result")
            return ""
        if kind == "s":
            return self._written(self._strings[int(stored)], look)
        if kind not in ("n", "b", "d"):
            return self._written(_unescaped(stored), look)
        try:
            if kind == "n":
                value = typed_number(stored, look.number_format, from_1904=self._from_1904)
            else:
                value = typed(is_true(stored) if kind == "b" else _date(stored), look.number_format)
        except ValueError:
            return stored
        if not self._as_seen:
            return value
        shown = "" if look.is_struck else as_shown(value)
        if not shown and value.value:
            self.package.leave_out(STRUCK if look.is_struck else HIDDEN)
        return shown

    def _written(self, stored: _Text, look: _Look) -> str:
        if isinstance(stored, str) and not (look.is_struck or look.script):
            text = stored
        else:
            spans = []
            for words, own in [_Run(stored, None)] if isinstance(stored, str) else stored:
                if self._as_seen and (own or look).is_struck and words.strip():
                    self.package.leave_out(STRUCK)
                else:
                    spans.append(OfficeSpan(words, (own or look).script))
            text = spans_as_text(spans)
        if not self._as_seen:
            return text
        if look.number_format == ";;;":
            self.package.leave_out(HIDDEN)
            return ""
        return Emphasised(text.strip()) if look.is_bold else text.strip()


_PLAIN = _Look()


@cache
def column_index(letters: str) -> int:
    """A is 0."""
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(f"no column is named {letters}")
    return sum((ord(each) - 64) * 26**at for at, each in enumerate(letters.upper()[::-1])) - 1


def _stored_text(element: Element) -> _Text:
    runs = []
    for child in element:
        if local_name(child) == "t":
            runs.append(_Run(_unescaped(child.text or ""), None))
        elif local_name(child) == "r":
            font = child.find("{*}rPr")
            text = _unescaped(child.findtext("{*}t") or "")
            runs.append(_Run(text, None if font is None else _font(font)))
    return runs if any(run.look for run in runs) else "".join(run.text for run in runs)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def _date(text: str) -> datetime | time:
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=None)
    return time.fromisoformat(text).replace(tzinfo=None)


def _font(font: Element) -> _Look:
    settings = {local_name(each): each.get("val", "1") for each in font}
    return _Look(
        is_bold=is_true(settings.get("b")),
        is_struck=is_true(settings.get("strike")),
        script=settings.get("vertAlign", "").replace("baseline", ""),
    )


def _looks(styles: Element) -> dict[str, _Look]:
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    formats = dict.fromkeys(_EAST_ASIAN_DATES, "yyyy-mm-dd") | dict(BUILTIN_FORMATS)
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        formats[integer(each.get("numFmtId"))] = each.get("formatCode", "General")
    fonts = dict(enumerate(map(_font, styles.iterfind("{*}fonts/*"))))
    return {
        str(at): fonts.get(integer(each.get("fontId")), _PLAIN)._replace(
            number_format=formats.get(integer(each.get("numFmtId")), "General")
        )
        for at, each in enumerate(styles.iterfind("{*}cellXfs/*"))
    }
