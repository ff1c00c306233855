"""Excel sheets as they are seen: merged cells filled in, and without what is hidden."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml.etree import _Element as Element

from documents.blocks import SPANNED, Content, ContentBlock, Location, Paragraph
from documents.office.drawings import Drawings
from documents.office.package import Package, integer, is_true, local_name
from documents.office.spans import at_place, comment, comment_subject, margin_blocks
from documents.office.workbook import Sheet, Workbook, column_index
from documents.raw_file import RawFile
from documents.tables.cells import Emphasised
from documents.tables.layout import sheet_blocks
from models.evidence import CELL_SEPARATOR

_RANGE = re.compile(r"([A-Z]{1,3})(\d{1,7})(?::([A-Z]{1,3})(\d{1,7}))?")
_MERGE = re.compile(rb"""mergeCell\s{1,20}ref=["']([A-Z\d:]{1,21})["']""")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[\dA-Fa-f+-]{6}|\d+|.)')
_LAST_COLUMN = 16_384


class _Range(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


class _CellComment(NamedTuple):
    address: str
    author: str | None
    text: str


def read_xlsx(file: RawFile) -> Content:
    package = Package(file.data, file.check_stop)
    return package.content(_blocks(Workbook(package, as_seen=True)))


def _blocks(workbook: Workbook) -> Iterator[ContentBlock]:
    people = workbook.package.related_xml(workbook.main, "person")
    names = {person.get("id"): person.get("displayName") for person in people}
    for sheet in workbook.sheets:
        if sheet.is_hidden or sheet.part not in workbook.package:
            why = "hidden" if sheet.is_hidden else "missing"
            workbook.package.leave_out(f"{why} sheet “{sheet.name}”")
        else:
            yield from _SeenSheet(workbook, sheet, names).blocks()


class _SeenSheet:
    def __init__(self, workbook: Workbook, sheet: Sheet, people: dict[str | None, str | None]):
        self._workbook, self._package, self._sheet = workbook, workbook.package, sheet
        self._comments = list(self._threads(people)) if people else []
        threaded = {each.address for each in self._comments}
        self._comments += (each for each in self._notes() if each.address not in threaded)
        self._commented: dict[int, list[tuple[str, int]]] = {}
        for address in dict.fromkeys(each.address for each in self._comments):
            if cell := _range(address):
                self._commented.setdefault(cell.top, []).append((address, cell.left))
        self._subjects: dict[str, str | None] = {}  # None for a hidden cell
        self._hidden_columns = bytearray()
        self._margins: list[ContentBlock] = []

    def blocks(self) -> Iterator[ContentBlock]:
        place = f"sheet {self._sheet.name}"
        yield Location(place=place)
        yield from sheet_blocks(self.rows())
        for name in self._package.related(self._sheet.part, "drawing"):
            drawings = Drawings(self._package, name, self._workbook.allowance)
            for shape in drawings.shapes(self._package.xml(name)):
                if shape.find(".//{*}chart") is None:  # whose figures are in the cells
                    yield from drawings.blocks(shape)
        yield from at_place(f"{place}, header and footer", margin_blocks(self._margins))
        yield from at_place(f"{place}, comments", self._comment_blocks())

    def rows(self) -> Iterator[list[str]]:
        """Numbers and dates are `Typed`. One empty row stands for any number of them."""
        merges, headers = _Merges(self._merged(), self._workbook), self._table_headers()
        number = 0
        for element in self._package.stream(self._sheet.part, "row", "col", "headerFooter"):
            if local_name(element) != "row":
                self._note_setting(element)
                continue
            before, number = number, integer(element.get("r"), number + 1)
            if number > before + 1:
                yield []
            cells = merges.filled(number, self._workbook.cells(element))
            for header in headers.get(number, ()):
                span = slice(header.left, header.right + 1)
                cells[span] = [Emphasised(cell) for cell in cells[span]]
            is_hidden = is_true(element.get("hidden")) or element.get("ht") == "0"
            self._note_subjects(number, cells, is_hidden=is_hidden)
            if not is_hidden:
                yield self._in_shown_columns(cells) if self._hidden_columns else cells
            elif any(cells):
                self._package.leave_out("hidden rows")

    def _note_setting(self, element: Element) -> None:
        if local_name(element) == "headerFooter":
            for line in element:
                self._margins += map(Paragraph, _margin_texts(line.text or ""))
        elif is_true(element.get("hidden")) or element.get("width") == "0":
            first, last = (
                min(max(integer(element.get(k)), 1), _LAST_COLUMN) for k in ("min", "max")
            )
            self._hidden_columns = self._hidden_columns or bytearray(_LAST_COLUMN)
            self._hidden_columns[first - 1 : last] = b"\1" * (last - first + 1)

    def _in_shown_columns(self, cells: list[str]) -> list[str]:
        shown, covered = [], ""
        for cell, is_hidden in zip(cells, self._hidden_columns, strict=False):
            if not is_hidden:  # a merged cell shows its text in what is left of it
                shown.append(covered if cell is SPANNED and covered else cell)
                covered = ""
            elif cell is not SPANNED:
                covered = cell
                if cell:
                    self._package.leave_out("hidden columns")
        return shown

    def _merged(self) -> list[_Range]:
        """They are listed after the rows, so they are looked up first, without parsing those."""
        found, end = set(), b""
        for chunk in self._package.chunks(self._sheet.part):
            found.update(_MERGE.findall(end + chunk))
            end = chunk[-64:]
        return [merge for each in found if (merge := _range(each.decode()))]

    def _table_headers(self) -> dict[int, list[_Range]]:
        """Of the ranges that were formatted as tables."""
        headers: dict[int, list[_Range]] = {}
        for table in map(self._package.xml, self._package.related(self._sheet.part, "table")):
            if table.get("headerRowCount") != "0" and (cells := _range(table.get("ref", ""))):
                headers.setdefault(cells.top, []).append(cells)
        return headers

    def _threads(self, people: dict[str | None, str | None]) -> Iterator[_CellComment]:
        root = self._package.related_xml(self._sheet.part, "threadedComment")
        for each in root.iterfind("{*}threadedComment"):
            text = each.findtext("{*}text") or ""
            yield _CellComment(each.get("ref", ""), people.get(each.get("personId")), text)

    def _notes(self) -> Iterator[_CellComment]:
        root = self._package.related_xml(self._sheet.part, "comments")
        authors = dict(enumerate(each.text for each in root.iterfind("{*}authors/*")))
        for each in root.iterfind("{*}commentList/{*}comment"):
            author = authors.get(integer(each.get("authorId")))
            text = "".join(map(self._workbook.text, each.iterfind("{*}text")))
            yield _CellComment(each.get("ref", ""), author, text.removeprefix(f"{author}:"))

    def _note_subjects(self, number: int, cells: list[str], *, is_hidden: bool) -> None:
        """A comment is on a cell, which its row's first cell helps to name."""
        for address, column in self._commented.pop(number, ()):
            if is_hidden or any(self._hidden_columns[column : column + 1]):
                self._subjects[address] = None
                continue
            shown = self._in_shown_columns(cells) if self._hidden_columns else cells
            words = dict.fromkeys([next(filter(None, shown), ""), *cells[column : column + 1]])
            self._subjects[address] = comment_subject(CELL_SEPARATOR.join(filter(None, words)))

    def _comment_blocks(self) -> Iterator[ContentBlock]:
        for address, author, text in self._comments:
            if (subject := self._subjects.get(address, "")) is not None:
                yield from comment(author, f"{address} {subject}".strip(), text)


class _Merges:
    """Fills in the cells that merged ones cover, as the rows go by."""

    def __init__(self, ranges: list[_Range], workbook: Workbook) -> None:
        self._waiting = sorted(ranges, reverse=True)
        self._open: list[tuple[_Range, str]] = []
        self._allowance = workbook.allowance

    def filled(self, number: int, cells: list[str]) -> list[str]:
        if not (self._open or self._waiting):
            return cells
        self._open = [each for each in self._open if each[0].bottom >= number]
        while self._waiting and self._waiting[-1].top <= number:
            merge = self._waiting.pop()
            if merge.top == number and merge.left < len(cells) and cells[merge.left]:
                self._open.append((merge, cells[merge.left]))
        stored = len(cells) - cells.count("")
        self._allowance.spend(0, stored)
        for merge, text in self._open:
            added = merge.right + 1 - len(cells)
            self._allowance.spend(max(added, merge.right - merge.left, 1))
            if stored:  # or else the row only makes the merged cell taller
                cells += [""] * added
                cells[merge.left : merge.right + 1] = [
                    text,
                    *[SPANNED] * (merge.right - merge.left),
                ]
        return cells


def _range(address: str) -> _Range | None:
    if not (found := _RANGE.fullmatch(address)):
        return None
    top, bottom = sorted([int(found[2]), int(found[4] or found[2])])
    left, right = sorted([column_index(found[1]), column_index(found[3] or found[1])])
    return _Range(top, left, bottom, right)


def _margin_texts(line: str) -> list[str]:
    """The left, middle and right of a header or footer, without codes for fonts and fields."""
    written = {"&&": "&", "&L": "\n", "&C": "\n", "&R": "\n"}
    return _MARGIN_CODE.sub(lambda found: written.get(found[0], ""), line).split("\n")
