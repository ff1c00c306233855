"""What the writer's model returns."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from agents.material import LabelledPassages
from evidence.figures.calculation import Calculations
from models.report import Assumption, Block, Draft, Sentence

INLINE_LABELS = re.compile(r"[\[(]P\d+(?:[,; ]+P\d+)*[\])]")

# The pattern steers a small model. A wrong label still validates, to be shown as a failed claim.
Label = Annotated[
    str, BeforeValidator(str), WithJsonSchema({"type": "string", "pattern": "^[PF][0-9]+$"})
]


class Line(BaseModel):
    text: str
    passages: list[Label]
    calculation: SkipJsonSchema[str | None] = None
    calculations: SkipJsonSchema[Calculations] = []
    assumptions: SkipJsonSchema[list[Assumption]] = []

    @property
    def labels(self) -> list[str]:
        return [*self.passages, *INLINE_LABELS.findall(self.text)]


class ComputedLine(Line):
    # A shape of its own, or models would write `"calculations": []` after every sentence.
    calculations: Calculations


class EstimatedLine(ComputedLine):
    assumptions: list[Assumption]


Lines = Sequence[Line | ComputedLine | EstimatedLine]


class DraftBlock(BaseModel):
    kind: Literal["paragraph", "bullets", "steps", "table", "bar_chart", "line_chart"]
    columns: list[str] = []
    lines: Lines


class DraftCode(BaseModel):
    kind: Literal["code"]
    language: str = ""
    code: str
    passages: list[Label] = []


AnyBlock = DraftBlock | DraftCode


class Section(BaseModel):
    blocks: list[AnyBlock]


class ShortAnswer(BaseModel):
    title: str
    blocks: list[AnyBlock]


class ReportSection(BaseModel):
    part: int
    topic: str = ""
    blocks: list[AnyBlock]


class WholeReport(BaseModel):
    title: str
    sections: list[ReportSection]


class Conclusions(BaseModel):
    sections: list[ReportSection]


def blocks_in(reply: WholeReport | Conclusions) -> list[AnyBlock]:
    return [block for section in reply.sections for block in section.blocks]


def require_citations(blocks: Sequence[AnyBlock], labelled: LabelledPassages) -> None:
    prose = (block for block in blocks if isinstance(block, DraftBlock))
    lines = [line for block in prose for line in block.lines if line.text.strip()]
    if not any(labelled.known_ids(line.labels) for line in lines):
        raise ValueError("Write at least one line, and give the ids of the passages behind it.")


class DraftSection(NamedTuple):
    heading: Draft  # with no text where there is none
    blocks: Sequence[AnyBlock]


class CheckedSection(NamedTuple):
    heading: Sentence  # with no text if it failed and the judge had no other
    blocks: list[Block]
