"""The figures of a table, each with its row, column, year, unit and scale."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

from evidence.figures.dates import WRAPPED_DAY, split_dates
from evidence.figures.figure import Figure
from evidence.figures.labels import label_stems
from evidence.figures.normalising import normalise_for_figures
from evidence.figures.parsing import find_figures
from evidence.figures.scales import USUAL_SCALES, own_scales, scale_name, scales_in
from evidence.figures.sentences import years_in
from evidence.figures.vocabulary import PERCENT, Unit
from models.evidence import CELL_SEPARATOR, Passage

_NUMBER = re.compile(
    r"(?P<open>[-+( ]*)(?P<currency>[A-Z]{0,2}[$€£¥₹])?(?P<sign>[-( ]*)(?P<digits>\.?\d[\d.,' ]*?)"
    r" ?\)? ?(?P<unit>%|[a-zA-Z€]{1,8}\.?)? ?\)?(?: ?\([a-z\d]\))*"
)
_LONE_SIGN = re.compile(r"[A-Z]{0,2}[$€£¥₹]|[)% ]+")  # a cell that belongs to its neighbour
_NOTHING = re.compile(r"[$€£ ]*(?:-+ ?%?|n/?[am]|nil)", re.IGNORECASE)
_NOT_SCALED = re.compile(
    r"\bper\b|\b(?:eps|price|shares?|number|ratio|rates?|days|basic|diluted|employees)\b", re.I
)
_SHARES = re.compile(r"\b(?:shares|basic|diluted)\b", re.IGNORECASE)
_PERCENTAGES = re.compile(r"%|percent|\b(?:margin|rate|ratio|growth)\b", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class FigureCell:
    """A number in a table. With no `scales`, nothing says what the table counts in."""

    passage: Passage
    span: tuple[int, int]  # in the passage's text
    figure: Figure
    row: str
    group: str  # the row without figures that it stands under, such as "Current assets"
    column: str
    row_number: tuple[int, int]  # the passage's position, and the row's in it
    column_number: int
    measure: int | str  # which of its year's columns it is in, or else the column's name
    scales: tuple[int, ...]
    is_scale_certain: bool
    may_be_percent: bool

    @property
    def text(self) -> str:
        return self.passage.text[slice(*self.span)]

    @property
    def shown(self) -> str:
        """With its scale."""
        is_scaled = len(self.scales) == 1 and self.scales[0] and not self.figure.is_percentage
        return f"{self.text} (in {scale_name(self.scales[0])})" if is_scaled else self.text

    @property
    def caption(self) -> str:
        return (
            f"{self.passage.heading} ; {self.passage.table.caption if self.passage.table else ''}"
        )

    @property
    def value(self) -> Decimal:
        return -self.figure.values[0] if self.figure.negative else self.figure.values[0]

    @cached_property
    def period(self) -> str:
        """The label that says when."""
        return next((each for each in (self.column, self.row, self.group) if years_in(each)), "")

    @cached_property
    def years(self) -> frozenset[int]:
        return frozenset(years_in(self.period))

    @cached_property
    def series(self) -> tuple[object, ...]:
        """What cells share that give the same measure at different times."""
        group = "" if self.period is self.group else label_stems(self.group)
        row = label_stems(self.row) if self.period is self.row else self.row or self.row_number
        return self.passage.source_id, self.caption, group, row, self.measure

    def readings(self) -> Iterator[Figure]:
        """The number as it stands, and all that it may stand for."""
        figure = self.figure
        yield figure
        if figure.scale or figure.is_percentage:
            return
        for scale in filter(None, self.scales or USUAL_SCALES):
            values = tuple(value.scaleb(scale) for value in figure.values)
            yield replace(figure, values=values, scale=scale)
        if self.may_be_percent and figure.unit == Unit():
            yield replace(figure, unit=PERCENT)


def read_cells(passage: Passage, borrowed: tuple[int, ...] = ()) -> list[FigureCell]:
    """`borrowed` is the scale that a passage near the table gives."""
    if not passage.table:
        return []
    rows, reader = passage.table.rows, _RowReader(passage, borrowed)
    starts = [0, *accumulate(len(line) + 1 for line in passage.text.split("\n"))][-len(rows) - 1 :]
    numbered = enumerate(zip(rows, starts, strict=False))
    return [cell for number, (row, start) in numbered for cell in reader.read(row, number, start)]


class _RowReader:
    """A row without figures may name the group, the columns or the scale of those below it."""

    def __init__(self, passage: Passage, borrowed: tuple[int, ...]) -> None:
        assert passage.table
        self._passage, self._borrowed = passage, borrowed
        self._columns = [normalise_for_figures(each) for each in passage.table.columns]
        self._scales, self._group = own_scales(passage), ""
        self._has_percentages = bool(_PERCENTAGES.search(passage.text))

    def read(self, written: Sequence[str], number: int, start: int) -> Iterator[FigureCell]:
        has_columns = len(written) > 1  # a row whose columns could not be told is kept as one cell
        written = written if has_columns else CELL_SEPARATOR.join(written).split(CELL_SEPARATOR)
        row = [normalise_for_figures(each).strip() for each in written]
        figures = {at: figure for at in range(len(row)) if (figure := _number(row, at))}
        if all(each.is_year for each in figures.values()) and not (figures and _is_entry(row)):
            self._read_label_row(row)
            return
        if 0 in figures and len(row) > 1 and (has_columns or figures[0].is_year):
            del figures[0]
        label = " ".join(each for each in row[: min(figures, default=0)] if not _is_blank(each))
        names = _column_names(self._columns, row) if has_columns else {}
        for at, figure in figures.items():
            column = names.get(at, "")
            stated = scales_in(label) or scales_in(column) or self._scales
            labels = f"{label} {column} {self._group}"
            is_exempt = bool(_NOT_SCALED.search(labels)) and not scales_in(label)
            scales = stated or self._borrowed
            same_time = (
                years_in(names.get(n, "")) == years_in(column) for n in names if 0 < n < at
            )
            yield FigureCell(
                self._passage,
                _span(written, at, start),
                figure,
                label,
                self._group,
                column,
                row_number=(self._passage.position, number),
                column_number=at,
                measure=sum(same_time) if years_in(column) else column,
                # Shares are often counted in thousands beside money in millions.
                scales=(*scales, 3) if scales and _SHARES.search(labels) else scales,
                is_scale_certain=bool(stated) and not is_exempt,
                may_be_percent=self._has_percentages,
            )
        if label.lower().startswith("total") and not years_in(self._group):
            self._group = ""

    def _read_label_row(self, row: Sequence[str]) -> None:
        filled = [each for each in row if each]
        if len(filled) == 1:
            self._scales = scales_in(filled[0]) or self._scales
            self._group = (
                filled[0] if label_stems(filled[0]) or years_in(filled[0]) else self._group
            )
        elif not any(map(_NOTHING.fullmatch, row)) and (not row[0] or _names_times(row)):
            self._columns = _with_header_row(self._columns, row)
            self._scales = scales_in(row[0]) or self._scales


def without_cells(passage: Passage, cells: Sequence[FigureCell]) -> str:
    """The rest of a table's text: its caption, its labels and its cells with words."""
    pieces, start = [], 0
    for cell in cells:
        pieces.append(passage.text[start : cell.span[0]])
        start = cell.span[1]
    years = (cell.figure.text for cell in cells if cell.figure.is_year)
    return " ; ".join([*pieces, passage.text[start:], *years])


