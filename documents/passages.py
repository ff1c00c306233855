"""Tidy blocks, cut and joined into passages that are short enough to quote."""

import re
from collections.abc import Iterable

from documents.blocks import Code, ContentBlock, Footnote, Heading, Item, Location, Paragraph, Table
from documents.cutting import fits, paragraph_pieces
from documents.dependence import LeadIns
from documents.lead_ins import is_title, split_lead_in
from documents.limits import MAX_TEXT_BYTES, check_size
from documents.marks import cut, join, marks_of
from documents.table_parts import table_parts
from models.evidence import (
    HEADING_SEPARATOR,
    PASSAGE_SEPARATOR,
    Passage,
    PassageKind,
    TableCells,
    TextBox,
    passage_id,
)

SHORT_CODE = 160  # a command or a one-line example stays with the prose that introduces it
LONGEST_HEADING = 200
SHORTEST_STATEMENT = 20
_UNIT_LINE = re.compile(r"\([^()]{0,60}\bin (?:thousand|[mb]illion)s\b[^()]{0,80}\)", re.IGNORECASE)
_LINE = re.compile("^.*$", re.MULTILINE)


def split_passages(blocks: Iterable[ContentBlock], source_id: str, title: str) -> list[Passage]:
    """No passage crosses a heading or a page. A heading that repeats the title is left out."""
    splitter = _Splitter(source_id, title)
    for block in blocks:
        splitter.add(block)
    splitter.add(Heading("", level=0))
    return splitter.passages


def numbered(item: Item) -> str:
    return join([item.number, item.text], " ") if item.number and item.text else item.text


