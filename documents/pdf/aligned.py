"""Tables that show only by the way their words line up."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from documents.pdf.cells import LaidOutCell, LaidOutTable
from documents.pdf.figures import amounts_in, as_cells, is_amount, is_figure
from documents.pdf.rows import body_rows, has_amounts, header_length, header_rows
from documents.pdf.spans import BULLET, NUMBER, Line, PdfSpan, Rule, as_one
from documents.pdf.table_columns import columns_of, line_as_row, widen

_LONGEST_RUN_OF_LABELS = 8
# What a clause, a heading or a note is numbered with, and may be set well apart from.
_CLAUSE_NUMBER = re.compile(r"\w{3,9} \d{1,2}[A-Z]?\.|\d{1,2}(?:\.\d{1,2})+\.?|\[\d+\]|[*†‡]+")
_UNITS = re.compile(r"\(.{6,}\)")


def with_tables(lines: list[Line], rules: Sequence[Rule]) -> Iterator[Line | LaidOutTable]:
    cells = [_without_false_gaps(as_cells(line)) for line in lines]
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
    columns = columns_of(lines) if len(lines) > 1 else []
    if len(columns) < 2:
        return None
    rows = [line_as_row(line, columns) for line in lines]
    count = header_length(rows, rules)
    header, units = [], []
    for row in rows[:count]:
        if len(row) == 1 and _UNITS.fullmatch(row[0].text):
            units += row[0].spans
        else:
            header.append(row)
    if any(map(has_amounts, rows[count:])):
        for row, below in reversed(list(zip(header, [*header[1:], []], strict=False))):
            widen(row, below, columns, rules)
    table = LaidOutTable(header_rows(header), body_rows(rows[count:], rules), units)
    return table if _is_table(table) else None


def lone_row(line: Line, width: int) -> LaidOutTable | None:
    """The last row of a table with so many columns, which is all that goes on to a new page."""
    cells = as_cells(line)
    row = [LaidOutCell(at, at, [span]) for at, span in enumerate(cells)]
    return LaidOutTable([], [row]) if len(cells) == width > 1 else None


def _without_false_gaps(line: Line) -> Line:
    """Those after the sign of a list, and those that stretch a line of prose to the margin."""
    if len(line) < 2:
        return line
    is_stretched = all(b.left - a.right < a.size * 2 for a, b in pairwise(line))
    if is_stretched and sum(span.text[:1].islower() for span in line) * 2 >= max(len(line), 3):
        return [as_one(line)]
    sign = line[0].text
    is_clause = len(line) == 2 and _CLAUSE_NUMBER.fullmatch(sign)
    if (is_clause or BULLET.fullmatch(sign) or NUMBER.fullmatch(sign)) and not is_figure(
        line[1].text
    ):
        return [as_one(line[:2]), *line[2:]]
    return line


def _end(lines: list[Line], start: int) -> int:
    """Where the table ends that may begin at `start`."""
    end, has_figures = start + 1, amounts_in(lines[start]) > 0
    left, second = lines[start][0].left, lines[start][1].left
    for at in range(start + 1, len(lines)):
        line, span = lines[at], lines[at][0]
        step = (span.y - lines[at - 1][0].y) / span.size
        if step > 4 or at - end > _LONGEST_RUN_OF_LABELS:
            break
        amounts, size = amounts_in(line), span.size
        crosses = (
            span.left < min(second - size * 6, left + size * 3) and span.right > second + size * 2
        )
        if crosses and not amounts and (len(line) == 1 or has_figures):
            break
        if len(line) > 1:
            if has_figures and not amounts and _opens_another(lines, at, end):
                break
            if amounts:
                figure = next(each.left for each in line[1:] if is_figure(each.text))
                second = min(second, figure) if has_figures else figure
            has_figures, end, left = has_figures or amounts > 0, at + 1, min(left, span.left)
        elif end == at and step < 1.45 and _is_rest_of_cell(lines, at, has_figures):
            end = at + 1
    return end


def _is_rest_of_cell(lines: list[Line], at: int, has_figures: bool) -> bool:
    span, above = lines[at][0], lines[at - 1]
    if abs(span.size - above[0].size) > 0.5 or span.bold != above[0].bold:
        return False
    step = span.y - above[0].y
    if span.text[:1].islower() or step < span.size * 0.85 or (len(above) == 1 and not has_figures):
        return True
    is_set_off = at + 1 < len(lines) and lines[at + 1][0].y - span.y > step * 1.4
    is_of_label = len(above[0].words) > 3 and span.text[:1].isalpha() and ":" not in span.text
    return (is_set_off and is_of_label and span.right < above[-1].left) or any(
        abs(span.left - each.left) < span.size for each in above[1:]
    )


def _opens_another(lines: list[Line], at: int, end: int) -> bool:
    """Names of columns, set off from the figures above them."""
    line, last = lines[at], lines[end - 1]
    is_set_off = amounts_in(last) > 0 and line[0].y - last[0].y > line[0].size * 1.9
    return is_set_off and (line[-1].bold or is_figure(line[-1].text) or at > end)


def _start(lines: list[Line], first: int, end: int, earliest: int) -> int:
    """Takes in the lines above `first` that stand over the later columns alone."""
    fullest = max(lines[first:end], key=lambda line: (amounts_in(line), len(line)))
    later = next((n for n, span in enumerate(fullest) if n and is_amount(span.text)), 1)
    labels = (line[0].right for line in lines[first:end] if line[0].left < fullest[0].right)
    edge = max(labels, default=fullest[0].right)
    edge = min(max(edge, fullest[later - 1].right), fullest[later].left)
    edge = min(edge, (fullest[0].left + fullest[-1].right) / 2)
    while first > earliest and len(lines[first - 1]) == 1:
        span = lines[first - 1][0]
        if not _is_close_above(span, lines[first][0]) or span.left < edge - span.size:
            break
        is_centred = abs(span.middle - (fullest[0].left + fullest[-1].right) / 2) < span.size * 2
        if is_centred and not any(
            abs(span.middle - s.middle) < span.size for s in lines[first][1:]
        ):
            break  # a title
        first -= 1
    return first


def _is_close_above(span: PdfSpan, below: PdfSpan) -> bool:
    return below.y - span.y < span.size * 2.4 and span.size < below.size * 1.25


def _is_table(table: LaidOutTable) -> bool:
    full = [row for row in table.header + table.rows if len(row) > 1]
    if not table.rows or len(full) < 2:
        return False
    if sum(map(has_amounts, table.rows)) * 2 >= len(full):
        return True
    has_header = all(cell.spans[0].bold for cell in full[0]) and not full[1][-1].spans[0].bold
    crossing = sum(cell.last > cell.first for row in table.rows for cell in row)
    return (has_header or len(full) > 2 or min(map(len, full)) > 2) and crossing * 3 < len(full)
