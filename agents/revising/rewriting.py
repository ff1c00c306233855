"""Carries out the edits of a revision, with the writer's own drafting and checking."""

import asyncio
from collections.abc import Sequence

from pydantic import BaseModel

from agents.material import line_of, most_relevant
from agents.revising.outline import OutlinedSection, blocks_of, outlined_sections, rearranged
from agents.writing.draft_view import DraftView
from agents.writing.drafts import Lines, Section
from agents.writing.editing import Addition, Rewrite
from agents.writing.pending import PendingBlock, PendingLine, PendingSection
from agents.writing.report_builder import TOKENS_PER_WORD, ReportBuilder
from agents.writing.shaping import drafts_in, shaped
from evidence.prompt_material import element
from evidence.rechecking import Rechecker
from models.errors import CapReachedError, ModelCallError
from models.evidence import Finding, Passage
from models.prompt import Prompt
from models.report import Block, Draft, Sentence
from models.versions import ReportEdits, SectionEdit
from utils import load_prompt

USUAL_WORDS = 200
_MOST_WORDS = 3000
OLD_FINDINGS_OFFERED = 8
NEW_FINDINGS_OFFERED = 24


class SectionChanges(BaseModel):
    rewrites: list[Rewrite] = []
    additions: list[Addition] = []


class Rewriter:
    """A section that cannot be written stays as it was, and the report says so."""

    def __init__(self, builder: ReportBuilder, checker: Rechecker, news: Sequence[Finding]) -> None:
        self._builder, self._checker, self._news = builder, checker, list(news)

    async def apply(self, blocks: list[Block], edits: ReportEdits) -> list[Block]:
        sections, named = rearranged(outlined_sections(blocks), edits.edits)
        for sums_up in (False, True):  # a summary is written last, from the other sections
            now = {section: edit for section, edit in named.items() if edit.sums_up == sums_up}
            waiting = [section for section, edit in named.items() if edit.sums_up >= sums_up]
            self._checker.rest = blocks_of(each for each in sections if each not in waiting)
            work = (self._edit_section(edit, section, sections) for section, edit in now.items())
            with self._checker.at_once():
                failures = await asyncio.gather(*work, return_exceptions=True)
            for failure in failures:
                if failure:  # only now, since the calls in flight are paid for anyway
                    raise failure
        self._checker.rest = blocks = blocks_of(
            each for each in sections if each.name or each.blocks
        )
        if edits.title:
            [title] = await self._builder.check(self._builder.titled(edits.title))
            self._builder.entitle(title)
        return blocks

    async def _edit_section(
        self, edit: SectionEdit, section: OutlinedSection, sections: Sequence[OutlinedSection]
    ) -> None:
        builder, name = self._builder, edit.heading or section.name
        is_renamed = section.heading is not None and name != section.name
        heading = Draft(text=builder.checked_heading(name), heading_level=section.level)
        blocks = [PendingBlock.of(block, block.sentences) for block in section.blocks]
        pending = PendingSection(heading if is_renamed else Sentence(text=""), blocks)
        passages = self._passages_for(section, edit)
        try:
            if edit.action != "rename":
                others = [each.name for each in sections if each.name and each is not section]
                await self._write(pending, name, edit, passages, others)
        except (ModelCallError, CapReachedError) as error:
            builder.errors.append(f"“{name}” could not be revised. {error}")
            return
        [checked] = await builder.check(pending, pool=passages)
        section.blocks = checked.blocks
        if section.heading and checked.heading.text:
            section.heading.sentences = [checked.heading]
        elif is_renamed:
            builder.errors.append(f"The heading “{name}” failed its check, and was not used.")
        builder.announce(section.name, checked.blocks)

    async def _write(
        self,
        section: PendingSection,
        name: str,
        edit: SectionEdit,
        passages: Sequence[Passage],
        others: Sequence[str],
    ) -> None:
        builder = self._builder
        material = builder.labelled.quoted(passages)
        task = f"The section: {name or 'the opening text'}\nWhat to do in it: {edit.request}"
        if edit.sums_up:
            rest = (each for block in self._checker.rest for each in block.sentences)
            standing = (each for each in rest if each.citations and each.verdict != "unsupported")
            material = [
                *(quote_sentence("elsewhere", each, builder) for each in standing),
                *material,
            ]
        else:
            task += f"\nLeave to other sections: {'; '.join(others) or 'nothing'}."
        words = min(max(edit.words, 0), _MOST_WORDS)
        if not section.blocks:
            task = f"The report is finished, and you write one more section for it.\n{task}"
            reply = await builder.draft(
                Section,
                task,
                material,
                words or USUAL_WORDS,
                lambda it: it.blocks,
                may_be_shorter=True,
            )
            section.blocks = shaped(reply.blocks, builder.labelled)
            return
        view = DraftView([(name, section)], builder.labelled, with_failed=True)
        wanted = f", and should then have about {words}" if words else ""
        prompt = Prompt(
            instructions=f"{load_prompt('synthesis_agent')}\n\n{load_prompt('rewriting')}",
            material=[*view.material, *material],
            request=f"{builder.context}\n{task}\nIt has {view.words} words{wanted}.",
        )
        room = 600 + TOKENS_PER_WORD * (view.words + (words or USUAL_WORDS))
        changes = await builder.models.ask("writer", prompt, SectionChanges, reply_tokens=room)
        _apply_changes(changes, section, view, builder)

    def _passages_for(self, section: OutlinedSection, edit: SectionEdit) -> list[Passage]:
        """Those just found, the earlier ones nearest to the request, and those that it cites."""
        evidence = self._builder.state.evidence
        focus = f"{edit.heading or section.name} {edit.request}"
        news = {id(each): each for each in [*most_relevant(self._news, focus), *self._news]}
        findings = [
            *[*news.values()][:NEW_FINDINGS_OFFERED],
            *most_relevant(evidence.findings, focus, OLD_FINDINGS_OFFERED),
        ]
        cited = (citation for each in section.sentences for citation in each.citations)
        own = (evidence.passages[each.passage_id] for each in cited)
        offered = [*self._builder.labelled.shown(findings), *own]
        return [*{each.id: each for each in offered}.values()]


