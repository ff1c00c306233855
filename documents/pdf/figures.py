"""Figures in the cells of a table, with the signs that belong to them."""

import re

from documents.pdf.spans import Line, Span, Word, as_one

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩])"
_FIGURE = re.compile(
    rf"[\s(<>≤≥~±+−–-]*{_CURRENCY}?[\s(+−–-]*(?:\.?\d[\d.,'’ ]*|[—–-]+|n/?a|n\.?m\.?)"
    r"[\s)%*†‡x€¢]*(?:pts?|bps|[mkb]n?)?(?:\^?\(\w{1,2}\)|[⁰¹²³⁴-⁹⁽⁾, ])*",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?:19|20)\d\d(?:[\s*⁰¹²³⁴-⁹⁽⁾]|\^?\(\w\))*")
_OPENING = re.compile(rf"\(?{_CURRENCY}\(?|\(")
_CLOSING = re.compile(r"\)? ?%\)?|\)")
_LEADER = re.compile(r"[.…·_]+|[-=]{4,}")
_DOTS = re.compile(r"\.{4,}|…{2,}")


def is_figure(text: str) -> bool:
    return len(text) < 40 and bool(_FIGURE.fullmatch(text))


def is_amount(text: str) -> bool:
    """A figure that is not a year, as a column's name may be."""
    return is_figure(text) and not _YEAR.fullmatch(text)


def as_cells(line: Line) -> Line:
    """Without leaders, and with "$", ")" and "%" joined to their figures."""
    cells: Line = []
    for span in (part for each in line for part in _parts(each)):
        opened = cells and _OPENING.fullmatch(cells[-1].text) and is_figure(span.text)
        closes = cells and _CLOSING.fullmatch(span.text) and is_figure(cells[-1].text)
        if opened or (closes and span.left - cells[-1].right < span.size * 2):
            span = as_one([cells.pop(), span])
        if " " in span.text and len(span.words) < 5 and is_figure(span.text):
            text = re.sub(r"(?<=[$€£¥₹₩(]) | (?=\))|(?<=[)—]) (?=%)", "", span.text)
            span = Span(
                text.replace(" %", "%") if closes else text,
                span.left,
                span.right,
                span.y,
                span.size,
                span.words,
                span.bold,
            )
        cells.append(span)
    return cells or line


def _parts(span: Span) -> list[Span]:
    """Cut at leaders, and before a currency sign that stands close to the figure on its left."""
    words = span.words
    if ".." in span.text or ". . ." in span.text or "……" in span.text or "----" in span.text:
        groups: list[list[Word]] = [[]]
        for word in words:
            if _LEADER.fullmatch(word.text) and (len(word.text) != 2 or len(words) > 1):
                groups.append([])
            elif dots := _DOTS.search(word.text):
                step = (word.right - word.left) / len(word.text)
                before, after = word.text[: dots.start()], word.text[dots.end() :]
                groups[-1] += [Word(before, word.left, word.left + step * len(before))] * bool(
                    before
                )
                groups.append(
                    [Word(after, word.right - step * len(after), word.right)] * bool(after)
                )
            else:
                groups[-1].append(word)
        return [span.part(group) for group in groups if group]
    if len(words) > 1 and _OPENING.fullmatch(words[-1].text):
        return [span.part(words[:-1]), span.part(words[-1:])]
    return [span]
