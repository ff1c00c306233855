"""Whether a claim's figure is one that its passages give, or an honest rounding of one."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from evidence.figures.figure import Figure
from evidence.figures.vocabulary import UNITS, Unit

_MOST_ROUNDED = Decimal("0.2")  # 1.4 is not "1", and 149 is not "about 100"


def agrees(claimed: Figure, given: Figure) -> bool:
    if not _comparable(claimed, given):
        return False
    if not claimed.values:
        return given.text == claimed.text
    both = claimed.unit.dimension and given.unit.dimension
    factor = given.unit.size / claimed.unit.size if both else 1
    actual = [value * factor for value in given.values]
    if claimed.is_year and claimed.after == "s":
        start = re.sub("00?$", "", claimed.text)  # of "the 1990s" or "the 1800s"
        return given.is_year and given.text.startswith(start)
    if _is_version(claimed) and _is_version(given):
        return f"{given.text}.".startswith(f"{claimed.text}.")
    if any(value in actual for value in claimed.values):
        return True
    if factor != 1:  # a conversion is rounded, whether it says so or not
        claimed = replace(claimed, hedge=claimed.hedge or "about")
    return _may_round(claimed, given) and rounds_to(claimed, actual)


def rounds_to(claimed: Figure, actual: Iterable[Decimal]) -> bool:
    return any(_rounds(claimed, value, exact) for exact in actual for value in claimed.values)


def rounding_margin(value: Decimal) -> Decimal:
    """How far from a written value the number that it rounds can be, at most."""
    return max(_last_place(value), _last_place(value.normalize()))


def significant_digits(figure: Figure) -> int:
    return len(figure.values[0].normalize().as_tuple().digits)


def is_named_number(figure: Figure) -> bool:
    """A version or a decade, which agrees with others by its digits and not by its size."""
    return not figure.values or _is_version(figure) or (figure.is_year and figure.after == "s")


def _comparable(claimed: Figure, given: Figure) -> bool:
    """A unit that only one side names is no conflict, but 12% is never 12 people."""
    ours, theirs = claimed.unit.dimension, given.unit.dimension
    if ours and theirs:
        return ours == theirs
    if ours == "percent":
        return False
    return theirs != "percent" or not claimed.after


def _is_version(figure: Figure) -> bool:
    """Python 3.1 is neither 3.10 nor a rounding of 3.11."""
    named = figure.kind == "label" or figure.before[:1].isupper() or figure.before == "version"
    plain = figure.unit == Unit() and not figure.hedge
    return named and plain and bool(re.fullmatch(r"\d+(\.\d\d?)+", figure.text))


def _may_round(claimed: Figure, given: Figure) -> bool:
    """Any two small numbers are near each other, so something must tie these two together."""
    if claimed.kind == "label" or given.kind == "label":
        return False
    if claimed.is_year or given.is_year:
        return bool(claimed.after) and claimed.after == given.after and bool(claimed.hedge)
    measured = claimed.unit.dimension and claimed.unit.dimension == given.unit.dimension
    same_thing = claimed.after == given.after and claimed.after not in UNITS
    fraction = claimed.values[0] % 1 != 0 if claimed.values[0] < 1000 else True
    return bool(measured or same_thing or fraction or claimed.hedge)


def _rounds(claimed: Figure, value: Decimal, exact: Decimal) -> bool:
    """Zeros at the end are taken for rounding after "about", or in a figure such as 1,200."""
    if not value or abs(value - exact) > exact * _MOST_ROUNDED:
        return False
    written = _last_place(value)
    round_step = rounding_margin(value)
    two_digits = value >= 10 * round_step
    is_round = claimed.hedge or (round_step >= 100 and two_digits)
    step = round_step if is_round and written >= 1 else written
    if claimed.hedge == "above":
        return value <= exact < value + step
    if claimed.hedge == "below":
        return value - step < exact <= value
    return abs(value - exact) * 2 <= step


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))
