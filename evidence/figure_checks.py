"""The checks in code. A claim fails only on evidence that something in it is wrong or absent."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from evidence.arithmetic import Arithmetic, CalculationStep, borrow_results, record_results
from evidence.claims import Claim
from evidence.facts import ClaimFacts, SourceFacts
from evidence.figures.amounts import significant_digits
from evidence.figures.calculation import split_calculations
from evidence.figures.cells import FigureCell
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure, GivenFigures
from evidence.figures.placement import Placement, describe_cell
from evidence.figures.results import ReportResults
from evidence.figures.sentences import direction_of, direction_to, years_in, years_of
from evidence.figures.signs import direction_fault, movement_fault, result_fault, sign_fault
from evidence.user_figures import is_from_user, with_its_noun
from models.evidence import Source
from models.report import CitedCell

_LONGEST_EXCERPT = 80
_MOST_DERIVED = 12  # figures of one claim


def check_figures(
    claims: Sequence[Claim], sources: Mapping[str, Source], results: ReportResults
) -> None:
    """Fail each claim or make it `unchecked`. One that rests on nothing gets no verdict.

    Those that fail get a second look, for they may use a result from further on in the report.
    """
    checkable = [each for each in claims if each.passages or _may_compute(each)]
    failed = []
    for claim in checkable:
        if not (claim.is_outside or claim.calculations):  # before a search finds a chance match
            facts = SourceFacts.cited(claim.passages, sources)
            absent = facts.lacks(ClaimFacts.of(claim.text)).figures
            borrow_results(claim, [each for each in absent if each.is_amount], facts, results)
        if (check := _checked(claim, sources, results)).fault:
            failed.append(check)
    for check in failed:
        claim = check.claim
        if borrow_results(claim, check.absent, check.facts, results):
            check = _checked(claim, sources, results)
        if check.fault and (claim.passages or claim.assumptions):
            claim.fail(check.fault)
            claim.underived = check.underived if claim.is_outside else []


def check_proposed(
    claim: Claim, calculations: Sequence[str], sources: Mapping[str, Source]
) -> bool:
    """Whether a claim passes with a judge's calculations. If so, it keeps them."""
    own, claim.calculations = (
        claim.calculations,
        split_calculations([*claim.calculations, *calculations]),
    )
    if fault := _checked(claim, sources, ReportResults()).fault:
        claim.calculations = own
    return not fault


def _may_compute(claim: Claim) -> bool:
    """Without a citation, it may still rest on the user's figures or on assumptions."""
    has_own = claim.calculations or (claim.user_said and ClaimFacts.of(claim.text).amounts)
    return bool(has_own) and not claim.heading_level


def _checked(claim: Claim, sources: Mapping[str, Source], results: ReportResults) -> "_ClaimCheck":
    check = _ClaimCheck(claim, SourceFacts.cited(claim.passages, sources))
    if check.fault:
        return check
    claim.from_question = list(dict.fromkeys(check.from_question))
    claim.calculations = list(dict.fromkeys(step.result.calculation for step in check.steps))
    claim.assumptions = claim.assumptions if check.steps else []
    for cell in dict.fromkeys(check.cells):
        cited = CitedCell(
            row=cell.row or cell.group, column=cell.column, start=cell.span[0], end=cell.span[1]
        )
        cells = claim.cited_cells.get(cell.passage.id, [])
        claim.cited_cells[cell.passage.id] = cells if cited in cells else [*cells, cited]
    if claim.is_grounded:
        claim.verdict = "unchecked"
        record_results(claim, check.stated, results)
    return check


