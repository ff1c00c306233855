"""From the blocks that the writer's model returns to a report's blocks, with drafts to check."""

import re
from collections.abc import Iterator, Sequence

from agents.material import LabelledPassages
from agents.writing.cells import as_row
from agents.writing.code_blocks import code_block
from agents.writing.drafts import AnyBlock, DraftBlock, DraftCode, Line, Lines
from agents.writing.pending import PendingBlock
from evidence.markup import clean
from models.report import Block, Chart, Draft
from text.sentences import split_sentences

_STEP_NUMBER = re.compile(r"^(\*\*)?\d{1,2}[.)] +")
_RULE = re.compile(r"[\s|:-]*")
# With its full stop, "**Batch writes.** Group the inserts." would be two claims.
_RUN_IN_HEADING = re.compile(r"^\*\*([^*]{1,60}?)(?:\.\*\*|\*\*\.) +(?=\S)")
_CHARTS = {"bar_chart": Chart(kind="bar"), "line_chart": Chart(kind="line")}


def shaped(blocks: Sequence[AnyBlock], labelled: LabelledPassages) -> list[PendingBlock]:
    return [each for block in _said_once(blocks) for each in _shape(block, labelled)]


def drafts_in(form: Block, lines: Lines, labelled: LabelledPassages) -> list[Draft]:
    """The lines as rows, if `form` is a table, or else as sentences."""
    lines = [line for line in lines if not _RULE.fullmatch(line.text)]
    if form.is_step:
        lines = [e.model_copy(update={"text": _STEP_NUMBER.sub(r"\1", e.text)}) for e in lines]
    if form.kind != "table":
        return [draft for line in lines for draft in _sentences(line, labelled)]
    rows = (as_row(_draft(line.text, line, labelled), form.columns, labelled) for line in lines)
    return [row for row in rows if row.cells != form.columns]


def _said_once(blocks: Sequence[AnyBlock]) -> Iterator[AnyBlock]:
    said: set[str] = set()
    for block in blocks:
        if isinstance(block, DraftBlock):
            lines = {line.text: line for line in block.lines if line.text not in said}
            said.update(lines)
            block = block.model_copy(update={"lines": [*lines.values()]})
        yield block


def _shape(block: AnyBlock, labelled: LabelledPassages) -> list[PendingBlock]:
    if isinstance(block, DraftCode):
        ids = labelled.ids(block.passages)
        code = code_block(block, [each for each in labelled.by_label.values() if each.id in ids])
        return [PendingBlock.of(code, code.sentences)]
    if block.kind in ("table", *_CHARTS) and block.columns:
        return [_table(block, labelled)]
    if block.kind == "paragraph":
        form = Block(kind="paragraph", sentences=[])
        return [PendingBlock.of(form, drafts_in(form, block.lines, labelled))]
    form = Block(kind="bullet", is_step=block.kind == "steps", sentences=[])
    return [PendingBlock.of(form, drafts_in(form, [line], labelled)) for line in block.lines]


def _table(block: DraftBlock, labelled: LabelledPassages) -> PendingBlock:
    chart = _CHARTS.get(block.kind)
    form = Block(kind="table", columns=block.columns, chart=chart, sentences=[])
    rows = drafts_in(form, block.lines, labelled)
    # A column's name is checked with each of its cells, so one with no cells gets none.
    form.columns = [
        clean(column, lambda _: False).text if any(row.cells[at] for row in rows) else ""
        for at, column in enumerate(block.columns)
    ]
    return PendingBlock.of(form, rows)


def _draft(text: str, line: Line, labelled: LabelledPassages) -> Draft:
    cited = labelled.ids(line.labels)
    calculations = [*filter(None, [line.calculation]), *line.calculations]
    return Draft(
        text=text, passage_ids=cited, calculations=calculations, assumptions=line.assumptions
    )


def _sentences(line: Line, labelled: LabelledPassages) -> list[Draft]:
    text = _RUN_IN_HEADING.sub(r"**\1:** ", line.text.strip().removeprefix("- "))
    # Each sentence gets all of the line's calculations, and its check keeps those that it uses.
    sentences = [text] if line.assumptions else split_sentences(text)
    return [_draft(sentence, line, labelled) for sentence in sentences]
