"""DOCX with real headings, lists, tables and links, so that it can be edited further."""

import io
import re
from collections.abc import Sequence
from datetime import datetime, time

from docx import Document
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_DIRECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt, RGBColor
from docx.text.paragraph import Paragraph
from lxml.etree import _Element

from formats.amounts import NEGATIVE_AMOUNT
from formats.chart_data import Plot
from formats.charts import draw
from formats.inline import Span, literal
from formats.labels import is_right_to_left, language_code
from formats.layout import lay_out
from formats.parts import ReportPart
from models.report import Report

_STYLES = {
    "bullet": ["List Bullet"],
    "step": ["List Number"],
    "account": ["List Bullet", "List Bullet 2"],
    "heading": ["Title", *(f"Heading {level}" for level in range(1, 6))],
    "quote": ["Quote"],
    "passage": ["List Continue"],
    "chart": ["Caption"],
    "code": ["Caption"],
    "working": ["Reference"],
    "source": ["Reference"],
}
_BLUE, _RED = RGBColor(0x1B, 0x5E, 0x9B), RGBColor(0xA8, 0x26, 0x1B)
_AMBER, _GREY = RGBColor(0x7A, 0x52, 0x00), RGBColor(0x5D, 0x64, 0x6C)
_COLOURS = {
    "link": _BLUE,
    "citation": _BLUE,
    "mark": _RED,
    "unjudged": _AMBER,
    "accepted": _BLUE,
    "note": _GREY,
}
_LONGEST_PROPERTY = 255
_MINUS = re.compile(f"(?={NEGATIVE_AMOUNT.pattern})-")
_ROWS_KEPT_TOGETHER = 8
_TEXT_WIDTH = Cm(16.6)


def to_docx(report: Report) -> bytes:
    file = Document()
    _set_up(file, report)
    writer = _Writer(file, is_right_to_left(report.language))
    for part in lay_out(report):
        writer.add(part)
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


