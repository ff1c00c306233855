"""What lies over a page's own content: links, strike-outs, and the values typed into a form."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any

from documents.pdf.pdfium import upright_box
from documents.pdf.spans import PdfSpan, Rule, Word
from documents.pdf.text_layer import Link

_USUAL_SIZE = 10.0


def link_areas(pdf: Any, page: Any) -> Iterator[Link]:
    """Those that lead to an address outside the file."""
    from pypdfium2 import raw  # type: ignore[import-untyped]

    place, link = ctypes.c_int(0), raw.FPDF_LINK()
    address = ctypes.create_string_buffer(8192)
    while raw.FPDFLink_Enumerate(page, place, link):
        action, box = raw.FPDFLink_GetAction(link), raw.FS_RECTF()
        length = raw.FPDFAction_GetURIPath(pdf, action, address, len(address)) if action else 0
        if 1 < length <= len(address) and raw.FPDFLink_GetAnnotRect(link, box):
            yield (box.left, box.top, box.right, box.bottom), address.value.decode(errors="replace")


def strike_outs(page: Any, turns: int) -> Iterator[Rule]:
    """The lines that a reviewer has put through the text."""
    from pypdfium2 import raw

    for note in _shown_annotations(page, raw.FPDF_ANNOT_STRIKEOUT):
        areas: list[Sequence[float]] = []
        quad = raw.FS_QUADPOINTSF()
        while raw.FPDFAnnot_GetAttachmentPoints(note, len(areas), quad):
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            areas.append((min(xs), min(ys), max(xs), max(ys)))
        for area in areas or [_rectangle(note)]:
            left, top, right, bottom = upright_box(area, turns)
            yield Rule((top + bottom) / 2, left, right)


def form_values(pdf: Any, page: Any, turns: int, printed: list[PdfSpan]) -> Iterator[PdfSpan]:
    """Each on the baseline of the words that are printed beside its field."""
    from pypdfium2 import raw

    for field in _shown_annotations(page, raw.FPDF_ANNOT_WIDGET) if pdf.formenv else ():
        if value := " ".join(_value(pdf.formenv, field).split()):
            left, top, right, bottom = upright_box(_rectangle(field), turns)
            beside = (span for span in printed if top < span.y - span.size / 3 < bottom)
            label = min(beside, key=lambda span: abs(left - span.right), default=None)
            y, size = (label.y, label.size) if label else (top + _USUAL_SIZE, _USUAL_SIZE)
            right = min(right, left + len(value) * size * 0.6)
            yield PdfSpan(value, left, right, y, size, [Word(value, left, right)])


def _shown_annotations(page: Any, subtype: int) -> Iterator[Any]:
    from pypdfium2 import raw

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            is_wanted = raw.FPDFAnnot_GetSubtype(annotation) == subtype
            if is_wanted and not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _rectangle(annotation: Any) -> Sequence[float]:
    from pypdfium2 import raw

    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    return box.left, box.top, box.right, box.bottom


def _value(form: Any, field: Any) -> str:
    from pypdfium2 import raw

    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind < 0:
        return ""
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    if raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    length = raw.FPDFAnnot_GetFormFieldValue(form, field, None, 0)
    value = (ctypes.c_ushort * (length // 2))()
    raw.FPDFAnnot_GetFormFieldValue(form, field, value, length)
    return bytes(value).decode("utf-16-le", errors="replace").rstrip("\0")
