"""Finds the tables on a sheet or in a CSV file, below and beside each other, and their titles.

It looks no further ahead than a sample, since a sheet can be very long.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, takewhile

from documents.blocks import SPANNED, ContentBlock, Heading, Paragraph, Table
from documents.tables.cells import SAMPLE_ROWS
from documents.tables.headers import (
    MOST_HEADER_ROWS,
    could_be_names,
    header_of,
    is_emphasised,
    kind_of,
    stands_over_values,
)

Row = list[str]  # an empty one is a gap

_MOST_TITLE_ROWS = 8
_MOST_SIDE_BY_SIDE = 12


def sheet_blocks(rows: Iterable[Row]) -> Iterator[ContentBlock]:
    return _Layout(rows, may_divide=True).blocks()


class _Layout:
    def __init__(self, rows: Iterable[Row], *, may_divide: bool) -> None:
        self._rows = _with_single_gaps(rows)
        self._ahead: deque[Row] = deque()
        self._may_divide = may_divide

    def blocks(self) -> Iterator[ContentBlock]:
        while sample := self._peek(SAMPLE_ROWS):
            if not sample[0]:
                self._skip(1)
                continue
            start = next((at for at, row in enumerate(sample) if _filled(row) > 1), len(sample))
            if start and start < len(sample) and _names_columns(sample[start - 1], sample[start]):
                start -= 1
            band = list(takewhile(bool, sample))
            if start == len(band) == len(sample) > 2:
                yield from self._table()  # of one column
            elif start:
                yield from _titles(sample[:start])
                self._skip(start)
            elif self._may_divide and (cuts := _cuts(band)):
                yield from self._side_by_side(cuts)
            elif notes := _notes_on_top(band):
                yield from (Paragraph(" ".join(filter(None, row))) for row in band[:notes])
                self._skip(notes)
            else:
                yield from self._table()

    def _peek(self, count: int) -> list[Row]:
        self._ahead.extend(islice(self._rows, max(count - len(self._ahead), 0)))
        return list(islice(self._ahead, count))

    def _skip(self, count: int) -> None:
        for _ in range(count):
            self._ahead.popleft()

    def _table(self) -> Iterator[ContentBlock]:
        band = list(takewhile(bool, self._peek(SAMPLE_ROWS)))
        header = header_of(band)
        margin, width = min(map(_indent, band)), max(map(len, band))
        self._skip(len(header))
        body = self._body(band[len(header) - 1] if header else band[0], margin, width)
        yield Table([row[margin:] for row in header], body)
        deque(body, maxlen=0)  # whoever took the table may not have wanted its rows

    def _body(self, names: Row, margin: int, width: int) -> Iterator[Row]:
        last: Row = []  # the last row of data
        while self._ahead or self._peek(1):
            row = self._ahead[0]
            is_data = _filled(row) > 1
            if (not is_data or is_emphasised(row)) and self._ends(names, last, margin, width):
                return
            self._skip(1)
            if row:
                last = row if is_data else last
                yield row if any(row[:margin]) else row[margin:]

    def _ends(self, names: Row, last: Row, margin: int, width: int) -> bool:
        """Whether what comes next is another table, or its title, or notes at the end."""
        ahead = self._peek(_MOST_TITLE_ROWS + MOST_HEADER_ROWS)
        start = next(
            (at for at, row in enumerate(ahead[:_MOST_TITLE_ROWS]) if _filled(row) > 1), -1
        )
        after_gap = not ahead[0]
        if start < 0:
            return after_gap and width - margin > 1
        if not after_gap and not all(ahead[:start]):
            return False  # these lines are the table's own, and the gap decides
        row, *below = takewhile(bool, ahead[start:])
        if row == names and not any(ahead[:start]):
            return after_gap
        if after_gap and (_indent(row) < margin or len(row) > width) and below:
            return True
        if not (last and could_be_names(row)):
            return after_gap and not last and any(ahead[:start]) and could_be_names(row)
        replaces_values = stands_over_values(row, last)
        if not below:
            return after_gap and replaces_values and is_emphasised(row)
        stands_out = is_emphasised(row) and not is_emphasised(last)
        heads_values = any(stands_over_values(row, each) for each in below[:2])
        if not after_gap:
            return replaces_values and heads_values and (stands_out or start > 0)
        same_columns = (_indent(row), len(row)) == (_indent(names), len(names))
        is_full = all(row[_indent(row) :]) and all(len(each) <= len(row) for each in below)
        has_values = any(kind_of(cell) in ("figure", "date") for cell in last)
        return (
            replaces_values
            or row == names
            or (stands_out and (heads_values or not has_values))
            or (not same_columns and is_full and (heads_values or len(below) > 1))
            or (heads_values and not has_values)
        )

    def _side_by_side(self, cuts: list[int]) -> Iterator[ContentBlock]:
        """The leftmost table is passed on as it comes, and the others wait for their turn."""
        others: list[list[Row]] = [[] for _ in cuts]

        def leftmost() -> Iterator[Row]:
            while (ahead := self._peek(1)) and ahead[0]:
                self._skip(1)
                for rows, (start, end) in zip(others, pairwise([*cuts, None]), strict=True):
                    if (part := ahead[0][start:end]) or (rows and rows[-1]):
                        rows.append(part)
                yield ahead[0][: cuts[0]]

        for rows in [leftmost(), *others]:
            yield from _Layout(rows, may_divide=False).blocks()


def _with_single_gaps(rows: Iterable[Row]) -> Iterator[Row]:
    """Rows without their empty last cells, and one empty row for each run of them."""
    after_gap = True
    for row in rows:
        if any(row):
            end = len(row)
            while not row[end - 1] and row[end - 1] is not SPANNED:
                end -= 1
            yield row[:end]
        elif not after_gap:
            yield []
        after_gap = not any(row)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _indent(row: Row) -> int:
    return next(at for at, cell in enumerate(row) if cell)


def _names_columns(line: Row, below: Row) -> bool:
    """Whether a lone cell is part of the header: a title would start where its table does."""
    if not line or _indent(line) <= _indent(below) or len(line) > len(below):
        return False
    return line[-1] is SPANNED or (len(line) == len(below) and not could_be_names(below))


def _notes_on_top(band: list[Row]) -> int:
    """How many rows, such as "Client: | Acme", stand right above a much fuller header."""
    for at, (row, below) in enumerate(pairwise(band[1 : _MOST_TITLE_ROWS + 1]), 1):
        is_fuller = max(map(_filled, band[:at])) < 0.7 * _filled(row)
        if is_fuller and could_be_names(row) and stands_over_values(row, below):
            return next(top for top in range(at + 1) if _heads(band[top:], at - top))
    return 0


def _heads(rows: list[Row], place: int) -> bool:
    """Whether the header of these rows takes in the one at `place`."""
    upper, names = rows[:place], rows[place]
    if any(row[_indent(row)].endswith(":") for row in upper):
        return False
    if is_emphasised(names) and not all(is_emphasised(row) or _has_spans(row) for row in upper):
        return False
    return not place or len(header_of(rows)) > place


def _has_spans(row: Row) -> bool:
    return any(cell is SPANNED for cell in row)


def _titles(lines: list[Row]) -> Iterator[ContentBlock]:
    """A line that stands apart is a heading. Those on top of a table will become its caption."""
    for at, line in enumerate(lines):
        if line:
            text = line[_indent(line)]
            stands_apart = at == 0 and lines[1:2] == [[]] and not text.endswith((".", ":"))
            yield Heading(text) if stands_apart else Paragraph(text)


def _cuts(band: list[Row]) -> list[int]:
    """The columns at which other tables begin. An empty column may be a mere spacer."""
    used = sorted({at for row in band for at, cell in enumerate(row) if cell or cell is SPANNED})
    starts = [used[0], *(right for left, right in pairwise(used) if right > left + 1)]
    if len(starts) > _MOST_SIDE_BY_SIDE:
        return []
    parts = [[row[start:end] for row in band] for start, end in pairwise([*starts, None])]
    return [
        start
        for start, (left, right) in zip(starts[1:], pairwise(parts), strict=True)
        if _are_separate(left, right)
    ]


def _are_separate(left: list[Row], right: list[Row]) -> bool:
    """Whether each has rows of its own, with their own labels."""
    ours, theirs = ([row for row in rows if _filled(row) > 1] for rows in (left, right))
    if len(ours) < 2 or len(theirs) < 2:
        return False
    if ours[0][0] and ours[0][0] == theirs[0][0] and kind_of(theirs[-1][0]) != "figure":
        return True
    if any(kind_of(row[0]) == "figure" for row in theirs[1:]):
        return False
    both_have_figures = all(
        any(kind_of(cell) == "figure" for cell in rows[-1][1:]) for rows in (ours, theirs)
    )
    stand_out = is_emphasised(theirs[0]) and len(ours) != len(theirs)
    return both_have_figures or stand_out or len(theirs) > len(ours)
