"""The simple operations on figures, each with its calculation written out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from evidence.figures.series import Operand


@dataclass(frozen=True)
class Derivation:
    calculation: str
    value: Decimal
    operands: Sequence[Operand]
    is_ratio: bool = False
    is_ordered: bool = False  # its sign is that of the change


def _written(operands: Sequence[Operand]) -> list[Decimal]:
    """In the smallest of their scales. A table that names none is taken to be in that one."""
    least = min((each.scale for each in operands if each.scale is not None), default=0)
    return [each.value.scaleb(0 if each.scale is None else each.scale - least) for each in operands]


def _number(value: Decimal) -> str:
    return f"({value:,f})" if value < 0 else f"{value:,f}"


def difference(a: Operand, b: Operand, *, is_ordered: bool = False) -> Derivation:
    x, y = _written([a, b])
    return Derivation(f"{x:,f} - {_number(y)}", x - y, [a, b], is_ordered=is_ordered)


def changes(a: Operand, b: Operand, *, backwards: bool = False) -> Iterator[Derivation]:
    """The difference and the growth. Unless their dates tell which came first, either may have.

    `backwards` measures from the later to the earlier.
    """
    has_months = bool(a.time and b.time and a.time[1] and b.time[1])
    is_dated = bool(a.time and b.time) and (a.time != b.time if has_months else a.years != b.years)
    pairs = [(a, b) if (a.time > b.time) != backwards else (b, a)] if is_dated else [(a, b), (b, a)]
    is_dated &= not backwards
    for later, earlier in pairs:
        change = difference(later, earlier, is_ordered=is_dated)
        yield change
        if base := abs(_written([later, earlier])[1]):
            calculation = f"({change.calculation}) / {base:,f}"
            yield Derivation(calculation, change.value / base, change.operands, True, is_dated)


def ratios(a: Operand, b: Operand) -> list[Derivation]:
    """The first over the second, and the other way round."""
    x, y = map(abs, _written([a, b]))
    if not x or not y or x == y:
        return []
    return [
        Derivation(f"{p:,f} / {q:,f}", p / q, [a, b], is_ratio=True) for p, q in ((x, y), (y, x))
    ]


def difference_of_results(a: Derivation, b: Derivation, *, is_ordered: bool = True) -> Derivation:
    """The difference of two results."""
    calculation, operands = f"{a.calculation} - {b.calculation}", [*a.operands, *b.operands]
    return Derivation(calculation, a.value - b.value, operands, a.is_ratio, is_ordered)


def sum_of(operands: Sequence[Operand]) -> Derivation:
    values = _written(operands)
    return Derivation(" + ".join(map(_number, values)), sum(values, Decimal(0)), operands)


def mean(operands: Sequence[Operand]) -> Derivation:
    summed = sum_of(operands)
    return Derivation(
        f"({summed.calculation}) / {len(operands)}", summed.value / len(operands), operands
    )
