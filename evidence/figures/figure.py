"""A number as it stands in a text."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from evidence.figures.vocabulary import Unit

Hedge = Literal["", "about", "above", "below"]


@dataclass(frozen=True)
class Figure:
    """A number as it was written.

    `values` are its possible readings, each as precise as it was given: 1.2 million is 1.2E+6.
    A `label` is part of a name (GPT-4, 5G) and a `word` is spelled out. A passage need not repeat
    either, but must not contradict it.
    """

    text: str
    values: tuple[Decimal, ...]
    kind: Literal["number", "label", "word"] = "number"
    unit: Unit = Unit()  # noqa: RUF009 (a tuple)
    scale: int = 0
    hedge: Hedge = ""
    before: str = ""  # the neighbouring words
    after: str = ""
    parts: tuple["Figure", ...] = ()  # what "3.11.2" or "5 200" is, if it is no single number
    negative: bool = False  # `values` have no sign
    context: str = field(default="", repr=False)  # the normalised text in which it stands
    start: int = 0
    end: int = 0

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"1\d{3}|20\d\d|2100", self.text))

    @property
    def is_amount(self) -> bool:
        return self.kind == "number" and not self.is_year and bool(self.values)

    @property
    def is_percentage(self) -> bool:
        return self.unit.dimension in ("percent", "points")

    @property
    def written(self) -> str:
        return f"-{self.text}" if self.negative else self.text
