"""One form for what can be typed in several ways, so that texts can be compared."""

import re
import unicodedata

from text.scripts import ACCENTS

_POWER = re.compile(r"(?<=\d)[⁺⁻]?[⁰¹²³⁴-⁹]+")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_PUNCTUATION = (
    dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("‘’ʼ", "'")
    | {"٫": ".", "٬": ",", "٪": "%"}
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff\u0640", "")
)
_MARK = re.compile(f"[{''.join(_PUNCTUATION)}]")
_ACCENT = re.compile(f"[{ACCENTS}]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def normalise(text: str) -> str:
    """NFKC with plain dashes and apostrophes, except that 10⁵ becomes 10^5 and 1½ becomes 1 1⁄2."""
    if text.isascii():
        return text
    text = _FRACTION.sub(r" \g<0>", _POWER.sub(r"^\g<0>", text)).replace("™", "")
    # Far quicker than `translate`, which looks up every character.
    return _MARK.sub(lambda mark: _PUNCTUATION[mark[0]], unicodedata.normalize("NFKC", text))


def fold(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def comparable(text: str) -> str:
    """Equal for two texts that differ only in case, spacing and typography."""
    return " ".join(normalise(text).casefold().split())
