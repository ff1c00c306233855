"""Word documents and PowerPoint slides."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from documents.blocks import Block, Content, Heading, Location, Paragraph, Table
from documents.corruption import check_package
from documents.raw_file import RawFile

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_CHARACTERS = {f"{W}tab": " ", f"{W}br": " ", f"{W}cr": " ", f"{W}noBreakHyphen": "-"}
# What programs write into a file's properties when its author has not.
_PLACEHOLDER = re.compile(
    r"(?:python-\w+|steve canny|unknown|anonymous|untitled.*|user|admin\w*|microsoft .*"
    r"|(?:word )?document\d*|powerpoint.*|presentation\d*|slide 1|about:blank|\(.*\)|.*\.\w{3,4})",
    re.IGNORECASE,
)


def stated(value: str | None) -> str:
    """A title or author from a file's properties, unless it is a program's default."""
    return "" if not value or _PLACEHOLDER.fullmatch(value.strip()) else value


def read_docx(file: RawFile) -> Content:
    document = open_docx(file.data)
    levels = {style.style_id: heading_level(style.name or "") for style in document.styles}
    blocks = list(_word_blocks(document.element.body, levels))
    for _, notes in note_parts(document):
        blocks += [Heading("", 0), *_word_blocks(notes, levels)]
    properties = document.core_properties
    opening = next((block for block in blocks if block != Paragraph("")), None)
    title = opening.text if isinstance(opening, Heading) and opening.level == 0 else ""
    return Content(blocks, title or stated(properties.title), stated(properties.author))


def open_docx(data: bytes) -> Any:
    from docx import Document

    check_package(data, parsed_whole=True)
    return Document(io.BytesIO(data))


def note_parts(document: Any) -> Iterator[tuple[Any, Element]]:
    """The parts that hold footnotes and endnotes, each with its XML."""
    for relation in document.part.rels.values():
        if relation.reltype.endswith(("/footnotes", "/endnotes")):
            part = relation.target_part
            yield part, etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False))


def heading_level(style_name: str) -> int | None:
    found = re.fullmatch(r"heading (\d)|title", style_name.lower())
    return int(found[1] or 0) if found else None


def _word_blocks(parent: Element, levels: dict[str, int | None]) -> Iterator[Block]:
    """The XML is walked, as python-docx leaves out tracked insertions, fields and text boxes."""
    for element in parent:
        if element.tag == f"{W}p":
            style = element.find(f"{W}pPr/{W}pStyle")
            name = "" if style is None else style.get(f"{W}val", "")
            if name.startswith("TOC"):
                continue
            text, level = _word_text(element), levels.get(name)
            yield Paragraph(text) if level is None or not text else Heading(text, level)
        elif element.tag == f"{W}tbl":
            yield from _table(list(_word_rows(element)))
        else:
            yield from _word_blocks(element, levels)


def _word_text(element: Element) -> str:
    if element.tag in (f"{W}t", _MATH_TEXT):
        return element.text or ""
    if element.tag in (_FALLBACK, f"{W}moveFrom", f"{W}pPr"):
        return ""
    text = _CHARACTERS.get(element.tag) or "".join(map(_word_text, element))
    return f" {text} " if text and element.tag == f"{W}p" else text


def _word_rows(table: Element) -> Iterator[list[str]]:
    above: list[str] = []
    for element in table.iterfind(f"{W}tr"):
        row: list[str] = []
        for cell in element.iterchildren(f"{W}tc", f"{W}sdt"):
            text = _word_text(cell)
            merged = cell.find(f"{W}tcPr/{W}vMerge")
            if merged is not None and merged.get(f"{W}val") != "restart":
                text = "".join(above[len(row) : len(row) + 1])
            span = cell.find(f"{W}tcPr/{W}gridSpan")
            width = 1 if span is None else min(int(span.get(f"{W}val", "1")), 63)
            row += [text, *[""] * (width - 1)]
        yield (above := row)


def _table(rows: list[list[str]]) -> Iterator[Block]:
    if len(rows) > 1 and max(map(len, rows)) > 1:
        yield Table(rows[:1], rows[1:])
    else:  # a box around text
        yield from (Paragraph(cell) for row in rows for cell in row)


def read_pptx(file: RawFile) -> Content:
    from pptx import Presentation

    data = file.data
    check_package(data, parsed_whole=True)
    deck = Presentation(io.BytesIO(data))
    blocks: list[Block] = []
    for number, slide in enumerate(deck.slides, 1):
        blocks.append(Location(place=f"slide {number}"))
        title = slide.shapes.title
        if title is not None and title.has_text_frame:
            blocks.append(Heading(title.text_frame.text))
        blocks += _shape_blocks(shape for shape in slide.shapes if shape != title)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            blocks += map(Paragraph, notes.text.split("\n"))
    opening = "".join(block.text for block in blocks[1:2] if isinstance(block, Heading))
    properties = deck.core_properties
    return Content(blocks, stated(properties.title) or opening, stated(properties.author))


def _shape_blocks(shapes: Iterable[Any]) -> Iterator[Block]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shape_blocks(shape.shapes)
        elif shape.has_text_frame:
            yield from (Paragraph(paragraph.text) for paragraph in shape.text_frame.paragraphs)
        elif getattr(shape, "has_table", False):
            yield from _table([[cell.text for cell in row.cells] for row in shape.table.rows])
        elif getattr(shape, "has_chart", False):
            yield from _chart_tables(shape.chart)


def _chart_tables(chart: Any) -> Iterator[Table]:
    # python-pptx raises for kinds of chart it does not know; the slide's text is still good.
    with suppress(ValueError, NotImplementedError, AttributeError):
        for plot in chart.plots:
            values = ([f"{v:.15g}" if v is not None else "" for v in s.values] for s in plot.series)
            rows = list(map(list, zip_longest(plot.categories, *values, fillvalue="")))
            yield Table([["", *(series.name for series in plot.series)]], rows)
