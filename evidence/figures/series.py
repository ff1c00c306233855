"""The runs of figures that a claim names: rows of tables, and the amounts of one sentence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from evidence.figures.cells import Cell
from evidence.figures.given import Given
from evidence.figures.labels import filler, name_of, said_of, words_of
from evidence.figures.parsing import Figure
from evidence.figures.scales import is_same_table
from evidence.figures.sentences import sentence_of, years_of
from evidence.figures.vocabulary import OPERATIONS

_MOST_SERIES = 12
_MOST_IN_A_SENTENCE = 6


@dataclass(frozen=True, eq=False)
class Operand:
    given: Given
    years: frozenset[int]

    @classmethod
    def of(cls, given: Given) -> "Operand":
        return cls(given, given.cell.years if given.cell else years_of(given.figure))

    @property
    def scale(self) -> int:
        figure, cell = self.given
        return figure.scale or (
            cell.scales[0] if cell and cell.scales and not figure.is_percentage else 0
        )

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
    def cell(self) -> Cell | None:
        return self.operands[0].given.cell


def named_series(claim: str, cells: Sequence[Cell], prose: Iterable[Figure] = ()) -> list[Series]:
    """Best named first."""
    wanted = subject_words(claim)
    found = [*_rows(claim, wanted, cells), *_sentences(wanted, prose)]
    return sorted(found, key=lambda each: -each.score)[:_MOST_SERIES]


def totals_below(series: Series, cells: Sequence[Cell]) -> list[Series]:
    """The next total of a row's table, and its last."""
    rows: dict[tuple[object, ...], list[Operand]] = {}
    own = series.cell
    for cell in sorted(cells, key=lambda each: each.row_number):
        is_total = not cell.row or "total" in cell.row.lower()
        is_below = own and cell.row_number > own.row_number and cell.measure == own.measure
        if own and is_total and is_below and is_same_table(cell.passage, own.passage):
            rows.setdefault(cell.series, []).append(Operand.of(Given(cell.figure, cell)))
    totals = [Series(operands, frozenset(), 0) for operands in rows.values()]
    return totals[:1] + totals[1:][-1:]


def subject_words(claim: str) -> frozenset[str]:
    return frozenset(words_of(claim)) - filler() - frozenset(words_of(OPERATIONS))


def _rows(claim: str, wanted: frozenset[str], cells: Sequence[Cell]) -> Iterator[Series]:
    rows: dict[tuple[object, ...], list[Cell]] = {}
    for cell in cells:
        rows.setdefault(cell.series, []).append(cell)
    total = frozenset(words_of("total"))
    for row in rows.values():
        cell = row[0]
        name = name_of(cell.row)
        said = said_of(cell.row, claim)
        columns = " ".join(each.column for each in row)
        beside = (said_of(f"{cell.group} {columns}", claim) - filler()) - said
        above = (said_of(cell.caption, claim) & wanted) - said - beside
        core = name - total - filler() or name - total
        if core:
            is_named = 2 * len(core & said) >= len(core) or (
                said and 2 * len(wanted & said) > len(wanted)
            )
        else:  # a total, or a row that is a year, is named by what stands over it
            is_named = bool(beside or above or said) or not wanted
        if is_named:
            shared = frozenset.intersection(*(name_of(each.column) for each in row))
            unsaid = len(name - said - total) + len(shared - beside - filler()) / 2
            score = len(said) + 0.8 * len(beside) + 0.4 * len(above) - unsaid / 2
            operands = [Operand.of(Given(each.figure, each)) for each in row]
            yield Series(operands, said | beside, score, is_whole=bool(name) and name <= said)


def _sentences(wanted: frozenset[str], prose: Iterable[Figure]) -> Iterator[Series]:
    sentences: dict[tuple[str, str], dict[int, Figure]] = {}
    for figure in prose:
        key = sentence_of(figure), figure.unit.dimension
        sentences.setdefault(key, {}).setdefault(figure.start, figure)
    for (sentence, _), figures in sentences.items():
        said = wanted.intersection(words_of(sentence))
        if said and 2 * len(said) >= len(wanted) and len(figures) <= _MOST_IN_A_SENTENCE:
            operands = [Operand.of(Given(each)) for each in figures.values()]
            yield Series(operands, said, 0.7 * len(said))
