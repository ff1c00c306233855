"""The characters of a page, each at the index by which PDFium knows it, and its words.

Where several glyphs stand for one syllable, PDFium measures only the first. It then takes the
others for a gap, and may drop a real space after them.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from documents.pdf.drawings import text_objects
from documents.pdf.pdfium import bare_function, pointer_to

NO_CHARACTER = "\x01"  # holds the place of one that is not to be read
# PDFium puts \x02 or \ufffe for a hyphen that ends a line, and no break after it.
_WORD = re.compile(r"[^\s\x00\x02\ufffe]+[\x02\ufffe]?")
_INDIC = re.compile("[\u0900-\u0dff]")
_SURROGATES = re.compile("[\ud800-\udbff][\udc00-\udfff]")
_LINE_RETURN = 30  # points to the left


def characters_and_words(layer: Any) -> tuple[str, Iterable[tuple[int, int]]]:
    """The page's characters, and where each word among them starts and ends."""
    count, text = layer.count_chars(), layer.get_text_range()
    if len(text) != count:
        unicode, handle = bare_function("FPDFText_GetUnicode"), pointer_to(layer)
        text = "".join(chr(min(unicode(handle, at), 0x10FFFF)) for at in range(count))
        text = _SURROGATES.sub(_as_one_character, text)
    if _INDIC.search(text):
        return _indic_words(text, layer)
    return text, map(re.Match.span, _WORD.finditer(text))


def unmeasured_glyphs(layer: Any) -> Iterator[tuple[float, float, float, float]]:
    """The bounds of what is drawn as text, but is the box of no character. Spaces are flat."""
    measured = set(_owners(layer))
    for piece, bounds in text_objects(layer.page):
        if piece not in measured or bounds[2] - bounds[0] < 0.01:
            yield bounds


def _as_one_character(surrogates: re.Match[str]) -> str:
    return NO_CHARACTER + surrogates[0].encode("utf-16", "surrogatepass").decode("utf-16")


def _owners(layer: Any) -> list[int | None]:
    """The text object of each character. One that PDFium has guessed has none."""
    handle = pointer_to(layer)
    owner, is_guess = bare_function("FPDFText_GetTextObject"), bare_function("FPDFText_IsGenerated")
    return [
        None if is_guess(handle, at) else owner(handle, at) for at in range(layer.count_chars())
    ]


def _indic_words(text: str, layer: Any) -> tuple[str, list[tuple[int, int]]]:
    owners, spaced = [*_owners(layer), None], _spaced_objects(layer.page)
    characters, starts = list(text), []
    for found in _INDIC.finditer(text, endpos=len(text) - 1):
        at = found.end()
        if text[at] == " " and owners[at] is None:
            if owners[at + 1] != owners[at - 1] and owners[at + 1] not in spaced:
                characters[at] = NO_CHARACTER
        elif owners[at] != owners[at - 1] and owners[at] in spaced and text[at].isalnum():
            starts.append(at)
    text = "".join(characters)
    stretches = zip([0, *starts], [*starts, len(text)], strict=True)
    return text, [word.span() for stretch in stretches for word in _WORD.finditer(text, *stretch)]


def _spaced_objects(page: Any) -> set[int]:
    """The text objects that follow a space or, where none is drawn, a gap in the ink."""
    after_space, after_gap, after_wide_gap = set(), set(), set()
    edge, was_space = 0.0, False
    for piece, (left, bottom, right, top) in text_objects(page):
        is_new_line = left < edge - _LINE_RETURN
        if was_space:
            after_space.add(piece)
        if is_new_line or left - edge > max((top - bottom) * 0.5, 3):
            after_wide_gap.add(piece)
        elif left - edge > max((top - bottom) * 0.22, 1.5):
            after_gap.add(piece)
        edge, was_space = right if is_new_line else max(edge, right), right - left < 0.01
    return after_wide_gap | (after_space or after_gap)
