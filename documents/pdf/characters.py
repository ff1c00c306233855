"""The characters of a page, each at the index by which PDFium knows it."""

import re
from typing import Any

from documents.pdf.drawings import spaced_text_objects
from documents.pdf.pdfium import address_of, quick

NO_CHARACTER = "\x01"  # holds the place of one that is not to be read
_SPACE_AFTER_INDIC = re.compile("(?<=[\u0900-\u0dff]) ")
_SURROGATES = re.compile("[\ud800-\udbff][\udc00-\udfff]")


def characters_of(layer: Any) -> str:
    count, text = layer.count_chars(), layer.get_text_range()
    if len(text) != count:
        unicode, handle = quick("FPDFText_GetUnicode"), address_of(layer.raw)
        text = "".join(chr(min(unicode(handle, at), 0x10FFFF)) for at in range(count))
        text = _SURROGATES.sub(_as_one_character, text)
    return _without_false_spaces(text, layer) if _SPACE_AFTER_INDIC.search(text) else text


def _as_one_character(surrogates: re.Match[str]) -> str:
    return NO_CHARACTER + surrogates[0].encode("utf-16", "surrogatepass").decode("utf-16")


def _without_false_spaces(text: str, layer: Any) -> str:
    """PDFium measures a syllable by its first glyph, and takes its other glyphs for a gap."""
    handle, spaced = address_of(layer.raw), spaced_text_objects(layer.page)

    def if_real(space: re.Match[str]) -> str:
        at = space.start()
        before, after = (quick("FPDFText_GetTextObject")(handle, at + step) for step in (-1, 1))
        is_guess = quick("FPDFText_IsGenerated")(handle, at) == 1
        return NO_CHARACTER if is_guess and before != after and after not in spaced else " "

    return _SPACE_AFTER_INDIC.sub(if_real, text)
