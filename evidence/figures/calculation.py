"""Arithmetic that a writer names, redone by code. Nothing in it is ever executed."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from typing import Annotated

from pydantic import BeforeValidator

from evidence.figures.amounts import rounds_to
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure, GivenFigures
from text.arithmetic import LONGEST_CALCULATION, as_expression, evaluate_node, value_of

MOST_CALCULATIONS = 24  # of one claim

_LONGEST_LIST = LONGEST_CALCULATION * MOST_CALCULATIONS
# What a calculation may multiply or divide by, though no passage gives it.
_FACTORS = {2, 3, 4, 7, 12, 24, 30, 52, 60, 360, 365, 1024, 1440, 3600, 8760, 86_400}
_FACTORS |= {10**n for n in range(13)}
_NOT_ARITHMETIC = "the calculation is not plain arithmetic"


@dataclass(frozen=True)
class CalculationInput:
    """A number of a calculation, with the figures that it may have been taken from."""

    value: Decimal
    origins: list[GivenFigure]

    @property
    def scales(self) -> set[int]:
        """The powers of ten that it may count in, as 6 for the 120 of "$120 million"."""
        return {
            value.adjusted() - self.value.adjusted()
            for each in self.origins
            for value in each.figure.values
            if _digits(value) == _digits(self.value)
        }


@dataclass(frozen=True)
class CalculationResult:
    calculation: str
    values: tuple[Decimal, ...]  # two, where "5%" may be 5 or 0.05
    inputs: list[CalculationInput]
    constants: list[Decimal]
    tree: ast.expr

    def is_stated_by(self, figure: Figure) -> bool:
        """A result may be a share of 1, or be in the millions that its inputs were in."""
        results = [
            abs(value).scaleb(shift) / figure.unit.size
            if figure.is_percentage
            else abs(value).scaleb(shift)
            for value in self.values
            for shift in self._shifts(figure)
        ]
        results += [abs(value) for value in self.values if figure.unit.size < 1]
        return any(value in results for value in figure.values) or rounds_to(figure, results)

    def _shifts(self, figure: Figure) -> set[int]:
        if figure.is_percentage:
            has_percents = any(g.figure.is_percentage for i in self.inputs for g in i.origins)
            if has_percents or 100 in self.constants:
                return {0, 2} if has_percents else {0}
            return {2} if "/" in self.calculation or "÷" in self.calculation else {0, 2}
        if not figure.scale:
            return {0, *(scale for each in self.inputs for scale in each.scales)}
        scales = {scale for each in self.inputs for scale in each.scales}
        is_converted = any(each >= 1000 for each in self.constants) or max(scales, default=0) <= 0
        return {0, *scales, *([figure.scale] if is_converted else [])}


def as_texts(given: object) -> list[str]:
    """A model may give one text, or null, where a list of them is asked for."""
    return [str(each) for each in (given if isinstance(given, list) else [given]) if each]


Calculations = Annotated[list[str], BeforeValidator(as_texts)]


def split_calculations(calculations: Iterable[str]) -> list[str]:
    """One sum to an entry, without the name or the result that a writer may put beside it."""
    found = []
    for written in calculations:
        for part in filter(str.strip, re.split(r"[;\n]", written[:_LONGEST_LIST])):
            pieces = [piece.strip() for piece in re.split("[=≈:→]", part)]
            sums = (each for each in pieces if re.search(r"[\d)%] ?[-−–+*×x/÷^] ?\W*\d", each))
            found.append(next((each for each in sums if as_expression(each)), part.strip()))
    return list(dict.fromkeys(found))[:MOST_CALCULATIONS]


def numbers_in(calculation: str) -> Iterator[Decimal]:
    return map(Decimal, re.findall(r"\d+(?:\.\d+)?", as_expression(calculation)))


def recompute(calculation: str, given: GivenFigures) -> CalculationResult:
    """Raises ValueError unless it is arithmetic on the given figures.

    Beside those it may use what converts and averages: 100, 12, 60, the count of its inputs, or
    the years between two dates. Only 1 and 100 may be added or taken away.
    """
    text = as_expression(calculation)
    spans = {abs(a - b) for a, b in combinations(given.years, 2)}
    inputs: list[CalculationInput] = []
    constants: list[Decimal] = []

    def take(value: Decimal, *, factor: bool) -> None:
        origins = _origins(value, given)
        is_constant = value in (_FACTORS | spans | {len(inputs)} if factor else (0, 1, 100))
        if is_constant:
            constants.append(value)
        if origins and not (is_constant and factor and inputs):
            inputs.append(CalculationInput(value, origins))
        elif not is_constant:
            raise ValueError(f"the calculation's {value:f} is not in the cited passages")

    try:
        tree = ast.parse(text.replace("%", ""), mode="eval").body
        values = [evaluate_node(tree, take)]
        if "%" in text:
            values.append(value_of(text))
    except (SyntaxError, ArithmeticError, Warning):
        raise ValueError(_NOT_ARITHMETIC) from None
    if not inputs or any(not each.is_finite() or abs(each.adjusted()) > 60 for each in values):
        raise ValueError("the calculation does not follow from the cited passages")
    return CalculationResult(calculation, tuple(values), inputs, constants, tree)


def _origins(value: Decimal, given: GivenFigures) -> list[GivenFigure]:
    """The figures with these digits: 120 may be "$120 million", and 0.05 or 1.05 may be "5%"."""

    def equal(wanted: Decimal) -> list[GivenFigure]:
        found = given.between(float(wanted), float(wanted))
        return [each for each in found if wanted in each.figure.values]

    origins = equal(value)
    for shift in range(2, 13):
        origins += (
            each
            for each in equal(value.scaleb(shift))
            if shift == each.figure.scale or (shift % 3 == 0 and each.figure.values[0] >= 1000)
        )
    for share in (value, abs(value - 1)):
        origins += (each for each in equal(share * 100) if each.figure.is_percentage and share)
    return origins


def _digits(value: Decimal) -> tuple[int, ...]:
    return value.normalize().as_tuple().digits
