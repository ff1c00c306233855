"""The model as writer: a short answer or a quick report in one call, a full one by sections."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel

from agents.drafts import (
    DraftBlock,
    Line,
    Outline,
    OutlineSection,
    Section,
    ShortAnswer,
    WholeReport,
    check_sections,
    require_citations,
)
from agents.material import Labelled, heading_of, in_turn, passages_of, quote_finding
from agents.templates import BUILT_IN, Part, load_template, template_parts
from agents.wording import translate_wording
from evidence.checker import Checker
from evidence.quoting import element
from formats.markdown import blocks_to_markdown
from llm.client import Models
from models.errors import CapReachedError, ModelCallError
from models.events import Emit, SectionChecked
from models.evidence import Passage
from models.prompt import Prompt
from models.report import Block, Report
from models.settings import Settings
from models.state import AgentState
from utils import load_prompt

T = TypeVar("T")
Reply = TypeVar("Reply", bound=BaseModel)

SHORT_ANSWER_WORDS = 150
LONGEST_ONE_CALL_WORDS = 700
FEWEST_FINDINGS_FOR_SECTIONS = 7
MOST_SECTIONS = 40
SUMMARY_SHARE = 0.15
TOKENS_PER_WORD = 4  # with the JSON around it, and room to spare


@dataclass
class Written:
    """A checked section, and its place in the template."""

    part: int
    topic: str
    blocks: list[Block]


class Writer:
    def __init__(
        self, models: Models, settings: Settings, state: AgentState, report: Report, emit: Emit
    ) -> None:
        assert state.today
        self._models, self._settings, self._state, self._emit = models, settings, state, emit
        self._report = report.model_copy(deep=True)
        self._errors: list[str] = []
        self._template = load_template(settings)
        self._parts = dict(enumerate(template_parts(self._template), 1))
        self._findings = in_turn(state)
        self._passages = passages_of(self._findings, state.evidence)
        self._labelled = Labelled(self._passages, state.evidence.sources)
        self._checker = Checker(models, state.evidence, question=state.query, today=state.today)

    async def write(self) -> Report:
        report = self._report
        headings = [part.heading for part in self._parts.values()]
        # The user's own headings stay as they wrote them, unless they named a language.
        ours = self._template in BUILT_IN or self._settings.language
        wording = translate_wording(self._models, report.language, headings if ours else [])
        translated, report.labels = await wording
        for part in self._parts.values():
            part.shown = translated.get(part.heading, part.heading) if ours else part.heading
        if self._wants_short_answer():
            report.blocks = await self._short_answer()
        else:
            written = await (self._by_sections() if self._wants_sections() else self._at_once())
            report.blocks = self._assembled(written)
        if removed := self._checker.removed:
            self._errors.append(
                f"Links or references that the writer made up, and that were removed: {removed}."
            )
        report.account.errors += sorted(
            {*self._errors, *self._models.warnings, *self._checker.failures}
        )
        return report

    def _wants_short_answer(self) -> bool:
        asked = self._settings.words or 0
        simple = self._state.plan_history[0].short_answer and self._template == "report"
        return (simple and asked <= 2 * SHORT_ANSWER_WORDS) or self._template == "brief"

    def _wants_sections(self) -> bool:
        words = self._settings.effort.words
        if words <= LONGEST_ONE_CALL_WORDS or len(self._findings) < FEWEST_FINDINGS_FOR_SECTIONS:
            return False
        # Between them, outline, sections and summary cost about what three whole drafts would.
        size = sum(len(passage.text) for passage in self._passages)
        return self._models.affordable_calls("writer", size, words * TOKENS_PER_WORD) >= 3

    async def _short_answer(self) -> list[Block]:
        words = self._settings.words or SHORT_ANSWER_WORDS * (2 if self._template == "brief" else 1)
        reply = await self._ask(
            ShortAnswer,
            "Write a title and a short answer, with the answer itself in the first sentence.",
            self._labelled.quoted(),
            words,
            lambda reply: require_citations(reply.blocks),
        )
        self._report.title = self._harmless(reply.title) or self._report.title
        [blocks] = await self._checked([reply.blocks], self._passages)
        self._announce(self._report.title, blocks)
        return blocks

    async def _at_once(self) -> list[Written]:
        reply = await self._ask(
            WholeReport,
            "Write the whole report. Each section gives the number of its `part` in this template."
            " A part that is by topic takes several, each with its `topic`.\n"
            + self._template_text(),
            self._labelled.quoted(),
            self._settings.effort.words,
            lambda reply: require_citations([b for each in reply.sections for b in each.blocks]),
        )
        self._report.title = self._harmless(reply.title) or self._report.title
        checked = await self._checked([each.blocks for each in reply.sections], self._passages)
        pairs = zip(reply.sections, checked, strict=True)
        return [self._written(each.part, each.topic, blocks) for each, blocks in pairs]

    async def _by_sections(self) -> list[Written]:
        try:
            outline = await self._outline()
        except ModelCallError:
            return await self._at_once()
        self._report.title = self._harmless(outline.title) or self._report.title
        sections = await _all(self._section(each, outline) for each in outline.sections)
        summaries = (n for n, part in self._parts.items() if part.is_summary)
        return sections + await _all(self._summary(number, sections) for number in summaries)

    async def _outline(self) -> Outline:
        def keep_usable(outline: Outline) -> list[OutlineSection]:
            for section in outline.sections:
                section.findings = [n for n in section.findings if 0 < n <= len(self._findings)]
            bodies = (each for each in outline.sections if not self._part(each.part).is_summary)
            return [each for each in bodies if each.findings][:MOST_SECTIONS]

        def check(outline: Outline) -> None:
            if not keep_usable(outline):
                raise ValueError("Give sections, each with the numbers of its findings.")

        numbered = enumerate(self._findings, 1)
        prompt = Prompt(
            instructions=load_prompt("outline"),
            material=[quote_finding(each, self._state.evidence, n) for n, each in numbered],
            request=f"{self._context()}\nTemplate:\n{self._template_text()}",
        )
        reply_tokens = 600 + 4 * len(self._findings)
        outline = await self._models.ask(
            "writer", prompt, Outline, reply_tokens=reply_tokens, check=check
        )
        return Outline(title=outline.title, sections=keep_usable(outline))

    async def _section(self, section: OutlineSection, outline: Outline) -> Written:
        findings = [self._findings[number - 1] for number in section.findings]
        passages = passages_of(findings, self._state.evidence)
        share = len(findings) / sum(len(each.findings) for each in outline.sections)
        names = [each.topic or self._part(each.part).heading for each in outline.sections]
        name = names.pop(outline.sections.index(section))
        # A passage may serve several sections, and its points should still be made once.
        shown = {passage.id for passage in passages}
        assigned = (self._findings[n - 1] for each in outline.sections for n in each.findings)
        taken = [f for f in assigned if f not in findings and shown.intersection(f.passage_ids)]
        others = [*names, *(element("finding", finding.statement) for finding in taken)]
        blocks = await self._draft(
            name,
            f"Write only the section “{name}”. {self._part(section.part).guidance}\n"
            f"Leave to other sections: {'; '.join(others) or 'nothing'}.",
            self._labelled.quoted(passages),
            share * (1 - SUMMARY_SHARE),
        )
        if blocks is None:  # the workers' own statements still carry the facts
            labels = self._labelled.labels
            lines = [
                Line(text=each.statement, passages=[labels[i] for i in each.passage_ids])
                for each in findings
            ]
            blocks = [DraftBlock(kind="bullets", lines=lines)]
        [checked] = await self._checked([blocks], passages)
        return self._written(section.part, section.topic, checked)

    async def _summary(self, number: int, sections: list[Written]) -> Written:
        """Written from the claims that passed, so that it can't spread one that failed."""
        claims = [
            (sentence.text, [citation.passage_id for citation in sentence.citations])
            for section in sections
            for block in section.blocks
            for sentence in block.sentences
            if sentence.citations and sentence.verdict != "unsupported"
        ]
        labels, part = self._labelled.labels, self._parts[number]
        blocks = claims and await self._draft(
            part.heading,
            f"These claims are the body of the report. Write only its “{part.heading}”, citing the"
            f" passages of the claims you draw on. {part.guidance}",
            [
                element("claim", text, passages=" ".join(labels[i] for i in ids))
                for text, ids in claims
            ],
            SUMMARY_SHARE,
        )
        [checked] = await self._checked([blocks or []], self._passages)
        return self._written(number, "", checked)

    async def _draft(
        self, name: str, task: str, material: list[str], share: float
    ) -> list[DraftBlock] | None:
        words = max(round(self._settings.effort.words * share), 40)
        try:
            reply = await self._ask(
                Section, task, material, words, lambda reply: require_citations(reply.blocks)
            )
        except (ModelCallError, CapReachedError) as error:
            self._errors.append(f"“{name}” could not be written. {error}")
            if isinstance(error, CapReachedError):
                self._report.account.stop_reason = error.reason
            return None
        return reply.blocks

    async def _ask(
        self,
        schema: type[Reply],
        task: str,
        material: list[str],
        words: int,
        check: Callable[[Reply], None],
    ) -> Reply:
        prompt = Prompt(
            instructions=load_prompt("synthesis_agent"),
            material=material,
            request=f"{self._context()}\n{task}\nLength: up to about {words} words.",
        )
        reply_tokens = 400 + words * TOKENS_PER_WORD
        return await self._models.ask(
            "writer", prompt, schema, reply_tokens=reply_tokens, check=check
        )

    async def _checked(
        self, sections: Sequence[Sequence[DraftBlock]], pool: Sequence[Passage]
    ) -> list[list[Block]]:
        return await check_sections(sections, self._labelled, self._checker, pool)

    def _context(self) -> str:
        state = self._state
        lines = [heading_of(state), f"The report's language: {self._report.language}."]
        if state.identified_gaps:
            lines.append(f"Not found: {' '.join(state.identified_gaps)}")
        if state.evaluation and state.evaluation.disagreements:
            lines.append(f"Sources disagree on: {' '.join(state.evaluation.disagreements)}")
        return "\n".join(lines)

    def _template_text(self) -> str:
        return "\n".join(
            f"{number}. {part.heading}{' (by topic)' * part.by_topic}. {part.guidance}".strip()
            for number, part in self._parts.items()
        )

    def _part(self, number: int) -> Part:
        return self._parts[self._part_number(number)]

    def _part_number(self, number: int) -> int:
        """A section with a wrong number goes with the topics, or else last."""
        topical = (n for n, part in self._parts.items() if part.by_topic)
        return number if number in self._parts else next(topical, len(self._parts))

    def _written(self, part: int, topic: str, blocks: list[Block]) -> Written:
        topic = self._harmless(topic) if self._part(part).by_topic else ""
        self._announce(topic or self._part(part).shown, blocks)
        return Written(self._part_number(part), topic, blocks)

    def _announce(self, heading: str, blocks: list[Block]) -> None:
        if blocks:
            text = blocks_to_markdown(blocks, self._report.language)
            self._emit(SectionChecked(heading=heading, text=text))

    def _assembled(self, written: list[Written]) -> list[Block]:
        blocks = []
        for number, part in self._parts.items():
            sections = [each for each in written if each.part == number and each.blocks]
            if sections or self._template not in BUILT_IN:
                blocks.append(Block.heading(part.shown, part.level))
            for section in sections:
                if section.topic and section.topic != part.shown:
                    blocks.append(Block.heading(section.topic, part.level + 1))
                blocks += section.blocks
        return blocks

    def _harmless(self, heading: str) -> str:
        """Headings get no verdict, so one with a link or a figure of its own is dropped."""
        known = " ".join([heading_of(self._state), *self._labelled.quoted()])
        invents = set(re.findall(r"\d+", heading)) - set(re.findall(r"\d+", known))
        return "" if invents or re.search(r"://|www\.|\[", heading) else heading.strip("# \n")[:200]


async def _all(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure waits for the calls in flight, which are paid for anyway."""
    outcomes = await asyncio.gather(*work, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
    return [each for each in outcomes if not isinstance(each, BaseException)]
