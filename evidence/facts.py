"""What code can check in a claim, and what passages offer for it: quotations, dates and figures."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache
from urllib.parse import unquote

from evidence.figures.cells import FigureCell, read_cells, without_cells
from evidence.figures.dates import (
    Day,
    WrittenDate,
    implied_days,
    is_day_given,
    months_named,
    split_dates,
)
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure, GivenFigures, given_in_text, money_in_scale
from evidence.figures.normalising import normalise_for_figures, with_minus_signs
from evidence.figures.parsing import find_figures
from evidence.figures.scales import borrowed_scales, own_scales
from evidence.markup import ADDRESS, without_markers
from evidence.quotations import bare_words, find_quotations, holds_quotation
from models.evidence import Passage, Source

_ENUMERATOR = re.compile(r"(?:^|(?<=[:;] ))\d\d?[.)](?= )|(?<!\S)\(\d\)(?= \w)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DURATIONS = {
    "minute": ("minute", 1), "hour": ("minute", 60), "day": ("minute", 1440),
    "week": ("minute", 10_080), "month": ("month", 1), "year": ("month", 12),
}  # fmt: skip
_CACHED = 4096  # texts


@dataclass(frozen=True)
class ClaimFacts:
    """What code can check in a claim."""

    quotations: list[str]
    dates: list[WrittenDate]
    figures: list[Figure]

    @staticmethod
    @lru_cache(maxsize=_CACHED)
    def of(text: str) -> "ClaimFacts":
        text = ADDRESS.sub(" ", text)
        plain = _ENUMERATOR.sub("", with_minus_signs(normalise_for_figures(text)))
        dates, rest = split_dates(plain)
        return ClaimFacts(find_quotations(text), dates, find_figures(rest, plain))

    def __bool__(self) -> bool:
        return bool(self.quotations or self.dates or self.figures)

    @property
    def first(self) -> str:
        return (self.quotations or [each.text for each in self.dates or self.figures])[0]

    @property
    def amounts(self) -> list[Figure]:
        return [each for each in self.figures if each.is_amount]


@dataclass(frozen=True)
class _Table:
    """A passage as a key of the cache."""

    id: str
    text: str
    borrowed_scales: tuple[int, ...]
    passage: Passage = field(compare=False)


@dataclass(frozen=True)
class SourceFacts:
    """What some texts offer a claim. `prose` has the amounts that stand in no cell."""

    texts: Sequence[str]
    days: list[Day]
    figures: GivenFigures
    cells: list[FigureCell]
    prose: list[Figure]

    @staticmethod
    @lru_cache(maxsize=_CACHED)
    def of(text: str, unit_line: str = "") -> "SourceFacts":
        plain = with_minus_signs(normalise_for_figures(without_markers(text)))
        dates, rest = split_dates(plain)
        days = [day for each in dates for day in each.readings] + months_named(rest)
        years = " ; ".join(str(each.readings[0].year or "") for each in dates)
        written = find_figures(f"{rest} ; {years}", plain)
        figures = GivenFigures([*given_in_text(rest, written), *money_in_scale(written, unit_line)])
        return SourceFacts([text], days, figures, [], [e for e in written if e.is_amount])

    @classmethod
    def of_passage(cls, passage: Passage, others: Iterable[Passage] = ()) -> "SourceFacts":
        """One of the `others` may say what a table counts in."""
        if not passage.table:
            return cls.of(passage.text, passage.unit_line)
        borrowed = () if own_scales(passage) else borrowed_scales(passage, others)[0]
        return _table_facts(_Table(passage.id, passage.text, borrowed, passage))

    @classmethod
    def cited(cls, passages: Sequence[Passage], sources: Mapping[str, Source]) -> "SourceFacts":
        """The passages, with their headings and what their sources are called and dated."""
        context = (
            text
            for each in passages
            for source in [sources[each.source_id]]
            for text in (each.heading, source.title, str(source.published or ""), _years(source))
        )
        own = [cls.of_passage(each, passages) for each in passages]
        return cls.joined([*own, *map(cls.of, filter(None, dict.fromkeys(context)))])

    @classmethod
    def joined(cls, parts: Iterable["SourceFacts"]) -> "SourceFacts":
        parts = list(parts)
        return cls(
            [text for part in parts for text in part.texts],
            list(dict.fromkeys(day for part in parts for day in part.days)),
            GivenFigures(parts=[part.figures for part in parts]),
            [cell for part in parts for cell in part.cells],
            [figure for part in parts for figure in part.prose],
        )

    @cached_property
    def words(self) -> str:
        """Only a claim with a quotation or a date needs them."""
        return "".join(bare_words(each).rstrip() for each in self.texts) + " "

    def lacks(self, claimed: ClaimFacts) -> ClaimFacts:
        days = [*self.days, *implied_days(self.days, self.words)] if claimed.dates else []
        return ClaimFacts(
            [each for each in claimed.quotations if not holds_quotation(each, self.words)],
            [
                each
                for each in claimed.dates
                if not any(is_day_given(day, days, self.figures.years) for day in each.readings)
            ],
            [
                e
                for e in claimed.figures
                if self.figures.lacks(e)
                and not self._may_name_quarter(e)
                and not self._has_duration(e)
            ],
        )

    def _has_duration(self, figure: Figure) -> bool:
        """The very same in another unit, as "two years" is for "24 months"."""
        wanted = _duration(figure)
        return bool(wanted) and any(_duration(each.figure) == wanted for each in self.figures)

    def _may_name_quarter(self, figure: Figure) -> bool:
        """A source may call Q1 "the three months ended March 31", beside a Q2 of its own."""
        return figure.before == "Q" and (
            " months ended " in self.words or " quarter " in self.words
        )


def _duration(figure: Figure) -> tuple[str, Decimal] | None:
    unit = _DURATIONS.get(figure.after.lower().removesuffix("s"))
    return (unit[0], unit[1] * figure.values[0]) if unit and figure.values else None


def _years(source: Source) -> str:
    """Those in the name of its file, whose other numbers are no evidence of anything."""
    return " ; ".join(_YEAR.findall(unquote(source.url.rpartition("/")[2])))


@lru_cache(maxsize=_CACHED)
def _table_facts(table: _Table) -> SourceFacts:
    cells = read_cells(table.passage, table.borrowed_scales)
    rest = SourceFacts.of(without_cells(table.passage, cells))
    given = (GivenFigure(reading, cell) for cell in cells for reading in cell.readings())
    figures = GivenFigures(given, [rest.figures])
    # "Year ended June 30" may stand over only one of the years that it is for.
    has_bare_year = any(cell.column.isdigit() for cell in cells)
    days = [*rest.days, *(day._replace(year=None) for day in rest.days if has_bare_year)]
    return SourceFacts([table.text], days, figures, cells, rest.prose)
