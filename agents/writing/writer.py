"""Chooses how to write: a short answer or a short report in one call, a full one by sections."""

from agents.templates import BUILT_IN
from agents.writing.drafts import ShortAnswer, WholeReport
from agents.writing.manuscript import TOKENS_PER_WORD, Manuscript
from agents.writing.sections import make_outline, write_sections
from agents.writing.skeleton import Written
from agents.writing.wording import translate_wording
from models.errors import ModelCallError
from models.report import Block, Report

SHORT_ANSWER_WORDS = 150
BRIEF_WORDS = 300
LONGEST_ONE_CALL_WORDS = 700
FEWEST_FINDINGS_FOR_SECTIONS = 7


async def write(script: Manuscript) -> Report:
    await _translate(script)
    if words := _short_answer_words(script):
        return await script.finished(await _short_answer(script, words))
    return await script.finished(script.skeleton.filled(await _sections(script)))


async def _translate(script: Manuscript) -> None:
    """The user's own headings stay as they wrote them, unless they named a language."""
    skeleton, report = script.skeleton, script.report
    wanted = skeleton.template in BUILT_IN or script.settings.language
    headings = [part.heading for part in skeleton.parts] if wanted else []
    translated, report.labels = await translate_wording(script.models, report.language, headings)
    skeleton.translations = translated if wanted else {}


def _short_answer_words(script: Manuscript) -> int | None:
    asked, template = script.settings.words, script.skeleton.template
    if template == "brief":
        return asked or BRIEF_WORDS
    is_simple = template == "report" and script.state.plan_history[0].short_answer
    words = asked or SHORT_ANSWER_WORDS
    return words if is_simple and words <= BRIEF_WORDS else None


async def _short_answer(script: Manuscript, words: int) -> list[Block]:
    reply = await script.draft(
        ShortAnswer,
        "Write a title and a short answer, with the answer itself in the first sentence.",
        script.labelled.quoted(),
        words,
        lambda reply: reply.blocks,
    )
    script.entitle(reply.title)
    [blocks] = await script.check(reply.blocks)
    script.announce(script.report.title, blocks)
    return blocks


async def _sections(script: Manuscript) -> list[Written]:
    if not await _is_worth_an_outline(script):
        return await _at_once(script)
    try:
        outline = await make_outline(script)
    except ModelCallError:
        return await _at_once(script)
    return await write_sections(script, outline)


async def _is_worth_an_outline(script: Manuscript) -> bool:
    words = script.settings.effort.words
    if words <= LONGEST_ONE_CALL_WORDS or len(script.findings) < FEWEST_FINDINGS_FOR_SECTIONS:
        return False
    # Between them, outline, sections and summary cost about what three whole drafts would.
    size = sum(len(passage.text) for passage in script.passages)
    return await script.models.affords(3, "writer", size, words * TOKENS_PER_WORD)


async def _at_once(script: Manuscript) -> list[Written]:
    reply = await script.draft(
        WholeReport,
        "Write the whole report. Each section gives the number of its `part` in this template."
        f" A part that is by topic takes several, each with its `topic`.\n{script.skeleton}",
        script.labelled.quoted(),
        script.settings.effort.words,
        lambda reply: [block for section in reply.sections for block in section.blocks],
    )
    script.entitle(reply.title)
    checked = await script.check(*(section.blocks for section in reply.sections))
    return [
        script.section(script.skeleton.part(section.part), section.topic, blocks)
        for section, blocks in zip(reply.sections, checked, strict=True)
    ]
