"""How claims and their passages are shown to a model, many to a call."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from evidence.claims import Claim
from evidence.prompt_material import element, quote_passage
from models.evidence import Passage, Source

_LONGEST_QUESTION = 2000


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
