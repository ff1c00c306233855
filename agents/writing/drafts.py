"""What the writer's model returns, and its way from there to checked blocks."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

from agents.material import Label, LabelledPassages
from evidence.checker import Checker
from evidence.figures.calculation import Calculations
from evidence.markup import clean
from models.evidence import Passage
from models.report import Assumption, Block, Draft, Sentence
from text.sentences import split_sentences

_INLINE_LABEL = re.compile(r"[\[(]P\d+(?:[,; ]+P\d+)*[\])]")
_RULE = re.compile(r"[\s|:-]*")


class Line(BaseModel):
    text: str
    passages: list[Label]
    calculation: SkipJsonSchema[str | None] = None
    calculations: SkipJsonSchema[Calculations] = []
    assumptions: SkipJsonSchema[list[Assumption]] = []

    @property
    def labels(self) -> list[str]:
        return [*self.passages, *_INLINE_LABEL.findall(self.text)]


class ComputedLine(Line):
    # A shape of its own, or models would write `"calculations": []` after every sentence.
    calculations: Calculations


class EstimatedLine(ComputedLine):
    assumptions: list[Assumption]


class DraftBlock(BaseModel):
    kind: Literal["paragraph", "bullets", "table"]
    columns: list[str] = []
    lines: Sequence[Line | ComputedLine | EstimatedLine]


class Section(BaseModel):
    blocks: list[DraftBlock]


class ShortAnswer(BaseModel):
    title: str
    blocks: list[DraftBlock]


class ReportSection(BaseModel):
    part: int
    topic: str = ""
    blocks: list[DraftBlock]


class WholeReport(BaseModel):
    title: str
    sections: list[ReportSection]


class OutlineSection(BaseModel):
    part: int
    topic: str = ""
    findings: list[int]


class Outline(BaseModel):
    title: str
    sections: list[OutlineSection]


def require_citations(blocks: Sequence[DraftBlock], labelled: LabelledPassages) -> None:
    lines = [line for block in blocks for line in block.lines if line.text.strip()]
    if not any(labelled.known_ids(line.labels) for line in lines):
        raise ValueError("Write at least one line, and give the ids of the passages behind it.")


class DraftSection(NamedTuple):
    heading: Draft  # with no text where there is none
    blocks: Sequence[DraftBlock]


class CheckedSection(NamedTuple):
    heading: Sentence  # with no text if it failed and the judge had no other
    blocks: list[Block]


async def check_sections(
    sections: Sequence[DraftSection],
    labelled: LabelledPassages,
    checker: Checker,
    pool: Sequence[Passage],
) -> list[CheckedSection]:
    """The sections and their headings are checked together, to save calls."""
    shapes = [
        [each for block in _said_once(section.blocks) for each in _shape(block, labelled)]
        for section in sections
    ]
    drafts = [
        draft
        for section, shape in zip(sections, shapes, strict=True)
        for draft in [section.heading, *(each for _, drafts in shape for each in drafts)]
    ]
    checked = iter(await checker.check(drafts, pool))
    results = []
    for shape in shapes:
        heading = next(checked)
        for block, drafts in shape:
            block.sentences = [each for _ in drafts if (each := next(checked)).text.strip()]
        results.append(CheckedSection(heading, [block for block, _ in shape if block.sentences]))
    return results


def _said_once(blocks: Sequence[DraftBlock]) -> Iterator[DraftBlock]:
    said: set[str] = set()
    for block in blocks:
        lines = {line.text: line for line in block.lines if line.text not in said}
        said.update(lines)
        yield block.model_copy(update={"lines": [*lines.values()]})


def _shape(block: DraftBlock, labelled: LabelledPassages) -> list[tuple[Block, list[Draft]]]:
    """Empty blocks, each with the drafts that will fill it."""
    lines = [line for line in block.lines if not _RULE.fullmatch(line.text)]
    if block.kind == "table" and block.columns:
        rows = [_row(line, block.columns, labelled) for line in lines]
        rows = [row for row in rows if row.cells != block.columns]
        # A column's name is checked with each of its cells, so one with no cells gets none.
        columns = [
            clean(column, lambda _: False).text if any(row.cells[at] for row in rows) else ""
            for at, column in enumerate(block.columns)
        ]
        table = Block(kind="table", columns=columns, sentences=[])
        return [(table, rows)]
    if block.kind == "paragraph":
        drafts = [draft for line in lines for draft in _sentences(line, labelled)]
        return [(Block(kind="paragraph", sentences=[]), drafts)]
    return [(Block(kind="bullet", sentences=[]), _sentences(line, labelled)) for line in lines]


def _draft(text: str, line: Line, labelled: LabelledPassages) -> Draft:
    cited = labelled.ids(line.labels)
    calculations = [*filter(None, [line.calculation]), *line.calculations]
    return Draft(
        text=text, passage_ids=cited, calculations=calculations, assumptions=line.assumptions
    )


def _sentences(line: Line, labelled: LabelledPassages) -> list[Draft]:
    text = line.text.strip().removeprefix("- ")
    # Each sentence gets all of the line's calculations, and its check keeps those that it uses.
    sentences = [text] if line.assumptions else split_sentences(text)
    return [_draft(sentence, line, labelled) for sentence in sentences]


def _row(line: Line, columns: list[str], labelled: LabelledPassages) -> Draft:
    cells = [cell.strip() for cell in line.text.strip(" |").split("|", len(columns) - 1)]
    cells += [""] * (len(columns) - len(cells))
    named = (
        f"{column}: {cell}" if column else cell
        for column, cell in zip(columns, cells, strict=True)
        if cell
    )
    return _draft("; ".join(named), line, labelled).model_copy(update={"cells": cells})
