"""Figures in the cells of a table, with the signs that belong to them."""

import re
from dataclasses import replace
from functools import lru_cache

from documents.pdf.spans import Line, PdfSpan, Word, as_one

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩])"
_NOTE_SIGNS = r"(?:\^?\(+\w{1,2}\)+|[*†‡⁰¹²³⁴-⁹⁽⁾, ])*"
_FIGURE = re.compile(
    rf"[\s(<>≤≥~±+−–-]*+{_CURRENCY}?[\s(+−–-]*(?:\.?\d[\d.,'’ ]*+|[—–#*-]+|n/?a|n\.?m\.?)"
    rf"[\s)%x€¢]*+(?:p?pts?|bps|[mkb]n?)?\)?{_NOTE_SIGNS}",
    re.IGNORECASE,
)
_RANGE = re.compile(r"[$€£]? ?\d+\.\d+%? ?[–-] ?[$€£]? ?\d+\.\d+%?")
_YEAR = re.compile(rf"(?:19|20)\d\d{_NOTE_SIGNS}")
_OPENING = re.compile(rf"\(?{_CURRENCY}\(?|\(")
_CLOSING = re.compile(r"\)? ?%\)?|\)")
_SPACE_AT_SIGN = re.compile(r"(?<=[$€£¥₹₩(]) | (?=[)%])")
_HAS_LEADER = re.compile(r"\. ?\. ?\.|……|----|____")
_LEADER = re.compile(r"[.…·_]+|[-=]{4,}")
_DOTS = re.compile(r"\.{4,}|…{2,}")


def is_figure(text: str) -> bool:
    return len(text) < 40 and _kind(text) > 0


def is_amount(text: str) -> bool:
    """A figure that is not a year, as a column's name may be."""
    return len(text) < 40 and _kind(text) > 1


def amounts_in(line: Line) -> int:
    """Beside its first cell, which names the row."""
    return sum([is_amount(span.text) for span in line[1:]])


def as_cells(line: Line) -> Line:
    """Without leaders, and with "$", ")" and "%" joined to their figures."""
    cells: Line = []
    for whole in line:
        for span in _parts(whole):
            if cells and _belong_together(cells[-1], span):
                span = as_one([cells.pop(), span])
            if " " in span.text and is_figure(span.text):
                span = replace(span, text=_SPACE_AT_SIGN.sub("", span.text))
            cells.append(span)
    return cells or line


@lru_cache(maxsize=4096)  # each cell is asked about many times
def _kind(text: str) -> int:
    if not (_FIGURE.fullmatch(text) or _RANGE.fullmatch(text)):
        return 0
    return 1 if _YEAR.fullmatch(text) else 2


def _belong_together(left: PdfSpan, right: PdfSpan) -> bool:
    if _OPENING.fullmatch(left.text):
        return is_figure(right.text)
    is_near = right.left - left.right < right.size * 2
    return is_near and bool(_CLOSING.fullmatch(right.text)) and is_figure(left.text)


def _parts(span: PdfSpan) -> list[PdfSpan]:
    """Cut at leaders, and before a currency sign that stands close to the figure on its left."""
    words = span.words
    if _HAS_LEADER.search(span.text):
        return [span.part(group) for group in _between_leaders(words) if group]
    if len(words) > 1 and _OPENING.fullmatch(words[-1].text):
        return [span.part(words[:-1]), span.part(words[-1:])]
    return [span]


def _between_leaders(words: list[Word]) -> list[list[Word]]:
    groups: list[list[Word]] = [[]]
    for word in words:
        if _LEADER.fullmatch(word.text):
            groups.append([])
        elif dots := _DOTS.search(word.text):
            step = (word.right - word.left) / len(word.text)
            if before := word.text[: dots.start()]:
                groups[-1].append(Word(before, word.left, word.left + step * len(before)))
            after = word.text[dots.end() :]
            groups.append(
                [Word(after, word.right - step * len(after), word.right)] if after else []
            )
        else:
            groups[-1].append(word)
    return groups
