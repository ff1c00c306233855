"""A page as a picture, turned and cropped as a viewer shows it."""

import io
from contextlib import closing
from time import monotonic
from typing import Any

from documents.pdf.pdfium import PDFIUM_LOCK, open_pdf
from models.errors import UnreadableError

LONGEST_SIDE = 2200  # pixels, whatever size the page claims
_MOST_SECONDS = 10  # for which one drawing may keep PDFium from every other file
_WHITE = (255, 255, 255, 255)


def page_picture(data: bytes, number: int) -> bytes:
    """A PNG of the page, counted from 1."""
    from pypdfium2 import PdfiumError  # type: ignore[import-untyped]

    try:
        with PDFIUM_LOCK, closing(open_pdf(data)) as pdf, closing(pdf[number - 1]) as page:
            picture = _drawn(page)
    except PdfiumError:
        raise UnreadableError(f"Page {number} is missing or damaged.") from None
    saved = io.BytesIO()
    picture.save(saved, "PNG", compress_level=3)
    return saved.getvalue()


def _drawn(page: Any) -> Any:
    """Step by step, since only then can PDFium be told to give up."""
    from pypdfium2 import PdfBitmap, raw

    scale = LONGEST_SIDE / max(*page.get_size(), 1)
    width, height = (max(round(side * scale), 1) for side in page.get_size())
    deadline = monotonic() + _MOST_SECONDS
    pause = raw.IFSDK_PAUSE(version=1)
    pause.NeedToPauseNow = type(pause.NeedToPauseNow)(lambda _: monotonic() > deadline)
    with closing(PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)) as bitmap:
        area = 0, 0, width, height
        bitmap.fill_rect(_WHITE, *area)
        status = raw.FPDF_RenderPageBitmap_Start(bitmap, page, *area, 0, raw.FPDF_ANNOT, pause)
        raw.FPDF_RenderPage_Close(page)
        if status != raw.FPDF_RENDER_DONE:
            raise UnreadableError("This page is too intricate to be drawn.")
        return bitmap.to_pil().copy()
