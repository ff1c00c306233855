"""Letters as they stand on a line, put in the order in which they are read."""

import re
import unicodedata
from collections.abc import Iterator

from documents.pdf.spans import CELL_GAP, RIGHT_TO_LEFT, Word, is_right_to_left

_LATIN_OR_DIGIT = r"(?:[A-Za-zÀ-ɏͰ-ԯ]|\d)"
_LEFT_TO_RIGHT_RUN = re.compile(
    rf"[$€£]?{_LATIN_OR_DIGIT}(?:[.,:/٫٬+@_'-]*{_LATIN_OR_DIGIT}|(?<=[A-Za-z]),? [A-Za-z\d])*%?"
)
_RIGHT_TO_LEFT_RUN = re.compile(rf"{RIGHT_TO_LEFT.pattern}(?:[ ,]*{RIGHT_TO_LEFT.pattern})*")
_PRESENTATION_FORMS = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_ALEFS = "اأإآ"


def in_reading_order(letters: list[Word], size: float) -> Iterator[Word]:
    """The line's stretches between wide gaps, each as a single `Word`."""
    stretches: list[list[Word]] = []
    for glyph in _glyphs(letters):
        gap = (glyph.left - stretches[-1][-1].right) / size if stretches else 9
        if gap > CELL_GAP:
            stretches.append([])
        elif gap > 0.13:
            stretches[-1].append(Word(" ", glyph.left, glyph.left))
        stretches[-1].append(glyph)
    for glyphs in stretches:
        text = _logical([glyph.text for glyph in glyphs])
        text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
        yield Word(text, glyphs[0].left, glyphs[-1].right)


def _glyphs(letters: list[Word]) -> list[Word]:
    """From left to right. A ligature's letters stay together, as does a letter with its marks."""
    glyphs: list[Word] = []
    marks = [letter for letter in letters if unicodedata.combining(letter.text)]
    bases = [letter for letter in letters if not unicodedata.combining(letter.text)]
    for letter in sorted(bases, key=lambda letter: letter.left + letter.right):
        if glyphs and glyphs[-1][1:] == letter[1:]:
            text = glyphs.pop().text
            swapped = text in _ALEFS and letter.text == "ل"
            letter = letter._replace(text=letter.text + text if swapped else text + letter.text)
        glyphs.append(letter)
    for mark in marks if glyphs else ():
        middle = mark.left + mark.right
        at = min(
            range(len(glyphs)), key=lambda at: abs(glyphs[at].left + glyphs[at].right - middle)
        )
        glyphs[at] = glyphs[at]._replace(text=glyphs[at].text + mark.text)
    return glyphs


def _logical(glyphs: list[str]) -> str:
    if is_right_to_left("".join(glyphs)):
        glyphs, opposite = glyphs[::-1], _LEFT_TO_RIGHT_RUN
    else:
        opposite = _RIGHT_TO_LEFT_RUN
    shown = "".join(glyph[0] for glyph in glyphs)
    if opposite is _LEFT_TO_RIGHT_RUN:
        runs = [
            (len(shown) - m.end(), len(shown) - m.start()) for m in opposite.finditer(shown[::-1])
        ]
    else:
        runs = [found.span() for found in opposite.finditer(shown)]
    for start, end in runs:
        glyphs[start:end] = glyphs[start:end][::-1]
    return "".join(glyphs)
