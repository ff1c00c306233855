"""A title for a file whose properties give none that a person would."""

import re

from documents.pdf.pages import Page
from documents.pdf.spans import as_one

_FILE_NAME = re.compile(
    r".*\.(?:docx?|pdf|xlsx?|pptx?|rtf|indd|qxd|dvi|tex|html?|txt)|about:blank", re.IGNORECASE
)
_MOST_LINES = 4


def is_useful(title: str) -> bool:
    """Not a serial number, nor the name of the file that the PDF was made from."""
    letters = sum(map(str.isalpha, title))
    return letters > sum(map(str.isdigit, title)) and not _FILE_NAME.fullmatch(title.strip())


def printed_title(page: Page) -> str:
    """The lines in the largest type on the upper part of a first page, if any stand out."""
    lines = [as_one(line) for line in page.lines]
    sizes = sorted(line.size for line in lines for _ in line.words)
    upper = [
        line
        for line in lines
        if line.y - page.frame.top < page.frame.height * 0.6
        and is_useful(line.text)
        and len(line.text) > 3
    ]
    largest = max((line.size for line in upper), default=0)
    if not upper or largest < sizes[len(sizes) // 2] * 1.15:
        return ""
    chosen = [line.text for line in upper if line.size > largest * 0.97]
    return " ".join(chosen[:_MOST_LINES])
