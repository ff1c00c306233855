"""Letters as they stand on a line, put in the order in which they are read."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from math import inf

from documents.pdf.spans import CELL_GAP, RIGHT_TO_LEFT, Word, reads_right_to_left

_LATIN = "[A-Za-zÀ-ɏͰ-ԯ]"
_LATIN_OR_DIGIT = rf"(?:{_LATIN}|\d)"
# Whatever stands between two Latin words runs with them, as in Unicode's bidirectional algorithm.
_LEFT_TO_RIGHT_RUN = re.compile(
    rf"[$€£]?(?:{_LATIN}[\W\d]*+(?={_LATIN})|(?<={_LATIN}),? (?=\d)"
    rf"|{_LATIN_OR_DIGIT}(?:[.,:/٫٬+@_'-]+(?={_LATIN_OR_DIGIT}))?)+%?"
)
# Only in a right-to-left line is a stop drawn to the left of all the words of one direction.
_STOP_ON_THE_LEFT = re.compile(
    rf"(?:^|{_LATIN}[\d ]* )[.,:;!?،؟]{RIGHT_TO_LEFT.pattern}"
    rf"|(?:^|{RIGHT_TO_LEFT.pattern} )[.,:;!?،؟]{_LATIN}[a-z ]"
)
_RIGHT_TO_LEFT_RUN = re.compile(rf"{RIGHT_TO_LEFT.pattern}(?:[ ,]*{RIGHT_TO_LEFT.pattern})*")
_PRESENTATION_FORMS = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?![\w])")
_ALEFS = "اأإآ"


def in_logical_order(letters: list[Word], size: float) -> Iterator[Word]:
    """The line's stretches between wide gaps, each as a single `Word`."""
    stretches: list[list[Word]] = []
    # Where spaces are drawn, so is each glyph by itself, and its box is only as wide as its ink.
    narrowest_space = 0.24 if any(letter.text == " " for letter in letters) else 0.13
    for glyph in _glyphs(letters):
        gap = (glyph.left - max(g.right for g in stretches[-1][-3:])) / size if stretches else inf
        if gap > CELL_GAP:
            stretches.append([])
        elif gap > narrowest_space:
            stretches[-1].append(Word(" ", glyph.left, glyph.left))
        stretches[-1].append(glyph)
    for glyphs in stretches:
        texts = [glyph.text for glyph in glyphs if glyph.text]
        text = _logical([b for a, b in pairwise([" ", *texts]) if (a, b) != (" ", " ")]).strip()
        text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
        if text:
            yield Word(_BRACKET.sub(_facing_its_words, text), glyphs[0].left, glyphs[-1].right)


def _facing_its_words(bracket: re.Match[str]) -> str:
    """Files differ in whether a bracket is named for its meaning or for its shape."""
    return bracket[0].translate(str.maketrans("()[]", ")(]["))


def _glyphs(letters: list[Word]) -> list[Word]:
    """From left to right. A ligature's letters stay together, as does a letter with its marks."""
    glyphs: list[Word] = []
    marks = [letter for letter in letters if any(map(unicodedata.combining, letter.text))]
    bases = [letter for letter in letters if not any(map(unicodedata.combining, letter.text))]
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
    """Numbers and foreign words run against the direction of their line."""
    shown = "".join(glyph[0] for glyph in glyphs)
    is_reversed = reads_right_to_left(shown) or bool(_STOP_ON_THE_LEFT.search(shown.lstrip()))
    for run in (_LEFT_TO_RIGHT_RUN if is_reversed else _RIGHT_TO_LEFT_RUN).finditer(shown):
        glyphs[run.start() : run.end()] = glyphs[run.start() : run.end()][::-1]
    return "".join(glyphs[::-1] if is_reversed else glyphs)
