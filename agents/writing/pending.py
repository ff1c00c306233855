"""Sections on their way through the checks. Some of their lines may have been checked before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agents.writing.cells import with_cell_citations
from agents.writing.drafts import CheckedSection
from evidence.checker import Checker
from models.evidence import Evidence, Passage
from models.report import Block, Draft, Sentence


@dataclass
class PendingLine:
    """`edited` takes the place of `written` only if all of it passes."""

    written: Draft | Sentence | None  # None where an edit adds a line
    edited: list[Draft | Sentence] | None = None

    @property
    def to_check(self) -> list[Draft | Sentence]:
        if self.edited is None:
            return [self.written] if self.written else []
        may_be_needed = self.edited and isinstance(self.written, Draft)
        return [self.written, *self.edited] if may_be_needed and self.written else self.edited


@dataclass
class PendingBlock:
    form: Block  # its sentences are to be replaced by `lines`
    lines: list[PendingLine]

    @classmethod
    def of(cls, form: Block, lines: Sequence[Draft | Sentence]) -> "PendingBlock":
        return cls(form, [PendingLine(each) for each in lines])


@dataclass
class PendingSection:
    heading: Draft | Sentence
    blocks: list[PendingBlock]

    @classmethod
    def of(cls, checked: CheckedSection) -> "PendingSection":
        blocks = [PendingBlock.of(block, block.sentences) for block in checked.blocks]
        return cls(checked.heading, blocks)

    @property
    def to_check(self) -> list[Draft | Sentence]:
        prose = (block for block in self.blocks if block.form.kind != "code")
        return [self.heading, *(e for block in prose for ln in block.lines for e in ln.to_check)]


async def check_sections(
    sections: Sequence[PendingSection],
    checker: Checker,
    evidence: Evidence,
    pool: Sequence[Passage],
    *,
    has_judge: bool,
) -> list[CheckedSection]:
    """The sections and their headings are checked together, to save calls."""
    lines = [each for section in sections for each in section.to_check]
    checked: Mapping[int, Sentence] = {
        id(line): with_cell_citations(sentence, line, evidence)
        for line, sentence in zip(lines, await checker.check(lines, pool), strict=True)
        if isinstance(line, Draft)
    }

    def outcome(line: Draft | Sentence) -> Sentence:
        return line if isinstance(line, Sentence) else checked[id(line)]

    def passes(sentence: Sentence) -> bool:
        is_missed = sentence.unjudged or sentence.verdict == "unchecked"
        return sentence.verdict != "unsupported" and not (is_missed and has_judge)

    def chosen(line: PendingLine) -> list[Sentence]:
        if line.edited is not None and all(passes(outcome(each)) for each in line.edited):
            return [outcome(each) for each in line.edited]
        return [outcome(line.written)] if line.written else []

    def filled(block: PendingBlock) -> Block:
        sentences = [each for line in block.lines for each in chosen(line) if each.text.strip()]
        return block.form.model_copy(update={"sentences": sentences})

    return [
        CheckedSection(
            outcome(section.heading), [e for e in map(filled, section.blocks) if e.sentences]
        )
        for section in sections
    ]
