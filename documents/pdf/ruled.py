"""A table whose cells are drawn."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

from documents.pdf.aligned import aligned_table
from documents.pdf.cells import LaidOutCell, LaidOutTable, Row
from documents.pdf.figures import as_cells, is_amount, is_figure
from documents.pdf.rows import body_rows, has_amounts, header_rows, merged_row
from documents.pdf.spans import Line, PdfSpan, Rule, Rules, as_one

SAME_RULE = 4.5  # points; no cell is narrower
_MOST_HEADER_ROWS = 4

_Band = list[Row]  # the lines between two rules


def ruled_table(
    lines: list[Line], grid: Rules, xs: list[float], ys: list[float]
) -> LaidOutTable | None:
    """None for a chart, or for a frame around text."""
    printed = [_placed(line, grid.vertical, xs) for line in lines]
    has_signs_apart = any(c.text == "$" for row in printed[1:] if has_amounts(row) for c in row)
    crowded = sum(any(map(_holds_several, row)) for row in printed)
    if has_signs_apart or crowded > max(len(printed) * 0.4, 1):
        return aligned_table([as_cells(line) for line in lines], grid.horizontal)
    for cell in (cell for row in printed for cell in row):
        cell.spans = [as_one(cell.spans)]
    bands = _bands(printed, grid.horizontal, ys)
    above, below = _take_notes(bands, 0, len(xs) - 2), _take_notes(bands, -1, len(xs) - 2)
    count = _header_length(bands)
    header = header_rows([merged_row(band) for band in bands[:count]])
    rows = [row for band in bands[count:] for row in _rows(band, len(bands) == count + 1)]
    every = header + rows
    used = sorted({cell.first for row in every for cell in row})
    if (
        sum(len(row) > 1 for row in every) < 2
        or sum(map(len, every)) < len(every) * len(used) * 0.3
    ):
        return None
    for cell in (cell for row in every for cell in row):
        cell.first, cell.last = used.index(cell.first), bisect(used, cell.last) - 1
    return LaidOutTable(header, rows, above, below)


def _is_drawn(rules: Sequence[Rule], at: float, along: float) -> bool:
    return any(abs(r.at - at) <= SAME_RULE and r.start - 1 < along < r.end + 1 for r in rules)


def _placed(line: Line, vertical: Sequence[Rule], xs: list[float]) -> Row:
    y = line[0].centre_y
    drawn = [rule for rule in vertical if rule.start - 1 < y < rule.end + 1]
    walls = [0, *(n for n in range(1, len(xs) - 1) if _is_drawn(drawn, xs[n], y)), len(xs) - 1]
    places = [xs[n] for n in walls[1:-1]]
    between: dict[int, Line] = defaultdict(list)
    for span in line:
        for at, words in groupby(span.words, lambda w: bisect(places, (w.left + w.right) / 2)):
            part = list(words)
            between[at].append(span if len(part) == len(span.words) else span.part(part))
    row = []
    for at in sorted(between):
        first, last, spans = walls[at], walls[at + 1] - 1, as_cells(between[at])
        columns = [min(max(bisect(xs, span.middle) - 1, first), last) for span in spans]
        if len(set(columns)) == len(spans) > 1:  # columns that are ruled only in the header
            row += [LaidOutCell(n, n, [span]) for n, span in zip(columns, spans, strict=True)]
        else:
            row.append(LaidOutCell(first, last, spans))
    return row


def _holds_several(cell: LaidOutCell) -> bool:
    """Whether columns that no rule divides stand inside it."""
    amounts = [is_amount(span.text) for span in cell.spans[-2:]]
    return len(amounts) > 1 and amounts[1] and (amounts[0] or cell.first == 0)


def _bands(printed: list[Row], horizontal: Sequence[Rule], ys: list[float]) -> list[_Band]:
    """Words in a cell that spans several bands go to the first of them."""
    bands: dict[int, _Band] = defaultdict(list)
    used = sorted({bisect(ys, row[0].spans[0].centre_y) for row in printed})
    by_place = [[rule for rule in horizontal if abs(rule.at - y) <= SAME_RULE] for y in ys]
    last_line: dict[tuple[int, int], float] = {}
    for row in printed:
        parts: dict[int, Row] = defaultdict(list)
        for cell in row:
            span = cell.spans[0]
            band = top = min(max(bisect(ys, span.centre_y), 1), len(ys) - 1)
            while top > 1 and not _is_drawn(by_place[top - 1], ys[top - 1], span.middle):
                top -= 1
            is_one_text = span.y - last_line.get((top, cell.first), span.y) < span.size * 1.35
            if top < band and is_one_text and not is_figure(span.text):
                band = next((each for each in used if each >= top), band)
            last_line[top, cell.first] = span.y
            parts[band].append(cell)
        for band, cells in parts.items():
            bands[band].append(cells)
    return [bands[band] for band in sorted(bands)]


def _take_notes(bands: list[_Band], end: int, last: int) -> list[PdfSpan]:
    """Removes from one end the bands that are a single cell across the whole table."""
    spans: list[PdfSpan] = []
    while len(bands) > 2 and all((row[0].first, row[0].last) == (0, last) for row in bands[end]):
        spans += [row[0].spans[0] for row in bands.pop(end)]
    return sorted(spans, key=lambda span: span.y)


def _header_length(bands: list[_Band]) -> int:
    rows = [merged_row(band) for band in bands[: _MOST_HEADER_ROWS + 2]]
    is_body = [has_amounts(row) and not row[0].first for row in rows]
    has_only_amounts = all(is_amount(cell.text) for cell in rows[0][1:])
    if sum(has_amounts(line) and not line[0].first for line in bands[0]) > 1 or (
        is_body[0] and has_only_amounts and not rows[0][-1].spans[0].bold
    ):
        return 0
    count = 1
    while count < min(len(bands) - 1, _MOST_HEADER_ROWS) and not is_body[count]:
        above, row = rows[count - 1 : count + 1]
        divides = any(sum(a.first <= c.first <= a.last for c in row) > 1 for a in above)
        if not divides and not (len(row) > len(above) and any(is_body)):
            break
        count += 1
    return count


def _rows(band: _Band, is_whole_body: bool) -> list[Row]:
    """A band is one row, unless rows of figures follow one another in it with no rule."""
    labelled = (row for row in band if not row[0].first)
    figures = filter(None, ({c.first for c in row[1:] if is_figure(c.text)} for row in labelled))
    repeats = sum(bool(a & b) for a, b in pairwise(figures))
    is_wrapped = band[-1][0].text[:1].islower()
    if repeats > is_wrapped or (is_whole_body and len(band) > 3):
        return body_rows(band)
    return [merged_row(band)]
