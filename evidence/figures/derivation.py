"""Simple arithmetic that leads to a figure for which a claim shows none.

Enough trials match any number. So the likeliest are tried first, and a figure with few digits gets
fewer of them.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, pairwise, permutations, product

from evidence.figures.amounts import reach, rounds_to, significant_digits
from evidence.figures.cells import Cell
from evidence.figures.given import Given
from evidence.figures.operations import Derivation, changes, difference, mean, ratio, sum_of
from evidence.figures.parsing import Figure
from evidence.figures.scales import USUAL_SCALES
from evidence.figures.sentences import sentence_of, years_in, years_of
from evidence.figures.series import Operand, Series, named_series, totals_below
from evidence.figures.vocabulary import FALL, RISE

_CHANCE = Decimal("0.1")  # the most that trials beyond the best may add up to, in steps of rounding
_MOST_TRIALS = 400
_CUES = {
    "change": rf"{RISE}|{FALL}|chang\w+|differ\w+|than|exceed\w*|gap|mov\w+|var\w+|improv\w+|swung"
    r"|compared|versus|vs|widen\w+|narrow\w+|minus|less|excluding|net of",
    "mean": r"averag\w+|mean",
    "sum": r"total\w*|sum\w*|combined|together|aggregate|cumulative\w*|add\w+|both|plus|across",
    "share": r"ratio|proportion|share|fraction|portion|times|margin|per|account\w+|represent\w*"
    r"|made up|percent(?:age)? of|intensity|return on|\dx|relative|divided|contribut\w+",
}
_CUE_PATTERNS = {name: re.compile(rf"\b(?:{cue})\b", re.I) for name, cue in _CUES.items()}
_OF = re.compile(r"(?:%|percent|cent) of\b|\w ?/ ?[a-z]|\dx\b|-to-", re.IGNORECASE)


def derive(
    figure: Figure,
    shown: Sequence[Figure],
    cells: Sequence[Cell],
    prose: Sequence[Figure],
    *,
    is_given: bool = False,
) -> Derivation | None:
    """From the claim's other figures, `shown`, or from the rows and sentences that it names.

    A figure that `is_given` somewhere is derived only as the claim's own words say.
    """
    claim = sentence_of(figure)
    # A margin is a share of sales, which the claim need not name.
    named = f"{claim} total net sales revenue profit income" if "margin" in claim.lower() else claim
    series = named_series(" ; ".join([named, *_rows_of(shown, cells)]), cells, prose)
    value = figure.values[0]
    allowed = _CHANCE * value / reach(value) if figure.hedge else _CHANCE * _steps(value)
    allowed *= not is_given
    tried: set[Decimal] = set()
    for is_likeliest, trial in _Trials(figure, series, cells, shown, explicit=is_given).all():
        if not _has_kind_of(figure, trial):
            continue
        tried.add(abs(trial.value))
        if len(tried) > _MOST_TRIALS:
            break
        if (is_likeliest or len(tried) <= allowed) and _gives(trial, figure):
            return trial
    return None


def _rows_of(shown: Sequence[Figure], cells: Sequence[Cell]) -> set[str]:
    """A claim that gives a row's figure has named that row, by whatever words."""
    exact = {each.values[0].scaleb(-each.scale) for each in shown if significant_digits(each) > 3}
    return {cell.row for cell in cells if abs(cell.value) in exact}


def _cues(figure: Figure, series: Sequence[Series]) -> set[str]:
    """The operations that the claim speaks of. The "total" of "Total assets" is none."""
    claim = sentence_of(figure)
    for cell in (each.cell for each in series if each.cell and each.is_whole):
        label = r"\W+".join(re.findall(r"\w+", cell.row.partition("(")[0]))
        claim = (
            re.sub(rf"\b{label}\b", "it", claim, count=1, flags=re.I) if " " in cell.row else claim
        )
    cues = {name for name, cue in _CUE_PATTERNS.items() if cue.search(claim)}
    cues |= {"share"} if _OF.search(claim) else set()
    return cues | ({"change"} if figure.unit.dimension == "points" else set())


def _steps(value: Decimal) -> Decimal:
    """A figure in units of its last digit: 438 for 43.8."""
    return value.scaleb(-int(value.as_tuple().exponent))