def _set_up(file: WordFile, report: Report) -> None:
    properties = file.core_properties
    properties.title = literal(report.title)[:_LONGEST_PROPERTY]
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.combine(report.account.written_on, time())
    file.styles["Normal"].font.name = "Calibri"
    _add_styles(file)
    page = file.sections[0]
    assert page.page_width
    page.left_margin = page.right_margin = Emu((page.page_width - _TEXT_WIDTH) // 2)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_element("fldSimple", instr="PAGE"))
    code = language_code(report.language)
    script = "eastAsia" if code[:2] in ("zh", "ja", "ko") else "val"
    for default in file.styles.element.xpath("w:docDefaults//w:lang"):
        default.set(qn("w:bidi" if is_right_to_left(code) else f"w:{script}"), code)


def _add_styles(file: WordFile) -> None:
    caption = file.styles["Caption"].font
    caption.bold, caption.color.rgb = False, _GREY
    reference = file.styles.add_style("Reference", WD_STYLE_TYPE.PARAGRAPH)
    reference.base_style, reference.font.size = file.styles["Normal"], Pt(9.5)
    reference.paragraph_format.space_after = Pt(4)
    cell = file.styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
    cell.base_style, cell.font.size = file.styles["Normal"], Pt(9.5)
    cell.paragraph_format.space_before = cell.paragraph_format.space_after = Pt(3)
    for item in (file.styles["List Bullet"], file.styles["List Number"]):
        item.paragraph_format.space_after = Pt(5)
        for no_gap in item.element.xpath(".//w:contextualSpacing"):
            no_gap.getparent().remove(no_gap)
    listing = file.styles.add_style("Source Code", WD_STYLE_TYPE.PARAGRAPH)
    listing.font.name, listing.font.size, listing.font.no_proof = "Consolas", Pt(9), True
    listing.element.get_or_add_pPr().append(_element("shd", val="clear", fill="F3F1EC"))
    listing.paragraph_format.line_spacing = 1


class _Writer:
    def __init__(self, file: WordFile, right_to_left: bool) -> None:
        self._file = file
        self._right_to_left = right_to_left
        self._list_id = 0

    def add(self, part: ReportPart) -> None:
        if part.kind == "table":
            self._table(part)
            return
        if part.plot and not self._picture(part.plot):
            return
        style = _STYLES.get(part.kind, ["Normal"])[part.level - 1]
        paragraph = self._file.add_paragraph(style=style)
        if part.kind == "source":
            self._source(paragraph, part)
            return
        if part.kind == "step":
            self._number(paragraph, starts_list=part.number == 1)
        paragraph.paragraph_format.keep_with_next = part.kind == "code" or None
        self._fill(paragraph, part.spans)
        if part.kind == "code":
            self._file.add_paragraph(part.code, style="Source Code")

    def _number(self, paragraph: Paragraph, *, starts_list: bool) -> None:
        """Left to its style, Word would count on from the list before."""
        if starts_list:
            lists = self._file.part.numbering_part.element
            of_style = self._file.styles["List Number"].element.pPr.numPr.numId.val
            new = lists.add_num(lists.num_having_numId(of_style).abstractNumId.val)
            new.add_lvlOverride(0).add_startOverride(1)
            self._list_id = new.numId
        numbering = _element("numPr")
        numbering.extend([_element("ilvl", val="0"), _element("numId", val=str(self._list_id))])
        paragraph._p.get_or_add_pPr().append(numbering)

    def _picture(self, plot: Plot) -> bool:
        """Whether it could be drawn."""
        drawing = draw(plot, "png")
        if drawing:
            picture = self._file.add_picture(io.BytesIO(drawing), width=_TEXT_WIDTH)
            picture._inline.docPr.set("descr", plot.in_words)
            self._file.paragraphs[-1].paragraph_format.keep_with_next = True
        return bool(drawing)

    def _source(self, paragraph: Paragraph, part: ReportPart) -> None:
        self._fill(paragraph, [Span(f"[{part.number}]\t"), *part.spans])
        number = str(part.number)
        paragraph._p.insert(1, _element("bookmarkStart", id=number, name=f"source_{number}"))
        paragraph._p.append(_element("bookmarkEnd", id=number))
        paragraph.paragraph_format.left_indent = Cm(1)
        paragraph.paragraph_format.first_line_indent = Cm(-1)

    def _table(self, part: ReportPart) -> None:
        rows = part.rows
        table = self._file.add_table(len(rows), len(rows[0]), style="Light List Accent 1")
        if self._right_to_left:
            table.table_direction = WD_TABLE_DIRECTION.RTL
        for column, width in zip(table.columns, _column_widths(part), strict=True):
            for each in (column, *column.cells):
                each.width = width
        for at, (row, phrases) in enumerate(zip(table.rows, rows, strict=True)):
            row._tr.get_or_add_trPr().append(_element("cantSplit"))
            if at == 0:
                row._tr.get_or_add_trPr().append(_element("tblHeader"))
            for cell, phrase, is_numeric in zip(row.cells, phrases, part.numeric, strict=True):
                cell.paragraphs[0].style = self._file.styles["Table Text"]
                if at < min(len(rows), _ROWS_KEPT_TOGETHER) - 1:
                    cell.paragraphs[0].paragraph_format.keep_with_next = True
                spans = _with_markers_below(phrase.spans) if is_numeric else phrase.spans
                self._fill(cell.paragraphs[0], spans)
                if is_numeric and not self._right_to_left:  # else Word aligns it so anyway
                    cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
        self._file.add_paragraph().paragraph_format.space_after = Pt(0)

    def _fill(self, paragraph: Paragraph, spans: Sequence[Span]) -> None:
        properties = paragraph._p.get_or_add_pPr()
        if self._right_to_left:
            properties.append(_element("bidi"))
        for span in spans:
            first, *negatives = [span.text] if span.style == "code" else _MINUS.split(span.text)
            run = paragraph.add_run(first)
            for text in negatives:
                run._r.append(_element("noBreakHyphen"))
                run.add_text(text)
            run.bold = span.style in ("bold", "mark") or None
            run.italic = span.style in ("italic", "unjudged") or None
            if span.style == "code":
                run.font.name = "Consolas"
            if span.style in ("citation", "note"):
                run.bold, run.font.size = False, Pt(8.5)
            if span.style in _COLOURS:
                run.font.color.rgb = _COLOURS[span.style]
            if span.target:
                hyperlink = _hyperlink(paragraph, span)
                paragraph._p.append(hyperlink)
                hyperlink.append(run._r)


def _column_widths(table: ReportPart) -> list[Emu]:
    """Wordy columns get more room, though not so much that the others are crushed."""
    longest = (
        max(sum(len(span.text) for span in cell.spans if not span.target) for cell in column)
        for column in zip(*table.rows, strict=True)
    )
    shares = [min(max(each, 10), 120) ** 0.5 for each in longest]
    return [Emu(int(_TEXT_WIDTH * share / sum(shares))) for share in shares]


def _with_markers_below(spans: Sequence[Span]) -> list[Span]:
    """So that the digits of a column stay in line."""
    at = next((at for at, span in enumerate(spans) if span.style == "citation"), 0)
    is_after_a_gap = at > 1 and spans[at - 1] == Span(" ")
    return [*spans[: at - 1], Span("\n"), *spans[at:]] if is_after_a_gap else [*spans]


def _hyperlink(paragraph: Paragraph, span: Span) -> _Element:
    if span.style == "citation":
        return _element("hyperlink", anchor=f"source_{span.first_source}")
    relation = paragraph.part.relate_to(span.target, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    return OxmlElement("w:hyperlink", {qn("r:id"): relation})


def _element(tag: str, **attributes: str) -> _Element:
    return OxmlElement(f"w:{tag}", {qn(f"w:{key}"): value for key, value in attributes.items()})
