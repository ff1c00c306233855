"""A full report: an outline, its sections at once, and the summary last."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

from agents.material import passages_of, quote_finding
from agents.templates import Part
from agents.writing.drafts import DraftBlock, DraftSection, Line, Outline, OutlineSection, Section
from agents.writing.report_builder import ReportBuilder
from agents.writing.section_order import WrittenSection
from evidence.quoting import element
from models.errors import CapReachedError, ModelCallError
from models.evidence import Finding
from models.prompt import Prompt
from models.report import Sentence
from utils import load_prompt

T = TypeVar("T")

MOST_SECTIONS = 40
SUMMARY_SHARE = 0.1  # of the words
FEWEST_WORDS = 40
WORDS_PER_FINDING = 17


async def make_outline(builder: ReportBuilder) -> Outline:
    def usable(outline: Outline) -> list[OutlineSection]:
        for section in outline.sections:
            section.findings = [n for n in section.findings if 0 < n <= len(builder.findings)]
        bodies = (s for s in outline.sections if not builder.section_order.part(s.part).is_summary)
        return [section for section in bodies if section.findings][:MOST_SECTIONS]

    def check(outline: Outline) -> None:
        if not usable(outline):
            raise ValueError("Give sections, each with the numbers of its findings.")

    numbered = enumerate(builder.findings, 1)
    limit = f"There is room for {builder.settings.effort.words // WORDS_PER_FINDING} findings."
    prompt = Prompt(
        instructions=load_prompt("outline"),
        material=[quote_finding(finding, builder.state.evidence, n) for n, finding in numbered],
        request=f"{builder.context}\n{limit}\nTemplate:\n{builder.section_order}",
    )
    room = 600 + 4 * len(builder.findings)
    outline = await builder.models.ask("writer", prompt, Outline, reply_tokens=room, check=check)
    return Outline(title=outline.title, sections=usable(outline))


async def write_sections(builder: ReportBuilder, outline: Outline) -> list[WrittenSection]:
    body = await _all(_section(builder, section, outline) for section in outline.sections)
    # The summaries and the title draw on the claims that passed, so they can't spread a failed one.
    standing = [
        each
        for section in body
        for block in section.blocks
        for each in block.sentences
        if each.citations and each.verdict != "unsupported"
    ]
    parts = [part for part in builder.section_order.parts if part.is_summary]
    summaries = await _all(_summary(builder, part, standing) for part in parts)
    title, *checked = await builder.check(
        builder.titled(outline.title, body=[each.text for each in standing]), *summaries
    )
    builder.entitle(title)
    return body + [builder.section(part, each) for part, each in zip(parts, checked, strict=True)]


async def _section(
    builder: ReportBuilder, section: OutlineSection, outline: Outline
) -> WrittenSection:
    def name(of: OutlineSection) -> str:
        return builder.checked_heading(of.topic) or builder.section_order.part(of.part).heading

    def findings(of: Iterable[OutlineSection]) -> list[Finding]:
        return [builder.findings[number - 1] for each in of for number in each.findings]

    part, others = (
        builder.section_order.part(section.part),
        [s for s in outline.sections if s != section],
    )
    own, passages = findings([section]), passages_of(findings([section]), builder.state.evidence)
    # A passage may serve several sections, and each of its points should still be made once.
    shown = {passage.id for passage in passages}
    taken = [f for f in findings(others) if f not in own and shown.intersection(f.passage_ids)]
    elsewhere = [*map(name, others), *(element("finding", each.statement) for each in taken)]
    blocks = await _draft(
        builder,
        name(section),
        f"Write only the section “{name(section)}”. {part.guidance}\n"
        f"Leave to other sections: {'; '.join(elsewhere) or 'nothing'}.",
        builder.labelled.quoted(passages),
        share=len(own) / len(findings(outline.sections)) * (1 - SUMMARY_SHARE),
    )
    draft = builder.under_topic(part, section.topic, blocks or [_as_bullets(builder, own)])
    [checked] = await builder.check(draft, pool=passages)
    return builder.section(part, checked)


async def _summary(builder: ReportBuilder, part: Part, body: list[Sentence]) -> DraftSection:
    labels = builder.labelled.labels
    claims = [
        element("claim", each.text, passages=" ".join(labels[c.passage_id] for c in each.citations))
        for each in body
    ]
    task = (
        f"These claims are the body of the report. Write only its “{part.heading}”, citing the"
        f" passages of the claims you draw on. {part.guidance}"
    )
    blocks = await _draft(builder, part.heading, task, claims, SUMMARY_SHARE) if claims else []
    return builder.under_topic(part, "", blocks)


async def _draft(
    builder: ReportBuilder, name: str, task: str, material: list[str], share: float
) -> list[DraftBlock]:
    """No blocks if this one section could not be written."""
    words = max(round(builder.settings.effort.words * share), FEWEST_WORDS)
    try:
        reply = await builder.draft(Section, task, material, words, lambda reply: reply.blocks)
    except (ModelCallError, CapReachedError) as error:
        builder.errors.append(f"“{name}” could not be written. {error}")
        return []
    return reply.blocks


def _as_bullets(builder: ReportBuilder, findings: list[Finding]) -> DraftBlock:
    """The workers' own statements, which carry the facts of a section that failed."""
    labels = builder.labelled.labels
    lines = [Line(text=f.statement, passages=[labels[i] for i in f.passage_ids]) for f in findings]
    return DraftBlock(kind="bullets", lines=lines)


async def _all(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure waits for the calls in flight, which are paid for anyway."""
    written = []
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        written.append(outcome)
    return written
