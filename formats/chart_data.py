"""What a chart of a table shows: only cells that are one number, in rows that passed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from formats.amounts import CellAmount, read_amounts
from formats.inline import styled
from models.report import Block, Sentence

_PASSED = ("quoted", "supported")
_MOST_PANELS, _MOST_SERIES = 4, 6
_MOST_POINTS = {"bar": 30, "line": 400}
_YEAR = re.compile(r"(?:FY ?)?((?:19|20)\d\d)\D?")
_ASIDE = re.compile(r"[(（]([^()（）]+)[)）]\s*$")


class Point(NamedTuple):
    category: str
    series: str
    amount: CellAmount
    text: str  # as the cell has it
    row: int
    column: int


@dataclass(frozen=True)
class Panel:
    """Points of one unit, so that they can share an axis."""

    points: list[Point]
    unit: str

    @property
    def categories(self) -> list[str]:
        return [*dict.fromkeys(point.category for point in self.points)]

    @property
    def series(self) -> list[str]:
        return [*dict.fromkeys(point.series for point in self.points)]


@dataclass(frozen=True)
class Plot:
    kind: str
    panels: list[Panel]
    categories: list[str]  # all of the table's, so that a line has a gap where one is left out
    is_whole: bool  # no cell that was asked for is left out

    @property
    def points(self) -> list[Point]:
        return [point for panel in self.panels for point in panel.points]

    @property
    def in_words(self) -> str:
        return "; ".join(f"{each.series}, {each.category}: {each.text}" for each in self.points)


def label_years(labels: Sequence[str]) -> list[int]:
    """Empty unless each is a year."""
    years = [int(found[1]) for label in labels if (found := _YEAR.fullmatch(label))]
    return years if len(set(years)) == len(labels) else []


def plot_of(table: Block, language: str) -> Plot | None:
    """None if the table asks for no chart, or has too little or too much for one."""
    if not table.chart:
        return None
    kind, others = table.chart.kind, range(1, len(table.columns))
    columns = [at for at in others if at in table.chart.columns or not table.chart.columns]
    names = [_shown(name) for name in table.columns]
    labels = [_cell(row, 0) for row in table.sentences]
    if len(set(labels)) < len(labels) or len({names[at] for at in columns}) < len(columns):
        return None
    # Time runs along the axis, also where the table has it across the top.
    is_turned = kind == "line" and len(label_years([names[at] for at in columns])) > 1
    places = [
        (row, column)
        for row, claim in enumerate(table.sentences)
        if claim.verdict in _PASSED
        for column in columns
    ]
    texts = [_cell(table.sentences[row], column) for row, column in places]
    units: dict[str, list[Point]] = {}
    for (row, column), text, amount in zip(
        places, texts, read_amounts(texts, language), strict=True
    ):
        pair = (names[column], labels[row]) if is_turned else (labels[row], names[column])
        if amount:
            units.setdefault(_unit(amount, pair), []).append(
                Point(*pair, amount, text, row, column)
            )
    panels = [Panel(points, unit) for unit, points in units.items()]
    panels = [each for each in panels if _is_worth_drawing(each, kind)][:_MOST_PANELS]
    drawn = sum(len(panel.points) for panel in panels)
    if not 0 < drawn <= _MOST_POINTS[kind]:
        return None
    categories = [names[at] for at in columns] if is_turned else labels
    return Plot(kind, panels, categories, is_whole=drawn == len(labels) * len(columns))


def _unit(amount: CellAmount, headers: Sequence[str]) -> str:
    """A bare number may have its unit in a header, as in "Sales ($ million)"."""
    if amount.power or any(char.isalpha() or char == "%" for char in amount.unit):
        return amount.unit
    asides = (found[1] for each in headers if (found := _ASIDE.search(each)))
    return " ".join([amount.unit, *(each for each in asides if not _YEAR.fullmatch(each))]).strip()


def _is_worth_drawing(panel: Panel, kind: str) -> bool:
    compared = panel.categories if kind == "line" else panel.points
    return len(compared) > 1 and len(panel.series) <= _MOST_SERIES


def _cell(row: Sentence, column: int) -> str:
    return _shown(row.cells[column]) if column < len(row.cells) else ""


def _shown(text: str) -> str:
    return "".join(span.text for span in styled(text))
