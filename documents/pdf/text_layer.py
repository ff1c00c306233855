"""The words of a page, each where it stands."""

import ctypes
import math
import re
import struct
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from documents.marks import as_link
from documents.pdf.characters import NO_CHARACTER, unmeasured_glyphs, words_of
from documents.pdf.pdfium import pointer_to, quick, slots, upright, upright_box
from documents.pdf.spans import RIGHT_TO_LEFT, Rule, Span, Word
from documents.pdf.striking import STRUCK, is_at_mid_height
from documents.pdf.visual_order import in_reading_order

Link = tuple[Sequence[float], str]  # two corners, and the address

_STAND_INS = str.maketrans("\x02\ufffe", "--", NO_CHARACTER)
_NEEDS_CARE = re.compile(f"[0-9{NO_CHARACTER}\x02\ufffe]")
_TWO_BOXES = struct.Struct("8f")
_LAST_DIGIT = re.compile(r"[0-9](?![\d.,]*\d)")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|oblique|cmti|-it$", re.IGNORECASE)
_MONOSPACED = re.compile(rb"courier|mono(?!type)|consol|menlo|cmtt|sftt", re.IGNORECASE)
_WIDEST_SPACE = 0.42
_NAME_BYTES = ctypes.c_ulong(128)


class _Style(NamedTuple):
    turns: int
    y: float
    size: float
    font: tuple[bool, bool, bool]  # bold, italic, monospaced


def spans_by_direction(
    layer: Any, links: Sequence[Link] = (), strikes: Sequence[Rule] = (), turns: int = 0
) -> dict[int, list[Span]]:
    """The page's spans, by the quarters through which their text is turned.

    `strikes`, from the top down, run through text that has so many `turns`.
    """
    reader = _TextLayer(layer, links)
    if strikes:
        reader.strike(strikes, turns)
    return reader.spans()


