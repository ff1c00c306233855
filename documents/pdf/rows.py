"""A table's lines of print, joined into its header and its rows."""

from collections.abc import Sequence
from itertools import pairwise

from documents.pdf.cells import LaidOutCell, Row
from documents.pdf.figures import is_amount, is_figure
from documents.pdf.spans import BULLET, PdfSpan, Rule

_MOST_HEADER_LINES = 9
_LINKING = (",", "-", "–", "/", "&", " and", " of", " or", " to", " in", " for", " the", " from")


def has_amounts(row: Row) -> bool:
    return any(cell.first and is_amount(cell.spans[0].text) for cell in row)


def header_length(lines: Sequence[Row], rules: Sequence[Rule]) -> int:
    """How many of the lines name the columns."""
    opening = lines[: _MOST_HEADER_LINES + 1]
    ruled = [at for at, pair in enumerate(pairwise(opening), 1) if _is_ruled_off(*pair, rules)]
    count = next((at for at, line in enumerate(opening) if _is_of_figures(line)), None)
    if count is None:
        bold = next((at for at, line in enumerate(opening) if not line[-1].spans[0].bold), 0)
        by_rule = ruled[0] if ruled and ruled[0] < _MOST_HEADER_LINES // 2 else 0
        return by_rule or bold or int(len(lines[0]) > 2 or lines[0][0].first > 0)
    while count and _is_label(lines[count - 1]):
        count -= 1
    # Rows of words may come before the first row of figures.
    last = max((at for at in ruled if at < count), default=count)
    rows_of_words = sum(len(line) > 1 and not line[0].first for line in lines[last:count])
    return last if rows_of_words > 1 and not lines[last][0].first else count


def header_rows(lines: Sequence[Row]) -> list[Row]:
    """A name that is wrapped becomes one cell, in the row of its last line."""
    rows: list[Row] = []
    for line in reversed(lines):
        own = []
        for cell in line:
            below = [
                other
                for row in rows
                for other in row
                if other.first <= cell.last and other.last >= cell.first
            ]
            if below and (below[-1].first, below[-1].last) == (cell.first, cell.last):
                below[-1].spans[:0] = cell.spans
            elif rows and not below:
                rows[0] = sorted([*rows[0], cell], key=lambda each: each.first)
            else:
                own.append(cell)
        if own:
            rows.append(own)
    return rows[::-1]


def body_rows(lines: Sequence[Row], rules: Sequence[Rule] = ()) -> list[Row]:
    labels = (line[0].spans[0] for line in lines if line[0].last == 0)
    margin = max((label.right for label in labels), default=0)
    rows = list(lines[:1])
    for above, line, following in zip(lines, lines[1:], [*lines[2:], []], strict=False):
        if _continues(rows[-1], line, following, margin) and not _is_ruled_off(above, line, rules):
            rows[-1] = merged_row([rows[-1], line])
        else:
            rows.append(line)
    return rows


def merged_row(lines: Sequence[Row]) -> Row:
    cells: dict[int, LaidOutCell] = {}
    for cell in (cell for line in lines for cell in line):
        cells.setdefault(cell.first, LaidOutCell(cell.first, cell.last)).spans.extend(cell.spans)
    return [cells[first] for first in sorted(cells)]


def _is_of_figures(line: Row) -> bool:
    values = [cell for cell in line if cell.first]
    amounts = sum(is_amount(cell.spans[0].text) for cell in values)
    return amounts > 0 and (line[0].first == 0 or amounts == len(values))


def _is_label(line: Row) -> bool:
    """Of a group of rows, or the first line of a row's. Units are in brackets."""
    return len(line) == 1 and line[0].first == 0 and not line[0].text.startswith("(")


def _baseline(row: Row) -> float:
    return max(cell.spans[-1].y for cell in row)


def _is_ruled_off(above: Row, line: Row, rules: Sequence[Rule]) -> bool:
    top, span = _baseline(above), line[0].spans[0]
    left, right = min(above[0].spans[0].left, span.left), line[-1].spans[0].right
    return any(
        top < rule.at < span.y - span.size / 2 and rule.start < left + 3 and rule.end > right - 3
        for rule in rules
    )


def _continues(row: Row, line: Row, following: Row, margin: float) -> bool:
    span = line[0].spans[0]
    step = (span.y - _baseline(row)) / span.size
    above = {cell.first: cell.spans[-1] for cell in row}
    shared = [cell for cell in line if cell.first in above]
    figures = [cell for cell in shared if cell.first and is_figure(cell.text)]
    if step > 1.75 or any(is_figure(above[cell.first].text) for cell in figures):
        return False
    if step < 0.85:  # cells of different heights, centred on one another
        return True
    if line[0].first > 0:
        return not figures if shared else len(row) == 1 and step < 1.3
    if 0 not in above or not _wraps(above[0], span, margin):
        return False
    if len(row) == 1:
        return True
    if has_amounts(line):
        return not has_amounts(row) and span.text[:1].islower()
    going_on = sum(cell.text[:1].islower() or cell.text[:1] == "(" for cell in line)
    if going_on * 2 >= len(line) or above[0].text.endswith(_LINKING):
        return True
    # Otherwise it may as well begin the next row, unless it hangs further in than both.
    next_left = following[0].spans[0].left if following else above[0].left
    return len(line) == 1 and (not following or span.left > max(above[0].left, next_left) + 1)


def _wraps(above: PdfSpan, span: PdfSpan, margin: float) -> bool:
    """Whether `span` is the next line of the label that `above` is a line of."""
    if above.text.endswith(":") or above.bold != span.bold or BULLET.match(span.text):
        return False
    if above.text.endswith(_LINKING) and len(above.text) > 2:
        return True
    first = span.words[0]
    is_full = above.right + (first.right - first.left) + span.size > margin
    if span.text[:1].islower():
        return is_full or not above.text[:1].islower()
    return is_full and len(above.words) > 2 and span.left >= above.left - 1
