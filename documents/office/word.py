"""Word documents."""

import re
from collections.abc import Iterator
from itertools import chain

from lxml.etree import _Element as Element

from documents.blocks import Anchor, Code, Content, ContentBlock, Footnote, Heading, Item, Paragraph
from documents.marks import stripped
from documents.office.drawings import Drawings
from documents.office.grids import Grid, blocks_as_line
from documents.office.package import RELATION_ID, Package, children, integer, is_true, local_name
from documents.office.spans import (
    DELETED,
    HIDDEN,
    OfficeSpan,
    at_place,
    comment,
    comment_subject,
    heading_or_clause,
    margin_blocks,
    spans_as_text,
    with_opening_title,
)
from documents.office.word_styles import (
    W,
    WordNumbering,
    WordStyles,
    is_on,
    outline_level,
    properties,
)
from documents.office.word_text import References, WordText, is_prompt
from documents.raw_file import RawFile
from documents.tables.cells import CellAllowance

_CONTENTS_STYLE = re.compile(r"toc \w+|table of figures")


def read_docx(file: RawFile) -> Content:
    document = _DocxReader(file)
    return with_opening_title(document.package.content(document.blocks()))


class _DocxReader:
    def __init__(self, file: RawFile) -> None:
        self.is_report = file.is_report
        self.package = package = Package(file.data, file.check_stop)
        self._main = package.main_part("word/document.xml")
        self.styles = WordStyles(package.related_xml(self._main, "styles"))
        self.numbering = WordNumbering(package.related_xml(self._main, "numbering"), self.styles)
        self.references = References()
        self.allowance = CellAllowance()

    def blocks(self) -> Iterator[ContentBlock]:
        body = self.package.xml(self._main)
        yield from _Part(self, self._main).blocks(body)
        yield Heading("", 0)
        yield from self._notes()
        if not self.is_report:
            for kind in ("header", "footer"):
                yield from at_place(kind, margin_blocks(self._margins(body, kind)))
            yield from at_place("comments", self._comments())

    def _entries(self, kind: str) -> Iterator[tuple[Element, "_Part"]]:
        for name in self.package.related(self._main, kind):
            part = _Part(self, name)
            yield from ((entry, part) for entry in self.package.xml(name))

    def _notes(self) -> Iterator[ContentBlock]:
        for note, part in chain(self._entries("footnotes"), self._entries("endnotes")):
            name = local_name(note) + note.get(f"{W}id", "")
            if name in self.references.notes:
                yield Footnote(blocks_as_line(part.blocks(note)), name)

    def _comments(self) -> Iterator[ContentBlock]:
        for entry, part in self._entries("comments"):
            subject = "".join(self.references.comments.get(entry.get(f"{W}id", ""), ()))
            text = blocks_as_line(part.blocks(entry))
            yield from comment(entry.get(f"{W}author"), comment_subject(subject), text)

    def _margins(self, body: Element, kind: str) -> Iterator[ContentBlock]:
        """Word keeps those of first and even pages when they are switched off."""
        settings = properties(self.package.related_xml(self._main, "settings"))
        sections = [*body.iterfind(f".//{W}pPr/{W}sectPr"), *body.iterfind(f"{W}body/{W}sectPr")]
        unused = {
            "first": not any(is_on(properties(section), "titlePg") for section in sections),
            "even": not is_on(settings, "evenAndOddHeaders"),
        }
        names = (
            self.package.target(self._main, reference.get(RELATION_ID))
            for section in sections
            for reference in section.iterfind(f"{W}{kind}Reference")
            if not unused.get(reference.get(f"{W}type", ""))
        )
        for name in filter(self.package.__contains__, dict.fromkeys(names)):
            yield from _Part(self, name).blocks(self.package.xml(name))


