"""One reading of the whole draft, for gaps, repetition and contradiction."""

from itertools import takewhile

from pydantic import BaseModel

from agents.writing.draft_view import DraftView
from agents.writing.drafts import AnyBlock, DraftBlock, Lines
from agents.writing.pending import PendingLine, PendingSection
from agents.writing.report_builder import TOKENS_PER_WORD, ReportBuilder
from agents.writing.shaping import drafts_in, shaped
from agents.writing.writing_size import affords_editing
from models.errors import CapReachedError, ModelCallError
from models.prompt import Prompt
from models.report import Draft, Sentence
from utils import load_prompt

LONGEST = 1.15  # times the length asked
MOST_DELETED = 1 / 3  # of the lines; a model that wants more has misread its task
EDITED_SHARE = 0.3  # of the words, for which the reply has room


class Rewrite(BaseModel):
    claim: int
    lines: Lines


class Addition(BaseModel):
    after: int
    blocks: list[AnyBlock]


class Edits(BaseModel):
    faults: list[str] = []  # first, so that the model looks before it edits
    rewrites: list[Rewrite] = []
    additions: list[Addition] = []


async def edit(
    builder: ReportBuilder, sections: list[tuple[str, PendingSection]], words: int
) -> None:
    """Note the edits in the sections, where their check decides which of them stand."""
    view = DraftView(sections, builder.labelled, with_failed=True)
    length = f"The draft has {view.words} words. It may have up to {round(words * LONGEST)}."
    if builder.settings.words:
        length += f" The user asked for {words}."
    prompt = Prompt(
        instructions=f"{load_prompt('synthesis_agent')}\n\n{load_prompt('editing')}",
        material=[*view.material, *map(builder.labelled.quote_finding, builder.findings)],
        request=f"{builder.context}\n{length}\nEdit the draft.",
    )
    room = 600 + round(words * EDITED_SHARE * TOKENS_PER_WORD)
    size = len(prompt.instructions) + sum(map(len, prompt.material))
    if not (
        _fits_the_window(builder, prompt, view)
        and await affords_editing(builder, [each for _, each in sections], size, room)
    ):
        return
    try:
        edits = await builder.models.ask("writer", prompt, Edits, reply_tokens=room)
    except (ModelCallError, CapReachedError) as error:
        builder.errors.append(f"The draft could not be edited as a whole. {error}")
        return
    _rewrite(builder, view, [each for each in edits.rewrites if each.claim in view.lines])
    for addition in reversed(edits.additions):
        if addition.after in view.lines:
            _add(builder, view, addition)


def _fits_the_window(builder: ReportBuilder, prompt: Prompt, view: DraftView) -> bool:
    needed = [prompt.instructions, *view.material, prompt.request]
    return sum(len(each.encode()) for each in needed) <= builder.models.room("writer")


def _rewrite(builder: ReportBuilder, view: DraftView, rewrites: list[Rewrite]) -> None:
    may_delete = sum(not each.lines for each in rewrites) <= MOST_DELETED * len(view.lines)
    for rewrite in rewrites:
        _, block, line = view.lines[rewrite.claim]
        if not rewrite.lines:
            line.edited = [] if may_delete else None
        elif block.form.kind != "code":
            own = (
                _lines_of_the_item(rewrite.lines) if block.form.kind == "bullet" else rewrite.lines
            )
            if further := rewrite.lines[len(own) :]:
                items = DraftBlock(kind="steps" if block.form.is_step else "bullets", lines=further)
                _add(builder, view, Addition(after=rewrite.claim, blocks=[items]))
            drafts = drafts_in(block.form, own, builder.labelled)
            line.edited = [_unless_unchanged(each, line) for each in drafts] or None


def _lines_of_the_item(lines: Lines) -> Lines:
    """A later line that opens in bold is an item of its own."""
    return [lines[0], *takewhile(lambda line: not line.text.startswith("**"), lines[1:])]


def _unless_unchanged(draft: Draft, line: PendingLine) -> Draft | Sentence:
    """A checked sentence that is repeated beside new ones keeps its verdict and all its sources."""
    old = line.written
    if not isinstance(old, Sentence) or old.text != draft.text or old.verdict == "unsupported":
        return draft
    return old if set(draft.passage_ids) <= {each.passage_id for each in old.citations} else draft


def _add(builder: ReportBuilder, view: DraftView, addition: Addition) -> None:
    section, after, _ = view.lines[addition.after]
    blocks = shaped(addition.blocks, builder.labelled)
    for block in blocks:
        block.lines = [PendingLine(None, line.to_check) for line in block.lines]
    place = next(at for at, block in enumerate(section.blocks, 1) if block is after)
    section.blocks[place:place] = blocks
