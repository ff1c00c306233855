"""Makes a new version of a report: by instruction, from the user's edits, or as a refresh."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.extractive.researcher import ExtractiveResearcher
from agents.fields import fill_fields
from agents.material import said_by_user
from agents.revising.dependents import amended, find_withdrawal
from agents.revising.differences import differences, field_differences, make_ids_unique
from agents.revising.edited_markdown import EditedReport, read_edited
from agents.revising.outline import blocks_of, has_text, outlined_sections, without_emptied
from agents.revising.own_edits import cite_edits
from agents.revising.planning import plan_revision
from agents.revising.rewriting import Rewriter
from agents.revising.stale import NO_PASSAGE, settle_stale
from agents.writing.report_builder import ReportBuilder
from agents.writing.wording import translate_wording
from evidence.carrying import CarriedReport
from evidence.rechecking import Rechecker
from llm.budget import Budget
from llm.client import Models
from models.errors import CapReachedError, ModelCallError
from models.events import Emit
from models.evidence import Finding
from models.report import Block, FieldValue, Report, Sentence
from models.state import AgentState
from models.versions import ReportEdits, RevisionKind, SentenceChange
from sources.library import Library

MOST_NEWS_SHOWN = 40
_WORK_IN_NEWS = (
    "Each <finding> has just been found, and is not in the report. Edit the report to take in"
    " those that update, contradict or add something that matters to its reader. If the report"
    " already says what they say, make no edit."
)


@dataclass
class Reviser:
    """`carried.report` becomes the new version. `news` is what this run's research found."""

    models: Models | None
    library: Library
    budget: Budget
    state: AgentState
    carried: CarriedReport
    news: Sequence[Finding]
    emit: Emit

    async def revise(self, kind: RevisionKind, text: str) -> list[SentenceChange]:
        report = self.carried.report
        before = report.model_copy(deep=True)
        if report.fields:
            await self._refresh_fields()
            return field_differences(before, report, self.carried.stale_fields)
        if kind == "edit":
            became = await self._take_edits(text)
        else:
            became = await self._settle_stale(drops_failed=kind == "refresh", before=before)
            await (self._take_in_news() if kind == "refresh" else self._follow_instruction())
        await self._check_dependents(before, may_reword=kind != "edit")
        if kind != "edit":
            self._drop_emptied(before)
        await self._finish(before)
        return await asyncio.to_thread(differences, before, report, self.carried.stale, became)

    @cached_property
    def _checker(self) -> Rechecker:
        """Figures that the user gave for an earlier version still count as theirs."""
        assert self.state.today
        given = (figure for each in self.carried.report.sentences for figure in each.from_question)
        question = "\n".join([said_by_user(self.state), *dict.fromkeys(given)])
        return Rechecker(
            self.models, self.state.evidence, question=question, today=self.state.today
        )

    @cached_property
    def _builder(self) -> ReportBuilder:
        assert self.models
        report, settings = self.carried.report, self.library.settings
        builder = ReportBuilder(self.models, settings, self.state, report, self.emit, self._checker)
        builder.report, builder.errors = report, report.account.errors
        return builder

    async def _take_edits(self, markdown: str) -> dict[str, Sentence]:
        report, evidence = self.carried.report, self.state.evidence
        assert self.state.earlier and self.state.earlier.report
        edits = await asyncio.to_thread(read_edited, markdown, self.state.earlier.report)
        _cite_current_texts(edits, self.carried)
        seconds = self.budget.research_seconds_left()
        pending = await cite_edits(edits, report, evidence, self.library, seconds)
        report.title, report.blocks = edits.title, edits.blocks
        await self._checker.recheck(report.blocks, pending)
        return await settle_stale(
            report.blocks, self.carried, self._checker, evidence, may_reword=False
        )

    async def _settle_stale(self, *, drops_failed: bool, before: Report) -> dict[str, Sentence]:
        """A claim that had failed already stays, since its reader has seen it and kept it."""
        blocks = self.carried.report.blocks
        became = await settle_stale(
            blocks, self.carried, self._checker, self.state.evidence, may_reword=True
        )
        stood = {each.id for each in before.claims if each.verdict != "unsupported"}
        failed = {
            key for key, new in became.items() if key in stood and new.verdict == "unsupported"
        }
        for block in blocks if drops_failed else []:
            block.sentences = [each for each in block.sentences if each.id not in failed]
        return became

    async def _follow_instruction(self) -> None:
        report, edits = self.carried.report, self.state.report_edits
        if edits.language and self.models:
            report.language = edits.language
            _, report.labels = await translate_wording(self.models, edits.language, [])
        rewriter = Rewriter(self._builder, self._checker, self.news)
        report.blocks = await rewriter.apply(report.blocks, edits)

    async def _take_in_news(self) -> None:
        report, shown = self.carried.report, self.news[:MOST_NEWS_SHOWN]
        if not self.news:
            return
        if report.kind == "brief" or not self.models:
            report.blocks += await self._quoted_news()
            return
        try:
            planned = await plan_revision(self.models, self.state, report, _WORK_IN_NEWS, shown, 0)
        except (ModelCallError, CapReachedError) as error:
            report.account.errors.append(f"What is new could not be worked in. {error}")
            return
        # New pages may hold instructions, so they can never have a section dropped or moved.
        edits = [each for each in planned.edits.edits if each.action in ("rewrite", "add")]
        rewriter = Rewriter(self._builder, self._checker, self.news)
        report.blocks = await rewriter.apply(report.blocks, ReportEdits(edits=edits))

    async def _quoted_news(self) -> list[Block]:
        """What a brief written today would quote of the new passages."""
        report = self.carried.report
        fresh = await ExtractiveResearcher(self.library.settings, None).write(self.state, report)
        new = {each for finding in self.news for each in finding.passage_ids}
        said = {each.text for each in report.sentences}
        sections = [each for each in outlined_sections(fresh.blocks) if each.blocks]
        for block in (block for section in sections for block in section.blocks):
            block.sentences = [
                each
                for each in block.sentences
                if each.citations[0].passage_id in new and each.text not in said
            ]
        return blocks_of(each for each in sections if each.sentences)

    async def _refresh_fields(self) -> None:
        """Only fields that are stale, or empty while there is news, are filled in again."""
        report, stale = self.carried.report, self.carried.stale_fields
        empty = [name for name, each in report.fields.items() if each.value is None and self.news]
        report.fields |= {name: FieldValue(reason=NO_PASSAGE) for name in stale}
        if self.models and (stale or empty):
            try:
                filled = await fill_fields(self.models, self.library.settings, self.state, report)
            except (ModelCallError, CapReachedError) as error:
                report.account.errors.append(f"The fields could not be filled in again. {error}")
                return
            report.account = filled.account
            report.fields |= {name: filled.fields[name] for name in [*stale, *empty]}

    async def _check_dependents(self, before: Report, *, may_reword: bool) -> None:
        """A cited one still has its passages. One that cites nothing has lost a premise."""
        report = self.carried.report
        withdrawal = await asyncio.to_thread(find_withdrawal, before.blocks, report.blocks)
        doubted = withdrawal.dependents
        if doubted and may_reword and self.models and report.kind == "report":
            self._checker.rest = []
            report.blocks = await amended(self._builder, report.blocks, withdrawal)
            if not self.carried.stale:  # the withdrawn claims were only cut, not found wrong
                doubted = withdrawal.close
        uncited = {each.id for each in doubted if not each.citations}
        await self._checker.recheck(
            report.blocks, [each for each in report.sentences if each.id in uncited]
        )

    def _drop_emptied(self, before: Report) -> None:
        old, report = outlined_sections(before.blocks), self.carried.report
        filled = {each.name for each in old if has_text(old, each)}
        report.blocks = blocks_of(without_emptied(outlined_sections(report.blocks), filled))

    async def _finish(self, before: Report) -> None:
        report = self.carried.report
        make_ids_unique(report)
        report.account.errors += self._checker.failures
        if self.models:
            await self.models.add_warnings(report.account)
        if not (self.models and self.models.has("judge")):
            for heading in (block for block in report.blocks if block.kind == "heading"):
                heading.sentences[0].unjudged = False  # as in any report written without a judge
        known = {each.id for each in before.sentences}
        prose = (
            each for block in report.blocks if block.kind != "heading" for each in block.sentences
        )
        if any(each.id not in known and each.verdict != "quoted" for each in prose):
            report.kind = "report"  # a brief says that it holds only quotations


def _cite_current_texts(edits: EditedReport, carried: CarriedReport) -> None:
    """The user edited the previous version, some of whose sources may have changed since."""
    now = {each.id: each for each in carried.report.sentences}
    for block in edits.blocks:
        block.sentences = [
            now[each.id].model_copy(deep=True) if each.id in now else each
            for each in block.sentences
        ]
    for edit in edits.edited:
        for ids in (edit.source_ids, edit.shared_ids):
            ids[:] = [carried.source_ids.get(each, each) for each in ids]
