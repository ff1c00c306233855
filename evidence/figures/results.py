"""What a report has computed so far, so that one sentence can use another's result."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from operator import itemgetter

from evidence.figures.amounts import rounding_margin
from evidence.figures.calculation import CalculationResult
from evidence.figures.figure import Figure
from models.evidence import Passage
from models.report import Assumption

_MOST_COMPARED = 200


@dataclass(frozen=True)
class ComputedResult:
    """A result, with all that a sentence must show in order to use it."""

    result: CalculationResult
    calculations: list[str]  # its own, after those that it builds on
    passages: list[Passage]
    assumptions: list[Assumption]
    words: frozenset[str]  # of its claim


class ReportResults:
    def __init__(self, earlier: "ReportResults | None" = None) -> None:
        """It starts with the `earlier` results, and adds nothing to those."""
        self.added: list[ComputedResult] = []
        self._by_digits: list[tuple[Decimal, ComputedResult]] = (
            [*earlier._by_digits] if earlier else []
        )

    def add(self, computed: ComputedResult) -> None:
        self.added.append(computed)
        for value in computed.result.values:
            digits = abs(value).scaleb(-value.adjusted())
            insort(self._by_digits, (digits, computed), key=itemgetter(0))

    def take_from(self, parts: Iterable["ReportResults"]) -> None:
        """In an order that depends on the results alone, since the first of equals is used."""
        for computed in sorted((each for part in parts for each in part.added), key=_content):
            self.add(computed)

    def stated_by(self, figure: Figure) -> Iterator[ComputedResult]:
        value = figure.values[0]
        low, high = (
            (value + side * rounding_margin(value)).scaleb(-value.adjusted()) for side in (-1, 1)
        )
        start = bisect_left(self._by_digits, low, key=itemgetter(0))
        end = bisect_right(self._by_digits, high, key=itemgetter(0))
        near = self._by_digits[start : min(end, start + _MOST_COMPARED)]
        return (each for _, each in near if each.result.is_stated_by(figure))


def _content(computed: ComputedResult) -> tuple[list[str], ...]:
    passages, assumptions = [e.id for e in computed.passages], [*map(str, computed.assumptions)]
    return computed.calculations, passages, assumptions, sorted(computed.words)
