"""Brings a text to the one form in which its figures are looked for."""

import re
from functools import lru_cache

from evidence.figures.patterns import SCALE_WORD
from text.normalising import normalise

# These two begin with a set of characters, to which `re` can skip ahead.
_ODD_SPACE = re.compile(r"[^\S\n](?:[^\S\n]+|(?<! ))")
_SHORT_YEAR = re.compile(r"([12](?<![\d-].)\d)(\d\d)([-/])(\d\d)(?![-/]?\d)")
_FOOTNOTE_MARK = re.compile("((?<=10)[⁻⁰¹²³⁴-⁹]+)|[⁰¹²³⁴-⁹]+")  # any raised digit but a power
_IN_BRACKETS = re.compile(
    rf"([$€£¥₹]) ?\( ?(\d[\d.,]*) ?\)|\( ?([$€£¥₹]?\d[\d.,]*) ?\)(?= ?(?:%|{SCALE_WORD}))"
)


@lru_cache(maxsize=1024)
def normalise_for_figures(text: str) -> str:
    """One form for digits, dashes and spaces, with powers of ten kept and 2018-19 written out."""
    if not text.isascii():
        text = normalise(_FOOTNOTE_MARK.sub(r"\1", text))
    return _SHORT_YEAR.sub(_with_full_year, _ODD_SPACE.sub(" ", text.replace("*", "")))


def with_minus_signs(text: str) -> str:
    """A normalised text with -$120 for $(120) and $-120, and -5% for (5)%."""
    if "(" in text:
        text = _IN_BRACKETS.sub(lambda found: f"-{found[1] or ''}{found[2] or found[3]}", text)
    return re.sub(r"([$€£¥₹]) ?-(?=\d)(?!0-)", r"-\1", text)


def _with_full_year(match: re.Match[str]) -> str:
    century, start, dash, end = match.groups()
    span = (int(end) - int(start)) % 100
    is_month = int(end) <= 12 and span != 1
    return match[0] if is_month else f"{century}{start}{dash}{int(century + start) + span}"
