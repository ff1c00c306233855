"""Tables laid out for print, as in company filings, made into one cell for each figure.

They have columns that only make space, "$" and ")" in cells of their own, and no marked header.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from documents.blocks import SPANNED, Item, Table
from models.evidence import CELL_SEPARATOR

_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹₩])"
_OPENING = re.compile(rf"{_CURRENCY} ?\(?|\( ?{_CURRENCY}?")
_CLOSING = re.compile(r"\) ?%?|% ?\)?")
_AMOUNT = re.compile(
    rf"[(\s]*[+−–-]?{_CURRENCY}?[(\s]*(?:[+−–-]?\.?\d[\d,.\s]*|[—–-]+\s*)(?:[%)x*⁽⁾⁰¹²³⁴-⁹]\s*)*"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?(?:⁽.{1,3}⁾|\*))?")
_IN_BRACKETS = re.compile(r"\([^\W\d].*\)|\([$€£].*[a-z].*\)")
_PERIOD = re.compile(r"\d|\b(?:end(?:ed|ing)|years?|as (?:of|at))\b", re.IGNORECASE)
_ITEM_SIGN = re.compile(r"[•●▪◦·*–-]|(\(?\w{1,3}[.)])")
_PERIOD_OR_UNIT = re.compile(rf"(?:19|20)\d\d|{_CURRENCY}|%")
_BLANK = " \t\n\xa0\u200b\ufeff"
_TALLEST_HEADER = 6
_LONGEST_AMOUNT = 40

Rows = list[list[str]]


def typeset_table(rows: Rows, marked_header: int = 0, caption: str = "") -> Table:
    """For rows whose cells stand under their columns."""
    header = [row for row in map(_trimmed, rows[:marked_header]) if any(row)]
    named = {at for row in header[-1:] for at, cell in enumerate(row) if cell}
    body = [_with_signs(row, named) for row in map(_trimmed, rows[marked_header:]) if any(row)]
    rows = _without_spacers(header + body)
    length = len(header) or _header_length(rows)
    # Markdown can mark only one row as the header, and the years often stand in the next.
    if any(map(_names_periods_or_units, rows[length : _header_length(rows)])):
        length = _header_length(rows)
    units = [row for row in rows[:length] if _is_unit_line(row)]
    header = [row for row in rows[:length] if not _is_unit_line(row)]
    return Table(header, rows[length:], _lines(caption, *(" ".join(r).strip() for r in units)))


def ragged_table(rows: Rows) -> Table:
    """For rows that have lost their empty cells, so that only their lengths tell the columns."""
    if len(set(map(len, rows))) == 1:
        return typeset_table(rows)
    rows = [list(filter(None, _with_signs(list(filter(None, _trimmed(r))), set()))) for r in rows]
    rows = list(filter(None, rows))
    top = list(takewhile(lambda row: not _has_amount(row, start=len(row) == 1), rows))
    if len(top) == len(rows) or sum(len(row) > 1 for row in top) > _TALLEST_HEADER:
        return Table([], rows)
    while top and len(top[-1]) == 1 and not _is_period_or_unit(top[-1]):
        top.pop()  # it names the first group of rows
    body = rows[len(top) :]
    width = _width(top, body)
    placed = [(row, _spread(row, width)) for row in top]
    caption = _lines(*(CELL_SEPARATOR.join(row) for row, spread in placed if not spread))
    header = [spread for _, spread in placed if spread]
    return Table(header, [_placed(row, width) for row in body] if header else body, caption)


def items_of(rows: Rows) -> list[Item]:
    """The list, if the table is only a word processor's way to indent one."""
    items = []
    for row in filter(any, map(_trimmed, rows)):
        cells = list(filter(None, row))
        if len(cells) != 2 or _is_amount(cells[1]) or not (sign := _ITEM_SIGN.fullmatch(cells[0])):
            return []
        items.append(Item(cells[1], sign[1] or ""))
    return items


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _trimmed(row: list[str]) -> list[str]:
    return [cell if cell is SPANNED else cell.strip(_BLANK) for cell in row]


def _is_amount(cell: str) -> bool:
    return len(cell) <= _LONGEST_AMOUNT and bool(_AMOUNT.fullmatch(cell))


def _has_amount(row: list[str], start: int = 1) -> bool:
    return any(_is_amount(cell) and not _YEAR.fullmatch(cell) for cell in row[start:])


def _is_unit_line(row: list[str]) -> bool:
    cells = list(filter(None, row))
    return len(cells) == 1 and bool(_IN_BRACKETS.fullmatch(cells[0]))


def _is_period_or_unit(row: list[str]) -> bool:
    return _is_unit_line(row) or bool(re.search(r"\b(?:19|20)\d\d$", row[0]) and len(row[0]) < 20)