class _Splitter:
    def __init__(self, source_id: str, title: str) -> None:
        self.passages: list[Passage] = []
        self._source_id = source_id
        self._title = title
        self._location = Location()
        self._headings: list[Heading] = []
        self._heading_used = True
        self._paragraphs: list[str] = []  # of the passage under way
        self._set_off: set[str] = set()  # those that are items or quotations
        self._code: list[str] = []  # those that are code
        self._length = 0  # of those paragraphs
        self._offset = 0
        self._lead_ins = LeadIns()
        self._unit_line = ""
        self._lead_in = ""  # of the passage under way

    def add(self, block: ContentBlock) -> None:
        match block:
            case Paragraph(text, quoted):
                if _UNIT_LINE.fullmatch(text):  # on its own, it holds for all that follows
                    self._flush()
                    self._unit_line = str(text)
                self._add_prose(text, is_set_off=quoted)
            case Footnote(text):
                self._add_prose(text)
            case Item():
                self._add_prose(numbered(block), is_set_off=True)
            case Code(text) if len(text) > SHORT_CODE:
                self._add_listing(text)
            case Code(text):
                self._add_prose(text)
                self._code.append(text)
            case Table():
                self._flush()
                for part in table_parts(block):
                    cells = TableCells(caption=part.caption, columns=part.columns, rows=part.rows)
                    self._emit(part.text, "table", cells)
            case Heading(text, level):
                self._open(text, level)
            case Location(place=place):
                if place != self._location.place:  # a section goes on over a page, but no further
                    self._open("", level=0)
                self._flush(keeping_lead_in=True)
                self._location = block

    def _add_prose(self, text: str, *, is_set_off: bool = False) -> None:
        for piece in paragraph_pieces(text):
            if not fits(self._length, len(piece)):
                self._flush(keeping_lead_in=True)
            lead_in = self._lead_ins.of(piece, is_set_off=is_set_off)
            self._lead_in = self._lead_in or lead_in
            self._paragraphs.append(piece)
            if is_set_off:
                self._set_off.add(piece)
            self._length += len(piece) + len(PASSAGE_SEPARATOR)

    def _add_listing(self, code: str) -> None:
        self._flush(keeping_lead_in=True)
        lines = [line for lead_in in self._take_paragraphs() for line in (lead_in, "")]
        length, first = 0, len(lines)
        for found in _LINE.finditer(code):
            for piece in paragraph_pieces(cut(code, *found.span())) or [""]:
                if piece and not fits(length, len(piece)):
                    self._emit_listing(lines, first)
                    lines, length, first = [], 0, 0
                lines.append(piece)
                length += len(piece) + 1
        self._emit_listing(lines, first)

    def _emit_listing(self, lines: list[str], first: int) -> None:
        """The lines before the `first` introduce the code."""
        self._code.append(_without_blank_end(lines[first:]))
        self._emit(_without_blank_end(lines), "code")

    def _open(self, text: str, level: int) -> None:
        self._flush()
        self._lead_ins.open_section(text)
        if not self._heading_used and self._headings[-1].level >= level:
            # With nothing under it, a heading is itself what the document says.
            bare = self._headings.pop().text
            is_statement = len(bare) >= SHORTEST_STATEMENT or re.search(r"\d\d", bare)
            if is_statement or (level == 0 and not self.passages):
                self._emit(bare, "prose")
            self._heading_used = True
        self._headings = [heading for heading in self._headings if heading.level < level]
        if len(text) > LONGEST_HEADING:
            self._add_prose(text)
        elif text:
            self._headings.append(Heading(text, level))
            self._heading_used = False

    def _flush(self, *, keeping_lead_in: bool = False) -> None:
        paragraphs = self._take_paragraphs()
        if keeping_lead_in and paragraphs:
            own, lead_in = split_lead_in(paragraphs[-1])
            if len(paragraphs) > 1 and is_title(own) and not is_title(paragraphs[-2]):
                own, lead_in = "", paragraphs[-1]
            paragraphs[-1:] = [own] if own else []
            self._paragraphs = [lead_in] if lead_in else []  # not counted in `_length`
        self._emit(join(paragraphs, PASSAGE_SEPARATOR), "prose")

    def _take_paragraphs(self) -> list[str]:
        paragraphs, self._paragraphs, self._length = self._paragraphs, [], 0
        return paragraphs

    def _emit(self, text: str, kind: PassageKind, table: TableCells | None = None) -> None:
        lead_in, self._lead_in = self._lead_in, ""
        set_off, self._set_off = self._set_off, set()
        code, self._code = self._code, []
        paragraphs = text.split(PASSAGE_SEPARATOR) if set_off else []
        if not re.search(r"\w", text):
            return
        check_size(self._offset + len(text), MAX_TEXT_BYTES, "its text")
        self._heading_used = True
        position, location = len(self.passages), self._location
        self.passages.append(
            Passage(
                id=passage_id(self._source_id, position, text),
                source_id=self._source_id,
                text=str(text),
                kind=kind,
                position=position,
                heading=HEADING_SEPARATOR.join(
                    h.text for h in self._headings if h.text != self._title
                ),
                page=location.page,
                place=location.place,
                page_label=location.page_label,
                ocr=location.ocr,
                lead_in=lead_in,
                unit_line=self._unit_line if re.search(r"\d", text) else "",
                set_off=[at for at, each in enumerate(paragraphs) if each in set_off],
                listings=_places_of(code, text),
                offset=self._offset,
                boxes=[TextBox(m.start, m.end, m.box) for m in marks_of(text) if m.box],
                table=table,
            )
        )
        self._offset += len(text) + len(PASSAGE_SEPARATOR)


def _places_of(listings: list[str], text: str) -> list[tuple[int, int]]:
    """Each is whole paragraphs of the text, unless it has moved on to the next passage."""
    padded, places, done = f"\n\n{text}\n\n", [], 0
    for code in filter(None, listings):
        if (start := padded.find(f"\n\n{code}\n\n", done)) >= 0:
            done = start + len(code)
            places.append((start, done))
    return places


def _without_blank_end(lines: list[str]) -> str:
    text = join(lines, "\n")
    return cut(text, 0, len(text.rstrip("\n")))
