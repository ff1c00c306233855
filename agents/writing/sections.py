"""A full report from its outline: the body's sections at once, and then what follows from them."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

from agents.material import passages_of
from agents.templates import Part
from agents.writing.draft_view import DraftView
from agents.writing.drafts import (
    AnyBlock,
    CheckedSection,
    Conclusions,
    DraftBlock,
    Line,
    Section,
    blocks_in,
)
from agents.writing.early_judging import EarlyJudging
from agents.writing.outline import Outline, OutlineSection, described, name_of
from agents.writing.pending import PendingSection
from agents.writing.report_builder import ReportBuilder
from models.errors import CapReachedError, ModelCallError
from models.evidence import Finding
from text.words import count_words
from utils import load_prompt

T = TypeVar("T")
Placed = tuple[Part, PendingSection]

CLOSING_SHARE = 0.1  # of the words, for each part that is written last
MOST_CLOSING_SHARE = 0.3
LONGEST_CLOSING_PART = 300
FEWEST_WORDS = 40
BASE_WEIGHT = 5  # in findings: however few it has, a section must make and explain its point


async def write_sections(builder: ReportBuilder, outline: Outline) -> list[Placed]:
    """The body, checked, and the conclusions and summary, still to be checked."""
    order = builder.section_order
    parts = [order.part(section.part) for section in outline.sections]
    last = [p for p in order.parts if not p.by_topic and all(p is not each for each in parts)]
    each_part = min(CLOSING_SHARE * outline.words, LONGEST_CLOSING_PART)
    closing_words = round(min(len(last) * each_part, MOST_CLOSING_SHARE * outline.words))
    weights = [len(section.findings) + BASE_WEIGHT for section in outline.sections]
    per_weight = (outline.words - closing_words) / sum(weights)
    with builder.checker.at_once():
        checked = await _all(
            _section(builder, section, outline, round(per_weight * weight))
            for section, weight in zip(outline.sections, weights, strict=True)
        )
    body = [(part, PendingSection.of(each)) for part, each in zip(parts, checked, strict=True)]
    return body + await _closing(builder, last, body, max(closing_words, FEWEST_WORDS))


async def _section(
    builder: ReportBuilder, section: OutlineSection, outline: Outline, words: int
) -> CheckedSection:
    name, part = name_of(builder, section), builder.section_order.part(section.part)
    findings = [builder.findings[number - 1] for number in section.findings]
    shown = builder.labelled.shown(findings)
    # More words than the evidence has could only be padding.
    words = max(min(words, sum(count_words(each.text) for each in shown)), FEWEST_WORDS)
    task = f"Write only the section “{name}”. {load_prompt('section')} {part.guidance}"
    passages, points = (
        builder.labelled.quoted(shown),
        [*map(builder.labelled.quote_finding, findings)],
    )
    # What comes last is cut to fit a small window, and findings say the most in the least room.
    fits = sum(map(len, passages + points)) <= builder.models.room("writer") // 3
    material = passages + points if fits else points + passages

    def so_far(reply: Section) -> list[PendingSection]:
        return [builder.pending(builder.under_topic(part, section.topic, reply.blocks))]

    blocks: list[AnyBlock]
    try:
        reply = await builder.draft(
            Section,
            task,
            material,
            words,
            lambda r: r.blocks,
            shared=[described(builder, outline)],
            on_part=EarlyJudging(builder, so_far),
        )
        blocks = reply.blocks
    except (ModelCallError, CapReachedError) as error:
        builder.errors.append(f"“{name}” could not be written. {error}")
        blocks = [_as_bullets(builder, findings)]
    draft = builder.under_topic(part, section.topic, blocks)
    [checked] = await builder.check(draft, pool=passages_of(findings, builder.state.evidence))
    builder.announce(builder.heading(part, checked.heading.text), checked.blocks)
    return checked


async def _closing(
    builder: ReportBuilder, parts: list[Part], body: list[Placed], words: int
) -> list[Placed]:
    """They are shown no claim that failed, so they can't spread one."""
    order, view = builder.section_order, DraftView(builder.headed(body), builder.labelled)
    if not (parts and view.lines):
        return []
    task = f"{load_prompt('conclusions')}\n{order.described(parts)}"
    try:
        reply = await builder.draft(Conclusions, task, view.material, words, blocks_in)
    except (ModelCallError, CapReachedError) as error:
        names = ", ".join(f"“{part.heading}”" for part in parts)
        builder.errors.append(f"{names} could not be written. {error}")
        return []
    placed = ((order.part(each.part), each) for each in reply.sections)
    return [
        (part, builder.pending(builder.under_topic(part, each.topic, each.blocks)))
        for part, each in placed
        if part in parts
    ]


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
