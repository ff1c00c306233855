"""A workbook's numbers and dates as text: bare, or as Excel's number formats show them."""

import math
import operator
import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from documents.tables.cells import Typed

_LONGEST_FORMAT = 255
_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]|[\\_*].|General|[Ee][+-]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    """A format has one for positive numbers, and may have others for negative ones and zero."""

    before: str
    digits: list[str]  # the tokens from the first digit to the last
    after: str
    power: int  # of ten, by which the number is shown larger
    condition: tuple[str, float] | None


def typed(value: object, number_format: str, text: str | None = None) -> Typed:
    cell = Typed(_bare(value, number_format) if text is None else text)
    cell.value, cell.number_format = value, number_format
    return cell


def typed_number(stored: str, number_format: str, *, from_1904: bool = False) -> Typed:
    """A date is stored as a count of days, so only its format tells it from a number."""
    number = int(stored) if stored.lstrip("-").isdigit() and len(stored) < 30 else float(stored)
    if not math.isfinite(number):
        raise ValueError(f"{stored} is no number")
    if not (kind := _date_kind(number_format)):
        return typed(number, number_format)
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

    try:
        epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
        return typed(from_excel(number, epoch, timedelta=kind == "duration"), number_format)
    except OverflowError:
        return typed(number, "General")


def as_shown(cell: Typed) -> Typed:
    """With its currency, unit, scale and rounding. Dates stay year first, which is unambiguous."""
    value, number_format = cell.value, cell.number_format
    if number_format in ("General", "@", "") or isinstance(value, bool | time):
        return cell
    if isinstance(value, datetime):
        is_month = _date_kind(number_format) == "month"
        return typed(value, number_format, cell[:7]) if is_month else cell
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" * (value < timedelta())
        return typed(value, number_format, f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}")
    return typed(value, number_format, _formatted(value, _sections(number_format)))


def _bare(value: object, number_format: str) -> str:
    """With dates year first and percentages as such."""
    match value:
        case bool():
            return str(value).upper()
        case datetime():
            return str(value.date() if value.time() == time() else value)
        case int() | float() if "%" in _tokens(number_format):
            return f"{value * 100:.12g}%"
        case int() if number_format[:2] == "00" and not number_format.strip("0"):  # a postcode
            return str(value).zfill(len(number_format))
        case float():
            return f"{value:.15g}"
    return str(value)


@lru_cache(maxsize=1024)
def _tokens(number_format: str) -> list[str]:
    return _TOKEN.findall(number_format[:_LONGEST_FORMAT])


@lru_cache(maxsize=1024)
def _date_kind(number_format: str) -> str:
    tokens = {token.lower() for token in _tokens(number_format)}
    if any(re.fullmatch(r"\[(?:h+|m+|s+)\]", token) for token in tokens):
        return "duration"
    letters = tokens & set("dmyhs")
    if tokens & {"#", "general"} or ("0" in tokens and "s" not in letters):
        return ""  # the letters are a unit that was not put in quotes
    return "month" if letters == {"m", "y"} else "date" * bool(letters)


@lru_cache(maxsize=1024)
def _sections(number_format: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _tokens(number_format):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append("General" if token.lower() == "general" or token == "@" else token)
    return [_section(tokens) for tokens in parts[:3]]


def _section(tokens: list[str]) -> _Section:
    places = [at for at, token in enumerate(tokens) if token in (*_DIGITS, "General")]
    start, end = (places[0], places[-1] + 1) if places else (0, 0)
    start -= tokens[start - 1 : start] == ["."]
    while "/" in tokens[start:] and tokens[end : end + 1] and tokens[end] in "/123456789":
        end += 1  # a fixed denominator
    thousands = 0
    while places and tokens[end + thousands : end + thousands + 1] == [","]:
        thousands += 1
    found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    return _Section(
        "".join(map(_literal, tokens[:start])),
        tokens[start:end],
        "".join(map(_literal, tokens[end + thousands :])),
        2 * tokens.count("%") - 3 * thousands,
        (found[1], float(found[2])) if found else None,
    )


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, and the locale that it is of
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a colour, or padding
        return " " * (token[0] == "*" and token != "* ")
    return token[1:] if token[0] == "\\" else token.strip('"')


def _formatted(value: float, sections: list[_Section]) -> str:
    section = _section_for(value, sections)
    number = Decimal(f"{abs(value):.15g}").scaleb(section.power)
    text = " ".join((section.before + _digits(number, section.digits) + section.after).split())
    # A colour alone may mark a number as negative, and text has none.
    signs = section is not sections[0] and (
        re.search("[-−(▲△▼]", section.before)
        or section.after.strip() != sections[0].after.strip()
        or not section.digits
    )
    return f"-{text}" if value < 0 and text and not signs else text


def _section_for(value: float, sections: list[_Section]) -> _Section:
    if any(section.condition for section in sections):
        for section in sections:
            if not section.condition or _COMPARISONS[section.condition[0]](
                value, section.condition[1]
            ):
                return section
    place = 1 if value < 0 else 2 if value == 0 else 0
    return sections[place if place < len(sections) else 0]


def _digits(number: Decimal, tokens: list[str]) -> str:
    if not tokens:
        return ""
    if {"General", "/", "E+", "E-", "e+", "e-"}.intersection(tokens):
        return f"{float(number):.15g}"
    point = tokens.index(".") if "." in tokens else len(tokens)
    left, right = tokens[:point], [token for token in tokens[point:] if token in _DIGITS]
    rounded = _ROUNDING.quantize(number, Decimal(1).scaleb(-len(right)))
    whole, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(right.count("0"), "0")
    if not number and set(tokens) == {"?"}:  # padding beside an accountant's dash
        return ""
    whole = f"{int(whole):,}" if "," in left else _in_pattern(whole, left)
    return f"{whole}.{decimals}" if decimals else whole


def _in_pattern(digits: str, tokens: list[str]) -> str:
    """As in "000-0000". Digits that are left over go in front."""
    left, written = list(digits), []
    for token in reversed(tokens):
        if token in _DIGITS:
            written.append(left.pop() if left else "0" * (token == "0"))
        else:
            written.append(_literal(token))
    return "".join([*left, *reversed(written)])