def replace_line(
    block: PendingBlock, line: PendingLine, lines: Lines, builder: ReportBuilder
) -> None:
    """A sentence that is only repeated keeps its verdict, unless it failed and now cites more."""
    old = line.written
    assert isinstance(old, Sentence)
    cited = {citation.passage_id for citation in old.citations}

    def is_old(draft: Draft) -> bool:
        cites_more = old.verdict == "unsupported" and not cited.issuperset(draft.passage_ids)
        return line_of(draft) == line_of(old) and not cites_more

    at = next((at for at, each in enumerate(block.lines) if each is line), None)
    if at is not None and not (lines and block.form.kind == "code"):
        drafts = drafts_in(block.form, lines, builder.labelled)
        block.lines[at : at + 1] = [PendingLine(old if is_old(each) else each) for each in drafts]
        if block.form.kind == "quote" and not all(map(is_old, drafts)):
            block.form = block.form.model_copy(update={"kind": "paragraph"})


def quote_sentence(name: str, sentence: Sentence, builder: ReportBuilder, **attributes: str) -> str:
    labels = builder.labelled.labels
    cited = (labels[each.passage_id] for each in sentence.citations if each.passage_id in labels)
    text = line_of(sentence) if name == "sentence" else sentence.text
    return element(name, text, **attributes, passages=" ".join(cited))


def _apply_changes(
    changes: SectionChanges, section: PendingSection, view: DraftView, builder: ReportBuilder
) -> None:
    for rewrite in changes.rewrites:
        if rewrite.claim in view.lines:
            _, block, line = view.lines[rewrite.claim]
            replace_line(block, line, rewrite.lines, builder)
    for addition in reversed(changes.additions):
        at = len(section.blocks) if addition.after else 0
        if addition.after in view.lines:
            after = view.lines[addition.after][1]
            at = next(at for at, block in enumerate(section.blocks, 1) if block is after)
        section.blocks[at:at] = shaped(addition.blocks, builder.labelled)
