"""Chooses how to write: a short answer or a short report in one call, a full one by sections."""

from contextlib import suppress
from typing import NamedTuple

from agents.research_size import LONGEST_ONE_CALL_WORDS, SHORT_ANSWER_WORDS
from agents.templates import BUILT_IN
from agents.writing.drafts import ShortAnswer, WholeReport, blocks_in
from agents.writing.early_judging import EarlyJudging
from agents.writing.editing import edit
from agents.writing.outline import Outline, described, make_outline
from agents.writing.pending import PendingSection
from agents.writing.report_builder import ReportBuilder
from agents.writing.section_order import WrittenSection
from agents.writing.sections import Placed, write_sections
from agents.writing.wording import translate_wording
from agents.writing.writing_size import size_writing
from models.errors import ModelCallError
from models.evidence import Finding
from models.report import Block, Draft, Report

BRIEF_WORDS = 300
FEWEST_FINDINGS_FOR_SECTIONS = 7


class WholeDraft(NamedTuple):
    title: str
    sections: list[Placed]
    words: int  # that it aims for


async def write(builder: ReportBuilder) -> Report:
    await _translate(builder)
    if words := _short_answer_words(builder):
        return await builder.finished(await _short_answer(builder, words))
    return await builder.finished(builder.section_order.filled(await _sections(builder)))


async def _translate(builder: ReportBuilder) -> None:
    """The user's own headings stay as they wrote them, unless they named a language."""
    section_order, report = builder.section_order, builder.report
    wanted = section_order.template in BUILT_IN or builder.settings.language
    headings = [part.heading for part in section_order.parts] if wanted else []
    translated, report.labels = await translate_wording(builder.models, report.language, headings)
    section_order.translations = translated if wanted else {}


def _short_answer_words(builder: ReportBuilder) -> int | None:
    asked, template = builder.settings.words, builder.section_order.template
    if template == "brief":
        return asked or BRIEF_WORDS
    is_simple = template == "report" and builder.state.plan_history[0].short_answer
    words = asked or SHORT_ANSWER_WORDS
    return words if is_simple and words <= BRIEF_WORDS else None


async def _short_answer(builder: ReportBuilder, words: int) -> list[Block]:
    size = await size_writing(builder, words, by_sections=False)
    reply = await builder.draft(
        ShortAnswer,
        "Write a title and a short answer, with the answer itself in the first sentence."
        " State the result once, and then only its inputs, reasons or caveats.",
        _material(builder, builder.findings[: size.findings]),
        size.words,
        lambda reply: reply.blocks,
        may_be_shorter=not builder.settings.words,
    )
    [checked] = await builder.check(builder.titled(reply.title, reply.blocks))
    builder.entitle(checked)
    builder.announce(builder.report.title, checked.blocks)
    return checked.blocks


async def _sections(builder: ReportBuilder) -> list[WrittenSection]:
    title, placed, words = await _whole_draft(builder)
    placed.sort(key=lambda each: builder.section_order.parts.index(each[0]))
    if _is_edited(builder):
        await edit(builder, builder.headed(placed), words)
    titled, *checked = await builder.check(builder.titled(title), *(each for _, each in placed))
    builder.entitle(titled)
    written = []
    for (part, pending), section in zip(placed, checked, strict=True):
        written.append(builder.section(part, section))
        if isinstance(pending.heading, Draft):  # the others were announced when they were checked
            builder.announce(builder.heading(part, section.heading.text), section.blocks)
    return written


def _is_edited(builder: ReportBuilder) -> bool:
    return builder.settings.depth != "quick"


async def _whole_draft(builder: ReportBuilder) -> WholeDraft:
    is_long = len(builder.findings) >= FEWEST_FINDINGS_FOR_SECTIONS
    size = await size_writing(builder, builder.settings.effort.words, by_sections=is_long)
    findings, words, outline = builder.findings[: size.findings], size.words, None
    if size.by_sections and words > LONGEST_ONE_CALL_WORDS:
        with suppress(ModelCallError):
            outline = await make_outline(builder, words)
    if not outline:
        return await _at_once(builder, findings, words)
    if outline.words > LONGEST_ONE_CALL_WORDS:
        return WholeDraft(outline.title, await write_sections(builder, outline), outline.words)
    numbers = sorted({number for section in outline.sections for number in section.findings})
    words = max(outline.words, BRIEF_WORDS)
    return await _at_once(builder, [findings[number - 1] for number in numbers], words, outline)


async def _at_once(
    builder: ReportBuilder, findings: list[Finding], words: int, outline: Outline | None = None
) -> WholeDraft:
    def so_far(reply: WholeReport) -> list[PendingSection]:
        placed = _placed(builder, reply)
        places = [builder.section_order.parts.index(part) for part, _ in placed]
        # They are checked in the template's order, so none may yet come before them.
        is_in_order = [*dict.fromkeys(places)] == [*range(len(set(places)))]
        return [section for _, section in placed if is_in_order and places == sorted(places)]

    planned = f"\n{described(builder, outline)}" if outline else ""
    reply = await builder.draft(
        WholeReport,
        "Write the whole report. Each section gives the number of its `part` in this template."
        " A part that is by topic takes one or more, each with its `topic`. Commit to an answer,"
        f" and keep the summary to a few sentences.\n{builder.section_order}{planned}",
        _material(builder, findings),
        words,
        blocks_in,
        may_be_shorter=not builder.settings.words,
        on_part=None if _is_edited(builder) else EarlyJudging(builder, so_far),
    )
    return WholeDraft(reply.title, _placed(builder, reply), words)


def _placed(builder: ReportBuilder, reply: WholeReport) -> list[Placed]:
    placed = []
    for section in reply.sections:
        part = builder.section_order.part(section.part)
        draft = builder.under_topic(part, section.topic, section.blocks)
        placed.append((part, builder.pending(draft)))
    return placed


def _material(builder: ReportBuilder, findings: list[Finding]) -> list[str]:
    labelled = builder.labelled
    passages = labelled.quoted(labelled.shown(findings), room=builder.models.room("writer") // 2)
    return [*passages, *map(labelled.quote_finding, filter(labelled.can_cite, findings))]
