"""Numbers and dates as people save them. A text may have two values; its column decides."""

import math
import re
from datetime import date, datetime
from typing import NamedTuple

_CURRENCY = (
    r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫円元]|\b(?:kr|zł|Kč|Fr)\b\.?|(?<![A-Za-z])(?:USD|EUR|GBP|CHF|JPY|CNY"
    r"|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|RUB|TRY|AED)(?![A-Za-z])"
)
_UNIT = re.compile(f"%|{_CURRENCY}")
_SIGNED = re.compile(r"\((.+)\)|[-−–] ?(.+)|(.+?) ?[-−]|\+?(.+)")
_WITH_POINT = re.compile(
    r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:[ '’]\d{3})+|\d+|(?=\.\d))"
    r"(?:\.\d*)?(?:[eE][-+]\d{1,3})?"
)
_CODE = re.compile(r"0\d+|\d{16,}")
_SWAP_MARKS = str.maketrans(",.", ".,")
_GROUPING = str.maketrans("", "", ", '’")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("￥"): ord("¥")}
_TIME = r"(?:[T ,]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([AaPp][Mm])?(?:Z|[-+]\d\d:?\d\d)?)?"
_DATE = re.compile(
    r"(\d{1,4}|[A-Za-z]{3,9})(?:st|nd|rd|th)?[-/., 年]+(\d\d?|[A-Za-z]{3,9})(?:st|nd|rd|th)?"
    rf"[-/., 月]+(\d{{4}}|\d\d?)日?{_TIME}"
)
_MONTHS = "january february march april may june july august september october november december"
_FIRST_SHORT_YEAR = 1969
_LONGEST = 60


class PossibleValues(NamedTuple):
    """With a decimal point and with a comma, or with the month first and with the day first."""

    first: float | str | None
    second: float | str | None


def unit_of(text: str) -> str:
    """Its currency or percent sign."""
    return found[0] if (found := _UNIT.search(text.translate(_NARROW))) else ""


def is_code(text: str) -> bool:
    """Digits that a number would not keep, as in a postcode or an account number."""
    return bool(_CODE.fullmatch(text))


def possible_numbers(text: str) -> PossibleValues | None:
    text = text.translate(_NARROW)
    signed = len(text) <= _LONGEST and _SIGNED.fullmatch(_UNIT.sub("", text, count=1).strip())
    if not signed or not signed.lastindex:
        return None
    digits, sign = signed[signed.lastindex].strip(), 1 if signed[4] else -1
    values = PossibleValues(_number(digits, sign), _number(digits.translate(_SWAP_MARKS), sign))
    return None if values == (None, None) else values


def possible_dates(text: str) -> PossibleValues | None:
    """Each as 2024-03-05, followed by the time of day if there is one."""
    if not (found := len(text) <= _LONGEST and _DATE.fullmatch(text.translate(_NARROW))):
        return None
    a, b, c = found[1], found[2], found[3]
    if a.isdigit() and len(a) == 4:
        orders = [(a, b, c)] * 2
    elif len(c) == 1:
        return None  # such as version 1.2.3
    elif a.isalpha():
        orders = [(c, a, b)] * 2
    elif b.isalpha() or ("." in text[:3] and _date(c, b, a)):
        orders = [(c, b, a)] * 2
    else:
        orders = [(c, a, b), (c, b, a)]
    hour = int(found[4] or 0)
    if found[7]:
        hour = hour % 12 + 12 * (found[7].lower() == "pm")
    time = f" {hour:02}:{found[5]}:{found[6] or '00'}" if found[4] else ""
    days = [_date(*order) for order in orders]
    time = time.removesuffix(" 00:00:00")
    values = PossibleValues(*(f"{day}{time}" if day else None for day in days))
    return None if values == (None, None) else values


def date_text(moment: date) -> str:
    is_timed = isinstance(moment, datetime)
    return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00") if is_timed else str(moment)


def _number(digits: str, sign: int) -> float | None:
    if not _WITH_POINT.fullmatch(digits):
        return None
    number = sign * float(digits.translate(_GROUPING))
    return number if math.isfinite(number) else None


def _date(year: str, month: str, day: str) -> date | None:
    named = (n for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(month.lower()))
    try:
        full_year = int(year)
        if len(year) == 2:
            full_year = _FIRST_SHORT_YEAR + (full_year - _FIRST_SHORT_YEAR) % 100
        return date(full_year, next(named, 0) if month.isalpha() else int(month), int(day))
    except ValueError:
        return None
