"""A claim on its way through the checks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from evidence.references import cite
from models.evidence import Passage
from models.report import Assumption, CitedCell, Sentence, Verdict

_LONGEST_REASON = 200


@dataclass(eq=False)
class Claim:
    """A sentence with the passages it rests on. With no verdict, it states no fact."""

    text: str
    passages: list[Passage] = field(default_factory=list)
    calculations: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    verdict: Verdict | None = None
    reason: str = ""
    context: str = ""
    heading_level: int = 0
    neutral_heading: str = ""  # the judge's wording for a heading that failed
    unjudged: bool = False  # it cites nothing, and the judge did not see it
    is_excerpt: bool = False  # shown as the source's words, as in a brief, and not as a finding
    assumptions: list[Assumption] = field(default_factory=list)
    user_said: str = ""  # the question and what the user added, whose figures it may use
    from_question: list[str] = field(default_factory=list)
    cited_cells: dict[str, list[CitedCell]] = field(default_factory=dict)  # by passage id
    is_outside: bool = False  # written by someone else, who gave no calculations
    # More of its sources than the given passages, for a judge to read.
    find_further: Callable[[Sequence[Passage]], list[Passage]] = lambda _: []
    underived: list[str] = field(default_factory=list)  # amounts whose absence is its only fault

    @property
    def is_grounded(self) -> bool:
        """Whether it rests on anything that can be checked."""
        return bool(self.passages or self.from_question or self.assumptions)

    def fail(self, reason: str) -> None:
        self.verdict, self.reason = "unsupported", " ".join(reason.split())[:_LONGEST_REASON]

    def as_sentence(self) -> Sentence:
        return Sentence(
            text=self.text,
            verdict=self.verdict,
            citations=[
                cite(each).model_copy(update={"cells": self.cited_cells.get(each.id, [])})
                for each in self.passages
            ],
            reason=self.reason,
            calculation=next(iter(self.calculations), None),
            calculations=self.calculations,
            assumptions=self.assumptions,
            from_question=self.from_question,
            cells=self.cells,
            unjudged=self.unjudged and not self.verdict,
        )
