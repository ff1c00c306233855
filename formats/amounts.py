"""A table's cell that holds one number, such as "-$1.2 billion", "(5.0%)" or "1.749,5 €"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from formats.labels import language_tag
from text.arithmetic import POWERS_OF_TEN
from text.normalising import normalise

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽]|[A-Z]{3} "
_AMOUNT = re.compile(
    rf"(?P<opening>[(+-]?)(?P<currency>{_CURRENCY})? ?(?P<inner>[(-]?)"
    r"(?P<digits>\d(?:[\d.,' ]{0,24}\d)?)(?P<closing>\)?)"
    r" ?(?P<unit>[^\d\s(),;+<>~-]{1,12}(?: [^\d\s(),;]{1,12})?)?(?P<last>\)?)"
)
# Left at the end of a line, its sign would pass for a dash.
NEGATIVE_AMOUNT = re.compile(r"\B-[$€£¥]?\d")
_WITH_POINT = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[,' ]\d{3})+)(?:\.\d+)?")
_SWAPPED = str.maketrans(".,", ",.")
_WRITES_A_POINT = ("en", "ar", "ja", "ko", "zh")
_SHORT_POWERS = {"k": 3, "m": 6, "mn": 6, "b": 9}  # only of money: 5 m may be metres
_NO_VALUE = re.compile(r"[\W_]*|n/?a|n\.?m\.?", re.IGNORECASE)


class CellAmount(NamedTuple):
    value: float  # with its scale applied
    unit: str
    scale: str = ""  # the word that gave `power`
    power: int = 0


def columns_of_numbers(columns: Sequence[Sequence[str]]) -> list[bool]:
    """Whether most of each column's cells are numbers. Half is enough in a table of numbers."""
    said = [[cell for cell in column if not _NO_VALUE.fullmatch(cell)] for column in columns]
    margins = [sum(1 if _parts(cell) else -1 for cell in column) for column in said]
    return [
        margin > 0 or (margin == 0 and bool(column) and 2 * sum(margins) >= sum(map(len, said)))
        for margin, column in zip(margins, said, strict=True)
    ]


def read_amounts(cells: Sequence[str], language: str) -> list[CellAmount | None]:
    """With one decimal sign for all: that by which more can be read, or else the language's."""
    usual = language_tag(language) not in _WRITES_A_POINT
    readings = ([_amount(cell, comma) for cell in cells] for comma in (usual, not usual))
    return min(readings, key=lambda amounts: amounts.count(None))


def _parts(cell: str) -> re.Match[str] | None:
    return _AMOUNT.fullmatch(normalise(cell).strip("* "))


def _amount(cell: str, has_decimal_comma: bool) -> CellAmount | None:
    found = _parts(cell)
    if not found:
        return None
    digits = found["digits"].translate(_SWAPPED) if has_decimal_comma else found["digits"]
    signs = found["opening"] + found["inner"]
    if not _WITH_POINT.fullmatch(digits) or ("(" in signs) != (")" in found[0]):
        return None
    currency, unit = (found["currency"] or "").strip(), found["unit"] or ""
    scale, _, rest = unit.partition(" ")
    power = (POWERS_OF_TEN | (_SHORT_POWERS if currency else {})).get(scale.lower(), 0)
    size = float(re.sub("[,' ]", "", digits)) * 10**power
    unit = f"{currency} {rest if power else unit}".strip()
    return CellAmount(-size if signs.strip("+") else size, unit, scale if power else "", power)
