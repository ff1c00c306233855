"""What code can establish about a claim: that its quotations, dates and figures are cited."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import permutations

from evidence.figures.amounts import figures_given, is_missing, rounds_to
from evidence.figures.calculation import recompute
from evidence.figures.dates import Dated, Day, implied_days, is_given, months_named, split_dates
from evidence.figures.parsing import Figure, find_figures, normalise
from evidence.markup import ADDRESS, without_markers
from evidence.quotations import find_quotations, stands_in, wording
from models.evidence import Passage, Source

_ENUMERATOR = re.compile(r"(?:^|(?<=[:;] ))\d\d?[.)](?= |$)|(?<!\S)\(\d\)(?= \w)")
_LONGEST_EXCERPT = 80


@dataclass(frozen=True)
class ClaimFacts:
    """What code can check in a claim."""

    quotations: list[str]
    dates: list[Dated]
    figures: list[Figure]

    @classmethod
    def of(cls, text: str) -> "ClaimFacts":
        text = ADDRESS.sub(" ", text)
        dates, rest = split_dates(_ENUMERATOR.sub("", normalise(text)))
        return cls(find_quotations(text), dates, find_figures(rest))

    def __bool__(self) -> bool:
        return bool(self.quotations or self.dates or self.figures)

    @property
    def first(self) -> str:
        return (self.quotations or [each.text for each in self.dates or self.figures])[0]


@dataclass(frozen=True)
class SourceFacts:
    """What some texts offer a claim."""

    words: str
    days: list[Day]
    figures: list[Figure]

    @staticmethod
    @lru_cache(maxsize=512)
    def of(text: str) -> "SourceFacts":
        dates, rest = split_dates(normalise(without_markers(text)))
        days = [day for each in dates for day in each.readings] + months_named(rest)
        years = " ; ".join(str(each.readings[0].year or "") for each in dates)
        return SourceFacts(wording(text), days, figures_given(f"{rest} ; {years}"))

    @classmethod
    def cited(cls, passages: Sequence[Passage], sources: Mapping[str, Source]) -> "SourceFacts":
        """The passages, with their headings and their sources' titles and dates."""
        context = (
            text
            for each in passages
            for source in [sources[each.source_id]]
            for text in (each.heading, source.title, str(source.published or ""))
        )
        texts = [*(passage.text for passage in passages), *dict.fromkeys(context)]
        return cls.joined(map(cls.of, filter(None, texts)))

    @classmethod
    def joined(cls, parts: Iterable["SourceFacts"]) -> "SourceFacts":
        words, days, figures = "", [], []
        for part in parts:
            words += part.words.rstrip()
            days += part.days
            figures += part.figures
        return cls(f"{words} ", days, figures)

    def lacks(self, claimed: ClaimFacts) -> ClaimFacts:
        years = {int(each.text) for each in self.figures if each.is_year}
        days = [*self.days, *implied_days(self.days, self.words)] if claimed.dates else []
        return ClaimFacts(
            [each for each in claimed.quotations if not stands_in(each, self.words)],
            [
                each
                for each in claimed.dates
                if not any(is_given(day, days, years) for day in each.readings)
            ],
            [each for each in claimed.figures if is_missing(each, self.figures)],
        )


def find_fault(text: str, source_facts: SourceFacts, calculation: str | None = None) -> str:
    """Why the claim fails, or "" if it passes."""
    claimed = ClaimFacts.of(text)
    if calculation:
        try:
            result = recompute(calculation, source_facts.figures)
        except ValueError as error:
            return str(error)
        others = [each for each in claimed.figures if not _states(each, result)]
        if others == claimed.figures and any(_is_amount(each) for each in others):
            return f"the calculation gives {abs(result):.6g}, which the claim does not state"
        claimed = ClaimFacts(claimed.quotations, claimed.dates, others)
    missing = source_facts.lacks(claimed)
    return f"“{_excerpt(missing.first)}” is not in the cited passages" if missing else ""


def implied_calculation(text: str, source_facts: SourceFacts) -> str | None:
    """The arithmetic behind "from 120 to 150, up 25%", where a text names none but shows it."""
    claimed = ClaimFacts.of(text)
    missing = source_facts.lacks(claimed).figures
    if len(missing) != 1 or not _is_amount(missing[0]):
        return None
    shown = [each for each in claimed.figures if _is_amount(each) and each not in missing]
    is_share = missing[0].unit.dimension == "percent"
    for a, b in permutations([each for each in shown[:6] if each.values], 2):
        forms = ["({a} - {b}) / {b}", "{a} / {b}"] if is_share else []
        # Small whole numbers add up to each other by chance.
        if a.unit == missing[0].unit and (a.unit.dimension or min(a.values + b.values) > 100):
            forms += ["{a} - {b}", "{a} + {b}"]
        for form in forms if a.unit == b.unit else []:
            calculation = form.format(a=f"{a.values[0]:f}", b=f"{b.values[0]:f}")
            if not find_fault(text, source_facts, calculation):
                return calculation
    return None


def _is_amount(figure: Figure) -> bool:
    return figure.kind == "number" and not figure.is_year


def _states(figure: Figure, result: Decimal) -> bool:
    """A result may be a share of 1, or be in the millions that its inputs were in."""
    shifts = (0, 2) if figure.unit.dimension in ("percent", "points") else (0, figure.scale)
    results = [abs(result).scaleb(shift) for shift in shifts]
    return any(value in results for value in figure.values) or rounds_to(figure, results)


def _excerpt(text: str) -> str:
    return text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"
