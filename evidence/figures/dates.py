"""Dates in a text, and whether passages give the date that a claim does."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from evidence.figures.patterns import one_of
from evidence.figures.vocabulary import MONTHS, WEEKDAYS

_MONTH = rf"\b(?P<month>{one_of(MONTHS)})"
_DAY = r"(?:\d\d?)(?:st|nd|rd|th|er|º|o)?"
_DAYS = rf"(?P<days>{_DAY}(?: ?(?:-|to|and|&) ?{_DAY})?)"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_THEN_YEAR = rf"(?:\.?,?\s?(?:of |del? |-)?{_YEAR})"
_START = r"(?<![\d.,/:])"
# The forms in the order that they are tried, under what a text must have for them to be worth it.
_FORMS = [
    (re.compile(sign, re.IGNORECASE), [re.compile(form, re.IGNORECASE) for form in forms])
    for sign, *forms in (
        (
            r"[-/.]\d\d?[-/.]\d",
            rf"(?<!\d){_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<days>\d\d?)(?!\d)",
            rf"{_START}(?P<days>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)(?P=either){_YEAR}",
            rf"{_START}(?P<days>\d\d?)(?P<either>/)(?P<month>\d\d?)/(?P<year>\d\d)(?![\d/])",
        ),
        (
            "[月월]",
            rf"(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월](?: ?(?P<days>\d\d?) ?[日号일])?",
        ),
        (
            _MONTH,
            rf"{_MONTH}\.? (?:the )?{_DAYS}(?!\w|[.,:]\d\d?\b|,\d{{3}}\b| ?%){_THEN_YEAR}?",
            rf"{_START}\b{_DAYS}\.?[ -](?:of |de )?{_MONTH}{_THEN_YEAR}?",
            rf"{_MONTH}{_THEN_YEAR}",
        ),
        (r"-[01]\d", rf"{_START}{_YEAR}-(?P<month>0\d|1[0-2])(?![\d-])"),
        ("", _MONTH),
    )
]
# The "28," of a column's "January 28, 2023" that was wrapped, and read as three rows.
WRAPPED_DAY = re.compile(r"[0-3]?\d,(?= \||\n|$)")
_LEADS_TO_MONTH = re.compile(r"\b(?:in|since|until|by|from|early|late|mid|im|seit|en)[ -]$", re.I)
_ALSO_WORDS = {"may", "march", "mar", "mars", "august", "sept", "mai", "mei", "jan"}


class Day(NamedTuple):
    """A date, whose day and year may be unknown."""

    month: int
    day: int | None
    year: int | None


class WrittenDate(NamedTuple):
    """A date as written. Of 01/02/2024 either reading will do."""

    text: str
    readings: list[Day]


def split_dates(text: str) -> tuple[list[WrittenDate], str]:
    """The dates of a normalised text, and the text with them blanked out."""
    dates: list[WrittenDate] = []

    def take(match: re.Match[str]) -> str:
        found = list(_dates(match))
        dates.extend(found)
        return ";".center(len(match[0])) if found else match[0]

    for sign, forms in _FORMS if re.search(r"\d", text) else _FORMS[-1:]:  # the last has no digit
        for form in forms if sign.search(text) else ():
            text = form.sub(take, text)
    return dates, text


def months_named(text: str) -> list[Day]:
    """Every capitalised month, for a passage may name one where a claim is sure to mean it."""
    names = (name.lower() for name in re.findall(r"\b[A-Z]\w+", text))
    return [Day(MONTHS[name], None, None) for name in names if name in MONTHS]


def implied_days(given: Sequence[Day], words: str) -> Iterator[Day]:
    """What a dated article means by "on Wednesday" or "yesterday", and by "in June"."""
    named = set(words.split())
    weekdays = {number for name, number in WEEKDAYS.items() if name in named}
    months = {each.month for each in given if not each.day and not each.year}
    for each in dict.fromkeys(given):
        with suppress(ValueError):  # not a whole date
            dateline = date(each.year or 0, each.month, each.day or 0)
            for offset in range(-6, 1):
                day = dateline + timedelta(offset)
                if day.weekday() in weekdays or (offset == -1 and "yesterday" in named):
                    yield Day(day.month, day.day, day.year)
            for month in months:
                yield Day(month, None, dateline.year + (month < dateline.month))
                yield Day(month, None, dateline.year - (month > dateline.month))


def is_day_given(claimed: Day, given: Sequence[Day], years: Collection[int]) -> bool:
    """A passage may give the day in one place and the year in another, but not another year."""
    same = [
        each for each in given if each.month == claimed.month and claimed.day in (None, each.day)
    ]
    if claimed.year is None:
        return bool(same)
    return any(
        each.year == claimed.year or (each.year is None and claimed.year in years) for each in same
    )


def _dates(match: re.Match[str]) -> Iterator[WrittenDate]:
    parts = match.groupdict()
    name = parts["month"].lower()
    month = int(name) if name.isdecimal() else MONTHS.get(name, 0)
    year = int(parts["year"]) if parts.get("year") else None
    if year is not None and year < 100:
        year += 2000 if year < 50 else 1900
    days: list[int | None] = [int(day) for day in re.findall(r"\d+", parts.get("days") or "")]
    if not year and not name.isdecimal() and not _is_month(match, has_day=bool(days)):
        return
    for day in days or [None]:
        readings = [Day(month, day, year)]
        if parts.get("either") and day:
            readings.append(Day(day, month, year))
        valid = [each for each in readings if 1 <= each.month <= 12]
        if valid:
            yield WrittenDate(match[0], valid)


def _is_month(match: re.Match[str], *, has_day: bool) -> bool:
    """Not so in "12 may be enough", "Theresa May" or "in Mars orbit"."""
    name = match["month"]
    if has_day:
        return name not in ("may", "march", "mar", "sept")
    lead = match.string[max(0, match.start() - 8) : match.start()]
    certain = name.lower() not in _ALSO_WORDS or name in ("May", "March", "August", "Mai")
    return certain and bool(_LEADS_TO_MONTH.search(lead))
