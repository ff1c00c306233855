"""Plain arithmetic as people write it, worked out without ever being executed."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Decimal

from text.normalising import normalise

LONGEST_CALCULATION = 300

_OPERATIONS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_SIGNS = str.maketrans(
    {"×": "*", "x": "*", "÷": "/", "^": "**", "[": "(", "]": ")"} | dict.fromkeys("$€£¥")
)
POWERS_OF_TEN = {"thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_SCALED = re.compile(rf"([\d.]+) ?({'|'.join(POWERS_OF_TEN)})\b")


def as_expression(calculation: str) -> str:
    """The calculation in Python's notation, or "" if it holds anything but arithmetic."""
    if len(calculation) > LONGEST_CALCULATION:
        return ""
    text = " ".join(normalise(calculation).split())
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace(",", ".")
    text = _SCALED.sub(lambda found: f"({found[1]}*{10 ** POWERS_OF_TEN[found[2]]})", text)
    text = text.translate(_SIGNS).strip()
    return text if re.fullmatch(r"[\d.+\-*/()% ]+", text) else ""


def evaluate_node(node: ast.expr, take: Callable[..., None], *, factor: bool = False) -> Decimal:
    """`take` is told each number, and whether it is a factor. Raises SyntaxError for all else."""
    match node:
        case ast.BinOp(left, op, right) if type(op) in _OPERATIONS:
            scales = not isinstance(op, ast.Add | ast.Sub)
            sides = (
                evaluate_node(left, take, factor=scales),
                evaluate_node(right, take, factor=scales),
            )
            return _OPERATIONS[type(op)](*sides)
        case ast.UnaryOp(ast.USub(), operand):
            return -evaluate_node(operand, take, factor=factor)
        case ast.Constant(int() | float() as written):
            value = Decimal(str(written))
            take(value, factor=factor)
            return value
    raise SyntaxError


def value_of(expression: str) -> Decimal:
    """With 5% as 0.05. Raises SyntaxError or ArithmeticError."""
    shares = re.sub(r"([\d.]+) ?%", r"(\1/100)", expression)
    return evaluate_node(ast.parse(shares, mode="eval").body, lambda *_, **__: None)
