"""Running heads and feet, and the page numbers in them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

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
            look for page in pages for look in {_look(line, end) for end, line in _edges(page)}
        )
        self._numberings = Counter(
            numbering for page in pages for numbering in {each for each, _, _ in _numbers(page)}
        )

    def strip(self, page: Page) -> None:
        """Takes them off the page, and gives it the label that is printed there."""
        numbered = None
        count, label, line = max(
            ((self._numberings[n], label, line) for n, label, line in _numbers(page)),
            key=lambda each: each[0],
            default=(0, "", []),
        )
        if count >= min(3, max(self._pages, 2)):
            page.label, numbered = page.label or label, line
        for end in (0, -1):
            lines = page.lines if end == 0 else page.lines[::-1]
            taken = 0
            for at, line in enumerate(lines[:_DEPTH]):
                inner = lines[at + 1] if at + 1 < len(lines) else None
                is_apart = bool(inner and abs(line[0].y - inner[0].y) > line[0].size * 1.9)
                is_number = _is_bare_number(line, page) or (
                    line is numbered and (is_apart or _BARE_NUMBER.fullmatch(_text(line)))
                )
                if not inner or not (
                    is_number
                    or self._repeats(line, end, is_apart or at > 0 or _is_apart_soon(lines))
                ):
                    break
                taken = at + 1
            page.lines = page.lines[taken:] if end == 0 else page.lines[: len(page.lines) - taken]

    def _repeats(self, line: Line, end: int, is_apart: bool) -> bool:
        count = self._looks[_look(line, end)]
        is_row = (
            len(line) > 2 + is_apart
            or (len(line) > 1 and not is_apart)
            or sum(is_amount(s.text) for s in line) > 1
        )
        # Brackets hold the units of what follows, or a citation.
        if count < 2 or is_row or "[" in _text(line) or line[0].text[:1] == "(":
            return False
        if line[0].bold or not is_apart:  # may be a heading that several pages have
            return count >= max(self._pages * 0.6, 2 if is_apart else 3)
        return count >= 3 or self._pages < 10


def _is_apart_soon(lines: list[Line]) -> bool:
    return (
        len(lines) > 2
        and len(lines[0]) < 3
        and abs(lines[1][0].y - lines[2][0].y) > lines[1][0].size * 2.5
    )


def _edges(page: Page) -> Iterator[tuple[int, Line]]:
    yield from ((0, line) for line in page.lines[:_DEPTH])
    yield from ((-1, line) for line in page.lines[-_DEPTH:])


def _text(line: Line) -> str:
    return " ".join(span.text for span in line)


def _look(line: Line, end: int) -> tuple[str, int]:
    """Its words, apart from a page number at either end."""
    return re.sub(r"^\d{1,4}\b|\b\d{1,4}(?: ?(?:/|of) ?\d+)?\W{0,2}$", "#", _text(line)), end


def _numbers(page: Page) -> Iterator[tuple[tuple[str, int], str, Line]]:
    """Each number that may be the page's: how it runs with the file's pages, itself, its line."""
    for line in (*page.lines[:-3:-1], *page.lines[:2]):
        text = _text(line)
        for found in _NUMBER.finditer(text):
            if len(text) < 30 or found.start() < 8 or found.end() > len(text) - 8:
                prefix, number = found[1] or "", found[2]
                value = int(number) if number.isdecimal() else _ROMAN.index(number) + 1
                kind = prefix if number.isdecimal() else "roman"
                yield (kind, value - page.frame.page), found[0], line


def _is_bare_number(line: Line, page: Page) -> bool:
    found = _BARE_NUMBER.fullmatch(_text(line))
    return bool(
        found
        and int(found[1]) <= page.frame.page
        and any(line is page.lines[end] for end in (0, -1))
    )
