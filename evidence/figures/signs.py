"""Whether a claim's signs, and its words such as "rose" and "fell", agree with the figures."""

import ast
import re
from collections.abc import Sequence
from decimal import Decimal

from evidence.figures.calculation import CalculationInput, CalculationResult
from evidence.figures.cells import FigureCell
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure
from evidence.figures.labels import filler_stems, stems_of
from evidence.figures.sentences import (
    compares_with_later,
    direction_of,
    direction_to,
    sentence_of,
    sounds_negative,
    years_of,
)
from models.evidence import CELL_SEPARATOR

# Accounts put brackets around whatever they deduct, so only these rows are really below zero.
_OUTCOME = re.compile(
    r"income|profit|earnings|margin|result|return|growth|change|cash|ebit|equity|balance|\beps\b"
    r"|gain|loss|surplus|provided|increase",
    re.IGNORECASE,
)
_BEFORE_OR_AFTER = re.compile(r"\b(?:before|after|net of)\b.*")
_DEDUCTION = re.compile(
    r"^less|\btax(?:es)?\b"
    r"|expense|cost|interest|paid|payment|purchase|dividend|acqui",
    re.IGNORECASE,
)
_GAIN = r"gains?|increases?"
# A row that can only be a gain, or that says its brackets mean one, as "(Gain) loss" does.
_GAIN_IN_BRACKETS = re.compile(
    rf"\((?:{_GAIN}|income|profit)\)|^(?!.*(?:loss|decrease)).*\b(?:{_GAIN})\b", re.IGNORECASE
)
_RECONCILIATION = re.compile(r"adjustments|reconcil|eliminations", re.IGNORECASE)


def sign_fault(figure: Figure, given: GivenFigure) -> str:
    """Why the claimed figure is the opposite of the given one, or ""."""
    theirs, cell = given
    source = f"{cell.row} {cell.column}" if cell else sentence_of(theirs)
    if cell and _is_signed_for_a_total(cell):
        return ""
    if theirs.negative:
        is_wrong = _drops_minus(figure, given, source)
    elif cell:
        is_wrong = _adds_minus_to_cell(figure, cell, source)
    elif CELL_SEPARATOR in source or not _share_a_word(sentence_of(figure), source):
        return ""
    elif actual := direction_of(theirs):
        if actual * _claimed_direction(figure) < 0 and _is_same_subject(
            sentence_of(figure), source
        ):
            return f"{theirs.text} is {_in_words(actual)} in the source, not {_in_words(-actual)}"
        return ""
    else:
        in_brackets = theirs.context[: theirs.start].endswith("(")
        is_wrong = figure.negative and not in_brackets and not sounds_negative(source)
    shown = cell.text if cell else theirs.written
    return f"“{figure.written}” has the wrong sign: the source gives {shown}" if is_wrong else ""


def _is_signed_for_a_total(cell: FigureCell) -> bool:
    """Whether its sign shows only how it enters a total, as in a reconciliation."""
    if cell.figure.is_percentage:
        return False
    if cell.figure.negative and _GAIN_IN_BRACKETS.search(cell.row):
        return True
    return bool(_RECONCILIATION.search(f"{cell.group} {cell.row}")) and not _is_outcome(cell.row)


def _claimed_direction(figure: Figure) -> int:
    return -1 if figure.negative else direction_of(figure)


def _drops_minus(figure: Figure, given: GivenFigure, source: str) -> bool:
    theirs, sentence = given.figure, sentence_of(figure)
    if _claimed_direction(figure) < 0:
        return False
    if theirs.is_percentage and _claimed_direction(figure) > 0:
        return True
    has_no_cells = not given.cell and CELL_SEPARATOR in source
    is_account = given.cell or has_no_cells or theirs.text[0] in "$€£¥₹"
    if is_account and not theirs.is_percentage and (has_no_cells or not _is_outcome(source)):
        return False
    # With no word in common, the claim may be in a language whose words for a fall are unknown.
    is_comparable = _share_a_word(sentence, source) or not stems_of(source)
    return is_comparable and not sounds_negative(sentence)


def _adds_minus_to_cell(figure: Figure, cell: FigureCell, source: str) -> bool:
    if sounds_negative(cell.row) or re.search(r"(?<![(/])\bdecrease", cell.column, re.IGNORECASE):
        return False
    if figure.negative and (cell.figure.is_percentage or _is_outcome(source)):
        return True
    return _claimed_direction(figure) < 0 and bool(
        re.search("change|growth|increase", source, re.IGNORECASE)
    )


def _share_a_word(claim: str, source: str) -> bool:
    return bool(set(stems_of(claim)).intersection(stems_of(source)) - filler_stems())