class _Trials:
    def __init__(
        self,
        figure: Figure,
        series: Sequence[Series],
        cells: Sequence[Cell],
        shown: Sequence[Figure],
        *,
        explicit: bool,
    ) -> None:
        claim = sentence_of(figure)
        self._series, self._cells = series, cells
        self._lists_rows = " and " in claim and not explicit
        self._shown = [Operand.of(Given(each)) for each in shown[:8]]
        self._years = frozenset(years_in(claim))
        self._own_years = years_of(figure) or self._years
        self._cues = _cues(figure, series)
        if not self._cues and not explicit:
            self._series = [each for each in series if each.cell]
            is_over_time = len(self._years) > 1 or bool(shown)
            self._cues = set(_CUES) if is_over_time else {"share", "sum"}

    def all(self) -> Iterator[tuple[bool, Derivation]]:
        """Each trial, and whether it is of the rows that the claim names best."""
        yield from ((True, each) for each in self._of_shown())
        best = self._series[0].score if self._series else 0
        for series in self._series:
            if series.score == best:
                yield from ((True, each) for each in self._over_time(series))
        groups = [group for size in (2, 3, 4) for group in combinations(self._series[:6], size)]
        groups = sorted(filter(self._are_distinct, groups), key=_said, reverse=True)
        for group in groups:
            is_best = _said(group) == _said(groups[0]) and len(group) == len(groups[0])
            yield from ((is_best, each) for each in self._across(group))
        for series in self._series:
            yield from ((series.score == best, each) for each in self._of_total(series))
            yield from ((False, each) for each in self._over_time(series))
        yield from ((False, each) for each in self._of_any_two())

    def _of_any_two(self) -> Iterator[Derivation]:
        """One measure may stand in two tables or sentences, under much the same words."""
        for first, second in combinations(self._series[:8], 2):
            for a, b in product(
                *(self._at_its_time(each, self._years) for each in (first, second))
            ):
                if a.given.figure.is_percentage == b.given.figure.is_percentage:
                    yield from changes(a, b) if "change" in self._cues else ()
                    yield from [sum_of([a, b])] if "sum" in self._cues else ()
                    yield from filter(
                        None, [ratio(a, b), ratio(b, a)] if "share" in self._cues else ()
                    )

    def _of_shown(self) -> Iterator[Derivation]:
        for a, b in combinations(self._shown, 2):
            first, second = a.given.figure, b.given.figure
            # Small whole numbers add up to each other by chance.
            is_telling = first.unit.dimension or min(first.values + second.values) > 100
            if first.unit == second.unit:
                trials = [*changes(a, b), ratio(a, b), ratio(b, a), sum_of([a, b])]
                trials += [mean([a, b])] if "mean" in self._cues else []
                yield from (each for each in trials if each and (each.is_ratio or is_telling))

    def _over_time(self, series: Series) -> Iterator[Derivation]:
        operands = series.operands
        for years in dict.fromkeys([self._own_years, self._years]):
            named = [each for each in operands if not each.years or each.years & years]
            if "change" in self._cues or "share" in self._cues:
                for a, b in _pairs(operands, named, years):
                    yield from changes(a, b) if "change" in self._cues else ()
                    if "share" in self._cues:
                        yield from filter(None, [ratio(a, b), ratio(b, a)])
            span = range(min(years, default=0), max(years, default=0) + 1)
            spanned = [each for each in operands if each.years.intersection(span)]
            for run in (named, spanned, operands if len(years) < 2 else []):
                if len(run) > 1:
                    yield from [mean(run)] if "mean" in self._cues else ()
                    yield from [sum_of(run)] if "sum" in self._cues else ()
        if "mean" in self._cues:
            yield from self._two_year_means(operands)

    def _two_year_means(self, operands: Sequence[Operand]) -> Iterator[Derivation]:
        """A year's average balance is the mean of its end and the end before."""
        dated = sorted(
            (each for each in operands if len(each.years) == 1), key=lambda e: min(e.years)
        )
        means = [mean([b, a]) for a, b in pairwise(dated) if b.years & self._years]
        yield from means if len(self._years) == 1 else ()
        for earlier, later in pairwise(means) if "change" in self._cues else ():
            calculation = f"{later.calculation} - {earlier.calculation}"
            operands = [*later.operands, *earlier.operands]
            yield Derivation(calculation, later.value - earlier.value, operands, in_time_order=True)

    def _are_distinct(self, group: Sequence[Series]) -> bool:
        """Each must be named by words of its own, or in full, as "tax" is beside "income tax"."""
        return all(
            a.said - b.said or (a.is_whole and b.is_whole and a.said != b.said)
            for a, b in permutations(group, 2)
        )

    def _across(self, group: Sequence[Series]) -> Iterator[Derivation]:
        ratios: list[Derivation] = []
        for first in self._at_its_time(group[0], self._years):
            run = [first, *filter(None, (_beside(first, each) for each in group[1:]))]
            if len(run) < len(group):
                continue
            is_own = not first.years or not self._own_years or bool(first.years & self._own_years)
            if len(run) == 2 and "share" in self._cues:
                both = [each for each in (ratio(*run), ratio(*run[::-1])) if each]
                ratios += both
                yield from both if is_own else ()
            if is_own:
                yield from [mean(run)] if "mean" in self._cues else ()
                yield from [sum_of(run)] if "sum" in self._cues or self._lists_rows else ()
                if len(run) == 2 and "change" in self._cues:
                    yield difference(*run)
        if "change" in self._cues and len(ratios) == 4:
            for a, b in (ratios[::2], ratios[1::2]):
                a, b = sorted([a, b], key=lambda each: -max(each.operands[0].years, default=0))
                calculation = f"{a.calculation} - {b.calculation}"
                yield Derivation(
                    calculation, a.value - b.value, [*a.operands, *b.operands], True, True
                )

    def _of_total(self, series: Series) -> Iterator[Derivation]:
        """A share of a total that the claim does not name."""
        for total in totals_below(series, self._cells) if "share" in self._cues else ():
            for part in self._at_its_time(series, self._own_years):
                whole = _beside(part, total)
                yield from filter(None, [whole and ratio(part, whole)])

    def _at_its_time(self, series: Series, years: frozenset[int]) -> list[Operand]:
        return [
            each for each in series.operands if not years or not each.years or each.years & years
        ]


