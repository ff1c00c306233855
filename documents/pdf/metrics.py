"""Where a character of a page stands, and in which size, direction and font."""

import ctypes
import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

from documents.pdf.pdfium import bare_function, pointer_to, slots, upright, upright_box

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|oblique|cmti|-it$", re.IGNORECASE)
_MONOSPACED = re.compile(rb"courier|mono(?!type)|consol|menlo|cmtt|sftt", re.IGNORECASE)
_NAME_BYTES = ctypes.c_ulong(128)


class CharacterStyle(NamedTuple):
    turns: int
    y: float
    size: float
    font: tuple[bool, bool, bool]  # bold, italic, monospaced


class CharacterMetrics:
    """Of one text layer, whose characters are given by their indexes."""

    def __init__(self, layer: Any) -> None:
        self._handle = pointer_to(layer)
        self._floats, self._doubles = (ctypes.c_float * 6)(), (ctypes.c_double * 4)()
        self._double_slots = slots(self._doubles)
        self._name = ctypes.create_string_buffer(_NAME_BYTES.value)
        self._loose_box = bare_function("FPDFText_GetLooseCharBox")

    def rise(self, index: int, style: CharacterStyle) -> float:
        """How far above the baseline the character's ink begins."""
        x0, y0, x1, y1 = self._double_slots
        bare_function("FPDFText_GetCharBox")(self._handle, index, x0, x1, y0, y1)
        bottom = upright_box(self._doubles[:], style.turns)[3] if style.turns else -self._doubles[1]
        return (style.y - bottom) / style.size

    def box(self, index: int) -> Any:
        self._loose_box(self._handle, index, self._floats)
        return self._floats[:4]

    def style(self, index: int) -> CharacterStyle:
        handle = self._handle
        bare_function("FPDFText_GetMatrix")(handle, index, self._floats)
        turns, size = _turns_and_size(
            bare_function("FPDFText_GetFontSize")(handle, index), *self._floats[:4]
        )
        if not size:
            _, top, _, bottom = upright_box(self.box(index), turns)
            size = round(max(bottom - top, 2), 1)
        bare_function("FPDFText_GetCharOrigin")(handle, index, *self._double_slots[:2])
        _, y = upright(self._doubles[0], self._doubles[1], turns)
        self._name.value = b""
        bare_function("FPDFText_GetFontInfo")(handle, index, self._name, _NAME_BYTES, None)
        return _style_of(turns, y, size, self._name.value)


@lru_cache(maxsize=256)
def _turns_and_size(nominal: float, a: float, b: float, c: float, d: float) -> tuple[int, float]:
    """From a font's size and matrix. A size too small to believe, as of a bitmap font, is 0."""
    angle = math.atan2(b * nominal, a * nominal)
    size = abs(nominal * (a * d - b * c)) / (math.hypot(a, b) or 1)
    return round(angle / math.pi * 2) % 4, round(size, 1) if size >= 2 else 0


@lru_cache(maxsize=256)
def _style_of(turns: int, y: float, size: float, font: bytes) -> CharacterStyle:
    return CharacterStyle(turns, round(y, 1), size, _looks(font))


@lru_cache(maxsize=256)
def _looks(font: bytes) -> tuple[bool, bool, bool]:
    return bool(_BOLD.search(font)), bool(_ITALIC.search(font)), bool(_MONOSPACED.search(font))
