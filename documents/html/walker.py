"""An HTML tree as blocks, in one pass and without recursion."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from lxml import etree
from lxml.etree import _Element as Element

from documents.blocks import Anchor, Code, ContentBlock, Heading, Item, Paragraph, Table
from documents.figure_tables import items_of, typeset_table
from documents.html.element_filter import ElementFilter
from documents.html.elements import (
    BLOCKS,
    heading_level,
    is_box,
    is_listing,
    is_long_definition,
)
from documents.html.inline import in_report, in_source
from documents.html.lists import ListNumbering, defined_names, is_subject_of_section
from documents.html.mathml import mathml_text
from documents.html.tables import grid, holds_data, marked_header_length, row_elements
from documents.html.visibility import STRUCK
from documents.marks import join, stripped

_FORMULAS = ("math", "m:math", "mml:math")
_SHIFTED = re.compile(r"vertical-align\s*:\s*(super|sub)\b")
_ENTRY_NUMBER = re.compile(r"\s*\[\d+\]\s*")
_BELOW_HEADINGS = 7


@dataclass
class Walk:
    """How one page is read."""

    elements: ElementFilter
    check_stop: Callable[[], None]
    is_report: bool = False

    def blocks(self, root: Element) -> Iterator[ContentBlock]:
        return _Walker(self, _Context()).read(root)

    def line(self, element: Element) -> str:
        """All the text of a cell or a heading."""
        if not len(element) and not element.keys():
            return (element.text or "").strip()
        walker = _Walker(self, _Context(is_one_block=True))
        return join((b.text for b in walker.read(element) if isinstance(b, Paragraph)), " ")


@dataclass(frozen=True, slots=True)
class _Context:
    """What the open elements make of the text inside them."""

    heading: int = 0
    is_code: bool = False
    is_one_block: bool = False
    is_quoted: bool = False
    in_item: bool = False
    in_box: bool = False
    numbering: ListNumbering | None = None
    list_level: int = 0
    free_level: int = _BELOW_HEADINGS  # for a heading that lasts only as long as its element


class _Walker:
    def __init__(self, walk: Walk, context: _Context) -> None:
        self._walk = walk
        self._context = context
        self._parts: list[str] = []  # of the block under way
        self._ready: list[ContentBlock] = []
        self._number: str | None = None  # of an item whose first words are still to come

    def read(self, root: Element) -> Iterator[ContentBlock]:
        # For each open element: the context around it, and where its text starts in which block.
        opened: list[tuple[_Context, list[str], int] | None] = []
        events = etree.iterwalk(root, events=("start", "end"))
        for count, (event, element) in enumerate(events):
            if event == "start":
                outer = self._context
                is_plain = not self._walk.is_report and self._walk.elements.is_plain(element)
                if is_plain or self._start(element):
                    opened.append(None if is_plain else (outer, self._parts, len(self._parts)))
                    if text := element.text:
                        self._parts.append(text)
                else:
                    opened.append(None)
                    events.skip_subtree()
            else:
                if began := opened.pop():
                    self._end(element, *began)
                if opened and (tail := element.tail):
                    self._parts.append(tail)
            if self._ready:
                yield from self._ready
                self._ready = []
            if count % 1024 == 1023:
                self._walk.check_stop()
        self._flush()
        yield from self._ready

    def _start(self, element: Element) -> bool:
        """Whether what is inside the element is still to be read."""
        tag, walk = element.tag, self._walk
        if not walk.elements.shows(element):
            if tag == "script" and element.get("type", "").startswith("math/tex"):
                self._parts.append(element.text or "")
            elif tag in BLOCKS:
                self._break()
            return False
        if tag in BLOCKS:
            self._break()
        if walk.is_report:
            self._ready += map(Anchor, filter(None, (element.get("id"), element.get("name"))))
        if tag in BLOCKS:
            return self._context.is_one_block or self._start_block(element)
        if tag == "br":
            context = self._context
            if context.is_one_block or context.heading or context.in_item or walk.is_report:
                self._parts.append("\n")
            else:
                self._flush()
        elif tag in _FORMULAS:
            self._parts.append(mathml_text(element))
        elif tag == "img" and "math" in element.get("class", "").split():
            self._parts.append(element.get("alt", ""))
        elif tag == "input" and element.get("type") == "checkbox" and self._context.in_item:
            self._parts.append("☐ " if element.get("checked") is None else "☑ ")
        elif tag == "a" and walk.is_report and element.get("href"):
            self._context = replace(self._context, is_one_block=True)
        return tag not in _FORMULAS

    def _start_block(self, element: Element) -> bool:
        tag, context = element.tag, self._context
        if level := heading_level(element):
            context = replace(context, heading=context.free_level if context.in_box else level)
        elif is_listing(element):
            context = replace(context, is_code=True, is_one_block=True)
        elif tag in ("ol", "ul", "menu"):
            numbering = ListNumbering.of(element)
            context = replace(context, numbering=numbering, list_level=context.list_level + 1)
        elif tag == "li":
            self._number = context.numbering.number(element) if context.numbering else ""
            context = replace(context, in_item=True)
        elif tag == "blockquote":
            context = replace(context, is_quoted=True, in_item=False)
        elif tag == "table" and holds_data(element, rows := row_elements(element)):
            self._add_table(element, rows)
            return False
        elif self._walk.is_report:
            pass
        elif name := self._defined_name(element):
            self._ready.append(Heading(name, context.free_level))
            context = replace(context, free_level=context.free_level + (tag == "dl"))
        elif tag == "dd":
            context = replace(context, free_level=context.free_level + 1)
        elif is_box(element):
            context = replace(context, in_box=True, free_level=context.free_level + 1)
        self._context = context
        return True

    def _end(self, element: Element, outer: _Context, parts: list[str], start: int) -> None:
        tag, inner = element.tag, self._context
        if tag in BLOCKS:
            if outer.is_one_block:
                self._break()
            else:
                self._flush()
                self._end_block(element, inner, outer)
        elif parts is self._parts and (like := self._marked_as(element)) is not None:
            convert = in_report if self._walk.is_report else in_source
            parts[start:] = [convert(like, join(parts[start:]))]
        self._context = outer

    def _marked_as(self, element: Element) -> Element | None:
        """The element, or what its style makes it, if that changes how its words are written."""
        tag = element.tag
        if tag in ("a", "sup", "sub") or (tag == "code" and self._walk.is_report):
            return element
        shifted = _SHIFTED.search(element.get("style", ""))
        return etree.Element(shifted[1][:3]) if shifted else None

    def _end_block(self, element: Element, inner: _Context, outer: _Context) -> None:
        """Closes a heading that held for this element alone."""
        if element.tag == "li":
            self._number = None
        if inner.free_level == outer.free_level:
            return
        if element.tag == "dd":
            if is_long_definition(element):
                self._ready.append(Heading("", outer.free_level))
        elif element.tag != "dl":
            self._ready.append(Heading("", inner.free_level))
        elif not is_subject_of_section(element):
            self._ready.append(Heading("", outer.free_level))

    def _defined_name(self, element: Element) -> str:
        if element.tag == "dl":
            return ", ".join(defined_names(element)[:3])
        is_term = element.tag == "dt" and is_long_definition(element.getnext())
        return self._walk.line(element)[:100] if is_term else ""

    def _add_table(self, table: Element, rows: list[Element]) -> None:
        walk, elements = self._walk, self._walk.elements
        rows = list(filter(elements.shows, rows))

        def cells(row: Element) -> Iterator[Element]:
            walk.check_stop()
            # A hidden cell takes no room, where a struck one leaves its place empty.
            own, why_unseen = row.iterchildren("td", "th"), elements.visibility.why_unseen
            return (cell for cell in own if elements.shows(cell) or why_unseen(cell) == STRUCK)

        texts = list(grid(map(cells, rows), walk.line))
        caption = join(map(walk.line, table.iterchildren("caption")), "\n")
        headed = marked_header_length(rows)
        if not (headed or caption or walk.is_report) and (items := items_of(texts)):
            self._ready += items
        elif walk.is_report:
            self._ready.append(Table(texts[:headed], texts[headed:], caption))
        else:
            self._ready.append(typeset_table(texts, headed, caption))

    def _break(self) -> None:
        parts = self._parts
        if self._context.is_code:
            if not next(filter(None, reversed(parts)), "\n").endswith("\n"):
                parts.append("\n")
        elif self._context.is_one_block:
            parts.append("\n")
        elif not (self._walk.is_report and _ENTRY_NUMBER.fullmatch("".join(parts))):
            self._flush()

    def _flush(self) -> None:
        parts, self._parts, context = self._parts, [], self._context
        text = join(parts) if self._walk.is_report else "".join(parts)
        if type(text) is str and not text.strip():
            return
        words = stripped(text) if self._walk.is_report else text.strip()
        number, self._number = self._number, None
        if context.is_code:
            self._ready += [Paragraph(number), Code(text)] if number else [Code(text)]
        elif context.heading:
            self._ready.append(
                Heading(join([number, words], " ") if number else words, context.heading)
            )
        elif number is not None or (context.in_item and self._walk.is_report):
            self._ready.append(Item(words, number or "", max(context.list_level, 1)))
            self._number = number if self._walk.is_report else None
        else:
            self._ready.append(Paragraph(words, context.is_quoted))
