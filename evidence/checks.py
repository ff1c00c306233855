"""What code can establish about a claim: that its quotations, dates and figures are cited."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from evidence.amounts import figures_given, is_missing, rounds_to
from evidence.calculation import recompute
from evidence.dates import Dated, Day, is_given, months_named, split_dates
from evidence.figures import Figure, find_figures, normalise
from evidence.markup import without_addresses, without_markers
from evidence.quotations import find_quotations, stands_in, wording
from models.evidence import Passage, Source

_ENUMERATOR = re.compile(r"(?:^|(?<=[:;] ))\d\d?[.)](?= |$)|(?<!\S)\(\d\)(?= \w)")
_LONGEST_EXCERPT = 80


@dataclass(frozen=True)
class Particulars:
    """What code can check in a claim."""

    quotations: list[str]
    dates: list[Dated]
    figures: list[Figure]

    @classmethod
    def of(cls, text: str) -> "Particulars":
        text = without_addresses(text)
        dates, rest = split_dates(_ENUMERATOR.sub("", normalise(text)))
        return cls(find_quotations(text), dates, find_figures(rest))


@dataclass(frozen=True)
class Grounds:
    """What some texts offer a claim."""

    words: str
    days: list[Day]
    figures: list[Figure]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Grounds":
        words, days, figures = [], [], []
        for text in texts:
            words.append(wording(text).rstrip())
            text = normalise(without_markers(text))
            dates, rest = split_dates(text)
            days += [day for each in dates for day in each.readings] + months_named(rest)
            years = " ; ".join(str(each.readings[0].year or "") for each in dates)
            figures += figures_given(f"{rest} ; {years}")
        return cls(f"{''.join(words)} ", days, figures)

    @classmethod
    def cited(cls, passages: Sequence[Passage], sources: Mapping[str, Source]) -> "Grounds":
        """The passages, with their headings and their sources' titles and dates."""
        context = (
            text
            for each in passages
            for source in [sources[each.source_id]]
            for text in (each.heading, source.title, str(source.published or ""))
        )
        return cls.of([*(passage.text for passage in passages), *dict.fromkeys(context)])

    def lacks(self, claimed: Particulars) -> list[str]:
        """The quotations, dates and figures that are not here, as the claim wrote them."""
        years = {int(each.text) for each in self.figures if each.is_year}
        return [
            *(each for each in claimed.quotations if not stands_in(each, self.words)),
            *(
                each.text
                for each in claimed.dates
                if not any(is_given(day, self.days, years) for day in each.readings)
            ),
            *(each.text for each in claimed.figures if is_missing(each, self.figures)),
        ]


def find_fault(text: str, grounds: Grounds, calculation: str | None = None) -> str:
    """Why the claim fails, or "" if it passes."""
    claimed = Particulars.of(text)
    if calculation:
        try:
            result = recompute(calculation, grounds.figures)
        except ValueError as error:
            return str(error)
        others = [each for each in claimed.figures if not _states(each, result)]
        if others == claimed.figures and any(_is_amount(each) for each in others):
            return f"the calculation gives {abs(result):.6g}, which the claim does not state"
        claimed = Particulars(claimed.quotations, claimed.dates, others)
    missing = grounds.lacks(claimed)
    return f"“{_excerpt(missing[0])}” is not in the cited passages" if missing else ""


def _is_amount(figure: Figure) -> bool:
    return figure.kind == "number" and not figure.is_year


def _states(figure: Figure, result: Decimal) -> bool:
    """A result may be a share of 1, or be in the millions that its inputs were in."""
    shifts = (0, 2) if figure.unit.dimension in ("percent", "points") else (0, figure.scale)
    results = [abs(result).scaleb(shift) for shift in shifts]
    return any(value in results for value in figure.values) or rounds_to(figure, results)


def _excerpt(text: str) -> str:
    return text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"
