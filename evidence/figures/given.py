"""The figures that some texts give, ready to be looked up."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from evidence.figures.amounts import agrees, is_named_number, rounding_margin
from evidence.figures.cells import FigureCell
from evidence.figures.dates import WRAPPED_DAY
from evidence.figures.figure import Figure
from evidence.figures.parsing import loose_figures
from evidence.figures.scales import USUAL_SCALES, scales_in
from evidence.figures.vocabulary import PERCENT, Unit
from models.evidence import CELL_SEPARATOR

_PERCENT_NAMED = re.compile(r"(?<![\d ]) ?%|\bpercent(?:age)?\b(?<!\d percent)", re.IGNORECASE)


class GivenFigure(NamedTuple):
    """One reading of a figure, and the cell that it stands in, if any."""

    figure: Figure
    cell: FigureCell | None = None


class GivenFigures:
    def __init__(
        self, given: Iterable[GivenFigure] = (), parts: Sequence["GivenFigures"] = ()
    ) -> None:
        self._own, self._parts = list(given), parts

    def __iter__(self) -> Iterator[GivenFigure]:
        yield from self._own
        for part in self._parts:
            yield from part

    def agreeing(self, claimed: Figure) -> list[GivenFigure]:
        """Those that the claimed figure repeats or rounds, whatever their sign."""
        near = self if is_named_number(claimed) else self._near(claimed)
        return [each for each in near if agrees(claimed, each.figure)]

    def between(self, low: float, high: float) -> list[GivenFigure]:
        start = bisect_left(self._by_value, low, key=itemgetter(0))
        end = bisect_right(self._by_value, high, key=itemgetter(0))
        return [each for _, each in self._by_value[start:end]]

    def lacks(self, figure: Figure) -> bool:
        if figure.kind == "label":
            namesakes = self._by_neighbour.get(f"{figure.before.lower()} ", [])
            return bool(namesakes) and not any(agrees(figure, each) for each in namesakes)
        near = self if is_named_number(figure) else self._near(figure)
        if any(agrees(figure, each.figure) for each in near):
            return False
        if figure.parts and not figure.values and "." in figure.text:
            return True  # a version: its parts, found here and there, do not make it
        if figure.parts and not any(map(self.lacks, figure.parts)):
            return False
        if figure.kind == "word":
            counts = figure.after not in ("", "of", "or", "and", "to", "in")
            return counts and 1 not in figure.values and f" {figure.after}" in self._by_neighbour
        return True

    @cached_property
    def years(self) -> set[int]:
        return {int(each.figure.text) for each in self.between(1000, 2100) if each.figure.is_year}

    def _near(self, claimed: Figure) -> Iterator[GivenFigure]:
        for value in claimed.values:
            for size in {Decimal(1), claimed.unit.size}:
                low, high = ((value + side * rounding_margin(value)) * size for side in (-1, 1))
                yield from self.between(float(low), float(high))

    @cached_property
    def _by_value(self) -> list[tuple[float, GivenFigure]]:
        entries = [
            (float(value * size), each)
            for each in self._own
            for value in each.figure.values
            for size in {Decimal(1), each.figure.unit.size}
        ]
        entries += (entry for part in self._parts for entry in part._by_value)
        return sorted(entries, key=itemgetter(0))

    @cached_property
    def _by_neighbour(self) -> dict[str, list[Figure]]:
        """By the word before with a space after it, and by the word after with one before it."""
        found: dict[str, list[Figure]] = {}
        for figure, _ in self:
            for key in (f"{figure.before.lower()} ", f" {figure.after}"):
                found.setdefault(key, []).append(figure)
        return found


def given_in_text(text: str, written: Sequence[Figure]) -> Iterator[GivenFigure]:
    """What the figures that are written in a normalised text may stand for.

    It may be a table whose cells were not kept, so its bare numbers may be in any scale it names.
    """
    yield from map(GivenFigure, written)
    yield from (GivenFigure(part) for each in written for part in each.parts)
    yield from map(GivenFigure, loose_figures(text))
    bare = [each for each in written if not each.scale and not each.after and not each.is_year]
    bare = [each for each in bare if not WRAPPED_DAY.match(text, each.start)]
    if not bare:
        return
    is_table = CELL_SEPARATOR in text
    for scale in scales_in(text) or (USUAL_SCALES if is_table else ()):
        for each in bare:
            values = tuple(value.scaleb(scale) for value in each.values)
            yield GivenFigure(replace(each, values=values, scale=scale))
    if _PERCENT_NAMED.search(text) or (is_table and "%" in text):
        yield from (
            GivenFigure(replace(each, unit=PERCENT)) for each in bare if each.unit == Unit()
        )


def money_in_scale(written: Sequence[Figure], unit_line: str) -> Iterator[GivenFigure]:
    """Under "(Dollars in millions)", a sentence's "$200" may be $200 million."""
    for scale in scales_in(unit_line):
        for each in written:
            if not each.scale and any(unicodedata.category(sign) == "Sc" for sign in each.text):
                values = tuple(value.scaleb(scale) for value in each.values)
                yield GivenFigure(replace(each, values=values, scale=scale))
