"""A report being written: its evidence, and the steps that every way of writing shares."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic import BaseModel

from agents.material import (
    LabelledPassages,
    heading_of,
    in_turn,
    passages_of,
    points_to_cover,
    said_by_user,
)
from agents.templates import Part
from agents.writing.drafts import (
    CheckedSection,
    DraftBlock,
    DraftSection,
    check_sections,
    require_citations,
)
from agents.writing.section_order import SectionOrder, WrittenSection
from evidence.checker import Checker
from evidence.checks import ClaimFacts, SourceFacts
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
MOST_CONTEXT = 4000  # characters


class ReportBuilder:
    def __init__(
        self, models: Models, settings: Settings, state: AgentState, report: Report, emit: Emit
    ) -> None:
        assert state.today
        self.models, self.settings, self.state = models, settings, state
        self.report = report.model_copy(deep=True)
        self.section_order = SectionOrder(settings)
        self.findings = in_turn(state)
        self.passages = passages_of(self.findings, state.evidence)
        self.labelled = LabelledPassages(self.passages, state.evidence.sources)
        self.errors: list[str] = []
        self._checker = Checker(
            models, state.evidence, question=said_by_user(state), today=state.today
        )
        self._emit = emit

    @property
    def context(self) -> str:
        """How each of the writer's requests opens."""
        state = self.state
        lines = [heading_of(state), f"The report's language: {self.report.language}."]
        lines += points_to_cover(state)
        if state.identified_gaps:
            lines.append(f"Not found: {' '.join(state.identified_gaps)}")
        if state.evaluation and state.evaluation.disagreements:
            lines.append(f"Sources disagree on: {' '.join(state.evaluation.disagreements)}")
        return "\n".join(lines)

    async def draft(
        self,
        schema: type[Reply],
        task: str,
        material: list[str],
        words: int,
        blocks_of: Callable[[Reply], Sequence[DraftBlock]],
    ) -> Reply:
        def check(reply: Reply) -> None:
            require_citations(blocks_of(reply), self.labelled)

        prompt = Prompt(
            instructions=load_prompt("synthesis_agent"),
            material=material,
            request=f"{self.context}\n{task}\nLength: up to about {words} words.",
        )
        room = 400 + words * TOKENS_PER_WORD
        return await self.models.ask("writer", prompt, schema, reply_tokens=room, check=check)

    async def check(
        self, *sections: DraftSection, pool: Sequence[Passage] = ()
    ) -> list[CheckedSection]:
        return await check_sections(sections, self.labelled, self._checker, pool or self.passages)

    def titled(
        self, title: str, blocks: Sequence[DraftBlock] = (), body: Sequence[str] = ()
    ) -> DraftSection:
        """`body` is the claims, checked earlier, from which the title may also follow."""
        context = " ".join(body)[:MOST_CONTEXT]
        heading = Draft(text=self.checked_heading(title), heading_level=1, context=context)
        return DraftSection(heading, blocks)

    def under_topic(self, part: Part, topic: str, blocks: Sequence[DraftBlock]) -> DraftSection:
        text = self.checked_heading(topic) if part.by_topic and blocks else ""
        return DraftSection(Draft(text=text, heading_level=2), blocks)

    def entitle(self, checked: CheckedSection) -> None:
        """A title can bear no mark, so one that the judge missed gives way to the question."""
        if not (checked.heading.unjudged and self.models.has("judge")):
            self.report.title = self.checked_heading(checked.heading.text) or self.report.title

    def section(self, part: Part, checked: CheckedSection) -> WrittenSection:
        topic = self.checked_heading(checked.heading.text)
        self.announce(topic or self.section_order.heading(part), checked.blocks)
        is_missed = checked.heading.unjudged and self.models.has("judge")
        return WrittenSection(part, Sentence(text=topic, unjudged=is_missed), checked.blocks)

    def announce(self, heading: str, blocks: list[Block]) -> None:
        if blocks:
            text = blocks_to_markdown(blocks, self.report.language)
            self._emit(SectionChecked(heading=heading, text=text))

    async def finished(self, blocks: list[Block]) -> Report:
        """The report, admitting whatever went wrong in the writing."""
        errors = {*self.errors, *self._checker.failures}
        if removed := self._checker.removed:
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