class _ClaimCheck:
    """One claim against its passages. It changes nothing."""

    def __init__(self, claim: Claim, facts: SourceFacts) -> None:
        self.claim, self.facts = claim, facts
        self.cells: list[FigureCell] = []
        self.stated: list[CalculationStep] = []  # whose results the claim gives
        self.from_question: list[str] = []
        self.absent: list[Figure] = []
        self.underived: list[str] = []
        self._claimed = ClaimFacts.of(claim.text)
        self._placement = Placement(claim.text, self._claimed.figures, facts.cells)
        self._user = SourceFacts.of(claim.user_said)
        assumed = SourceFacts.of(" ; ".join(f"{e.name} ; {e.value}" for e in claim.assumptions))
        self._assumed = assumed.figures
        self._missing = facts.lacks(self._claimed)
        self._shown = [each for each in self._claimed.amounts if each not in self._missing.figures]
        offered = GivenFigures(parts=[self._user.figures, self._assumed])
        self._arithmetic = Arithmetic(facts, offered, self._shown)
        self._arithmetic.redo(split_calculations(claim.calculations))
        self.fault = self._fault()

    @property
    def steps(self) -> list[CalculationStep]:
        return [each for step in self.stated for each in step.with_earlier()]

    def _fault(self) -> str:
        words = self._user.lacks(replace(self._missing, figures=[], dates=[]))
        if words or self._missing.dates:
            return _absent(replace(words, dates=self._missing.dates).first)
        faults = {figure: self._figure_fault(figure) for figure in self._claimed.figures}
        if not self._arithmetic.errors:
            # Twice, as one may be the input of another: two margins, and then their difference.
            for figure in self._claimed.amounts[:_MOST_DERIVED] * 2:
                self._derive(figure, faults)
        wrong = [each for each, fault in faults.items() if fault and not self._is_implied(each)]
        self.absent = [each for each in wrong if each.is_amount and each in self._missing.figures]
        if wrong == self.absent and not any(map(self._arithmetic.stating, wrong)):
            self.underived = [each.text for each in wrong]
        if wrong:
            return self._calculation_fault(wrong[0]) or faults[wrong[0]]
        self._note_inputs()
        return ""

    def _derive(self, figure: Figure, faults: dict[Figure, str]) -> None:
        """Also a change that a cell gives, for the years of its row show which way it went."""
        is_given = figure not in self._missing.figures
        is_open = faults[figure] or (direction_of(figure) and is_given)
        if not is_open or (is_given and direction_to(figure)) or self._arithmetic.stating(figure):
            return
        shown = [each for each in self._claimed.amounts if not faults[each] and not is_given]
        if step := self._arithmetic.find(figure, shown, is_given=is_given):
            faults[figure] = self._step_fault(figure, step)

    def _figure_fault(self, figure: Figure) -> str:
        steps = self._arithmetic.stating(figure) if figure.values and not figure.is_year else []
        if steps:
            faults = [self._step_fault(figure, step) for step in steps]
            return faults[0] if all(faults) else ""
        fault = self._absence(figure) if figure in self._missing.figures else self._misuse(figure)
        if fault and is_from_user(figure, self._user.figures):
            is_name = re.fullmatch(r"\d[A-Z]", figure.text) or figure.kind == "label"
            self.from_question += [] if is_name else [with_its_noun(figure)]
            return ""
        return fault

    def _absence(self, figure: Figure) -> str:
        cell = self._placement.named_cell(figure) if figure.is_amount else None
        return _absent(figure.text) + (f"; {describe_cell(cell)} is {cell.shown}" if cell else "")

    def _misuse(self, figure: Figure) -> str:
        """Why a figure that the passages have is not what the claim takes it for."""
        found = self._placement.best_first(figure, self.facts.figures) if figure.is_amount else []
        faults = [
            self._placement.fault(figure, each, found) or sign_fault(figure, each) for each in found
        ]
        if all(faults):
            return faults[0] if faults else ""
        faultless = [given for given, fault in zip(found, faults, strict=True) if not fault]
        # A short number in a cell that the claim has no word of may be there by chance.
        is_telling = significant_digits(figure) > 2 or self._placement.fit(figure, faultless[0])[0]
        cells = [faultless[0].cell] if faultless[0].cell and is_telling else []
        named = [e.cell for e in faultless if e.cell and self._placement.is_about(figure, e)]
        self.cells += (named or cells)[:1]
        moved = movement_fault(
            figure, self._claimed.figures, next(iter(named), None), self.facts.cells
        )
        return moved or direction_fault(figure, found)

    def _step_fault(self, figure: Figure, step: CalculationStep) -> str:
        fault = result_fault(figure, step.result, is_ordered=step.is_ordered)
        if not self.claim.assumptions:
            fault = fault or self._other_years(figure, step)
        if not fault:
            self.stated.append(step)
        return fault

    def _other_years(self, figure: Figure, step: CalculationStep) -> str:
        origins = [given for each in step.result.inputs for given in each.origins]
        if not all(given.cell and given.cell.years for given in origins):
            return ""
        used = {
            year for given in origins if given.cell for year in self._placement.years_of(given.cell)
        }
        claimed = years_of(figure)
        if claimed & used or not any(cell.years & claimed for cell in self.facts.cells):
            return ""
        return f"{figure.text} is computed from the values of {', '.join(map(str, sorted(used)))}"

    def _is_implied(self, figure: Figure) -> bool:
        """An estimate's assumption or the year that it is for, or the 3 of "3-year average"."""
        is_estimate = self.steps and self.claim.assumptions
        if is_estimate and (figure.is_year or (figure.values and not self._assumed.lacks(figure))):
            return True
        if figure not in self._missing.figures or figure.scale or figure.unit.dimension:
            return False
        results = [step.result for step in self.steps]
        counts = {*(len(e.inputs) for e in results), *(n for e in results for n in e.constants)}
        if len(years := years_in(figure.context)) > 1:
            counts |= {len(years), max(years) - min(years), max(years) - min(years) + 1}
        is_period = figure.after.startswith(("year", "quarter", "month", "day"))
        return is_period and bool(counts.intersection(figure.values))

    def _calculation_fault(self, figure: Figure) -> str:
        if figure not in self.absent or self._arithmetic.stating(figure):
            return ""
        if self._arithmetic.errors:
            return self._arithmetic.errors[0]
        unused = [each.result for each in self._arithmetic.steps if each not in self.steps]
        if not unused:
            return ""
        return f"{unused[0].calculation} gives {abs(unused[0].values[0]):.6g}, not {figure.text}"

    def _note_inputs(self) -> None:
        for number in (each for step in self.steps for each in step.result.inputs):
            self.cells += _best_cell(number.origins, self._placement)
            if all(any(origin is own for own in self._user.figures) for origin in number.origins):
                self.from_question.append(with_its_noun(number.origins[0].figure))


def _best_cell(origins: Iterable[GivenFigure], placement: Placement) -> list[FigureCell]:
    best = max(origins, key=lambda given: placement.fit(None, given))
    return [best.cell] if best.cell else []


def _absent(text: str) -> str:
    excerpt = text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"
    return f"“{excerpt}” is not in the cited passages"