def _names_periods_or_units(row: list[str]) -> bool:
    return _is_unit_line(row) or any(_PERIOD_OR_UNIT.search(cell) for cell in row[1:])


def _with_signs(row: list[str], named_columns: set[int]) -> list[str]:
    """Each figure joined to the signs beside it, in a cell that spans the places of all."""
    last = None
    for at, cell in enumerate(row):
        if not cell:
            continue
        if cell[0] in "($" and _is_amount(cell):
            cell = row[at] = re.sub(r"(?<=[($])\s+|\s+(?=[)%])", "", cell)
        before = "" if last is None else row[last]
        opens = len(before) < 7 and _OPENING.fullmatch(before) and _is_amount(cell)
        closes = len(cell) < 4 and _CLOSING.fullmatch(cell) and at not in named_columns
        if last is not None and (
            (opens and not {at, last} <= named_columns)
            or (closes and _is_amount(before) and not _YEAR.fullmatch(before))
        ):
            row[last : at + 1] = [before + cell, *[SPANNED] * (at - last)]
        else:
            last = at
    return row


def _without_spacers(rows: Rows) -> Rows:
    """Joins columns that no row fills both of, if one is empty or a cell spans the two."""
    filled: list[set[int]] = [set() for _ in range(max(map(len, rows), default=0))]
    spanned: set[int] = set()
    for number, row in enumerate(rows):
        is_title, owner = not any(row[1:]), ""
        for at, cell in enumerate(row):
            if cell is not SPANNED:
                owner = cell
            if cell:
                filled[at].add(number)
            elif cell is SPANNED and owner and not is_title:
                spanned.add(at)
    starts: list[int] = []
    group: set[int] = set()
    for at, column in enumerate(filled):
        if starts and (not column or not group or (at in spanned and group.isdisjoint(column))):
            group |= column
        else:
            starts.append(at)
            group = set(column)
    if len(starts) == len(filled):
        return rows
    spans = list(zip(starts, [*starts[1:], len(filled)], strict=True))
    return [list(_joined(row, spans)) for row in rows]


def _joined(row: list[str], spans: list[tuple[int, int]]) -> Iterator[str]:
    for start, end in spans:
        if start >= len(row):
            return
        yield next(filter(None, row[start:end]), row[start])


def _header_length(rows: Rows) -> int:
    if len(rows) < 2 or _has_amount(rows[0]):
        return 0
    top = list(takewhile(lambda row: not _has_amount(row), rows[: _TALLEST_HEADER + 1]))
    if len(top) > min(_TALLEST_HEADER, len(rows) - 1):
        # Two columns of words with no header are names and their values.
        return int(len(rows[0]) > 2 or not rows[0][0])
    length = 0
    for above, row in zip([[""], *top], top, strict=False):
        is_open = not above[0] or not any(above[1:]) or any(cell is SPANNED for cell in above)
        if not (is_open or not row[0] or _is_unit_line(row)):
            break
        length += 1
    while length and not any(top[length - 1][1:]) and not _is_unit_line(top[length - 1]):
        length -= 1
    is_pairs = len(rows[0]) == 2 and rows[0][0] and not all(map(_has_amount, rows[length:][:2]))
    return 0 if is_pairs and not _YEAR.search(rows[0][1]) else length


def _width(top: Rows, body: Rows) -> int:
    """That of the rows which fit the widest row of the header, or else of the widest."""
    lengths = Counter(len(row) + _is_amount(row[0]) * (not _YEAR.fullmatch(row[0])) for row in body)
    named = max(map(len, top), default=0)
    fitting = [length for length in (named + 1, named) if length > 1 and lengths[length]]
    commonest = max(
        (length for length in lengths if length > 1), key=lengths.__getitem__, default=2
    )
    return fitting[0] if fitting and commonest <= fitting[0] else max(lengths)


def _spread(row: list[str], width: int) -> list[str]:
    """A row of the header over the columns of figures. Empty if it divides them unevenly."""
    # A lone cell may be the first words of just one column's name.
    if _is_unit_line(row) or (len(row) == 1 and width > 2 and not _PERIOD.search(row[0])):
        return []
    has_stub = len(row) == width or _IN_BRACKETS.fullmatch(row[0])
    stub, names = (row[0], row[1:]) if has_stub else ("", row)
    if not names or width < 2 or (width - 1) % len(names):
        return []
    rest = [SPANNED] * ((width - 1) // len(names) - 1)
    return [stub, *(cell for name in names for cell in (name, *rest))]


def _placed(row: list[str], width: int) -> list[str]:
    """A row whose columns cannot be told is kept as one cell, so no figure gets a wrong name."""
    if len(row) == width - 1 and _has_amount(row[:1], start=0):
        return ["", *row]  # a total, which has no name
    return row if len(row) == width else [CELL_SEPARATOR.join(row)]
