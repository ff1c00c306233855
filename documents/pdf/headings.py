"""Which paragraphs are headings, and how deep."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from documents.blocks import Heading
from documents.pdf.spans import BULLET, Span

_LONGEST = 200
# A word and a number, as in "Item 7." or "PART II".
_DIVISION = re.compile(
    r"([^\W\d]{3,12}\.?|§) (?:\d{1,3}[A-Z]?(?:\.\d+)?(?:[.:](?!\d)| ?[–—-] ?\D|$)|[IVX]{1,5}\b)"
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

    def level(self, lines: Sequence[Span], text: str, page: int, body_size: float) -> int | None:
        """The level of the heading that the lines are, or None."""
        if len(text) > _LONGEST or len(lines) > 3:
            return None
        line, opened = lines[0], self._open
        division = _DIVISION.match(text)
        decimal = _DECIMAL.match(text)
        depth = decimal[1].count(".") if decimal else 9
        rank = (
            round(line.size / body_size * 12),
            -depth,
            text.isupper(),
            line.bold,
            not line.italic,
        )
        name = division[1].lower() if division else ""
        if self.is_in_outline(text, page):
            level = self._outline[page].pop(_key(text))
            opened[:] = [each for each in opened if 0 < each.level < level]
            opened.append(_Open(rank, level=level))
            return level
        if not _stands_out(lines, text, body_size, bool(division)):
            return None
        names = [each.division for each in opened]
        if name and name in names:
            del opened[names.index(name) :]
        while (
            opened
            and not opened[-1].level
            and (not opened[-1].division or (not name and rank[0] > opened[-1].rank[0] + 3))
            and (name or opened[-1].rank <= rank)
        ):
            opened.pop()
        opened.append(_Open(rank, name))
        given = [(at, each.level) for at, each in enumerate(opened, 1) if each.level]
        at, level = given[-1] if given else (0, 0)
        return level + len(opened) - at


def _stands_out(lines: Sequence[Span], text: str, body_size: float, is_division: bool) -> bool:
    size = lines[0].size / body_size
    if sum(map(str.isalpha, text)) < 2 or text[0] == "(" or text[0].islower() or size < 0.85:
        return False
    if _CAPTION.match(text) or BULLET.match(text) or text.endswith((",", ";")):
        return False
    if text.endswith((".", "。", "]")) and not (is_division or text.isupper()):
        return False
    if size > 1.12 or all(line.bold for line in lines):
        return True
    return len(lines) == 1 and is_division and text.isupper()


def _key(heading: str) -> str:
    return _NUMBERING_AND_SPACE.sub("", heading).casefold()