def direction_fault(figure: Figure, found: Sequence[GivenFigure]) -> str:
    """Where every sentence with the figure gives the other direction, even if a cell has it too."""
    sentences = [each for each in found if not each.cell and direction_of(each.figure)]
    faults = [sign_fault(figure, each) for each in sentences if not each.figure.negative]
    return faults[0] if faults and all(faults) else ""


def result_fault(figure: Figure, result: CalculationResult, *, is_ordered: bool) -> str:
    """Why a computed change goes the other way than the claim says, or "".

    With `is_ordered`, the result is known to have the sign of the change.
    """
    said = _claimed_direction(figure)
    actual = _change(result, is_ordered=is_ordered)
    if said * actual * (-1 if compares_with_later(figure) else 1) < 0:
        return f"{figure.text} is {_in_words(-said)}, not {_in_words(said)}: {result.calculation}"
    return ""


def movement_fault(
    figure: Figure, figures: Sequence[Figure], cell: FigureCell | None, cells: Sequence[FigureCell]
) -> str:
    """Of "rose from 150 to 120", and of "rose to 120" where the year before has 150."""
    said = direction_to(figure)
    if not said or figure.negative or (cell and cell.figure.negative):
        return ""
    starts = [
        each
        for each in figures
        if each.is_amount and each.unit == figure.unit and not each.negative
        if re.search(r"\bfrom (?:\w+ )?$", each.context[max(0, each.start - 20) : each.start])
        if not re.search(r"[;%]|\b(?:and|while|but)\b|[$€£]", _between(each, figure))
    ]
    if starts:
        start = min(starts, key=lambda each: abs(each.start - figure.start))
        comparable = bool(start.scale) == bool(figure.scale) and len(start.values) == 1
        actual = _compare(figure.values[0], start.values[0]) if comparable else 0
        earlier = start.text
    elif cell and len(cell.years) == 1 and len(re.findall(r"\b\d{4}\b", figure.context)) == 1:
        before = [e for e in cells if e.series == cell.series and e.years == {min(cell.years) - 1}]
        if len(before) != 1 or re.search(r"quarter|month|sequential|\bQ\d", figure.context):
            return ""
        actual, earlier = _compare(cell.value, before[0].value), before[0].text
    else:
        return ""
    if said * actual < 0:
        return f"from {earlier} to {figure.text} is {_in_words(actual)}, not {_in_words(said)}"
    return ""


def _between(a: Figure, b: Figure) -> str:
    return a.context[min(a.end, b.end) : max(a.start, b.start)]


def _change(result: CalculationResult, *, is_ordered: bool) -> int:
    """1 or -1 if the calculation shows a rise or a fall. A loss that grows is both, and gives 0."""
    node, base = result.tree, None
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        base = node.right if isinstance(node.op, ast.Div) else base
        node = node.right if isinstance(node.left, ast.Constant) else node.left
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Sub):
        return 0
    if all(any(given.figure.negative for given in each.origins) for each in result.inputs):
        return 0
    if isinstance(node.left, ast.UnaryOp) and isinstance(node.right, ast.UnaryOp):
        return 0
    sign = _compare(result.values[0], Decimal(0))
    if is_ordered:
        return sign
    years = [_years(each) for each in result.inputs[:2]]
    is_pair = isinstance(node.left, ast.Constant) and isinstance(node.right, ast.Constant)
    if (
        is_pair
        and len(years) == 2
        and all(len(each) == 1 for each in years)
        and years[0] != years[1]
    ):
        return sign if min(years[0]) > min(years[1]) else -sign
    # A writer may take the smaller from the larger, whichever came first. A base is the earlier.
    if base and ast.dump(base) in (ast.dump(node.left), ast.dump(node.right)):
        return sign if ast.dump(base) == ast.dump(node.right) else -sign
    is_growth = isinstance(node.right, ast.Constant) and node.right.value == 1
    return sign if sign < 0 or is_growth else 0


def _years(number: CalculationInput) -> set[int]:
    return {
        year
        for each in number.origins
        for year in (each.cell.years if each.cell else years_of(each.figure))
    }


def _is_outcome(label: str) -> bool:
    return bool(_OUTCOME.search(label)) and not _DEDUCTION.search(_BEFORE_OR_AFTER.sub("", label))


def _is_same_subject(claim: str, source: str) -> bool:
    """Income that falls is a loss that rises, so neither sentence may turn the other around."""
    opposites = re.compile(r"\b(?:loss|deficit|used|offset)", re.IGNORECASE)
    return bool(opposites.search(claim)) == bool(opposites.search(source))


def _compare(a: Decimal, b: Decimal) -> int:
    return (a > b) - (a < b)


def _in_words(sign: int) -> str:
    return "a rise" if sign > 0 else "a fall"
