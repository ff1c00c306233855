"""The text layer of a PDF, page by page."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from documents.blocks import Block, Content, Heading, Location
from documents.layout import page_blocks
from documents.limits import MAX_PAGES
from documents.properties import stated
from documents.raw_file import RawFile
from models.errors import UnreadableError

# pdfium must never run in two threads at once, even on different files. So every object of its
# is closed under this lock, and none is left to the garbage collector.
PDFIUM_LOCK = threading.RLock()
_SCANNED = "scanned, with no text layer; run OCR on it first"
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")


def read_pdf(file: RawFile) -> Content:
    """A PDF's own dates tell when the file was made, not the work, so none is taken."""
    with PDFIUM_LOCK, closing(open_pdf(file.data)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise UnreadableError(f"too large: over the limit of {MAX_PAGES:,} pages; split it")
        title, author = _property(pdf, "Title"), _property(pdf, "Author")
    unread: list[str] = []
    return Content(_blocks(file.data, unread), title, author, unread=unread)


def open_pdf(data: bytes) -> Any:
    from pypdfium2 import PdfDocument, PdfiumError, raw  # type: ignore[import-untyped]

    try:
        return PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("encrypted; save a copy with no password") from error
        raise


def _property(pdf: Any, name: str) -> str:
    try:
        return stated(pdf.get_metadata_value(name))
    except UnicodeError:
        return ""


def _blocks(data: bytes, unread: list[str]) -> Iterator[Block]:
    failed: dict[str, list[int]] = {}
    has_text = False
    with PDFIUM_LOCK:
        pdf = open_pdf(data)
        count = len(pdf)
    try:
        bookmarks = _bookmarks(pdf)
        for number in range(1, count + 1):
            yield Location(page=number)
            try:
                text = _page_text(pdf, number)
            except UnreadableError as error:
                failed.setdefault(str(error), []).append(number)
                continue
            has_text = has_text or bool(text)
            yield from page_blocks(text, bookmarks.get(number, []))
    finally:
        with PDFIUM_LOCK:
            pdf.close()
    if failed and not has_text:
        raise UnreadableError(next(iter(failed)))
    unread += [f"{_pages(numbers)}: {reason}" for reason, numbers in failed.items()]


def _bookmarks(pdf: Any) -> dict[int, list[Heading]]:
    """The headings that the outline puts on each page."""
    found: dict[int, list[Heading]] = {}
    with PDFIUM_LOCK, suppress(UnicodeError):
        for mark in pdf.get_toc():
            if (target := mark.get_dest()) and (index := target.get_index()) is not None:
                found.setdefault(index + 1, []).append(Heading(mark.get_title(), mark.level + 1))
    return found


def _page_text(pdf: Any, number: int) -> str:
    from pypdfium2 import PdfiumError, raw

    try:
        with PDFIUM_LOCK, closing(pdf[number - 1]) as page, closing(page.get_textpage()) as layer:
            text: str = layer.get_text_range().strip()
            drawn = raw.FPDFPage_CountObjects(page) > 0
    except PdfiumError as error:
        raise UnreadableError("corrupt") from error
    if drawn and not text:
        raise UnreadableError(_SCANNED)
    body, _, last = text.rpartition("\n")
    if re.fullmatch(r"\d{1,4}", last) and int(last) <= number:  # the printed page number
        text = body
    return _LINE_END_HYPHEN.sub(lambda hyphen: _rejoined(hyphen, text), text)


def _rejoined(hyphen: re.Match[str], text: str) -> str:
    """A hyphen at a line's end stays if the page has it elsewhere, or a word can't go on so."""
    before, after = text[max(hyphen.start() - 4, 0) : hyphen.start()], text[hyphen.end() :][:4]
    return "-" if not after[:1].islower() or f"{before}-{after}" in text else ""


def _pages(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:10]))
    more = f" and {len(numbers) - 10} more" if len(numbers) > 10 else ""
    return f"page {listed}" if len(numbers) == 1 else f"pages {listed}{more}"
