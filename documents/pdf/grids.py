"""Tables whose cells are drawn."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from documents.pdf.aligned import aligned_table
from documents.pdf.cells import Cell, LaidOutTable, Row
from documents.pdf.figures import as_cells, is_amount, is_figure
from documents.pdf.rows import body_rows, has_amounts, header_rows, merged
from documents.pdf.spans import Line, Rule, Rules, Span, as_one

_NEAR = 3.0
_MOST_RULES = 600


def take_grids(lines: list[Line], rules: Rules) -> tuple[list[Line], list[LaidOutTable]]:
    """The lines that are in no drawn table, and the tables."""
    tables = []
    for grid in _grids(rules):
        every = [(r.start, r.at, r.end, r.at) for r in grid.horizontal]
        every += [(r.at, r.start, r.at, r.end) for r in grid.vertical]
        lefts, tops, rights, bottoms = zip(*every, strict=True)
        left, top, right, bottom = min(lefts), min(tops), max(rights), max(bottoms)
        inside, outside = [], []
        for line in lines:
            within = [s for s in line if left < s.middle < right and top < _centre(s) < bottom]
            inside += [within] if within else []
            others = [s for s in line if not any(s is each for each in within)]
            outside += [others] if others else []
        xs = _distinct([left, right, *(rule.at for rule in grid.vertical)])
        ys = _distinct([top, bottom, *(rule.at for rule in grid.horizontal)])
        if len(xs) > 2 and len(ys) > 2 and (table := _table(inside, grid, xs, ys)):
            tables.append(table)
            lines = outside
    return lines, tables


def _grids(rules: Rules) -> Iterator[Rules]:
    """The sets of rules that touch one another, small ones first."""
    if max(map(len, rules)) > _MOST_RULES:
        return
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for down in rules.vertical:
        across = {
            rule
            for rule in rules.horizontal
            if rule.start - _NEAR < down.at < rule.end + _NEAR
            and down.start - _NEAR < rule.at < down.end + _NEAR
        }
        downs = [down]
        for group in [group for group in groups if group[0] & across]:
            groups.remove(group)
            across, downs = across | group[0], downs + group[1]
        if across:
            groups.append((across, downs))
    for across, downs in groups:
        yield Rules(sorted(across), sorted(downs))


def _centre(span: Span) -> float:
    return span.y - span.size * 0.3


def _distinct(places: list[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > _NEAR * 1.5:
            kept.append(place)
    return kept


def _is_drawn(rules: Sequence[Rule], at: float, along: float) -> bool:
    return any(abs(r.at - at) <= _NEAR * 1.5 and r.start - 1 < along < r.end + 1 for r in rules)


def _table(lines: list[Line], grid: Rules, xs: list[float], ys: list[float]) -> LaidOutTable | None:
    if len(lines) < 2:
        return None
    printed = [_placed(line, grid.vertical, xs) for line in lines]
    if _has_undrawn_columns(printed):
        return aligned_table([as_cells(line) for line in lines], grid.horizontal)
    bands = _bands(printed, grid.horizontal, xs, ys)
    above, below = _take_notes(bands, 0, len(xs) - 2), _take_notes(bands, -1, len(xs) - 2)
    count = _header_length(bands)
    header = (
        header_rows([merged(band) for band in bands[:count]])
        if count > 1
        else [merged(band) for band in bands[:count]]
    )
    rows = [row for band in bands[count:] for row in _rows(band, len(bands) - count)]
    filled = sum(map(len, header + rows))
    used = sorted({cell.first for row in header + rows for cell in row})
    if (
        sum(len(row) > 1 for row in header + rows) < 2
        or filled < len(header + rows) * len(used) * 0.3
    ):
        return None  # a chart, or a frame around text
    for cell in (cell for row in header + rows for cell in row):
        cell.first, cell.last = used.index(cell.first), bisect(used, cell.last) - 1
    return LaidOutTable(header, rows, above, below)


def _placed(line: Line, vertical: Sequence[Rule], xs: list[float]) -> Row:
    y = _centre(line[0])
    walls = [0, *(n for n in range(1, len(xs) - 1) if _is_drawn(vertical, xs[n], y)), len(xs) - 1]
    places = [xs[n] for n in walls[1:-1]]
    rooms: dict[int, Line] = defaultdict(list)
    for span in line:
        for room, words in groupby(span.words, lambda w: bisect(places, (w.left + w.right) / 2)):
            part = list(words)
            rooms[room].append(span if len(part) == len(span.words) else span.part(part))
    row = []
    for room, spans in sorted(rooms.items()):
        first, last, spans = walls[room], walls[room + 1] - 1, as_cells(spans)
        homes = [min(max(bisect(xs, span.middle) - 1, first), last) for span in spans]
        if len(set(homes)) == len(spans) > 1:  # columns that are ruled only in the header
            row += [Cell(home, home, [span]) for home, span in zip(homes, spans, strict=True)]
        else:
            row.append(Cell(first, last, spans))
    return row


def _has_undrawn_columns(printed: list[Row]) -> bool:
    crowded = [
        row
        for row in printed
        if any(
            len(c.spans) > 1
            and is_amount(c.spans[-1].text)
            and (c.first == 0 or is_amount(c.spans[-2].text))
            for c in row
        )
    ]
    for cell in (cell for row in printed for cell in row):
        cell.spans = [as_one(cell.spans)]
    return len(crowded) > max(len(printed) * 0.4, 1)


def _bands(
    printed: list[Row], horizontal: Sequence[Rule], xs: list[float], ys: list[float]
) -> list[list[Row]]:
    """The lines between each two rules. A cell of several rows goes to the first of them."""
    bands: dict[int, list[Row]] = defaultdict(list)
    starts: dict[tuple[int, int], int] = {}
    drawn = {bisect(ys, _centre(row[0].spans[0])) for row in printed}
    for row in printed:
        parts: dict[int, Row] = defaultdict(list)
        for cell in row:
            span = cell.spans[0]
            band = top = min(max(bisect(ys, _centre(span)), 1), len(ys) - 1)
            while top > 1 and not _is_drawn(horizontal, ys[top - 1], span.middle):
                top -= 1
            stands_alone = is_figure(span.text) or band - top > 12
            if (
                top < band
                and not stands_alone
                and _is_one_cell(cell, starts.get((top, cell.first)), printed)
            ):
                band = min((each for each in drawn if each >= top), default=band)
            starts.setdefault((top, cell.first), band)
            parts[band].append(cell)
        for band, cells in parts.items():
            bands[band].append(cells)
    return [bands[band] for band in sorted(bands)]


def _is_one_cell(cell: Cell, start: int | None, printed: list[Row]) -> bool:
    """Whether the text is the first in its undivided column, or directly under the line before."""
    span = cell.spans[0]
    return start is None or any(
        other.first == cell.first and 0 < span.y - other.spans[0].y < span.size * 1.35
        for row in printed
        for other in row
    )


def _take_notes(bands: list[list[Row]], end: int, last: int) -> list[Span]:
    """Removes from one end the bands that are a single cell across the whole table."""
    spans: list[Span] = []
    while len(bands) > 2 and all((row[0].first, row[0].last) == (0, last) for row in bands[end]):
        spans += [row[0].spans[0] for row in bands.pop(end)]
    return sorted(spans, key=lambda span: span.y)


def _header_length(bands: list[list[Row]]) -> int:
    if sum(has_amounts(row) and not row[0].first for row in bands[0]) > 1:
        return 0
    first = merged(bands[0])
    if (
        all(is_amount(cell.text) for cell in first[1:])
        and not first[0].first
        and not first[-1].spans[0].bold
    ):
        return 0
    count = 1
    while count < min(len(bands) - 1, 4):
        above, row = merged(bands[count - 1]), merged(bands[count])
        divides = any(sum(a.first <= c.first <= a.last for c in row) > 1 for a in above)
        if not divides or (has_amounts(row) and not row[0].first):
            break
        count += 1
    return count


def _rows(band: list[Row], bands: int) -> list[Row]:
    """A band is one row, unless rows of figures follow one another in it with no rule."""
    figures = [{c.first for c in row if c.first and is_figure(c.text)} for row in band]
    labelled = [each for each, row in zip(figures, band, strict=True) if each and not row[0].first]
    repeats = sum(bool(a & b) for a, b in pairwise(labelled))
    if (
        repeats > 1
        or (repeats and not band[-1][0].text[:1].islower())
        or (bands == 1 and len(band) > 3)
    ):
        return body_rows(band)
    return [merged(band)]
