"""Finds the rows of a table that sum up other rows, which a query would count twice."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sources.tables.columns import Column, Value, examples

Row = Sequence[Value]

_WORD = (
    r"(?:(?:grand|sub)[- ]?|sous-)?tota(?:ls?|le|les|al|ux)|sum|(?:gesamt|zwischen)?summe|gesamt"
    r"|insgesamt|summa|suma|razem|toplam|итого|всего|[合小总總][计計]|합계|소계|المجموع|الإجمالي"
    r"|average|overall"
)
_LABEL = re.compile(rf"(?:{_WORD})\b.{{0,60}}|.{{1,60}}\b(?:{_WORD})\W*", re.IGNORECASE)
_BARE_LABEL = re.compile(rf"\W*(?:{_WORD})\W*", re.IGNORECASE)
_FEWEST_UNNAMED = 3  # rows; with fewer, an unlabelled row may equal their sum by chance


class Totals(NamedTuple):
    places: set[int]  # of the rows to leave out
    notes: list[str]


def find_totals(columns: Sequence[Column], rows: Sequence[Row], labels: Sequence[Row]) -> Totals:
    """`labels` are the rows as they were written. A row that only may be a total stays in."""
    numeric = [at for at, column in enumerate(columns) if column.kind == "number"]
    worded = [at for at, column in enumerate(columns) if column.kind != "number"]
    if not numeric or len(rows) < 2:
        return Totals(set(), [])
    named = _named_rows(labels)
    last = len(rows) - 1
    plain = [row for at, row in enumerate(rows) if at not in named]
    whole = _sums(plain, numeric)
    last_plain = max((at for at in range(len(rows)) if at not in named), default=last)
    fewest_gaps = min((_gaps(row, worded) for row in plain[:-1] or plain), default=0)
    left_out: dict[int, str] = {}
    doubtful: dict[int, str] = {}
    group = _sums([], numeric)  # the sums of the rows since the last total
    start = summed = 0
    for at, label in named.items():
        row = rows[at]
        group = {n: group[n] + more for n, more in _sums(rows[summed:at], numeric).items()}
        adds_up, summed = _matches(row, whole) or _matches(row, group), at + 1
        is_bare, is_at_foot = bool(_BARE_LABEL.fullmatch(label)), at > last_plain
        stands_out = _gaps(row, worded) > fewest_gaps
        signs = [is_bare, stands_out, is_at_foot and (stands_out or len(worded) < 2)]
        # A row that equals the single one before it needs a further sign.
        if (adds_up and (any(signs) or at - start != 1)) or sum(signs) > 1:
            left_out[at], group, start = label, _sums([], numeric), at + 1
        elif is_bare or stands_out or len(worded) < 2:
            doubtful[at] = label
    # Rows of one name are all kept or all left out, or a query for it would get only some.
    unsure = set(doubtful.values())
    doubtful |= {at: left_out.pop(at) for at, label in [*left_out.items()] if label in unsure}
    if last not in named and len(plain) > _FEWEST_UNNAMED:
        row = rows[last]
        label = next((each for each in row if isinstance(each, str)), "the last row")
        matching = _matches(row, _sums(plain[:-1], numeric))
        if matching > 1 or (matching and _gaps(row, worded) > fewest_gaps):
            left_out[last] = label
        elif matching:
            doubtful[last] = label
    return Totals(set(left_out), _notes([*left_out.values()], [*doubtful.values()]))


def _named_rows(labels: Sequence[Row]) -> dict[int, str]:
    texts = {cell for row in labels for cell in row if isinstance(cell, str)}
    words = set(filter(_LABEL.fullmatch, texts))
    found = ((at, words.intersection(row)) for at, row in enumerate(labels) if words)
    return {at: min(held, key=len) for at, held in found if held}


def _gaps(row: Row, places: Sequence[int]) -> int:
    return sum(row[at] is None for at in places)


def _sums(rows: Sequence[Row], places: Sequence[int]) -> dict[int, float]:
    return {at: sum(v for row in rows if isinstance(v := row[at], float)) for at in places}


def _matches(row: Row, sums: Mapping[int, float]) -> int:
    """In how many columns the row holds the sum."""
    pairs = ((row[at], total) for at, total in sums.items() if total)
    return sum(
        isinstance(value, float) and math.isclose(value, total, rel_tol=1e-9, abs_tol=0.011)
        for value, total in pairs
    )


def _notes(left_out: list[str], doubtful: list[str]) -> list[str]:
    notes = {
        "Rows that sum up others were left out": left_out,
        "Rows that may sum up others were counted like the rest": doubtful,
    }
    return [f"{what} ({len(rows):,}: {examples(rows)})." for what, rows in notes.items() if rows]
