"""The arithmetic worth trying on the rows that a claim names, likeliest first."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, pairwise, permutations, product

from evidence.figures.cells import FigureCell
from evidence.figures.figure import Figure
from evidence.figures.labels import stems_of
from evidence.figures.operations import (
    Derivation,
    changes,
    difference,
    difference_of_results,
    mean,
    ratios,
    sum_of,
)
from evidence.figures.sentences import (
    compares_with_later,
    direction_of,
    is_baseline,
    sentence_of,
    years_in,
    years_of,
)
from evidence.figures.series import Operand, Series, totals_below

Trials = Iterator[Derivation]


class TrialMaker:
    """`cues` are the operations to try: change, share, sum, mean, and list for a sum of rows."""

    def __init__(self, figure: Figure, cues: Collection[str]) -> None:
        claim = sentence_of(figure)
        self._cues = cues
        self._backwards = compares_with_later(figure)
        self._after_than = frozenset(stems_of(claim.partition(" than ")[2]))
        self._years = frozenset(years_in(claim))
        if len(self._years) == 1 and not years_of(figure) and is_baseline(figure):
            self._years = frozenset({min(self._years) - 1})
        self._own_years = years_of(figure) or self._years

    def of_series(
        self, named: Sequence[Series], cells: Sequence[FigureCell]
    ) -> Iterator[tuple[bool, Trials]]:
        """Each run of trials, and whether it is of the rows that the claim names best."""
        best = [each for each in named if each.score == named[0].score]
        yield from ((True, self._over_time(each)) for each in best)
        groups = [group for size in (2, 3, 4) for group in combinations(named[:6], size)]
        groups = sorted(filter(_are_distinct, groups), key=_fit, reverse=True)
        yield from ((_fit(group) == _fit(groups[0]), self._across(group)) for group in groups)
        for series in named:
            yield series in best, self._of_total(series, cells)
            yield False, self._over_time(series)
        # One measure may stand in two tables or sentences, under much the same words.
        for two in combinations(named[:8], 2):
            for a, b in product(*(each.of_years(self._years) for each in two)):
                if a.given.figure.is_percentage == b.given.figure.is_percentage:
                    yield False, self._of_two(a, b)
                    yield False, self._together([a, b])

    def of_shown(self, shown: Sequence[Operand]) -> Trials:
        """Of the claim's own figures."""
        for a, b in combinations(shown, 2):
            first, second = a.given.figure, b.given.figure
            # Small whole numbers add up to each other by chance.
            is_telling = first.unit.dimension or min(first.values + second.values) > 100
            if first.unit == second.unit:
                trials = [*changes(a, b), *ratios(a, b), sum_of([a, b]), *self._together([a, b])]
                yield from (each for each in trials if each.is_ratio or is_telling)

    def _of_two(self, a: Operand, b: Operand) -> Trials:
        if "change" in self._cues and not (_is_change(a) or _is_change(b)):
            yield from changes(a, b, backwards=self._backwards)
        if "share" in self._cues:
            yield from ratios(a, b)

    def _together(self, run: Sequence[Operand]) -> Trials:
        if len(run) > 1 and "mean" in self._cues:
            yield mean(run)
        if len(run) > 1 and "sum" in self._cues:
            yield sum_of(run)

    def _over_time(self, series: Series) -> Trials:
        for years in dict.fromkeys([self._own_years, self._years]):
            named = series.of_years(years)
            if len(named) > 1:
                pairs = list(combinations(named[:6], 2)) if years else list(pairwise(named))
            else:  # one year is compared with its neighbour
                pairs = [
                    e for e in pairwise(series.operands) if len(years) < 2 and set(named) & set(e)
                ]
            for a, b in pairs:
                yield from self._of_two(a, b)
            yield from self._together(named)
            yield from self._together(self._spanned(series, years))
        if "mean" in self._cues:
            yield from self._two_year_means(series)

    def _spanned(self, series: Series, years: frozenset[int]) -> list[Operand]:
        if len(years) < 2:
            return series.operands
        return series.of_years(frozenset(range(min(years), max(years) + 1)))

    def _two_year_means(self, series: Series) -> Trials:
        """A year's average balance is the mean of its end and the end before."""
        dated = sorted((each for each in series.operands if each.time), key=lambda each: each.time)
        means = [mean([b, a]) for a, b in pairwise(dated) if b.years & self._years]
        if len(self._years) == 1:
            yield from means
        if "change" in self._cues:
            yield from (difference_of_results(later, earlier) for earlier, later in pairwise(means))

    def _across(self, group: Sequence[Series]) -> Trials:
        runs = [
            run
            for first in group[0].of_years(self._years)
            for run in [[first, *filter(None, (each.beside(first) for each in group[1:]))]]
            if len(run) == len(group)
        ]
        for run in runs:
            if run[0] not in group[0].of_years(self._own_years):
                continue
            if len(run) == 2 and "share" in self._cues:
                yield from ratios(*run)
            yield from self._together(run)
            if "list" in self._cues:
                yield sum_of(run)
            if len(run) == 2 and "change" in self._cues and len(set(map(_is_change, run))) == 1:
                yield self._gap(group, run)
        if len(runs) > 1:
            yield from self._together([each for run in runs for each in run])
        if len(runs) > 1 and len(group) == 2 and "change" in self._cues:
            yield from self._of_results(sorted(runs, key=lambda run: run[0].time, reverse=True))

    def _of_results(self, runs: Sequence[Sequence[Operand]]) -> Trials:
        """How the ratio of two rows changed, or how far apart their means are."""
        if "share" in self._cues and len(runs) == 2:
            yield from map(difference_of_results, ratios(*runs[0]), ratios(*runs[1]))
        if "mean" in self._cues:
            means = sorted(map(mean, zip(*runs, strict=True)), key=lambda each: -each.value)
            yield difference_of_results(*means, is_ordered=False)

    def _gap(self, group: Sequence[Series], run: Sequence[Operand]) -> Derivation:
        """Takes away the row that follows "than", or else the smaller."""
        own_words = [a.said - b.said for a, b in permutations(group)]
        first, second = (bool(words) and words <= self._after_than for words in own_words)
        if first != second:
            return difference(*(run[::-1] if first else run), is_ordered=True)
        return max(difference(*run), difference(*run[::-1]), key=lambda each: each.value)

    def _of_total(self, series: Series, cells: Sequence[FigureCell]) -> Trials:
        """A share of a total that the claim does not name."""
        for total in totals_below(series, cells) if "share" in self._cues else ():
            for part in series.of_years(self._own_years):
                if whole := total.beside(part):
                    yield from ratios(part, whole)[:1]


def _is_change(operand: Operand) -> bool:
    """As a sentence's "fell by 3" is. It is no level from which something else could move."""
    return not operand.given.cell and bool(direction_of(operand.given.figure))


def _are_distinct(group: Sequence[Series]) -> bool:
    """Each must be named by words of its own, or in full, as "tax" is beside "income tax"."""
    return all(
        a.said - b.said or (a.is_whole and b.is_whole and a.said != b.said)
        for a, b in permutations(group, 2)
    )


def _fit(group: Sequence[Series]) -> tuple[int, int, float]:
    """How much of the claim the series account for, with how few, and how well each is named."""
    said = frozenset[str]().union(*(each.said for each in group))
    return len(said), -len(group), sum(each.score for each in group)
