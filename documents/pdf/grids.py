"""The sets of rules that draw tables, and the lines of text inside each."""

from collections.abc import Iterator, Sequence

from documents.pdf.cells import LaidOutTable
from documents.pdf.figures import amounts_in
from documents.pdf.ruled import SAME_RULE, ruled_table
from documents.pdf.spans import Line, Rule, Rules

_NEAR = 3.0
_MOST_RULES = 600


def take_grids(lines: list[Line], rules: Rules) -> tuple[list[Line], list[LaidOutTable]]:
    """The lines that are in no drawn table, and the tables."""
    tables = []
    for grid in _grids(rules):
        xs, ys = _places(*grid[::-1]), _places(*grid)
        if len(xs) < 3 or len(ys) < 3:
            continue
        inside, outside = _divided(lines, xs, ys)
        table = ruled_table(inside, grid, xs, ys) if len(inside) > 1 else None
        if table and not _is_part_of_a_table(table, inside, outside):
            tables.append(table)
            lines = outside
    return lines, tables


def _grids(rules: Rules) -> Iterator[Rules]:
    """The sets of rules that touch one another."""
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


def _places(rules: Sequence[Rule], crossing: Sequence[Rule]) -> list[float]:
    """Where cells begin and end. A table may have no rules around it."""
    ends = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    places: list[float] = []
    for place in sorted([*ends, *(rule.at for rule in rules)]):
        if not places or place - places[-1] > SAME_RULE:
            places.append(place)
    return places


def _divided(lines: list[Line], xs: list[float], ys: list[float]) -> tuple[list[Line], list[Line]]:
    inside, outside = [], []
    for line in lines:
        parts: tuple[Line, Line] = [], []
        for span in line:
            parts[xs[0] < span.middle < xs[-1] and ys[0] < span.centre_y < ys[-1]].append(span)
        outside.append(parts[False])
        inside.append(parts[True])
    return list(filter(None, inside)), list(filter(None, outside))


def _is_part_of_a_table(table: LaidOutTable, inside: list[Line], outside: list[Line]) -> bool:
    """Whether rows of figures have their header above the rules, or go on beside them."""
    if not any(map(amounts_in, inside)):
        return False
    first, spans = inside[0][0], table.spans
    left, right = min(span.left for span in spans), max(span.right for span in spans)
    above = [line for line in outside if 0 < first.y - line[0].y < first.size * 3]
    if not table.header or any(sum(left < s.middle < right for s in line) > 2 for line in above):
        return True
    baselines = {round(line[0].y) for line in inside}
    return sum(round(line[0].y) in baselines for line in outside) > len(inside) * 0.7
