"""Whether a figure that stands in a table stands where the claim puts it."""

import re
from collections.abc import Sequence

from evidence.figures.amounts import agrees
from evidence.figures.cells import FigureCell
from evidence.figures.dates import split_dates
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure, GivenFigures
from evidence.figures.labels import filler_stems, is_subject, label_stems, stems_in_claim, stems_of
from evidence.figures.parsing import find_figures
from evidence.figures.scales import is_same_table, scale_name, scales_in
from evidence.figures.sentences import direction_of, sentence_of, years_in, years_of
from evidence.figures.series import subject_words

_LONGEST_LABEL = 60
_MOST_OTHER_WORDS = 5


class Placement:
    """One claim's figures, and the cells of the tables that it cites."""

    def __init__(self, text: str, figures: Sequence[Figure], cells: Sequence[FigureCell]) -> None:
        self._text, self._figures, self._cells = text, figures, cells

    def fault(self, figure: Figure, given: GivenFigure, found: Sequence[GivenFigure]) -> str:
        """What the given figure really is, if the claim takes it for something else.

        If every cell with the figure is in another place, a sentence with it clears the claim
        only by being about the same subject and time.
        """
        if given.cell:
            return self._cell_fault(figure, given.cell) or self._lacks_scale(
                figure, given.figure, given.cell
            )
        if fault := _other_year_in_sentence(figure, given.figure, self._figures):
            return fault
        faults = [self._cell_fault(figure, each.cell) for each in found if each.cell]
        if not faults or not all(faults):
            return ""
        claimed, stated = years_of(figure), years_of(given.figure)
        if claimed & stated and not any(claimed & each.cell.years for each in found if each.cell):
            return ""  # the cells are of other years, so the sentence repeats none of them
        is_same_time = not claimed or not stated or bool(claimed & stated)
        wanted = subject_words(sentence_of(figure))
        said = wanted.intersection(stems_of(sentence_of(given.figure)))
        if claimed & stated:  # the sentence may be just one of the claim's clauses
            wanted = min(wanted, subject_words(sentence_of(given.figure)) or wanted, key=len)
        return "" if is_same_time and 3 * len(said) >= 2 * len(wanted) else faults[0]

    def _cell_fault(self, figure: Figure, cell: FigureCell) -> str:
        if meant := self._other_year(figure, cell):
            year = "/".join(map(str, sorted(cell.years)))
            return f"{figure.text} is the {year} value; {describe_cell(meant)} is {meant.shown}"
        if meant := self._other_row(figure, cell) or self._other_column(figure, cell):
            return (
                f"{figure.text} is {describe_cell(cell)}; {describe_cell(meant)} is {meant.shown}"
            )
        return ""

    def _lacks_scale(self, figure: Figure, reading: Figure, cell: FigureCell) -> str:
        """Of "$739" for a cell in millions, unless the claim says so elsewhere, as a column may."""
        is_money = figure.unit.dimension and figure.text[0] in "$€£¥₹"
        is_bare = not figure.scale and not reading.scale and cell.is_scale_certain
        if not is_money or not is_bare or set(scales_in(self._text)) & set(cell.scales):
            return ""
        return f"“{figure.text}” lacks its scale: the table is in {scale_name(cell.scales[0])}"

    def named_cell(self, figure: Figure) -> FigureCell | None:
        """The one cell that the claim gives this figure for."""
        years = years_of(figure)
        named = [
            each
            for each in self._cells
            if each.years & years and each.figure.is_percentage == figure.is_percentage
            if is_subject(each.row, figure, _context(each))
        ]
        longest = max((len(label_stems(each.row)) for each in named), default=0)
        named = [each for each in named if len(label_stems(each.row)) == longest]
        return named[0] if len({each.value for each in named}) == 1 else None

    def best_first(self, figure: Figure, given: GivenFigures) -> list[GivenFigure]:
        return sorted(given.agreeing(figure), key=lambda each: self.fit(figure, each), reverse=True)

    def fit(self, figure: Figure | None, given: GivenFigure) -> tuple[float, bool]:
        """How well the claim names a figure's place, to choose among equal numbers."""
        years = years_of(figure) if figure else frozenset(years_in(self._text))
        if cell := given.cell:
            said = (
                stems_in_claim(f"{cell.row} {cell.group} {cell.column}", self._text)
                - filler_stems()
            )
            return len(said), bool(cell.years & years)
        # A sentence has more words to match than a label has.
        said = subject_words(self._text).intersection(stems_of(sentence_of(given.figure)))
        return 0.7 * len(said), bool(years_of(given.figure) & years)

    def is_about(self, figure: Figure, given: GivenFigure) -> bool:
        """Whether the claim has much of what stands beside the given figure."""
        name = label_stems(given.cell.row) - {*stems_of("total net")} if given.cell else None
        if given.cell and name and name <= stems_in_claim(given.cell.row, self._text):
            return True
        return self.fit(figure, given)[0] >= min(1.4, len(subject_words(self._text)) / 2)

    def _other_year(self, figure: Figure, cell: FigureCell) -> FigureCell | None:
        years = years_of(figure)
        if not years or not cell.years or years & self.years_of(cell):
            return None
        meant = [each for each in self._cells if each.series == cell.series and each.years & years]
        meant = meant or [
            each for each in self._cells if _is_same_row(each, cell) and each.years & years
        ]
        is_taken = any(self._has_other_figure_for(each, figure, each.years) for each in meant)
        return None if is_taken else next(iter(meant), None)

    def years_of(self, cell: FigureCell) -> frozenset[int]:
        """A year that ends in January or early February may go by the number of the one before."""
        for dated in split_dates(cell.period)[0]:
            month, day, year = dated.readings[0]
            is_fiscal = re.search(r"fiscal|\bFY", self._text, re.IGNORECASE)
            if year and (month, day or 31) <= ((2, 4) if is_fiscal else (1, 4)):
                return cell.years | {year - 1}
        return cell.years

    def _other_row(self, figure: Figure, cell: FigureCell) -> FigureCell | None:
        years = years_of(figure)
        rivals = [
            each
            for each in self._cells
            if not _is_same_row(each, cell) and _is_in_line(each, cell, years)
            if self._names_rival(each, cell, figure)
        ]
        if not rivals or any(self._has_other_figure_for(each, figure) for each in rivals):
            return None
        return max(
            rivals,
            key=lambda e: (len(label_stems(e.row)), self.fit(figure, GivenFigure(e.figure, e))),
        )

    def _names_rival(self, rival: FigureCell, cell: FigureCell, figure: Figure) -> bool:
        """Whether the figure is given for the rival's row, in words that can't mean the cell's."""
        name, own = label_stems(rival.row), label_stems(cell.row)
        said = stems_in_claim(cell.row, self._text)
        if not name - filler_stems():
            return False
        if name == own:
            return name <= said and self._prefers(rival.group, cell.group)
        extra = own - name - {*stems_of("total net")}
        if 2 * len(extra & said) >= len(extra) and (extra or name < own):
            return False
        # "Net income" may be short for "Net income attributable to shareholders".
        if stems_of(cell.row)[: len(name)] == stems_of(rival.row):
            return False
        # The figure of a row called "Total", or of another table, may go by what stands over it.
        is_total = not own - {*stems_of("total")} - filler_stems()
        is_elsewhere = not is_same_table(rival.passage, cell.passage)
        is_over_it = name - {*stems_of("total")} <= set(stems_of(_context(cell)))
        if is_total + is_elsewhere + is_over_it > 1:
            return False
        return is_subject(rival.row, figure, _context(rival))

    def _other_column(self, figure: Figure, cell: FigureCell) -> FigureCell | None:
        # In a claim that says much else, a column's word may be there for another reason.
        other_words = subject_words(self._text) - set(stems_of(f"{cell.row} {_context(cell)}"))
        if len(other_words) > _MOST_OTHER_WORDS or sum(e.is_amount for e in self._figures) > 1:
            return None
        for each in self._cells:
            if _is_same_row(each, cell):
                alike = (each.years, each.figure.is_percentage) == (
                    cell.years,
                    cell.figure.is_percentage,
                )
                if alike and self._prefers(each.column, cell.column, cell.row, sentence_of(figure)):
                    return each
        return None

    def _prefers(self, label: str, other: str, row: str = "", text: str = "") -> bool:
        """Whether the claim has all the words that set the label apart, and none of the other's."""
        ours, theirs = (
            label_stems(each) - label_stems(row) - filler_stems() for each in (label, other)
        )
        said = stems_in_claim(f"{label} {other}", text or self._text)
        return (
            bool(ours - theirs and theirs - ours)
            and ours - theirs <= said
            and not (theirs - ours) & said
        )

    def _has_other_figure_for(
        self, cell: FigureCell, figure: Figure, years: frozenset[int] = frozenset()
    ) -> bool:
        """Whether the claim gives another figure for that cell."""
        return any(
            agrees(other, reading)
            for other in self._figures
            if other is not figure and other.is_amount
            if not years or not years_of(other) or years_of(other) & years
            for reading in cell.readings()
        )


