"""Tables that show only by the way their words line up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from documents.pdf.cells import Cell, LaidOutTable, Row
from documents.pdf.figures import as_cells, is_amount, is_figure
from documents.pdf.rows import body_rows, has_amounts, header_length, header_rows
from documents.pdf.spans import BULLET, NUMBER, Line, Rule, Span, as_one

Column = tuple[float, float]
_LONGEST_RUN_OF_LABELS = 8


def with_tables(lines: list[Line], rules: Sequence[Rule]) -> Iterator[Line | LaidOutTable]:
    cells = [_without_list_gap(as_cells(line)) for line in lines]
    done = at = 0
    while at < len(lines):
        if len(cells[at]) < 2:
            at += 1
            continue
        end = _end(cells, at)
        start = _start(cells, at, end, done)
        if table := aligned_table(cells[start:end], rules):
            yield from lines[done:start]
            yield table
            done = end
        at = end
    yield from lines[done:]


def aligned_table(lines: list[Line], rules: Sequence[Rule]) -> LaidOutTable | None:
    columns = columns_of(lines)
    if len(columns) < 2 or len(lines) < 2:
        return None
    rows = [placed(line, columns) for line in lines]
    count = header_length(rows, rules)
    if count and any(map(has_amounts, rows[count:])):
        for at in reversed(range(count)):
            rows[at] = _widened(lines[at], columns, rules, rows[at + 1 : count])
    table = LaidOutTable(header_rows(rows[:count]), body_rows(rows[count:], rules))
    return table if _is_table(table) else None


def columns_of(lines: Sequence[Line]) -> list[Column]:
    """Fuller lines are trusted first, so that words over several columns join none of them."""
    columns: list[Column] = []
    by_trust = sorted(lines, key=lambda line: (-_amounts(line), -len(line)))
    for line in (line for line in by_trust if len(line) > 1):
        for span in line:
            hits = _overlapped(span, columns)
            if not hits:
                if _amounts(line) or not _lies_between_figures(span, columns, by_trust[0]):
                    columns = sorted([*columns, (span.left, span.right)])
            elif len(hits) == 1:
                left, right = columns[hits[0]]
                if not any(s is not span and s.left < right and s.right > left for s in line):
                    columns[hits[0]] = (min(left, span.left), max(right, span.right))
    return _without_half_columns(columns, lines)


def placed(line: Line, columns: Sequence[Column]) -> Row:
    row: Row = []
    for span in (part for each in line for part in _cut_between_figures(each, columns)):
        hits = _overlapped(span, columns) or [_nearest(span, columns)]
        if is_figure(span.text):
            hits = hits[-1:] if span.text[0] in "$€£" else [_nearest(span, columns)]
        if row and hits[0] <= row[-1].last < hits[-1]:
            hits = [row[-1].last + 1, hits[-1]]
        if row and hits[0] <= row[-1].last:
            row[-1].spans = [as_one([*row[-1].spans, span])]
        else:
            row.append(Cell(hits[0], hits[-1], [span]))
    return row


def _without_list_gap(line: Line) -> Line:
    is_listed = len(line) > 1 and (BULLET.fullmatch(line[0].text) or NUMBER.fullmatch(line[0].text))
    return [as_one(line[:2]), *line[2:]] if is_listed and not is_figure(line[1].text) else line


def _amounts(line: Line) -> int:
    return sum(is_amount(span.text) for span in line[1:])


def _end(lines: list[Line], start: int) -> int:
    """Where the table ends that may begin at `start`."""
    end, has_figures = start + 1, _amounts(lines[start]) > 0
    second, left = lines[start][1].left, lines[start][0].left
    for at in range(start + 1, len(lines)):
        line, span = lines[at], lines[at][0]
        step = (span.y - lines[at - 1][0].y) / span.size
        if step > 4 or at - end > _LONGEST_RUN_OF_LABELS:
            break
        if len(line) > 1:
            if has_figures and _opens_another(lines, at, end):
                break
            if _amounts(line):
                second = line[1].left if not has_figures else min(second, line[1].left)
            has_figures, end = has_figures or _amounts(line) > 0, at + 1
            left = min(left, span.left)
        elif span.left < second - span.size * 6 and span.right > second + span.size * 2:
            if span.left < left + span.size * 3:
                break
        elif end == at and step < 1.45 and _is_rest_of_cell(span, lines[at - 1], has_figures):
            end = at + 1
    return end


def _is_rest_of_cell(span: Span, above: Line, has_figures: bool) -> bool:
    is_under_later_cell = any(abs(span.left - each.left) < span.size for each in above[1:])
    is_like = abs(span.size - above[0].size) < 0.5
    goes_on = span.text[:1].islower() or (len(above) == 1 and not has_figures)
    return is_like and (goes_on or is_under_later_cell or span.y - above[0].y < span.size * 0.85)


def _opens_another(lines: list[Line], at: int, end: int) -> bool:
    """Names of columns, set off from the figures above them."""
    line = lines[at]
    if _amounts(line) or not _amounts(lines[end - 1]):
        return False
    is_set_off = line[0].y - lines[end - 1][0].y > line[0].size * 1.9
    return is_set_off and (line[-1].bold or is_figure(line[-1].text) or at > end)


def _start(lines: list[Line], first: int, end: int, earliest: int) -> int:
    """Takes in the lines above `first` that stand over the later columns alone."""
    full = [line for line in lines[first:end] if len(line) > 1]
    left = min(line[0].left for line in full)
    labels = [line[0].right for line in full if line[0].left < left + line[0].size * 3]
    widest = max(full, key=len)
    edge = min(max(labels), widest[1].left) if not is_figure(widest[0].text) else widest[0].right
    while first > earliest and len(lines[first - 1]) == 1:
        span, below = lines[first - 1][0], lines[first][0]
        is_close = below.y - span.y < span.size * 2.2 and span.size < below.size * 1.25
        is_centred = abs(span.middle - (left + widest[-1].right) / 2) < span.size
        if (
            not is_close
            or span.left < edge - span.size
            or (is_centred and span.left < widest[1].left)
        ):
            break
        first -= 1
    return first


def _overlapped(span: Span, columns: Sequence[Column]) -> list[int]:
    return [
        at for at, (left, right) in enumerate(columns) if span.left < right and span.right > left
    ]


def _nearest(span: Span, columns: Sequence[Column]) -> int:
    gaps = [max(left, span.left) - min(right, span.right) for left, right in columns]
    return gaps.index(min(gaps))


def _lies_between_figures(span: Span, columns: Sequence[Column], fullest: Line) -> bool:
    return (
        _amounts(fullest) > 0
        and len(columns) > 1
        and columns[1][0] - span.size * 3 < span.right
        and span.left < columns[-1][1]
    )


def _without_half_columns(columns: list[Column], lines: Sequence[Line]) -> list[Column]:
    """Close neighbours that no line uses both of are one column, aligned in two ways."""
    used: list[set[int]] = [set() for _ in columns]
    for number, line in enumerate(lines):
        for span in line:
            if len(hits := _overlapped(span, columns)) == 1:
                used[hits[0]].add(number)
    size = lines[0][0].size if lines else 0
    for at in reversed(range(1, len(columns))):
        is_close = columns[at][0] - columns[at - 1][1] < size * 2.5
        if is_close and not used[at] & used[at - 1]:
            columns[at - 1 : at + 1] = [(columns[at - 1][0], columns[at][1])]
            used[at - 1] |= used[at]
    return columns


def _cut_between_figures(span: Span, columns: Sequence[Column]) -> list[Span]:
    """Cells of neighbouring columns may stand no further apart than words do."""
    if len(span.words) < 2 or len(_overlapped(span, columns)) < 2:
        return [span]
    parts = [[span.words[0]]]
    for before, word in zip(span.words, span.words[1:], strict=False):
        homes = [
            _overlapped(replace(span, left=w.left, right=w.right), columns) for w in (before, word)
        ]
        is_wide = word.left - before.right > span.size * 0.45
        is_apart = all(homes) and homes[0][-1] < homes[1][0]
        if is_apart and (is_wide or (is_amount(word.text) and is_figure(before.text))):
            parts.append([])
        parts[-1].append(word)
    return [span.part(words) for words in parts]


def _widened(line: Line, columns: Sequence[Column], rules: Sequence[Rule], below: list[Row]) -> Row:
    """A line of the header, with each name over all the columns that it stands for."""
    row = placed(line, columns)
    if not below:
        return row
    middles = [(left + right) / 2 for left, right in columns]
    for at, cell in enumerate(row):
        span = cell.spans[0]
        if cell.last == 0:
            continue
        low = row[at - 1].last + 1 if at else 1
        high = row[at + 1].first - 1 if at + 1 < len(row) else len(columns) - 1
        under = (
            r for r in rules if 0 < r.at - span.y < span.size and r.start < span.middle < r.end
        )
        rule = next(under, None)
        covered = [n for n, x in enumerate(middles) if rule and rule.start < x < rule.end]
        if covered and low <= covered[0] and covered[-1] <= high:
            cell.first, cell.last = covered[0], covered[-1]
        elif (
            cell.last > cell.first
            or not _overlapped(span, columns)
            or rule
            or (len(row) == 1 and span.text.endswith(","))
        ):
            cell.first, cell.last = _centred_range(cell, columns, low, high)
    return row


def _centred_range(cell: Cell, columns: Sequence[Column], low: int, high: int) -> tuple[int, int]:
    """The widest range of columns that the cell is centred over."""
    span = cell.spans[0]
    ranges = [
        (first, last)
        for first in range(low, max(cell.first, low) + 1)
        for last in range(cell.last, high + 1)
        if abs((columns[first][0] + columns[last][1]) / 2 - span.middle) < span.size * 1.8
    ]
    return max(ranges, key=lambda each: each[1] - each[0], default=(cell.first, cell.last))


def _is_table(table: LaidOutTable) -> bool:
    full = [row for row in table.header + table.rows if len(row) > 1]
    if not table.rows or len(full) < 2:
        return False
    if sum(map(has_amounts, table.rows)) * 2 >= len(full):
        return True
    has_header = all(cell.spans[0].bold for cell in full[0]) and not full[1][-1].spans[0].bold
    crossing = sum(cell.last > cell.first for row in table.rows for cell in row)
    return (has_header or len(full) > 2 or min(map(len, full)) > 2) and crossing * 3 < len(full)
