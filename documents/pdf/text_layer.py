"""The words of a page, each where it stands."""

import ctypes
import re
import struct
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any

from documents.marks import as_link
from documents.pdf.characters import NO_CHARACTER, characters_and_words, unmeasured_glyphs
from documents.pdf.metrics import CharacterMetrics, CharacterStyle
from documents.pdf.pdfium import bare_function, pointer_to, slots, upright_box
from documents.pdf.spans import RIGHT_TO_LEFT, PdfSpan, Rule, Word
from documents.pdf.striking import STRUCK, is_at_mid_height
from documents.pdf.visual_order import in_logical_order

Link = tuple[Sequence[float], str]  # two corners, and the address

_STAND_INS = str.maketrans("\x02\ufffe", "--", NO_CHARACTER)
_NEEDS_CARE = re.compile(f"[0-9{NO_CHARACTER}\x02\ufffe]")
_TWO_BOXES = struct.Struct("8f")
_LAST_DIGIT = re.compile(r"[0-9](?![\d.,]*\d)")
_WIDEST_SPACE = 0.42


def spans_by_direction(
    layer: Any, links: Sequence[Link] = (), strikes: Sequence[Rule] = (), turns: int = 0
) -> dict[int, list[PdfSpan]]:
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
        self._layer, self._links = layer, links
        self._metrics = CharacterMetrics(layer)
        self._text, self._words = characters_and_words(layer)
        self._spans: dict[int, list[PdfSpan]] = defaultdict(list)
        self._last_style: CharacterStyle | None = None

    def strike(self, strikes: Sequence[Rule], turns: int) -> None:
        self._words = list(self._words)
        characters, height = list(self._text), attrgetter("at")
        for index in (index for word in self._words for index in range(*word)):
            left, top, right, bottom = upright_box(self._metrics.box(index), turns)
            first, last = (bisect(strikes, y, key=height) for y in (top, bottom))
            for rule in strikes[first:last]:
                if rule.start < (left + right) / 2 < rule.end:
                    style = self._metrics.style(index)
                    if style.turns == turns and is_at_mid_height(rule, style.y, style.size):
                        characters[index] = STRUCK
        self._text = "".join(characters)

    def spans(self) -> dict[int, list[PdfSpan]]:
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
        """Most words only continue the span before them, which their first and last box show."""
        text, handle = self._text, pointer_to(self._layer)
        measure, floats = bare_function("FPDFText_GetLooseCharBox"), (ctypes.c_float * 8)()
        first_box, second_box = slots(floats)[::4]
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
            if span and not span.bold and not span.italic:  # a box does not show where they end
                words, size, edge = span.words, span.size, right
                line_top, line_bottom = top, bottom
            else:
                size = 0

    def _add_word(self, start: int, end: int, word: Word, is_level: bool) -> PdfSpan | None:
        """Gives the span that it is in, unless it had to be taken letter by letter."""
        style, follows_space = (
            self._metrics.style(start),
            self._text[start - 1] not in "\n\0\x02\ufffe",
        )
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

    def _add(self, word: Word, style: CharacterStyle, follows_space: bool) -> PdfSpan:
        spans = self._spans[style.turns]
        if follows_space and style == self._last_style and not self._links:
            gap = (word.left - spans[-1].words[-1].right) / style.size
            if -0.2 < gap < (0.7 if spans[-1].monospaced else _WIDEST_SPACE):
                spans[-1].words.append(word)
                return spans[-1]
        self._last_style = style
        spans.append(PdfSpan(*word, style.y, style.size, [word], *style.font, follows_space))
        return spans[-1]

    def _parts(self, start: int, end: int) -> Iterator[tuple[Word, CharacterStyle]]:
        """Letter by letter, for a word that may change in size, height or link."""
        parts: list[tuple[Word, CharacterStyle, str]] = []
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

    def _words_by_position(self) -> Iterator[tuple[Word, CharacterStyle]]:
        """PDFium's order of right-to-left text depends on the program that wrote the file."""
        lines: dict[tuple[int, int], list[Word]] = defaultdict(list)
        styles: dict[tuple[int, int], CharacterStyle] = {}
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
            for word in in_logical_order(letters, size):
                yield word, styles[key]

    def _letter(self, index: int) -> tuple[Word, CharacterStyle]:
        style = self._metrics.style(index)
        left, _, right, _ = upright_box(self._metrics.box(index), style.turns)
        if self._text[index] in "0123456789" and self._metrics.rise(index, style) > 0.2:
            # A font's own superscript stands on the baseline, in full size.
            style = style._replace(y=style.y - style.size * 0.35, size=style.size * 0.7)
        return Word(self._text[index].translate(_STAND_INS), left, right), style

    def _has_shifted_digit(self, start: int, end: int, style: CharacterStyle) -> bool:
        if self._text[start:end].isalpha():
            return False
        for digit in _LAST_DIGIT.finditer(self._text, start, end):
            if not -0.13 < self._metrics.rise(digit.start(), style) < 0.2:
                return True
        return False

    def _target(self, index: int) -> str:
        left, top, right, bottom = self._metrics.box(index)
        x, y = (left + right) / 2, (top + bottom) / 2
        for (x0, y0, x1, y1), target in self._links:
            if (x0 - x) * (x1 - x) <= 0 and (y0 - y) * (y1 - y) <= 0:
                return target
        return ""
