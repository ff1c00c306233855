"""A title for a file whose properties give none that a person would."""

import re
from itertools import pairwise
from statistics import median_high

from documents.pdf.pages import Page
from documents.pdf.spans import PdfSpan, as_one

_FILE_NAME = re.compile(
    r".*\.(?:docx?|pdf|xlsx?|pptx?|rtf|indd|qxd|dvi|tex|html?|txt)|about:blank", re.IGNORECASE
)
# One word, as in "Invoice" or "Appendix B", tells a file's kind and not which one it is.
_KIND = re.compile(r"[A-ZÀ-ÞА-Я][^\W\d]*(?: (?:[A-Z]|[IVX]+|[A-Z]?-?\d{1,2}(?:-?[A-Z])?))?[.:]?")
_BRACKETED = re.compile(r"\(.*\)")
_MOST_LINES = 4


def is_useful(title: str) -> bool:
    """Not a serial number, nor the name of the file that the PDF was made from."""
    letters = sum(map(str.isalpha, title))
    return letters > sum(map(str.isdigit, title)) and not _FILE_NAME.fullmatch(title.strip())


def printed_title(page: Page) -> str:
    """The lines in the largest type on the upper part of a first page, if any stand out."""
    lines = [as_one(line) for line in page.lines]
    usual = median_high([line.size for line in lines for _ in line.words] or [0])
    large = [
        line
        for line in lines
        if line.y - page.frame.top < page.frame.height * 0.6
        and line.size >= usual * 1.15
        and is_useful(line.text)
        and len(line.text) > 3
    ]
    largest = max((line.size for line in large), default=0)
    chosen = [line for line in large if line.size > largest * 0.97][:_MOST_LINES]
    worded = (line for line in lines if line.text.strip("_ "))
    entries = [line for line, below in pairwise(worded) if _is_entry(line, below)]
    if len(entries) > 1:
        # A form's heading is the same on every copy, so its title needs a filled-in blank too.
        named = [line for line in large if line in entries]
        chosen = [line for line in large if line in chosen or line in named[:2]] if named else []
    title = " ".join(line.text for line in chosen)
    return "" if _KIND.fullmatch(title) else title


def _is_entry(line: PdfSpan, below: PdfSpan) -> bool:
    """Whether it fills a blank, under which a line in brackets says what belongs there."""
    is_under = below.y - line.y < line.size * 3 and line.left < below.middle < line.right
    return is_under and below.size <= line.size and bool(_BRACKETED.fullmatch(below.text))