def _said(group: Sequence[Series]) -> tuple[int, float]:
    """How much of the claim the series account for, and then how well each is named."""
    said = frozenset[str]().union(*(each.said for each in group))
    return len(said), sum(each.score for each in group) / len(group)


def _pairs(
    operands: Sequence[Operand], named: Sequence[Operand], years: frozenset[int]
) -> Iterator[tuple[Operand, Operand]]:
    """The two years that are named, or else the one and its neighbour."""
    if len(named) > 1:
        yield from combinations(named[:6], 2)
    elif len(years) < 2:
        yield from (
            pair for pair in pairwise(operands) if not years or (named[:1] and named[0] in pair)
        )


def _beside(operand: Operand, series: Series) -> Operand | None:
    """The figure of another series for the same time."""
    ours = operand.given.cell
    alike = [
        each
        for each in series.operands
        if each.years == operand.years or not each.years or not operand.years
    ]
    in_column = [
        e
        for e in alike
        if ours and e.given.cell and e.given.cell.column_number == ours.column_number
    ]
    return next(iter(in_column or alike), None)


def _has_kind_of(figure: Figure, trial: Derivation) -> bool:
    """A ratio is no sum of money, and only percentages add up to a percentage."""
    if trial.is_ratio:
        return figure.is_percentage or not (figure.scale or figure.unit.dimension)
    percents = [each.given.figure.is_percentage for each in trial.operands]
    if figure.is_percentage:
        cells = [each.given.cell for each in trial.operands]
        return all(p or (c and c.may_be_percent) for p, c in zip(percents, cells, strict=True))
    return not any(percents) or (all(percents) and not figure.scale and not figure.unit.dimension)


def _gives(trial: Derivation, figure: Figure) -> bool:
    if figure.is_percentage:
        values = [abs(trial.value).scaleb(2 * trial.is_ratio) / figure.unit.size]
    else:
        shifts = (0,) if trial.is_ratio else (0, *USUAL_SCALES)
        values = [abs(trial.value).scaleb(shift) for shift in shifts]
    return any(value in values for value in figure.values) or rounds_to(figure, values)
