"""The sentences of a passage that are worth quoting, with enough around them to stand alone."""

import re
from collections.abc import Callable
from itertools import accumulate, dropwhile

from agents.extractive.analysis import AnalysedPassage, Line

MOST_ROWS = 10
TOO_SHORT = 15  # words, for a quotation that could be longer
MUCH = 0.25  # of the question

Worth = Callable[[Line, AnalysedPassage], float]

_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|He|His|She|Her|This|That|These|Those|Such|Other|Otherwise|However|But"
    r"|Instead|Then|Also|Thus|Therefore|(?:In|At) (?:this|that|contrast|addition))\b"
    r"|[它他她这其该但此因]|それ|これ|その|この|しかし"
)


def quotation(candidate: AnalysedPassage, worth: Worth, words: int) -> list[Line]:
    """The best line, and as many neighbours as help it and fit into `words`."""
    lines = candidate.lines
    if candidate.passage.kind == "table":
        return _rows(lines, [worth(line, candidate) for line in lines])
    values = [worth(line, candidate) * (1 if line.is_prose else 0.5) for line in lines]
    if not any(values):
        return _opening(lines, words)
    first = last = best = values.index(max(values))

    def appeal(index: int, beside: int) -> float:
        """How much a line would add next to the one at `beside`. Zero keeps it out."""
        length = sum(line.words for line in lines[first : last + 1])
        if not 0 <= index < len(lines) or length + lines[index].words > words:
            return 0
        line, earlier, later = lines[index], lines[min(index, beside)], lines[max(index, beside)]
        if index > best and lines[best].text.endswith((":", "：")):  # what was announced
            return float(line.is_prose == lines[best + 1].is_prose)
        if index < beside and line.is_caption:
            return float(later.is_prose and bool(values[index]))
        if not line.is_prose or (line.text.startswith("(") and index > beside):
            return 0
        if index < beside and _LEANS_BACK.match(later.text):
            return 3
        near = index == best + 1 or values[index] or length < TOO_SHORT
        if (near and earlier.paragraph == later.paragraph) or values[index] > values[best] / 2:
            return values[index] + (1 if index > beside else 0.9)
        return 0

    while any(appeals := (appeal(first - 1, first), appeal(last + 1, last))):
        if appeals[0] > appeals[1]:
            first -= 1
        else:
            last += 1
    if first < best and _LEANS_BACK.match(lines[first].text):  # on a line that did not fit
        first += 1
    return _completed(lines[first : last + 1], candidate, worth, words)


def with_lead_ins(candidate: AnalysedPassage, quoted: list[Line]) -> list[Line]:
    """An item comes with the line that opens its list, which may be "Myths:"."""
    set_off = candidate.passage.set_off
    wanted, lead_in = [], None
    for line in candidate.lines:
        if line in quoted:
            wanted += [lead_in, line] if lead_in and line.paragraph in set_off else [line]
        if line in quoted or line.paragraph not in set_off:
            lead_in = None if line in quoted else line
    return wanted


def _completed(
    quoted: list[Line], candidate: AnalysedPassage, worth: Worth, words: int
) -> list[Line]:
    """With a line from another paragraph, if that holds much that the quotation lacks."""
    said = {term for line in quoted for term in line.terms} | candidate.label
    room = words - sum(line.words for line in quoted)
    gains = {
        index: worth(
            line._replace(terms=[each for each in line.terms if each not in said]), candidate
        )
        for index, line in enumerate(candidate.lines)
        if line.words <= room
        and not line.is_aside
        and all(line.paragraph != each.paragraph for each in quoted)
    }
    best = max(gains, key=gains.__getitem__, default=0)
    more = [candidate.lines[best]] if gains.get(best, 0) >= MUCH else []
    return sorted(quoted + more, key=lambda line: line.paragraph)


def _opening(lines: list[Line], words: int) -> list[Line]:
    """Where the heading says it all, the answer starts right under it."""
    lines = [*dropwhile(lambda line: not line.is_prose, lines)] or lines
    totals = accumulate(line.words for line in lines)
    return lines[: max(sum(total <= words for total in totals), 1)]


def _rows(rows: list[Line], values: list[float]) -> list[Line]:
    best = max(values)
    return [row for row, value in zip(rows, values, strict=True) if value >= 0.9 * best][:MOST_ROWS]