def describe_cell(cell: FigureCell) -> str:
    row = cell.row or cell.group
    return f"“{', '.join(each[:_LONGEST_LABEL] for each in (row, cell.column) if each)}”"


def _other_year_in_sentence(figure: Figure, given: Figure, claimed: Sequence[Figure]) -> str:
    """Where the source's own sentence gives another figure of its kind for the claim's year."""
    years, stated = years_of(figure), years_of(given)
    if len(years) != 1 or len(stated) != 1 or years == stated or not given.unit.dimension:
        return ""
    if direction_of(figure) or direction_of(given):  # a change belongs to two years
        return ""
    meant = [
        each
        for each in find_figures(sentence_of(given))
        if each.is_amount and each.unit == given.unit and not direction_of(each)
        if years_of(each) == years
    ]
    if len(meant) != 1 or any(agrees(each, meant[0]) for each in claimed):
        return ""
    return f"{figure.text} is the {min(stated)} value; for {min(years)} it is {meant[0].text}"


def _is_same_row(a: FigureCell, b: FigureCell) -> bool:
    return (a.passage.id, a.row_number) == (b.passage.id, b.row_number)


def _is_in_line(rival: FigureCell, cell: FigureCell, years: frozenset[int]) -> bool:
    """In the same column, or in another table of the source and for the claim's year."""
    if is_same_table(rival.passage, cell.passage):
        return rival.column == cell.column and bool(
            cell.column or rival.column_number == cell.column_number
        )
    is_alike = rival.figure.is_percentage == cell.figure.is_percentage
    return (
        rival.passage.source_id == cell.passage.source_id and is_alike and bool(rival.years & years)
    )


def _context(cell: FigureCell) -> str:
    return f"{cell.caption} {cell.group} {cell.column}"
