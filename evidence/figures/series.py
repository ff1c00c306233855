"""The runs of figures that a claim names: rows of tables, and the amounts of one sentence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from evidence.figures.cells import FigureCell
from evidence.figures.dates import split_dates
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure
from evidence.figures.labels import filler_stems, label_stems, stems_in_claim, stems_of
from evidence.figures.scales import is_same_table
from evidence.figures.sentences import sentence_of, years_of
from evidence.figures.vocabulary import OPERATIONS

_MOST_SERIES = 10  # rows, and as many sentences
_MOST_IN_A_SENTENCE = 6


@dataclass(frozen=True, eq=False)
class Operand:
    given: GivenFigure
    years: frozenset[int]

    @classmethod
    def of(cls, given: GivenFigure) -> "Operand":
        return cls(given, given.cell.years if given.cell else years_of(given.figure))

    @property
    def scale(self) -> int | None:
        """None for a cell of a table that does not say."""
        figure, cell = self.given
        if figure.scale or figure.is_percentage or not cell:
            return figure.scale
        return cell.scales[0] if cell.scales else None

    @cached_property
    def time(self) -> tuple[int, ...]:
        """Its year and, in a table, its month, where it has just one of each."""
        if len(self.years) != 1:
            return ()
        dates = split_dates(self.given.cell.period)[0] if self.given.cell else []
        dated = {each.readings[0].month for each in dates if each.readings[0].year}
        return min(self.years), min(dated, default=0) if len(dated) == 1 else 0

    @property
    def value(self) -> Decimal:
        """As it is written, so in its `scale`."""
        figure = self.given.figure
        return figure.values[0].scaleb(-figure.scale) * (-1 if figure.negative else 1)


@dataclass(frozen=True, eq=False)
class Series:
    operands: list[Operand]
    said: frozenset[str]  # the claim's words that name it
    score: float
    is_whole: bool = False  # the claim has every word of its label

    @property
    def cell(self) -> FigureCell | None:
        return self.operands[0].given.cell

    def of_years(self, years: frozenset[int]) -> list[Operand]:
        return [each for each in self.operands if not years or not each.years or each.years & years]

    def beside(self, other: Operand) -> Operand | None:
        """Its figure for the same time as another series', from the same column if it can be."""
        alike, theirs = self.of_years(other.years), other.given.cell
        column = theirs.column_number if theirs else None
        in_column = [e for e in alike if e.given.cell and e.given.cell.column_number == column]
        return next(iter(in_column or alike), None)


def named_series(
    claim: str, cells: Sequence[FigureCell], prose: Iterable[Figure] = ()
) -> list[Series]:
    """Best named first. A row that several tables repeat is there once."""
    wanted = subject_words(claim)
    found: dict[tuple[object, ...], Series] = {}
    for kind in (_rows(claim, wanted, cells), _sentences(wanted, prose)):
        most = len(found) + _MOST_SERIES
        for series in sorted(kind, key=lambda each: -each.score):
            if len(found) < most:
                figures = ((each.value, each.years) for each in series.operands)
                found.setdefault((series.said, *figures), series)
    return sorted(found.values(), key=lambda each: -each.score)


def totals_below(series: Series, cells: Sequence[FigureCell]) -> list[Series]:
    """The next total of a row's table, and its last."""
    rows: dict[tuple[object, ...], list[Operand]] = {}
    own = series.cell
    for cell in sorted(cells, key=lambda each: each.row_number):
        is_total = not cell.row or "total" in cell.row.lower()
        is_below = own and cell.row_number > own.row_number and cell.measure == own.measure
        if own and is_total and is_below and is_same_table(cell.passage, own.passage):
            rows.setdefault(cell.series, []).append(Operand.of(GivenFigure(cell.figure, cell)))
    totals = [Series(operands, frozenset(), 0) for operands in rows.values()]
    return totals[:1] + totals[1:][-1:]


@lru_cache(maxsize=1024)
def subject_words(claim: str) -> frozenset[str]:
    return frozenset(stems_of(claim)) - filler_stems() - frozenset(stems_of(OPERATIONS))


def _rows(claim: str, wanted: frozenset[str], cells: Sequence[FigureCell]) -> Iterator[Series]:
    rows: dict[tuple[object, ...], list[FigureCell]] = {}
    for cell in cells:
        rows.setdefault(cell.series, []).append(cell)
    total = frozenset(stems_of("total"))
    for row in rows.values():
        cell = row[0]
        name = label_stems(cell.row)
        said = stems_in_claim(cell.row, claim)
        columns = " ".join(each.column for each in row)
        beside = (stems_in_claim(f"{cell.group} {columns}", claim) - filler_stems()) - said
        above = (stems_in_claim(cell.caption, claim) & wanted) - said - beside
        core = name - total - filler_stems() or name - total
        if core:
            is_named = 2 * len(core & said) >= len(core) or (
                said and 2 * len(wanted & said) > len(wanted)
            )
        else:  # a total, or a row that is a year, is named by what stands over it
            is_named = bool(beside or above or said) or not wanted
        if is_named:
            shared = frozenset.intersection(*(label_stems(each.column) for each in row))
            unsaid = len(name - said - total) + len(shared - beside - filler_stems()) / 2
            score = len(said) + 0.8 * len(beside) + 0.4 * len(above) - unsaid / 2
            operands = [Operand.of(GivenFigure(each.figure, each)) for each in row]
            yield Series(operands, said | beside, score, is_whole=bool(name) and name <= said)


def _sentences(wanted: frozenset[str], prose: Iterable[Figure]) -> Iterator[Series]:
    sentences: dict[tuple[str, str], dict[int, Figure]] = {}
    for figure in prose:
        key = sentence_of(figure), figure.unit.dimension
        sentences.setdefault(key, {}).setdefault(figure.start, figure)
    for (sentence, _), figures in sentences.items():
        said = wanted.intersection(stems_of(sentence))
        if said and 2 * len(said) >= min(len(wanted), 6) and len(figures) <= _MOST_IN_A_SENTENCE:
            operands = [Operand.of(GivenFigure(each)) for each in figures.values()]
            yield Series(operands, said, 0.7 * len(said))
