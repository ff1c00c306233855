"""Running heads and feet, and the page numbers in them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median_low

from documents.pdf.figures import is_amount
from documents.pdf.pages import Page
from documents.pdf.spans import Line

_DEPTH = 3  # lines at each end of a page
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv"]
_NUMBER = re.compile(rf"(?<![\w.,/$-])([A-Z]-)?(\d{{1,4}}|{'|'.join(_ROMAN)})(?![\w,%]|\.\d)")
_BARE_NUMBER = re.compile(r"(?:page |[-–] ?)?(\d{1,4})(?: ?(?:/|of) ?\d+| ?[-–])?", re.IGNORECASE)


class Margins:
    """What stands at the ends of some neighbouring pages."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = sum(bool(page.lines) for page in pages)
        self._looks = Counter(
            look for page in pages for look in {(_text(line), end) for end, line in _edges(page)}
        )
        self._numberings = Counter(
            numbering for page in pages for numbering in {each for each, _, _ in _numbers(page)}
        )

    def strip(self, page: Page) -> None:
        """Takes them off the page, and gives it the label that is printed there."""
        counted = ((self._support(n, line), label, line) for n, label, line in _numbers(page))
        count, label, numbered = max(counted, key=lambda each: each[0], default=(0, "", []))
        if count < min(3, max(self._pages, 2)):
            label, numbered = "", []
        page.label = page.label or label
        for end in (0, -1):
            lines = page.lines[:: end or 1]
            taken = 0
            while taken < min(_DEPTH, len(lines) - 1):
                if not self._is_margin(page, lines, taken, end, numbered):
                    break
                taken += 1
            page.lines = lines[taken:][:: end or 1]

    def _support(self, numbering: tuple[str, int], line: Line) -> int:
        """How many pages are numbered alike. A page that overflows shifts those after it by one."""
        kind, offset = numbering
        shifts = (-1, 0, 1) if _BARE_NUMBER.fullmatch(_text(line)) else (0,)
        return sum(self._numberings[kind, offset + shift] for shift in shifts)

    def _is_margin(self, page: Page, lines: list[Line], at: int, end: int, numbered: Line) -> bool:
        """`lines` are counted from one `end` of the page."""
        line, inner, text = lines[at], lines[at + 1], _text(lines[at])
        is_apart = abs(line[0].y - inner[0].y) > line[0].size * 1.9
        if bare := _BARE_NUMBER.fullmatch(text):
            return line is numbered or (at == 0 and int(bare[1]) <= page.frame.page)
        is_row = len(line) > 2 + is_apart or sum(is_amount(span.text) for span in line) > 1
        is_row = is_row or (end == 0 and _heads_figures(lines[at : at + 3]))
        if is_row or (len(line) > 1 and (len(inner) == len(line) or not is_apart)):
            return line is numbered and is_apart and len(inner) != len(line)
        if line is numbered and is_apart:
            return True
        is_title = page.frame.page == 1 and _is_large(line, page)
        # Brackets hold the units of what follows, or a citation.
        if is_title or "[" in text or text[:1] == "(":
            return False
        count = self._looks[text, end]
        is_apart = is_apart or at > 0 or _is_apart_soon(lines)
        if line[0].bold or not is_apart:  # may be a heading that several pages have
            return count >= max(self._pages * 0.6, 2 if is_apart else 3)
        return count >= (2 if self._pages < 10 else 3)


def _heads_figures(lines: list[Line]) -> bool:
    """Whether the first line stands over rows of figures as closely as they follow each other."""
    if len(lines) < 3 or min(map(len, lines)) < 2:
        return False
    header, first, second = (line[0].y for line in lines)
    has_figures = all(is_amount(line[-1].text) for line in lines[1:])
    return has_figures and first - header < (second - first) * 1.2


def _is_apart_soon(lines: list[Line]) -> bool:
    """Whether the first two lines together stand apart from the rest."""
    return len(lines) > 2 and abs(lines[1][0].y - lines[2][0].y) > lines[1][0].size * 2.5


def _is_large(line: Line, page: Page) -> bool:
    """Large type is a heading and no running head, even if each page has one, as "Invoice 12"."""
    return line[0].size > median_low(each[0].size for each in page.lines) * 1.3


def _edges(page: Page) -> Iterator[tuple[int, Line]]:
    yield from ((0, line) for line in page.lines[:_DEPTH])
    yield from ((-1, line) for line in page.lines[-_DEPTH:])


def _text(line: Line) -> str:
    return " ".join(span.text for span in line)


def _numbers(page: Page) -> Iterator[tuple[tuple[str, int], str, Line]]:
    """Each number that may be the page's: how it runs with the file's pages, itself, its line."""
    for line in (*page.lines[:-3:-1], *page.lines[:2]):
        text = _text(line)
        for found in _NUMBER.finditer(text):
            is_at_an_end = len(text) < 30 or found.start() < 8 or found.end() > len(text) - 8
            if is_at_an_end and (_BARE_NUMBER.fullmatch(text) or not _is_large(line, page)):
                prefix, number = found[1] or "", found[2]
                value = int(number) if number.isdecimal() else _ROMAN.index(number) + 1
                kind = prefix if number.isdecimal() else "roman"
                yield (kind, value - page.frame.page), found[0], line
