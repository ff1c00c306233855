"""A claim on its way through the checks, and how claims are shown to a model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from evidence.quoting import element, quote_passage
from evidence.references import cite
from models.evidence import Passage, Source
from models.report import Assumption, CitedCell, Sentence, Verdict

_LONGEST_REASON = 200
_LONGEST_QUESTION = 2000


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
    is_outside: bool = False  # its writer could not be asked for calculations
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


@dataclass
class JudgeInput:
    """A claim with what a model is shown beside it."""

    claim: Claim
    passages: Sequence[Passage]
    context: str = ""
    notes: Mapping[str, str] = field(default_factory=dict)


@dataclass
class JudgeBatch:
    """The material of one call. Each passage is sent once, just before the first claim to need it.

    A claim shares one item with its new passages, so a prompt that is cut to fit a window loses
    whole claims and never shows a claim without its evidence.
    """

    claims: dict[int, Claim] = field(default_factory=dict)
    passages: dict[str, Passage] = field(default_factory=dict)  # by label
    material: list[str] = field(default_factory=list)

    def with_judge_input(
        self, judge_input: JudgeInput, sources: Mapping[str, Source]
    ) -> "JudgeBatch":
        labels = {passage.id: label for label, passage in self.passages.items()}
        passages, lines = dict(self.passages), []
        for passage in judge_input.passages:
            if passage.id not in labels:
                label = labels[passage.id] = f"P{len(labels) + 1}"
                passages[label] = passage
                lines.append(quote_passage(label, passage, sources[passage.source_id]))
        if context := judge_input.context or judge_input.claim.context:
            lines.append(element("context", context))
        claim, number = judge_input.claim, len(self.claims) + 1
        cites = " ".join(labels[passage.id] for passage in claim.passages)
        if claim.user_said and not any(each.user_said for each in self.claims.values()):
            lines.insert(0, element("user", claim.user_said[:_LONGEST_QUESTION]))
        lines += _working(claim)
        notes = {"computed": "; ".join(claim.underived), **judge_input.notes}
        lines.append(element("claim", claim.text, id=str(number), cites=cites, **notes))
        return JudgeBatch(
            self.claims | {number: claim}, passages, [*self.material, "\n".join(lines)]
        )

    @property
    def size(self) -> int:
        return sum(len(item) + 2 for item in self.material)


def _working(claim: Claim) -> Iterator[str]:
    """What the claim rests on beside its passages."""
    for each in claim.assumptions:
        yield element("assumption", f"{each.name}: {each.value}")
    if claim.calculations:
        yield element("calculations", "; ".join(claim.calculations))


def batches(
    judge_inputs: Sequence[JudgeInput], sources: Mapping[str, Source], *, room: int, most: int
) -> Iterator[JudgeBatch]:
    """The inputs in order, `most` to a batch. One that alone overflows `room` is left out."""
    batch = JudgeBatch()
    for judge_input in judge_inputs:
        grown = batch.with_judge_input(judge_input, sources)
        if grown.size <= room and len(grown.claims) <= most:
            batch = grown
        elif (alone := JudgeBatch().with_judge_input(judge_input, sources)).size <= room:
            yield batch
            batch = alone
    if batch.claims:
        yield batch
