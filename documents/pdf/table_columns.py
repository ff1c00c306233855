"""Where the columns of an unruled table are, and which of them each cell is in."""

from collections.abc import Sequence
from itertools import pairwise

from documents.pdf.cells import LaidOutCell, Row
from documents.pdf.figures import amounts_in, is_amount, is_figure
from documents.pdf.spans import Line, PdfSpan, Rule, Word, as_one

Column = tuple[float, float]  # its left and right edge


def columns_of(lines: Sequence[Line]) -> list[Column]:
    """Fuller lines are trusted first, so that words over several columns join none of them."""
    columns: list[Column] = []
    full = [(amounts_in(line), line) for line in lines if len(line) > 1]
    full.sort(key=lambda each: (-each[0], -len(each[1])))
    is_of_figures = sum(amounts > 0 for amounts, _ in full) * 3 > len(full)
    for amounts, line in full:
        for span in line:
            hits = _overlapped(span, columns)
            if is_of_figures and not amounts and not _names_an_empty_column(span, line, columns):
                continue
            if not hits:
                columns = sorted([*columns, (span.left, span.right)])
            elif len(hits) == 1:
                left, right = columns[hits[0]]
                if not any(s is not span and s.left < right and s.right > left for s in line):
                    columns[hits[0]] = (min(left, span.left), max(right, span.right))
    return _without_half_columns(columns, lines)


def line_as_row(line: Line, columns: Sequence[Column]) -> Row:
    row: Row = []
    for whole in line:
        for span in _cut_at_columns(whole, columns):
            hits = _overlapped(span, columns) or [_beside(span, columns)]
            if len(hits) > 1 and is_figure(span.text):
                hits = hits[-1:]
            if row and hits[0] <= row[-1].last < hits[-1]:
                hits = [row[-1].last + 1, hits[-1]]
            if row and hits[0] <= row[-1].last:
                row[-1].spans = [as_one([*row[-1].spans, span])]
            else:
                row.append(LaidOutCell(hits[0], hits[-1], [span]))
    return row


def widen(row: Row, below: Row, columns: Sequence[Column], rules: Sequence[Rule]) -> None:
    """Puts each name in a line of the header over all the columns that it stands for."""
    for at, cell in enumerate(row):
        span = cell.spans[0]
        if cell.last == 0:
            continue
        low = row[at - 1].last + 1 if at else 1
        high = row[at + 1].first - 1 if at + 1 < len(row) else len(columns) - 1
        ruled = _ruled_under(span, columns, rules)
        if ruled and low <= ruled[0] and ruled[-1] <= high:
            cell.first, cell.last = ruled[0], ruled[-1]
        elif below and not any(_is_wrapped_into(cell, other) for other in below):
            cell.first, cell.last = _centred_over(cell, below, columns, range(low, high + 1))


def _overlapped(span: PdfSpan | Word, columns: Sequence[Column]) -> list[int]:
    start, end = span.left, span.right
    return [at for at, (left, right) in enumerate(columns) if start < right and end > left]


def _beside(span: PdfSpan, columns: Sequence[Column]) -> int:
    """Figures keep to the right of their cells, so a gap is mostly that of the next column."""
    gaps = [max(left - span.right, (span.left - right) * 6) for left, right in columns]
    return gaps.index(min(gaps))


def _names_an_empty_column(span: PdfSpan, line: Line, columns: Sequence[Column]) -> bool:
    if _overlapped(span, columns):
        return False
    if span.left > columns[-1][1] or span.right < columns[0][0]:
        return True
    following = [column for column in columns if column[0] >= span.right][:1]
    return any(_overlapped(other, following) for other in line)


def _without_half_columns(columns: list[Column], lines: Sequence[Line]) -> list[Column]:
    """Close neighbours that no line uses both of are one column, aligned in two ways."""
    for at in reversed(range(1, len(columns))):
        (left, inner_left), (inner_right, right) = pair = columns[at - 1 : at + 1]
        if inner_right - inner_left < lines[0][0].size * 2.5 and not any(
            {(0,), (1,)} <= {tuple(_overlapped(span, pair)) for span in line} for line in lines
        ):
            columns[at - 1 : at + 1] = [(left, right)]
    return columns


def _cut_at_columns(span: PdfSpan, columns: Sequence[Column]) -> list[PdfSpan]:
    """Cells of neighbouring columns may stand hardly further apart than words do."""
    if len(span.words) < 2 or len(_overlapped(span, columns)) < 2:
        return [span]
    if _names_each_column(span, columns):
        return [span.part([word]) for word in span.words]
    parts = [[span.words[0]]]
    for before, word in pairwise(span.words):
        is_wide = word.left - before.right > span.size * 0.45
        if is_wide or (is_amount(word.text) and is_figure(before.text)):
            edge = _overlapped(before, columns) or [len(columns)]
            if any(
                home > edge[-1]
                for home in _overlapped(Word("", word.left, span.right), columns)[:1]
            ):
                parts.append([])
        parts[-1].append(word)
    return [span.part(words) for words in parts]


def _names_each_column(span: PdfSpan, columns: Sequence[Column]) -> bool:
    """Whether each word lines up with a column of its own, as names that fill their cells do."""
    under = [columns[at] for at in _overlapped(span, columns)]
    if len(under) != len(span.words) or len(under) < 3:  # two may line up by chance
        return False
    offsets = [(w.left - c[0], w.right - c[1]) for w, c in zip(span.words, under, strict=True)]
    return any(
        all(abs(left * share + right * (1 - share)) < span.size * 0.3 for left, right in offsets)
        for share in (0, 0.5, 1)  # flush right, centred, flush left
    )


def _ruled_under(span: PdfSpan, columns: Sequence[Column], rules: Sequence[Rule]) -> list[int]:
    for at, start, end in rules:
        if 0 < at - span.y < span.size and start < span.middle < end:
            return [
                n for n, (left, right) in enumerate(columns) if start < (left + right) / 2 < end
            ]
    return []


def _is_wrapped_into(cell: LaidOutCell, below: LaidOutCell) -> bool:
    """Whether the two are lines of one name. A year is a whole name."""
    span, other = cell.spans[0], below.spans[0]
    offsets = (span.left - other.left, span.middle - other.middle, span.right - other.right)
    is_whole = is_figure(other.text) and len(span.words) > 2
    return cell.first == cell.last and min(map(abs, offsets)) < 2.5 and not is_whole


def _centred_over(
    cell: LaidOutCell, below: Row, columns: Sequence[Column], free: range
) -> tuple[int, int]:
    """The widest run of columns, or of the names below, in whose middle the cell stands."""
    span = cell.spans[0]
    named = [(c.first, c.last, c.spans[0].left, c.spans[0].right) for c in below]
    runs = [
        (first, last)
        for parts in (named, [(at, at, *column) for at, column in enumerate(columns)])
        for first, _, left, _ in parts
        for _, last, _, right in parts
        if first in free and last in free and first <= cell.last and last >= cell.first
        if abs((left + right) / 2 - span.middle) < span.size * 1.8
    ]
    return max(runs, key=lambda run: run[1] - run[0], default=(cell.first, cell.last))
