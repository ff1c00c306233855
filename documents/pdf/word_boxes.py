"""Where a stretch of a passage stands on its page. A passage knows that only of whole lines."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import closing
from difflib import SequenceMatcher
from typing import Any

from documents.pdf.pdfium import PDFIUM_LOCK, open_pdf
from models.evidence import Box, Passage, TextBox

_STEPS = 10_000  # across a page, in which PDFium is asked for positions
_LEAST_ALIKE = 0.8  # of a line as it was read, and as the page holds it
_Character = tuple[str, Box]


class WordBoxes:
    """Of one PDF, whose pages' characters are read when they are first needed."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._characters: dict[int, list[_Character]] = {}

    def page_count(self) -> int:
        with PDFIUM_LOCK, closing(open_pdf(self._data)) as pdf:
            return len(pdf)

    def of(self, passage: Passage, stretches: Sequence[tuple[int, int]]) -> list[Box]:
        """One for each line or cell that a stretch touches."""
        return [
            self._narrowed(passage.text, line, start, end)
            for start, end in stretches
            for line in passage.boxes
            if line.start < end and start < line.end
        ]

    def _narrowed(self, text: str, line: TextBox, start: int, end: int) -> Box:
        """The whole line, where the page lacks its characters: in a scan, say."""
        may_be_shared = line.start == 0 or line.end == len(text)  # with the passage beside it
        if start <= line.start and line.end <= end and not may_be_shared:
            return line.box
        page, left, top, right, bottom = line.box
        is_level = right - left > bottom - top
        places = [at for at in range(line.start, line.end) if not text[at].isspace()]
        shown = [each for each in self._on_page(page) if _holds(line.box, each[1])]
        shown.sort(key=lambda each: _middle(each[1])[0 if is_level else 1])
        boxes = [
            box
            for at, box in _paired([text[at] for at in places], shown)
            if start <= places[at] < end
        ]
        if not boxes:
            return line.box
        _, lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        if is_level:
            return Box(page, min(lefts), top, max(rights), bottom)
        return Box(page, left, min(tops), right, max(bottoms))

    def _on_page(self, number: int) -> list[_Character]:
        if number not in self._characters:
            with (
                PDFIUM_LOCK,
                closing(open_pdf(self._data)) as pdf,
                closing(pdf[number - 1]) as page,
                closing(page.get_textpage()) as layer,
            ):
                self._characters[number] = list(_characters(page, layer, number))
        return self._characters[number]


def _characters(page: Any, layer: Any, number: int) -> Iterator[_Character]:
    from pypdfium2 import raw  # type: ignore[import-untyped]

    across, down = ctypes.c_int(), ctypes.c_int()

    def shown(x: float, y: float) -> tuple[float, float]:
        raw.FPDF_PageToDevice(page, 0, 0, _STEPS, _STEPS, 0, x, y, across, down)
        return across.value / _STEPS, down.value / _STEPS

    for index in range(layer.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(layer, index), 0x10FFFF))
        if not letter.isspace():
            left, bottom, right, top = layer.get_charbox(index)
            xs, ys = map(sorted, zip(shown(left, top), shown(right, bottom), strict=True))
            yield letter, Box(number, xs[0], ys[0], xs[1], ys[1])


def _paired(letters: list[str], shown: list[_Character]) -> list[tuple[int, Box]]:
    """By place among the letters, which are all of the line or one end of it.

    A turned page or a script may run either way. Reading mends ligatures and hyphens, so the two
    are alike but not equal.
    """
    ways = (shown, shown[::-1])
    parts = [part for way in ways for part in (way, way[: len(letters)], way[-len(letters) :])]
    matchers = (
        (SequenceMatcher(None, letters, [letter for letter, _ in part], autojunk=False), part)
        for part in parts
    )
    alike, part = max(matchers, key=lambda pair: pair[0].ratio())
    if alike.ratio() < _LEAST_ALIKE:
        return []
    return [
        (ours + step, part[theirs + step][1])
        for ours, theirs, length in alike.get_matching_blocks()
        for step in range(length)
    ]


def _middle(box: Box) -> tuple[float, float]:
    return (box.left + box.right) / 2, (box.top + box.bottom) / 2


def _holds(line: Box, letter: Box) -> bool:
    x, y = _middle(letter)
    return line.left <= x <= line.right and line.top <= y <= line.bottom
