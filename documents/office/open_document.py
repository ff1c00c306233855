"""OpenDocument text, as LibreOffice saves it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from documents.blocks import Content, ContentBlock, Footnote, Heading, Item, Paragraph
from documents.corruption import ENCRYPTED
from documents.html.mathml import mathml_text
from documents.marks import as_note, stripped
from documents.office.grids import Grid, blocks_as_line
from documents.office.open_document_styles import ListCounter, OdtStyles, attribute
from documents.office.package import Package, integer, local_name
from documents.office.spans import (
    DELETED,
    HIDDEN,
    MOST_SPANS_IN_A_SUBJECT,
    OfficeSpan,
    at_place,
    comment,
    comment_subject,
    heading_or_clause,
    margin_blocks,
    spans_as_text,
    with_opening_title,
)
from documents.raw_file import RawFile
from documents.tables.cells import CellAllowance
from models.errors import UnreadableError

_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_NO_TEXT = re.compile(r"table-of-content|.*-index|forms|.*-decls|desc|title|image|ruby-text|number")
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_COST_OF_A_COPY = 100  # in cells; more than the allowance that adding the copy earns
_MOST_OPEN_COMMENTS = 20


def read_odt(file: RawFile) -> Content:
    package = Package(file.data, file.check_stop)
    if "mimetype" in package and b".text" not in next(package.chunks("mimetype"), b""):
        raise UnreadableError("not a format that can be read; save it as XLSX, PPTX or PDF")
    manifest = "META-INF/manifest.xml"
    if manifest in package and package.xml(manifest).find("*/{*}encryption-data") is not None:
        raise UnreadableError(ENCRYPTED)
    return with_opening_title(package.content(_OdtReader(package).all_blocks()))


@dataclass
class _Comment:
    author: str | None
    text: str
    subject: list[str] = field(default_factory=list)


class _OdtReader:
    def __init__(self, package: Package) -> None:
        self._package, self._allowance = package, CellAllowance()
        self._content = package.xml("content.xml")
        self._shared = package.xml("styles.xml") if "styles.xml" in package else self._content
        self._styles = OdtStyles(self._shared, self._content)
        self._outline = ListCounter(self._styles.outline)
        self._lists: dict[str, ListCounter] = {}  # the latest of each style, and each by its id
        self._notes: list[ContentBlock] = []
        self._comments: list[_Comment] = []
        self._open_comments: dict[str, _Comment] = {}

    def all_blocks(self) -> Iterator[ContentBlock]:
        for body in self._content.iterfind("{*}body"):
            yield from self._blocks(body)
        yield from [Heading("", 0), *self._notes]
        self._styles = OdtStyles(self._shared)  # whose automatic styles reuse the body's names
        for kind in ("header", "footer"):
            margins = self._shared.iterfind("{*}master-styles/*/*")
            shown = (
                m for m in margins if kind in local_name(m) and attribute(m, "display") != "false"
            )
            yield from at_place(kind, margin_blocks(b for m in shown for b in self._blocks(m)))
        said = (
            comment(c.author, comment_subject("".join(c.subject)), c.text) for c in self._comments
        )
        yield from at_place("comments", (block for blocks in said for block in blocks))

    def _blocks(self, parent: Element) -> Iterator[ContentBlock]:
        for element in parent:
            yield from self._block(element)

    def _block(self, element: Element) -> Iterator[ContentBlock]:
        self._package.check_stop()
        match local_name(element):
            case "p" | "h":
                yield from self._paragraph(element)
            case "list":
                yield from self._list(element, self._counter_for(element), 1)
            case "table":
                yield from self._table(element)
            case "tracked-changes":
                if element.find("*/{*}deletion") is not None:
                    self._package.leave_out(DELETED)
            case "section" if _is_hidden(element):
                self._package.leave_out(HIDDEN)
            case "object":
                self._package.leave_out("embedded objects")
            case name if not _NO_TEXT.fullmatch(name):
                yield from self._blocks(element)

    def _paragraph(
        self, paragraph: Element, number: str = "", depth: int = 0
    ) -> Iterator[ContentBlock]:
        """`depth` is that of the list in which it begins an item."""
        look = self._styles.look(paragraph, {})
        frames: list[Element] = []
        first_comment = len(self._comments)
        text = stripped(spans_as_text(self._spans(paragraph, look, frames)))
        for each in self._comments[first_comment:]:
            each.subject = each.subject or [text]
        if any(map(_is_hidden, paragraph.iter("{*}hidden-paragraph"))):
            self._package.leave_out(HIDDEN)
        elif local_name(paragraph) == "h":
            level = integer(attribute(paragraph, "outline-level"), 1)
            if not depth and look.get("list") != "" and not attribute(paragraph, "is-list-header"):
                restarts = attribute(paragraph, "restart-numbering") == "true"
                start = attribute(paragraph, "start-value") if restarts else None
                number = self._outline.count(level, start)
            yield heading_or_clause(text, number, level)
        elif text and "title" in look:
            yield Heading(text, 0)
        elif text or number:
            yield Item(text, number, depth) if depth else Paragraph(text, "quote" in look)
        for frame in frames:
            yield from self._blocks(frame)

    def _spans(
        self, parent: Element, look: dict[str, str], frames: list[Element]
    ) -> Iterator[OfficeSpan]:
        yield from self._words(parent.text, look)
        for element in parent:
            name = local_name(element)
            if name in _CHARACTERS:
                yield OfficeSpan(_CHARACTERS[name])
            elif name == "note" and not look.get("unseen"):
                text = blocks_as_line(self._blocks(element))
                self._notes.append(Footnote(text, f"note{len(self._notes) + 1}"))
                yield OfficeSpan(as_note("", f"#note{len(self._notes)}"))
            elif name in ("annotation", "annotation-end"):
                self._mark_comment(element)
            elif name == "hidden-text" and _is_hidden(element):
                self._package.leave_out(HIDDEN)
            elif str(element.tag).startswith(_DRAWING):
                if formula := self._formula(element):
                    yield OfficeSpan(formula)
                else:
                    frames.append(element)
            elif name not in ("ruby-text", "number", "placeholder"):
                yield from self._spans(element, self._styles.look(element, look), frames)
            yield from self._words(element.tail, look)

    def _words(self, text: str | None, look: dict[str, str]) -> Iterator[OfficeSpan]:
        self._package.check_stop()
        if text and text.strip() and look.get("unseen"):
            self._package.leave_out(look["unseen"])
        elif text:
            for each in self._open_comments.values():
                if len(each.subject) < MOST_SPANS_IN_A_SUBJECT:
                    each.subject.append(text)
            yield OfficeSpan(text, look.get("script", ""))

    def _mark_comment(self, mark: Element) -> None:
        name = attribute(mark, "name") or ""
        if local_name(mark) == "annotation-end":
            self._open_comments.pop(name, None)
            return
        outer, self._open_comments = self._open_comments, {}
        self._comments.append(
            _Comment(mark.findtext("{*}creator"), blocks_as_line(self._blocks(mark)))
        )
        self._open_comments = outer
        if name and len(outer) < _MOST_OPEN_COMMENTS:
            outer[name] = self._comments[-1]

    def _formula(self, frame: Element) -> str:
        for each in frame.iterfind("{*}object"):
            part = posixpath.normpath(f"{attribute(each, 'href')}/content.xml")
            if part in self._package and local_name(root := self._package.xml(part)) == "math":
                return mathml_text(root)
        return ""

    def _counter_for(self, entries: Element) -> ListCounter:
        style = attribute(entries, "style-name") or ""
        continues = attribute(entries, "continue-numbering") == "true"
        before = attribute(entries, "continue-list") or (f"style {style}" if continues else "")
        counter = self._lists.get(before) or ListCounter(self._styles.lists.get(style, {}))
        self._lists[f"style {style}"] = self._lists[attribute(entries, "id") or "-"] = counter
        return counter

    def _list(self, entries: Element, counter: ListCounter, depth: int) -> Iterator[ContentBlock]:
        for entry in entries:
            is_counted = local_name(entry) == "list-item"
            for element in entry:
                if local_name(element) == "list":
                    yield from self._list(element, counter, depth + 1)
                elif is_counted and local_name(element) in ("p", "h"):
                    number = counter.count(depth, attribute(entry, "start-value"))
                    yield from self._paragraph(element, number, depth)
                else:
                    yield from self._block(element)
                is_counted &= local_name(element) == "soft-page-break"

    def _table(self, table: Element) -> Iterator[ContentBlock]:
        grid = Grid(self._allowance)
        for row, is_header in _rows(table):
            if attribute(row, "visibility") in ("collapse", "filter"):
                self._package.leave_out("hidden rows")
                continue
            cells = [(cell, list(self._blocks(cell))) for cell in row]
            copies = self._repeats(row, "rows", len(row)) if any(b for _, b in cells) else 1
            for _ in range(copies):
                grid.add_row(is_header=is_header)
                spanned = 0
                for cell, blocks in cells:
                    for _ in range(self._repeats(cell, "columns")):
                        if local_name(cell) == "table-cell":
                            grid.add_cell(blocks)
                            spanned = integer(attribute(cell, "number-columns-spanned"), 1)
                        elif (spanned := spanned - 1) > 0:
                            grid.continue_left()
                        else:
                            grid.continue_above()
        return grid.blocks()

    def _repeats(self, element: Element, what: str, cells: int = 1) -> int:
        count = max(integer(attribute(element, f"number-{what}-repeated"), 1), 1)
        self._allowance.spend((count - 1) * cells * _COST_OF_A_COPY)
        return count


def _rows(parent: Element) -> Iterator[tuple[Element, bool]]:
    for element in parent:
        if local_name(element) == "table-row":
            yield element, local_name(parent) == "table-header-rows"
        else:
            yield from _rows(element)


def _is_hidden(element: Element) -> bool:
    return attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true"
