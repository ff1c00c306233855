"""Which paragraphs are headings, and how deep."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from documents.blocks import Heading
from documents.pdf.spans import BULLET, PdfSpan

_LONGEST = 200
# A word and a number, as in "Item 7." or "PART II".
_DIVISION = re.compile(
    r"([^\W\d]{3,12}\.?|§) (?:\d{1,3}[A-Z]?(?:\.\d+)?(?:[.:](?!\d)| ?[–—]| - |$)|[IVX]{1,5}\b)"
)
_CAPTION = re.compile(
    r"(?:tab|fig|abb|chart|graph|exhibit|cuadro|source|page)\w*\.? ?[A-Z]?[\d:]", re.IGNORECASE
)
_DECIMAL = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.? +[^\W\d]")
_NUMBERING_AND_SPACE = re.compile(r"^[\d. ]+|\W")


class _Open(NamedTuple):
    rank: tuple[float, ...]  # the greater, the higher the heading
    division: str = ""
    level: int = 0  # where the file's outline gives it


class Headings:
    """Follows one document from its start, since a level depends on the headings before it."""

    def __init__(self, outline: dict[int, list[Heading]]) -> None:
        self._outline = {
            page: {_key(each.text): each.level for each in headings if _key(each.text)}
            for page, headings in outline.items()
        }
        self._open: list[_Open] = []

    def is_in_outline(self, text: str, page: int) -> bool:
        return page in self._outline and _key(text) in self._outline[page]

    def level(
        self, lines: Sequence[PdfSpan], text: str, page: int, body_size: float, after_heading: bool
    ) -> int | None:
        """The level of the heading that the lines are, or None."""
        if len(text) > _LONGEST or len(lines) > 3:
            return None
        division = _DIVISION.match(text)
        heading = _Open(_rank(lines[0], text, body_size), division[1].lower() if division else "")
        if self.is_in_outline(text, page):
            level = self._outline[page].pop(_key(text))
            self._open = [each for each in self._open if 0 < each.level < level]
            self._open.append(heading._replace(level=level))
            return level
        if not _stands_out(lines, text, body_size, bool(division)):
            return None
        # A heading right under one of equal rank is its subtitle, so both stay open.
        if division or not (after_heading and self._open and self._open[-1].rank == heading.rank):
            self._close_before(heading)
        self._open.append(heading)
        given = [each.level for each in self._open if each.level]
        return max(given, default=0) + len(self._open) - len(given)

    def _close_before(self, heading: _Open) -> None:
        names = [each.division for each in self._open]
        if heading.division and heading.division in names:
            del self._open[names.index(heading.division) :]
        while self._open and not (last := self._open[-1]).level:
            if last.division:
                is_closed = not heading.division and heading.rank[0] > last.rank[0] + 6
            else:
                is_closed = bool(heading.division) or last.rank <= heading.rank
            if not is_closed:
                break
            self._open.pop()


def _rank(line: PdfSpan, text: str, body_size: float) -> tuple[float, ...]:
    decimal = _DECIMAL.match(text)
    depth = decimal[1].count(".") if decimal else 9
    return round(line.size / body_size * 12), -depth, line.bold, text.isupper(), not line.italic


def _stands_out(lines: Sequence[PdfSpan], text: str, body_size: float, is_division: bool) -> bool:
    size = lines[0].size / body_size
    if sum(map(str.isalpha, text)) < 2 or text[0] in "([*$€£" or text[0].islower() or size < 0.85:
        return False
    if _CAPTION.match(text) or BULLET.match(text) or text.endswith((",", ";")):
        return False
    if text.endswith((".", "。", "]")) and not (is_division or text.isupper()):
        return False
    if size > 1.12 or all(line.bold for line in lines):
        return True
    is_short = len(lines) == 1 and len(text) < _LONGEST / 2 and not text.endswith(":")
    return is_short and (lines[0].italic or (is_division and text.isupper()))


def _key(heading: str) -> str:
    return _NUMBERING_AND_SPACE.sub("", heading).casefold()
