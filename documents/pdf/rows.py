"""A table's lines of print, joined into its header and its rows."""

from collections.abc import Sequence

from documents.pdf.cells import Cell, Row
from documents.pdf.figures import is_amount, is_figure
from documents.pdf.spans import BULLET, Rule, Span

_MOST_HEADER_LINES = 9
_LINKING = (",", "-", "–", "/", "&", " and", " of", " or", " to", " in", " for", " the", " from")


def has_amounts(row: Row) -> bool:
    return any(cell.first and is_amount(cell.spans[0].text) for cell in row)


def header_length(lines: Sequence[Row], rules: Sequence[Rule]) -> int:
    """How many of the lines name the columns."""
    first = next((at for at, line in enumerate(lines) if _is_of_figures(line)), None)
    if first is not None and first <= _MOST_HEADER_LINES:
        while first and all(cell.first == 0 for cell in lines[first - 1]):
            if lines[first - 1][0].text.startswith("(") and first > 1:  # the units
                break
            first -= 1
        ruled = [at for at in range(1, first) if _is_ruled_off(lines[at - 1], lines[at], rules)]
        return (
            ruled[-1]
            if ruled and lines[ruled[-1]][0].first == 0 and _is_body(lines[ruled[-1] : first])
            else first
        )
    for at in range(1, min(len(lines), _MOST_HEADER_LINES // 2)):
        if _is_ruled_off(lines[at - 1], lines[at], rules):
            return at
    bold = next((at for at, line in enumerate(lines) if not all(c.spans[0].bold for c in line)), 0)
    return bold or int(len(lines[0]) > 2 or lines[0][0].first > 0)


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
    rows: list[Row] = []
    rights: dict[int, float] = {}
    for cell in (cell for line in lines for cell in line if cell.first == cell.last):
        rights[cell.first] = max(rights.get(cell.first, cell.spans[0].right), cell.spans[0].right)
    for at, line in enumerate(lines):
        following = lines[at + 1] if at + 1 < len(lines) else []
        is_ruled = at and _is_ruled_off(lines[at - 1], line, rules)
        if rows and not is_ruled and _continues(rows[-1], line, following, rights):
            rows[-1] = merged([rows[-1], line])
        else:
            rows.append(line)
    return rows


def merged(lines: Sequence[Row]) -> Row:
    cells: dict[int, Cell] = {}
    for cell in (cell for line in lines for cell in line):
        cells.setdefault(cell.first, Cell(cell.first, cell.last)).spans.extend(cell.spans)
    return [cells[first] for first in sorted(cells)]


def _is_of_figures(line: Row) -> bool:
    values = [cell for cell in line if cell.first]
    amounts = sum(is_amount(cell.spans[0].text) for cell in values)
    return amounts > 0 and (line[0].first == 0 or amounts == len(values))


def _is_body(lines: Sequence[Row]) -> bool:
    return len(lines) > 1 and sum(len(line) > 1 and not line[0].first for line in lines) > 1


def _baseline(row: Row) -> float:
    return max(cell.spans[-1].y for cell in row)


def _is_ruled_off(above: Row, line: Row, rules: Sequence[Rule]) -> bool:
    top, span = _baseline(above), line[0].spans[0]
    left, right = min(above[0].spans[0].left, span.left), line[-1].spans[0].right
    return any(
        top < rule.at < span.y - span.size / 2 and rule.start < left + 3 and rule.end > right - 3
        for rule in rules
    )


def _continues(row: Row, line: Row, following: Row, rights: dict[int, float]) -> bool:
    span = line[0].spans[0]
    step = (span.y - _baseline(row)) / span.size
    above = {cell.first: cell.spans[-1] for cell in row}
    shared = [cell for cell in line if cell.first in above]
    if step > 1.75 or any(
        c.first and is_figure(above[c.first].text) and is_figure(c.text) for c in shared
    ):
        return False
    if not shared:  # cells of different heights, centred on one another
        return step < 0.85 or (line[0].first > 0 and len(row) == 1 and step < 1.3)
    if line[0].first > 0:
        return not any(is_figure(cell.text) for cell in shared)
    if 0 not in above:
        return step < 0.85
    wraps = _wraps(above[0], span, rights.get(0, span.right))
    if len(row) == 1:
        return wraps
    if span.y - above[0].y < span.size * 1.5 and step < 0.85:
        return True
    if has_amounts(line) or span.bold != above[0].bold:
        return False
    # A label may as well begin the next row, whose figures stand on its last line.
    leads_on = following and following[0].first == 0 and following[0].text[:1].islower()
    begins_small = span.text[:1].islower() or span.text[:1] == "("
    return wraps and (
        begins_small
        or above[0].text.endswith(_LINKING)
        or (len(line) == 1 and not following)
        or (
            len(line) == 1
            and not leads_on
            and span.left > above[0].left + 1
            and following[0].spans[0].left < span.left - 1
        )
    )


def _wraps(above: Span, span: Span, margin: float) -> bool:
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