class _TextLayer:
    """Calls into PDFium are most of the cost, so a word is measured only at its ends."""

    def __init__(self, layer: Any, links: Sequence[Link]) -> None:
        self._handle = pointer_to(layer)
        self._links = links
        self._floats, self._doubles = (ctypes.c_float * 8)(), (ctypes.c_double * 4)()
        self._first_box, self._second_box = slots(self._floats)[::4]
        self._double_slots = slots(self._doubles)
        self._name = ctypes.create_string_buffer(_NAME_BYTES.value)
        self._loose_box = quick("FPDFText_GetLooseCharBox")
        self._layer = layer
        self._text, self._words = words_of(layer)
        self._spans: dict[int, list[Span]] = defaultdict(list)
        self._last_style: _Style | None = None

    def strike(self, strikes: Sequence[Rule], turns: int) -> None:
        self._words = list(self._words)
        characters, height = list(self._text), attrgetter("at")
        for index in (index for word in self._words for index in range(*word)):
            left, top, right, bottom = upright_box(self._box(index), turns)
            first, last = (bisect(strikes, y, key=height) for y in (top, bottom))
            for rule in strikes[first:last]:
                if rule.start < (left + right) / 2 < rule.end:
                    style = self._style(index)
                    if style.turns == turns and is_at_mid_height(rule, style.y, style.size):
                        characters[index] = STRUCK
        self._text = "".join(characters)

    def spans(self) -> dict[int, list[Span]]:
        if RIGHT_TO_LEFT.search(self._text):
            for word, style in self._words_by_position():
                self._add(word, style, follows_space=False)
        else:
            self._add_words()
        for spans in self._spans.values():
            for span in spans:
                if len(span.words) > 1:
                    span.text = " ".join([word.text for word in span.words])
                    span.right = span.words[-1].right
        return self._spans

    def _add_words(self) -> None:
        """Most words only go on with the plain word before them, and take the short way."""
        text, measure, handle = self._text, self._loose_box, self._handle
        floats, first_box, second_box = self._floats, self._first_box, self._second_box
        edges_of, new = _TWO_BOXES.unpack, tuple.__new__  # twice as quick as calling Word
        words: list[Word] = []  # of the span that may go on
        line_top = line_bottom = edge = size = 0.0
        for start, end in self._words:
            measure(handle, start, first_box)
            measure(handle, end - 1, second_box)
            left, top, _, bottom, _, _, right, last_bottom = edges_of(floats)
            word = text[start:end]
            is_whole = bottom == last_bottom and 0 < right - left < (end - start) * size
            if (
                is_whole
                and top == line_top
                and bottom == line_bottom
                and 0 < left - edge < size * _WIDEST_SPACE
                and text[start - 1] != "\n"  # PDFium takes a narrow table for vertical writing
                and (word.isalpha() or not _NEEDS_CARE.search(word))
            ):
                words.append(new(Word, (word, left, right)))
                edge = right
                continue
            is_level = abs(bottom - last_bottom) < 0.5
            span = self._add_word(start, end, new(Word, (word, left, right)), is_level)
            if span and not span.bold and not span.italic:  # their end shows in no box
                words, size, edge = span.words, span.size, right
                line_top, line_bottom = top, bottom
            else:
                size = 0

    def _add_word(self, start: int, end: int, word: Word, is_level: bool) -> Span | None:
        """Gives the span that it is in, unless it had to be taken letter by letter."""
        style, follows_space = self._style(start), self._text[start - 1] not in "\n\0\x02\ufffe"
        is_whole = is_level and 0 < word.right - word.left < (end - start) * style.size * 1.1
        if is_whole and not (
            style.turns or self._links or self._has_shifted_digit(start, end, style)
        ):
            if not word.text.isprintable():
                word = word._replace(text=word.text.translate(_STAND_INS))
            return self._add(word, style, follows_space)
        for part, style in self._parts(start, end):
            self._add(part, style, follows_space)
            follows_space = False
        return None

    def _add(self, word: Word, style: _Style, follows_space: bool) -> Span:
        spans = self._spans[style.turns]
        if follows_space and style == self._last_style and not self._links:
            gap = (word.left - spans[-1].words[-1].right) / style.size
            if -0.2 < gap < (0.7 if spans[-1].monospaced else _WIDEST_SPACE):
                spans[-1].words.append(word)
                return spans[-1]
        self._last_style = style
        spans.append(Span(*word, style.y, style.size, [word], *style.font, follows_space))
        return spans[-1]

    def _parts(self, start: int, end: int) -> Iterator[tuple[Word, _Style]]:
        """Letter by letter, for a word that may change in size, height or link."""
        parts: list[tuple[Word, _Style, str]] = []
        for index in range(start, end):
            if self._text[index] == NO_CHARACTER:
                continue
            letter, style = self._letter(index)
            target = self._target(index)
            if parts and parts[-1][1:] == (style, target):
                word = parts[-1][0]
                if word.left - style.size < letter.left < word.right + style.size:
                    parts.pop()
                    letter = Word(word.text + letter.text, word.left, max(word.right, letter.right))
            parts.append((letter, style, target))
        for word, style, target in parts:
            yield word._replace(text=as_link(word.text, target)) if target else word, style

    def _words_by_position(self) -> Iterator[tuple[Word, _Style]]:
        """PDFium's order of right-to-left text depends on the program that wrote the file."""
        lines: dict[tuple[int, int], list[Word]] = defaultdict(list)
        styles: dict[tuple[int, int], _Style] = {}
        for index, character in enumerate(self._text):
            if character not in ("\0", NO_CHARACTER) and not character.isspace():
                letter, style = self._letter(index)
                near = ((style.turns, round(style.y) + step) for step in (0, 1, -1, 2, -2, 3, -3))
                key = next((each for each in near if each in lines), (style.turns, round(style.y)))
                lines[key].append(letter)
                styles.setdefault(key, style)
        unmeasured = list(unmeasured_glyphs(self._layer))
        for key, letters in lines.items():
            turns, y, size, _ = styles[key]
            boxes = (upright_box(bounds, turns) for bounds in unmeasured)
            on_line = (box for box in boxes if box[1] < y + 0.5 and box[3] > y - size / 8)
            letters += [Word(" " * (x1 - x0 < 0.01), x0, x1) for x0, _, x1, _ in on_line]
            for word in in_reading_order(letters, size):
                yield word, styles[key]

    def _letter(self, index: int) -> tuple[Word, _Style]:
        style = self._style(index)
        left, _, right, _ = upright_box(self._box(index), style.turns)
        if self._text[index] in "0123456789" and self._rise(index, style) > 0.2:
            # A font's own superscript stands on the baseline, in full size.
            style = style._replace(y=style.y - style.size * 0.35, size=style.size * 0.7)
        return Word(self._text[index].translate(_STAND_INS), left, right), style

    def _has_shifted_digit(self, start: int, end: int, style: _Style) -> bool:
        if self._text[start:end].isalpha():
            return False
        for digit in _LAST_DIGIT.finditer(self._text, start, end):
            if not -0.13 < self._rise(digit.start(), style) < 0.2:
                return True
        return False

    def _rise(self, index: int, style: _Style) -> float:
        """How far above the baseline the character's ink begins."""
        x0, y0, x1, y1 = self._double_slots
        quick("FPDFText_GetCharBox")(self._handle, index, x0, x1, y0, y1)
        bottom = upright_box(self._doubles[:], style.turns)[3] if style.turns else -self._doubles[1]
        return (style.y - bottom) / style.size

    def _target(self, index: int) -> str:
        left, top, right, bottom = self._box(index)
        x, y = (left + right) / 2, (top + bottom) / 2
        for (x0, y0, x1, y1), target in self._links:
            if (x0 - x) * (x1 - x) <= 0 and (y0 - y) * (y1 - y) <= 0:
                return target
        return ""

    def _box(self, index: int) -> Any:
        self._loose_box(self._handle, index, self._first_box)
        return self._floats[:4]

    def _style(self, index: int) -> _Style:
        handle = self._handle
        quick("FPDFText_GetMatrix")(handle, index, self._first_box)
        turns, size = _turns_and_size(
            quick("FPDFText_GetFontSize")(handle, index), *self._floats[:4]
        )
        if not size:
            _, top, _, bottom = upright_box(self._box(index), turns)
            size = round(max(bottom - top, 2), 1)
        quick("FPDFText_GetCharOrigin")(handle, index, *self._double_slots[:2])
        _, y = upright(self._doubles[0], self._doubles[1], turns)
        self._name.value = b""
        quick("FPDFText_GetFontInfo")(handle, index, self._name, _NAME_BYTES, None)
        return _style_of(turns, y, size, self._name.value)


@lru_cache(maxsize=256)
def _turns_and_size(nominal: float, a: float, b: float, c: float, d: float) -> tuple[int, float]:
    """From a font's size and matrix. A size too small to believe, as of a bitmap font, is 0."""
    angle = math.atan2(b * nominal, a * nominal)
    size = abs(nominal * (a * d - b * c)) / (math.hypot(a, b) or 1)
    return round(angle / math.pi * 2) % 4, round(size, 1) if size >= 2 else 0


@lru_cache(maxsize=256)
def _style_of(turns: int, y: float, size: float, font: bytes) -> _Style:
    return _Style(turns, round(y, 1), size, _looks(font))


@lru_cache(maxsize=256)
def _looks(font: bytes) -> tuple[bool, bool, bool]:
    return bool(_BOLD.search(font)), bool(_ITALIC.search(font)), bool(_MONOSPACED.search(font))