class _Part:
    def __init__(self, document: _DocxReader, name: str) -> None:
        self._document, self._package = document, document.package
        self._text = WordText(self._package, name, document.styles, document.references)
        self._drawings = Drawings(self._package, name, document.allowance)

    def blocks(self, parent: Element) -> Iterator[ContentBlock]:
        spans: list[OfficeSpan] = []
        for element in children(parent):
            self._package.check_stop()
            match local_name(element):
                case "p":
                    yield from self._paragraph(element, spans)
                case "tbl":
                    yield from self._table(element)
                case "commentRangeStart" | "commentRangeEnd":
                    self._text.mark_comment(element)
                case "altChunk":
                    self._package.leave_out(
                        "text imported from another file; save it again in Word"
                    )
                case "del" | "moveFrom":
                    self._package.leave_out(DELETED)
                case name if not name.endswith("Pr") and not is_prompt(element):
                    yield from self.blocks(element)
        if spans:
            yield Paragraph(spans_as_text(spans))

    def _paragraph(self, paragraph: Element, spans: list[OfficeSpan]) -> Iterator[ContentBlock]:
        """`spans` holds the text of those before it whose ends were deleted, which join it."""
        styles = self._document.styles
        settings = styles.paragraph(paragraph)
        style, style_name = settings.get("pStyle", ""), settings.get("name", "")
        own, drawings = self._text.read(paragraph, style)
        spans += own
        end = styles.run(paragraph.find(f"{W}pPr/{W}rPr"), style)
        is_gone = "del" in end or "moveFrom" in end or (is_on(end, "vanish") and not own)
        if not is_gone:
            text = stripped(spans_as_text(spans, is_report=self._document.is_report))
            spans.clear()
            listed = self._document.numbering.count(settings)
            number, depth = listed or ("", 1)
            if self._document.is_report:
                marks = paragraph.iter(f"{W}bookmarkStart")
                yield from (Anchor(mark.get(f"{W}name", "")) for mark in marks)
            if _CONTENTS_STYLE.fullmatch(style_name) or not (text or number):
                pass
            elif (level := outline_level(settings)) is not None:
                yield heading_or_clause(text, number, level)
            elif style_name in ("source code", "html preformatted"):
                yield Code(text)
            elif listed or style_name.startswith("list"):
                yield Item(text, number, depth)
            else:
                yield Paragraph(text, quoted="quote" in style_name)
        for drawing in drawings:
            yield from self._drawn(drawing)

    def _drawn(self, parent: Element) -> Iterator[ContentBlock]:
        for element in children(parent):
            name = local_name(element)
            if name == "docPr" and is_true(element.get("hidden")):
                if parent.find(f".//{W}t") is not None:
                    self._package.leave_out(HIDDEN)
                return
            if name == "txbxContent":
                yield from self.blocks(element)
            elif name == "textpath":  # a watermark
                yield Paragraph(element.get("string", ""))
            elif name == "OLEObject":
                self._package.leave_out("embedded objects")
            else:
                yield from self._drawings.linked_blocks(element)
                yield from self._drawn(element)

    def _table(self, table: Element) -> Iterator[ContentBlock]:
        grid = Grid(self._document.allowance)
        for row in _within(table, "tr"):
            settings = properties(row.find(f"{W}trPr"))
            if "del" in settings or is_on(settings, "hidden"):
                self._package.leave_out(DELETED if "del" in settings else "hidden rows")
                continue
            grid.add_row(is_header=is_on(settings, "tblHeader"))
            if skipped := integer(settings.get("gridBefore")):
                grid.add_cell([], skipped)
            for cell in _within(row, "tc"):
                settings = properties(cell.find(f"{W}tcPr"))
                width = integer(settings.get("gridSpan"), 1)
                if settings.get("vMerge", "restart") != "restart":
                    grid.continue_above(width)
                elif settings.get("hMerge", "restart") != "restart":
                    grid.continue_left()
                else:
                    grid.add_cell([] if "cellDel" in settings else list(self.blocks(cell)), width)
        return grid.blocks()


def _within(parent: Element, name: str) -> Iterator[Element]:
    """Rows and cells can be wrapped in form fields."""
    for child in parent:
        if child.tag == W + name:
            yield child
        elif local_name(child) in ("sdt", "sdtContent", "customXml"):
            yield from _within(child, name)
