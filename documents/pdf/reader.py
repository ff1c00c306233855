"""A PDF file or a picture of a page, as blocks."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from documents.blocks import Content, ContentBlock, Heading, Location
from documents.limits import MAX_PAGES
from documents.pdf import ocr
from documents.pdf.continuing import continue_paragraph, continue_table
from documents.pdf.layout import Layout, Placed
from documents.pdf.margins import Margins
from documents.pdf.pages import Page, read_page, recognised_page
from documents.pdf.pdfium import PDFIUM_LOCK, open_pdf
from documents.pdf.title import is_useful, printed_title
from documents.properties import stated
from documents.raw_file import RawFile
from models.errors import UnreadableError

MOST_REPORT_PAGES = 500
_BATCH = 16  # pages, read ahead to learn their running heads and their spelling


def read_pdf(file: RawFile) -> Content:
    """A PDF's own dates tell when the file was made, not the work, so none is taken."""
    with PDFIUM_LOCK:
        pdf = open_pdf(file.data)
    pages = _pages(pdf, file)
    first = next(pages)
    with PDFIUM_LOCK:
        title, author, outline = _property(pdf, "Title"), _property(pdf, "Author"), _outline(pdf)
    title = title if is_useful(title) else printed_title(first)
    unread: list[str] = []
    blocks = _blocks(chain([first], pages), outline, unread, file.is_report)
    return Content(blocks, title, author, unread=unread)


def read_image(file: RawFile) -> Content:
    if not ocr.is_installed():
        raise UnreadableError(f"a picture; {ocr.HOW_TO_INSTALL}")
    unread: list[str] = []
    return Content(_blocks(_pictures(file), {}, unread, file.is_report), unread=unread)


def _check_length(pages: int, file: RawFile) -> None:
    limit = MOST_REPORT_PAGES if file.is_report else MAX_PAGES
    if pages > limit:
        raise UnreadableError(f"too large: over the limit of {limit:,} pages; split it")


def _property(pdf: Any, name: str) -> str:
    try:
        return stated(pdf.get_metadata_value(name))
    except UnicodeError:
        return ""


def _outline(pdf: Any) -> dict[int, list[Heading]]:
    """The headings that the bookmarks put on each page."""
    found: dict[int, list[Heading]] = {}
    with suppress(UnicodeError):
        for mark in pdf.get_toc():
            if (target := mark.get_dest()) and (index := target.get_index()) is not None:
                found.setdefault(index + 1, []).append(Heading(mark.get_title(), mark.level + 1))
    return found


def _pages(pdf: Any, file: RawFile) -> Iterator[Page]:
    """Once started, it closes `pdf` when it ends or is dropped."""
    try:
        with PDFIUM_LOCK:
            count = len(pdf)
            _check_length(count, file)
            pdf.init_forms()
        for number in range(1, count + 1):
            file.check_stop()
            page = read_page(pdf, number, is_report=file.is_report)
            with PDFIUM_LOCK, suppress(UnicodeError):
                page.label = pdf.get_page_label(number - 1)
            yield page
    finally:
        with PDFIUM_LOCK:
            pdf.close()


def _pictures(file: RawFile) -> Iterator[Page]:
    from PIL import Image, ImageOps

    try:
        image = Image.open(io.BytesIO(file.data))
    except Image.DecompressionBombError as error:
        raise UnreadableError("too large: it has too many pixels; scale it down") from error
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    _check_length(count, file)
    for index in range(count):
        file.check_stop()
        image.seek(index)
        picture = ImageOps.exif_transpose(image).convert("RGBA")
        picture.thumbnail((ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
        paper = Image.new("RGBA", picture.size, "white")
        yield recognised_page(Image.alpha_composite(paper, picture).convert("RGB"), index + 1)


def _without_margins(pages: Iterator[Page], layout: Layout) -> Iterator[Page]:
    """Each batch is compared with itself and with the next, or else with the one before."""
    batch = list(islice(pages, _BATCH))
    margins = None
    while batch:
        following = list(islice(pages, _BATCH))
        margins = Margins(batch + following) if following or not margins else margins
        for page in batch:
            margins.strip(page)
        layout.learn(batch)
        yield from batch
        batch = following


def _blocks(
    pages: Iterator[Page], outline: dict[int, list[Heading]], unread: list[str], is_report: bool
) -> Iterator[ContentBlock]:
    layout = Layout(outline, is_report=is_report)
    problems: dict[str, list[int]] = {}
    struck: list[int] = []
    has_text = False
    before: list[Placed] = []  # held back, since the next page may finish its last sentence
    sideways: list[ContentBlock] = []
    for page in _without_margins(pages, layout):
        number = page.frame.page
        has_text = has_text or bool(page.lines)
        if page.problem:
            problems.setdefault(page.problem, []).append(number)
        if page.has_struck_text:
            struck.append(number)
        placed: list[Placed] = []
        for column in layout.columns(page):
            continue_paragraph(placed, column, layout.spelling, whole=True)
            placed += column
        continue_paragraph(before, placed, layout.spelling, whole=is_report)
        continue_table(before, placed)
        yield from (each.block for each in before)
        yield from sideways
        label = page.label if page.label not in ("", str(number)) else None
        yield Location(page=number, page_label=label, ocr=page.ocr)
        before, sideways = placed, list(layout.sideways(page))
    yield from (each.block for each in before)
    yield from sideways
    if problems and not has_text:
        raise UnreadableError(next(iter(problems)))
    unread += [f"{_page_list(numbers)}: {reason}" for reason, numbers in problems.items()]
    if struck:
        unread.append(f"{_page_list(struck)}: struck-through text was left out")


def _page_list(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:10]))
    more = f" and {len(numbers) - 10} more" if len(numbers) > 10 else ""
    return f"page {listed}" if len(numbers) == 1 else f"pages {listed}{more}"
