"""A report being written: its evidence, and the steps that every way of writing shares."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from agents.material import (
    earlier_report,
    heading_of,
    in_turn,
    passages_of,
    points_to_cover,
    said_by_user,
)
from agents.templates import Part
from agents.writing.drafts import AnyBlock, CheckedSection, DraftSection, require_citations
from agents.writing.labels import WriterLabels
from agents.writing.pending import PendingSection, check_sections
from agents.writing.section_order import SectionOrder, WrittenSection
from agents.writing.shaping import shaped
from evidence.checker import Checker
from evidence.facts import ClaimFacts, SourceFacts
from formats.markdown import blocks_to_markdown
from llm.client import Models
from models.events import Emit, SectionChecked
from models.evidence import Passage
from models.prompt import Prompt
from models.report import Block, Draft, Report, Sentence
from models.settings import Settings
from models.state import AgentState
from utils import load_prompt

Reply = TypeVar("Reply", bound=BaseModel)

TOKENS_PER_WORD = 4  # with the JSON around it, and room to spare
LONGEST_HEADING = 200
MOST_CITED = 40_000  # characters of the passages behind one claim


class ReportBuilder:
    def __init__(
        self,
        models: Models,
        settings: Settings,
        state: AgentState,
        report: Report,
        emit: Emit,
        checker: Checker | None = None,
    ) -> None:
        assert state.today
        self.models, self.settings, self.state = models, settings, state
        self.report = report.model_copy(deep=True)
        self.section_order = SectionOrder(settings)
        self.findings = in_turn(state)
        self.passages = passages_of(self.findings, state.evidence)
        room = models.room("judge") // 2 if models.has("judge") else MOST_CITED
        self.labelled = WriterLabels(self.findings, state.evidence, min(room, MOST_CITED))
        self.errors: list[str] = []
        self.checker = checker or Checker(
            models, state.evidence, question=said_by_user(state), today=state.today
        )
        self._emit = emit

    @property
    def context(self) -> str:
        """How each of the writer's requests opens."""
        state = self.state
        lines = [heading_of(state), f"The report's language: {self.report.language}."]
        lines += points_to_cover(state)
        if missing := dict.fromkeys(state.open_points + state.identified_gaps):
            lines.append(f"Not found: {'; '.join(missing)}")
        if state.evaluation and state.evaluation.disagreements:
            lines.append(f"Sources disagree on: {' '.join(state.evaluation.disagreements)}")
        return "\n".join(lines)

    async def draft(
        self,
        schema: type[Reply],
        task: str,
        material: list[str],
        words: int,
        blocks_of: Callable[[Reply], Sequence[AnyBlock]],
        *,
        may_be_shorter: bool = False,
        shared: Sequence[str] = (),
        on_part: Callable[[Reply], None] | None = None,
    ) -> Reply:
        def check(reply: Reply) -> None:
            require_citations(blocks_of(reply), self.labelled)

        length = (
            f"up to about {words} words, and only as many as the question needs"
            if may_be_shorter
            else f"about {words} words, within a tenth; fewer only if more would be padding"
        )
        prompt = Prompt(
            instructions=load_prompt("synthesis_agent"),
            shared=[*shared],
            material=earlier_report(self.state, self.models.room("writer") // 4) + material,
            request=f"{self.context}\n{task}\nLength: {length}.",
        )
        room = 400 + words * TOKENS_PER_WORD
        return await self.models.ask(
            "writer", prompt, schema, reply_tokens=room, check=check, on_part=on_part
        )

    def pending(self, section: DraftSection) -> PendingSection:
        return PendingSection(section.heading, shaped(section.blocks, self.labelled))

    async def check(
        self, *sections: DraftSection | PendingSection, pool: Sequence[Passage] = ()
    ) -> list[CheckedSection]:
        return await check_sections(
            [self.pending(each) if isinstance(each, DraftSection) else each for each in sections],
            self.checker,
            self.state.evidence,
            pool or self.passages,
            has_judge=self.models.has("judge"),
        )

    def titled(self, title: str, blocks: Sequence[AnyBlock] = ()) -> DraftSection:
        return DraftSection(Draft(text=self.checked_heading(title), heading_level=1), blocks)

    def under_topic(self, part: Part, topic: str, blocks: Sequence[AnyBlock]) -> DraftSection:
        takes_topic = part.by_topic or self.section_order.topics_replace_headings
        text = self.checked_heading(topic) if takes_topic and blocks else ""
        return DraftSection(Draft(text=text, heading_level=2), blocks)

    def heading(self, part: Part, topic: str) -> str:
        return self.checked_heading(topic) or self.section_order.heading(part)

    def headed(
        self, sections: Sequence[tuple[Part, PendingSection]]
    ) -> list[tuple[str, PendingSection]]:
        return [(self.heading(part, each.heading.text), each) for part, each in sections]

    def entitle(self, checked: CheckedSection) -> None:
        """A title can bear no mark, so one that the judge missed gives way to the question."""
        if not (checked.heading.unjudged and self.models.has("judge")):
            self.report.title = self.checked_heading(checked.heading.text) or self.report.title

    def section(self, part: Part, checked: CheckedSection) -> WrittenSection:
        topic = self.checked_heading(checked.heading.text)
        is_missed = checked.heading.unjudged and self.models.has("judge")
        return WrittenSection(part, Sentence(text=topic, unjudged=is_missed), checked.blocks)

    def announce(self, heading: str, blocks: list[Block]) -> None:
        if blocks:
            text = blocks_to_markdown(blocks, self.report.language)
            self._emit(SectionChecked(heading=heading, text=text))

    async def finished(self, blocks: list[Block]) -> Report:
        """The report, admitting whatever went wrong in the writing."""
        errors = {*self.errors, *self.checker.failures}
        if removed := self.checker.removed:
            errors.add(f"Links or references that the writer made up were removed: {removed}.")
        self.report.account.errors += sorted(errors)
        await self.models.add_warnings(self.report.account)
        self.report.blocks = blocks
        return self.report

    def checked_heading(self, heading: str) -> str:
        """What code can check. A heading with a link, figure or quotation of its own goes."""
        heading = heading.strip("# \n")[:LONGEST_HEADING]
        if re.search(r"://|www\.|\[", heading):
            return ""
        if not ClaimFacts.of(heading):
            return heading
        read = SourceFacts.cited(self.passages, self.state.evidence.sources)
        known = SourceFacts.joined([read, SourceFacts.of(heading_of(self.state))])
        return "" if known.lacks(ClaimFacts.of(heading)) else heading
