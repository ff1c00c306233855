"""Chooses how to write: a short answer or a short report in one call, a full one by sections."""

from agents.templates import BUILT_IN
from agents.writing.drafts import ShortAnswer, WholeReport
from agents.writing.report_builder import TOKENS_PER_WORD, ReportBuilder
from agents.writing.section_order import WrittenSection
from agents.writing.sections import make_outline, write_sections
from agents.writing.wording import translate_wording
from models.errors import ModelCallError
from models.report import Block, Report

SHORT_ANSWER_WORDS = 150
BRIEF_WORDS = 300
LONGEST_ONE_CALL_WORDS = 700
FEWEST_FINDINGS_FOR_SECTIONS = 7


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
    reply = await builder.draft(
        ShortAnswer,
        "Write a title and a short answer, with the answer itself in the first sentence.",
        builder.labelled.quoted(room=builder.models.room("writer") // 2),
        words,
        lambda reply: reply.blocks,
    )
    [checked] = await builder.check(builder.titled(reply.title, reply.blocks))
    builder.entitle(checked)
    builder.announce(builder.report.title, checked.blocks)
    return checked.blocks


async def _sections(builder: ReportBuilder) -> list[WrittenSection]:
    if not await _is_worth_an_outline(builder):
        return await _at_once(builder)
    try:
        outline = await make_outline(builder)
    except ModelCallError:
        return await _at_once(builder)
    return await write_sections(builder, outline)


async def _is_worth_an_outline(builder: ReportBuilder) -> bool:
    words = builder.settings.effort.words
    if words <= LONGEST_ONE_CALL_WORDS or len(builder.findings) < FEWEST_FINDINGS_FOR_SECTIONS:
        return False
    # Between them, outline, sections and summary cost about what three whole drafts would.
    size = sum(len(passage.text) for passage in builder.passages)
    return await builder.models.affords(3, "writer", size, words * TOKENS_PER_WORD)


async def _at_once(builder: ReportBuilder) -> list[WrittenSection]:
    reply = await builder.draft(
        WholeReport,
        "Write the whole report. Each section gives the number of its `part` in this template."
        f" A part that is by topic takes several, each with its `topic`.\n{builder.section_order}",
        builder.labelled.quoted(room=builder.models.room("writer") // 2),
        builder.settings.effort.words,
        lambda reply: [block for section in reply.sections for block in section.blocks],
    )
    parts = [builder.section_order.part(section.part) for section in reply.sections]
    drafts = (
        builder.under_topic(part, section.topic, section.blocks)
        for part, section in zip(parts, reply.sections, strict=True)
    )
    title, *checked = await builder.check(builder.titled(reply.title), *drafts)
    builder.entitle(title)
    return [builder.section(part, each) for part, each in zip(parts, checked, strict=True)]
