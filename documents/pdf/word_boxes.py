"""Where a stretch of a passage stands on its page. A passage knows that only of whole lines."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import closing
from difflib import SequenceMatcher
from typing import Any

from documents.pdf.pdfium import PDFIUM_LOCK, open_pdf
from models.evidence import Box, Passage, TextBox

_STEPS = 10_000  # across a page, in which PDFium is asked for positions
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
        """The whole line, where the page has no such characters: in a scan, say."""
        if start <= line.start and line.end <= end:
            return line.box
        shown = [each for each in self._on_page(line.box.page) if _holds(line.box, each[1])]
        # Reading mends ligatures, hyphens and spaces, so the two are alike but not equal.
        alike = SequenceMatcher(
            None, text[line.start : line.end], [letter for letter, _ in shown], autojunk=False
        )
        boxes = [
            shown[theirs + step][1]
            for ours, theirs, length in alike.get_matching_blocks()
            for step in range(length)
            if start <= line.start + ours + step < end
        ]
        if not boxes:
            return line.box
        page, left, top, right, bottom = line.box
        _, lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        if right - left > bottom - top:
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


def _holds(line: Box, letter: Box) -> bool:
    x, y = (letter.left + letter.right) / 2, (letter.top + letter.bottom) / 2
    return line.left <= x <= line.right and line.top <= y <= line.bottom
