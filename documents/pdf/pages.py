"""One page, as lines and rules, from its text layer or by OCR."""

from contextlib import closing
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any

from documents.pdf import ocr
from documents.pdf.annotations import form_values, link_areas, strike_outs
from documents.pdf.drawings import picture_share, rules_of
from documents.pdf.pdfium import PDFIUM_LOCK, upright_box
from documents.pdf.spans import BULLET, Frame, Line, PdfSpan, Rules, lines_of_spans
from documents.pdf.striking import STRUCK, strikes_among, without_struck
from documents.pdf.text_layer import spans_by_direction

_LONGEST_STAMP = 300  # characters typed onto a scan, such as a case number or a scanner's name
_THUMBNAIL_PIXELS = 400
_DARKEST_PAPER = 150  # of 255 levels of grey
_FAINTEST_INK = 35  # levels away from the paper


@dataclass
class Page:
    frame: Frame
    lines: list[Line] = field(default_factory=list)
    rules: Rules = field(default_factory=Rules)
    sideways: list["Page"] = field(default_factory=list)  # text that runs in other directions
    label: str = ""
    ocr: bool = False
    has_struck_text: bool = False
    problem: str = ""  # why not all of it was read


def read_page(pdf: Any, number: int, *, is_report: bool) -> Page:
    from pypdfium2 import PdfiumError  # type: ignore[import-untyped]

    try:
        with PDFIUM_LOCK, closing(pdf[number - 1]) as source:
            page = _from_text_layer(pdf, source, number, is_report)
            if page.has_struck_text or not _is_scan(source, page):
                return page
            if not ocr.is_installed():
                page.problem = f"scanned, with no text layer; {ocr.HOW_TO_INSTALL}"
                return page
            with closing(source.render(ocr.LONGEST_SIDE / max(source.get_size()))) as bitmap:
                picture = bitmap.to_pil().copy()
    except PdfiumError:
        return Page(Frame(number, 0, 0, 1, 1), problem="corrupt")
    return recognised_page(picture, number)


def recognised_page(picture: Any, number: int) -> Page:
    spans, frame = ocr.recognise(picture, number)
    problem = "" if spans else "a picture in which OCR found no text"
    return Page(frame, lines_of_spans(spans), ocr=True, problem=problem)


def _from_text_layer(pdf: Any, source: Any, number: int, is_report: bool) -> Page:
    links = list(link_areas(pdf, source)) if is_report else []
    with closing(source.get_textpage()) as layer:
        found = spans_by_direction(layer, links)
        main, *others = sorted(found, key=lambda n: -sum(len(s.text) for s in found[n])) or [0]
        rules = rules_of(source, main)
        strikes = {*strikes_among(rules.horizontal, found[main]), *strike_outs(source, main)}
        if strikes:
            found = spans_by_direction(layer, links, sorted(strikes), main)
    found[main] += list(form_values(pdf, source, main, found[main]))
    page, *page.sideways = (
        _page_of(found[turns], _frame(source, number, turns), is_report)
        for turns in (main, *others)
    )
    if strikes and any(STRUCK in span.text for span in found[main]):
        page.lines, page.has_struck_text = list(without_struck(page.lines)), True
    if sum(map(_may_be_a_row, page.lines)) > 1:
        page.rules = Rules([r for r in rules.horizontal if r not in strikes], rules.vertical)
    return page


def _frame(source: Any, number: int, turns: int) -> Frame:
    left, top, right, bottom = upright_box(source.get_bbox(), turns)
    shown = (source.get_rotation() // 90 - turns) % 4
    return Frame(number, left, top, right - left or 1, bottom - top or 1, shown)


def _page_of(spans: list[PdfSpan], frame: Frame, is_report: bool) -> Page:
    return Page(
        frame, lines_of_spans((s for s in spans if _is_on_page(s, frame)), with_notes=is_report)
    )


def _may_be_a_row(line: Line) -> bool:
    return len(line) > 1 + bool(BULLET.fullmatch(line[0].text))


def _is_on_page(span: PdfSpan, frame: Frame) -> bool:
    across = span.right > frame.left and span.left < frame.left + frame.width
    return across and 0 < span.y - frame.top < frame.height + span.size and bool(span.text)


def _is_scan(source: Any, page: Page) -> bool:
    """Whether it shows ink on paper that its text layer does not account for."""
    typed = sum(len(span.text) for line in page.lines for span in line)
    if typed > _LONGEST_STAMP or (typed and picture_share(source) < 0.6):
        return False
    scale = _THUMBNAIL_PIXELS / max(*source.get_size(), 1)
    with closing(source.render(scale, grayscale=True)) as bitmap:
        levels = bytes(bitmap.buffer)
    paper = median_low(levels[::7])
    has_ink = any(abs(level - paper) > _FAINTEST_INK for level in set(levels))
    # Words typed over a dark picture are a cover or a slide.
    return has_ink and (not typed or paper > _DARKEST_PAPER)