def _number(row: Sequence[str], at: int) -> Figure | None:
    found = _NUMBER.fullmatch(row[at]) if len(row[at]) < 40 else None
    if not found or WRAPPED_DAY.match(row[at]) or (found["unit"] and split_dates(row[at])[0]):
        return None
    before = row[at - 1] if at and _LONE_SIGN.fullmatch(row[at - 1]) else ""
    after = "%" if row[at + 1 :] and row[at + 1].strip(") ") == "%" else ""
    currency = (found["currency"] or before.strip(")% "))[-1:]
    unit = found["unit"] or after
    gap = " " if len(unit) > 2 else ""
    figures = find_figures(f"{currency}{found['digits'].strip()}{gap}{unit}")
    if len(figures) != 1 or not figures[0].values or figures[0].kind != "number":
        return None
    negative = bool((found["open"] + found["sign"]).strip("+ "))
    return replace(figures[0], negative=negative, parts=(), before="")


def _is_blank(cell: str) -> bool:
    return bool(not cell or _LONE_SIGN.fullmatch(cell) or _NOTHING.fullmatch(cell))


def _is_entry(row: Sequence[str]) -> bool:
    """As "Founded | 1999" is, and "Year | 2019 | 2018" is not."""
    return bool(row[0]) and not _names_times(row)


def _names_times(row: Sequence[str]) -> bool:
    years = [year for cell in row for year in years_in(cell)]
    return len(years) > 1 and max(years) - min(years) <= len(years) + 1


def _with_header_row(columns: Sequence[str], row: Sequence[str]) -> list[str]:
    """A row of years or units below the header, or further down the table, names columns too."""
    if len(columns) != len(row) or (_names_times(columns) and _names_times(row)):
        return list(row)
    return [f"{above} {below}".strip() for above, below in zip(columns, row, strict=True)]


def _column_names(columns: Sequence[str], row: Sequence[str]) -> dict[int, str]:
    """Where a row and its header differ in length, their values pair off, or none is sure."""
    values = [at for at in range(1, len(row)) if row[at] and not _LONE_SIGN.fullmatch(row[at])]
    named = [each for each in columns if each]
    is_ragged = any(map(_LONE_SIGN.fullmatch, row)) or len(row) != len(columns)
    if not is_ragged and not (years_in(columns[0]) and not columns[-1]):
        return dict(enumerate(columns))
    if len(named) - len(values) == 1 and named[0] == columns[0] and not years_in(named[0]):
        named = named[1:]
    return dict(zip(values, named, strict=True)) if len(values) == len(named) else {}


def _span(row: Sequence[str], at: int, line_start: int) -> tuple[int, int]:
    before = CELL_SEPARATOR.join([*row[:at], ""]).lstrip()
    start = line_start + len(before)
    return start, start + len(row[at])
