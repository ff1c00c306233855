"""Arithmetic that a writer names, redone by code. Nothing in it is ever executed."""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import combinations

from evidence.figures.parsing import Figure, normalise

_LONGEST = 300
_OPERATIONS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_SIGNS = str.maketrans({"×": "*", "x": "*", "÷": "/", "^": "**"} | dict.fromkeys("$€£¥%"))
_FACTORS = {2, 4, 7, 12, 24, 52, 60, 365, 1024, 3600, *(10**power for power in range(13))}


def recompute(calculation: str, given: Sequence[Figure]) -> Decimal:
    """The result. Raises ValueError unless it is arithmetic on the given figures.

    Beside those it may use what converts and averages: 100, 12, 60, the count of its inputs, or
    the years between two dates. Only 1 and 100 may be added or taken away.
    """
    text = normalise(calculation[: _LONGEST + 1].replace("*", "×")).partition("=")[0]
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace(",", ".").translate(_SIGNS).strip()
    known = {
        value.scaleb(shift) for each in given for value in each.values for shift in (0, -each.scale)
    }
    known |= {value.scaleb(shift) for value in known if value >= 1000 for shift in (-3, -6, -9)}
    known |= {v / 100 for each in given if each.unit.dimension == "percent" for v in each.values}
    years = {int(each.text) for each in given if each.is_year}
    spans = {abs(a - b) for a, b in combinations(years, 2)}
    inputs: list[Decimal] = []

    def evaluate(node: ast.expr, *, factor: bool) -> Decimal:
        match node:
            case ast.BinOp(left, op, right) if type(op) in _OPERATIONS:
                scales = not isinstance(op, ast.Add | ast.Sub)
                sides = evaluate(left, factor=scales), evaluate(right, factor=scales)
                return _OPERATIONS[type(op)](*sides)
            case ast.UnaryOp(ast.USub(), operand):
                return -evaluate(operand, factor=factor)
            case ast.Constant(int() | float() as written):
                value = Decimal(str(written))
                if value in known:
                    inputs.append(value)
                elif value not in (_FACTORS | spans | {len(inputs)} if factor else (1, 100)):
                    raise ValueError(f"the calculation's {written} is not in the cited passages")
                return value
        raise SyntaxError

    try:
        if len(calculation) > _LONGEST:
            raise SyntaxError
        if not re.fullmatch(r"[\d.+\-*/() ]+", text):
            raise SyntaxError
        result = evaluate(ast.parse(text, mode="eval").body, factor=False)
    except (SyntaxError, ArithmeticError, Warning):
        raise ValueError("the calculation is not plain arithmetic") from None
    if not inputs or not result.is_finite() or abs(result.adjusted()) > 60:
        raise ValueError("the calculation does not follow from the cited passages")
    return result
