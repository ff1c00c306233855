"""What lies over a page's own content: links, and the values typed into a form."""

import ctypes
from collections.abc import Iterator
from typing import Any

from documents.pdf.pdfium import upright_box
from documents.pdf.spans import Span, Word
from documents.pdf.text_layer import Link

_USUAL_SIZE = 10.0


def links_of(pdf: Any, page: Any) -> Iterator[Link]:
    """Those that lead to an address outside the file."""
    from pypdfium2 import raw  # type: ignore[import-untyped]

    place, link = ctypes.c_int(0), raw.FPDF_LINK()
    address = ctypes.create_string_buffer(8192)
    while raw.FPDFLink_Enumerate(page, place, link):
        action, box = raw.FPDFLink_GetAction(link), raw.FS_RECTF()
        length = raw.FPDFAction_GetURIPath(pdf, action, address, len(address)) if action else 0
        if 1 < length <= len(address) and raw.FPDFLink_GetAnnotRect(link, box):
            yield (box.left, box.top, box.right, box.bottom), address.value.decode(errors="replace")


def form_values(pdf: Any, page: Any, turns: int, printed: list[Span]) -> Iterator[Span]:
    """Each on the baseline of the words that are printed beside its field."""
    from pypdfium2 import raw

    for index in range(raw.FPDFPage_GetAnnotCount(page) if pdf.formenv else 0):
        field, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        try:
            value = " ".join(_value(pdf.formenv, field).split())
            raw.FPDFAnnot_GetRect(field, box)
        finally:
            raw.FPDFPage_CloseAnnot(field)
        if value:
            left, top, right, bottom = upright_box(
                (box.left, box.top, box.right, box.bottom), turns
            )
            beside = (span for span in printed if top < span.y - span.size / 3 < bottom)
            label = min(beside, key=lambda span: abs(left - span.right), default=None)
            y, size = (label.y, label.size) if label else (top + _USUAL_SIZE, _USUAL_SIZE)
            right = min(right, left + len(value) * size * 0.6)
            yield Span(value, left, right, y, size, [Word(value, left, right)])


def _value(form: Any, field: Any) -> str:
    from pypdfium2 import raw

    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind < 0 or raw.FPDFAnnot_GetFlags(field) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return ""
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    if raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    length = raw.FPDFAnnot_GetFormFieldValue(form, field, None, 0)
    value = (ctypes.c_ushort * (length // 2))()
    raw.FPDFAnnot_GetFormFieldValue(form, field, value, length)
    return bytes(value).decode("utf-16-le", errors="replace").rstrip("\0")
