"""The calculations of one claim: its writer's, those it takes from the report, and those found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from evidence.claims import Claim
from evidence.facts import SourceFacts
from evidence.figures.amounts import significant_digits
from evidence.figures.calculation import (
    CalculationResult,
    numbers_in,
    recompute,
    split_calculations,
)
from evidence.figures.derivation import derive
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure, GivenFigures
from evidence.figures.results import ComputedResult, ReportResults
from evidence.figures.scales import USUAL_SCALES
from evidence.figures.series import subject_words
from evidence.figures.vocabulary import PERCENT


@dataclass(frozen=True)
class CalculationStep:
    """A result, and the claim's other results that are among its inputs."""

    result: CalculationResult
    builds_on: list["CalculationStep"]
    is_ordered: bool = False  # known only of a calculation that code found

    def with_earlier(self) -> Iterator["CalculationStep"]:
        yield from {id(e): e for step in self.builds_on for e in step.with_earlier()}.values()
        yield self


class Arithmetic:
    """`offered` has the figures that the user gave and that the claim assumes."""

    def __init__(
        self, facts: SourceFacts, offered: GivenFigures, restated: Sequence[Figure]
    ) -> None:
        self.steps: list[CalculationStep] = []
        self.errors: list[str] = []
        self._facts = facts
        # A writer may compute with a figure as the sentence rounds it.
        self._given = GivenFigures(map(GivenFigure, restated), [facts.figures, offered])

    def redo(self, calculations: Sequence[str]) -> None:
        """In any order, since one may need another's result."""
        waiting = list(calculations)
        while waiting:
            failed, self.errors = [], []
            for calculation in waiting:
                try:
                    self.steps.append(self._step(calculation))
                except ValueError as error:
                    failed.append(calculation)
                    self.errors.append(str(error))
            waiting = failed if len(failed) < len(waiting) else []

    def stating(self, figure: Figure) -> list[CalculationStep]:
        return [step for step in self.steps if step.result.is_stated_by(figure)]

    def find(
        self, figure: Figure, shown: Sequence[Figure], *, is_given: bool
    ) -> CalculationStep | None:
        found = derive(figure, shown, self._facts.cells, self._facts.prose, is_given=is_given)
        if not found:
            return None
        try:
            step = self._step(found.calculation, [each.given for each in found.operands])
        except ValueError:
            return None
        if not step.result.is_stated_by(figure):
            return None
        self.steps.append(replace(step, is_ordered=found.is_ordered))
        return self.steps[-1]

    def _step(self, calculation: str, operands: Sequence[GivenFigure] = ()) -> CalculationStep:
        """With `operands`, it is known which of several equal figures each input is."""
        earlier = [
            (step, reading)
            for number in numbers_in(calculation)
            for reading in _readings(number)
            for step in self.steps
            if step.result.is_stated_by(reading)
        ]
        results = [GivenFigure(reading) for _, reading in earlier]
        result = recompute(calculation, GivenFigures(results, [self._given]))
        if cells := {each.cell for each in operands if each.cell}:
            inputs = [
                replace(each, origins=[g for g in each.origins if g.cell in cells] or each.origins)
                for each in result.inputs
            ]
            result = replace(result, inputs=inputs)
        only_computed = [
            origin.figure
            for each in result.inputs
            if all(origin in results for origin in each.origins)
            for origin in each.origins
        ]
        return CalculationStep(
            result, [step for step, reading in earlier if reading in only_computed]
        )


def borrow_results(
    claim: Claim, figures: Sequence[Figure], facts: SourceFacts, results: ReportResults
) -> bool:
    """Give the claim the working of each result of the report that it repeats or computes with."""
    own = SourceFacts.of(" ; ".join([claim.user_said, *(e.value for e in claim.assumptions)]))
    known = SourceFacts.joined([facts, own]).figures
    inputs = [
        reading
        for calculation in claim.calculations
        for number in numbers_in(calculation)
        if number and not known.between(float(number), float(number))
        for reading in _readings(number)
    ]
    words, cited = subject_words(claim.text), {each.id for each in claim.passages}
    before = len(claim.calculations)
    for figure in [*figures, *inputs]:
        related = [
            (len(words & each.words) + any(p.id in cited for p in each.passages), each)
            for each in results.stated_by(figure)
            if _may_repeat(claim, words, each)
        ]
        closeness, computed = max(related, key=lambda each: each[0], default=(0, None))
        is_common = significant_digits(figure) <= 2 and not figure.unit.dimension  # as 16 is
        if computed and closeness > 2 * is_common:
            claim.calculations = split_calculations([*computed.calculations, *claim.calculations])
            claim.passages += [each for each in computed.passages if each not in claim.passages]
            claim.assumptions += [e for e in computed.assumptions if e not in claim.assumptions]
    return len(claim.calculations) > before


def _may_repeat(claim: Claim, words: frozenset[str], computed: ComputedResult) -> bool:
    """An equal result from other sources is chance, unless the claim is about the same thing."""
    sources = {each.source_id for each in claim.passages}
    if not sources or any(each.source_id in sources for each in computed.passages):
        return True
    return not claim.is_outside or computed.words <= words


def record_results(claim: Claim, steps: Sequence[CalculationStep], results: ReportResults) -> None:
    for step in steps:
        calculations = [each.result.calculation for each in step.with_earlier()]
        words = subject_words(claim.text)
        results.add(
            ComputedResult(step.result, calculations, claim.passages, claim.assumptions, words)
        )


def _readings(number: Decimal) -> Iterator[Figure]:
    """A calculation's numbers have no units, so 3.8 may be a result of 3.8% or of 3.8 billion."""
    yield Figure(f"{number:f}", (number,), unit=PERCENT)
    for scale in (0, *USUAL_SCALES):
        yield Figure(f"{number:f}", (number.scaleb(scale),), scale=scale)
