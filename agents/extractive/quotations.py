"""The sentences of a passage that are worth quoting, with enough around them to stand alone."""

import re
from collections.abc import Callable

from agents.extractive.clues import Clue, Line

MOST_ROWS = 5
TOO_SHORT = 15  # words, for a quotation that could be longer

_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|He|His|She|Her|This|That|These|Those|Such|Other|Otherwise|However|But"
    r"|Instead|Then|Also|Thus|Therefore|(?:In|At) (?:this|that|contrast|addition))\b"
    r"|[它他她这其该但此因]|それ|これ|その|この|しかし"
)


def quotation(clue: Clue, worth: Callable[[Line], float], words: int) -> list[Line]:
    """The best line, and as many neighbours as help it and fit into `words`."""
    lines = clue.lines
    if clue.passage.kind == "table":
        return _rows(lines, worth)
    values = [worth(line) * (1 if line.is_prose else 0.5) for line in lines]
    first = last = best = values.index(max(values))

    def appeal(index: int, beside: int) -> float:
        """How much a line would add next to the one at `beside`. Zero keeps it out."""
        length = sum(line.words for line in lines[first : last + 1])
        if not 0 <= index < len(lines) or length + lines[index].words > words:
            return 0
        line, earlier, later = lines[index], lines[min(index, beside)], lines[max(index, beside)]
        if index > beside and not line.is_prose:  # the items of a list that was announced
            return float(lines[best].text.endswith((":", "：")) and not earlier.is_prose)
        if not line.is_prose or (line.text.startswith("(") and index > beside):
            return 0
        if index < beside and _LEANS_BACK.match(later.text):
            return 3
        near = earlier.paragraph == later.paragraph and (index == best + 1 or values[index])
        if near or length < TOO_SHORT or values[index] > values[best] / 2:
            return values[index] + (1 if index > beside else 0.9)
        return 0

    while any(appeals := (appeal(first - 1, first), appeal(last + 1, last))):
        if appeals[0] > appeals[1]:
            first -= 1
        else:
            last += 1
    return lines[first : last + 1]


def _rows(lines: list[Line], worth: Callable[[Line], float]) -> list[Line]:
    """The first row, which names the columns, and the best of the others."""
    header, *rows = lines
    best = max(map(worth, rows), default=0)
    return [header, *[row for row in rows if worth(row) >= 0.8 * best][:MOST_ROWS]]
