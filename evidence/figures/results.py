"""What a report has computed so far, so that one sentence can use another's result."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from operator import itemgetter
from threading import Lock

from evidence.figures.amounts import reach
from evidence.figures.calculation import Result
from evidence.figures.parsing import Figure
from models.evidence import Passage
from models.report import Assumption

_MOST_COMPARED = 200


@dataclass(frozen=True)
class Computed:
    """A result, with all that a sentence must show in order to use it."""

    result: Result
    calculations: list[str]  # its own, after those that it builds on
    passages: list[Passage]
    assumptions: list[Assumption]
    words: frozenset[str]  # of its claim


class ReportResults:
    """Sections are checked at the same time, each in a thread."""

    def __init__(self) -> None:
        self._by_digits: list[tuple[Decimal, Computed]] = []
        self._lock = Lock()

    def add(self, computed: Computed) -> None:
        with self._lock:
            for value in computed.result.values:
                digits = abs(value).scaleb(-value.adjusted())
                insort(self._by_digits, (digits, computed), key=itemgetter(0))

    def stated_by(self, figure: Figure) -> Iterator[Computed]:
        value = figure.values[0]
        low, high = ((value + side * reach(value)).scaleb(-value.adjusted()) for side in (-1, 1))
        with self._lock:
            start = bisect_left(self._by_digits, low, key=itemgetter(0))
            end = bisect_right(self._by_digits, high, key=itemgetter(0))
            near = self._by_digits[start : min(end, start + _MOST_COMPARED)]
        return (each for _, each in near if each.result.is_stated_by(figure))
