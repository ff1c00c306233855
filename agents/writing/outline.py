"""A report's plan: its answer, its sections, and the findings and words that each gets."""

from pydantic import BaseModel

from agents.material import passages_of, quote_finding
from agents.writing.report_builder import ReportBuilder
from evidence.prompt_material import element
from models.evidence import Evidence, Finding
from models.prompt import Prompt
from utils import load_prompt

MOST_SECTIONS = 40


class OutlineSection(BaseModel):
    part: int
    topic: str = ""
    brief: str = ""
    findings: list[int]


class Outline(BaseModel):
    answer: str = ""
    title: str
    words: int = 0
    sections: list[OutlineSection]


def name_of(builder: ReportBuilder, section: OutlineSection) -> str:
    part = builder.section_order.part(section.part)
    return builder.checked_heading(section.topic) or part.heading


def described(builder: ReportBuilder, outline: Outline) -> str:
    """As the writer's model is shown it."""
    answer = [element("answer", outline.answer)] if outline.answer else []
    briefs = (element("section", e.brief, topic=name_of(builder, e)) for e in outline.sections)
    return "\n".join(["The report's outline:", *answer, *briefs])


async def make_outline(builder: ReportBuilder, most: int) -> Outline:
    """Its sections are those of the body, and its `words` are what the whole report aims for."""

    def usable(outline: Outline) -> list[OutlineSection]:
        for section in outline.sections:
            known = (n for n in section.findings if 0 < n <= len(builder.findings))
            section.findings = [*dict.fromkeys(known)]
        part = builder.section_order.part
        body = (each for each in outline.sections if not part(each.part).is_written_last)
        return [section for section in body if section.findings][:MOST_SECTIONS]

    def check(outline: Outline) -> None:
        if not usable(outline):
            raise ValueError("Give sections, each with the numbers of its findings.")

    asked = builder.settings.words
    length = f"The user asked for {most} words." if asked else f"A full report has {most} words."
    numbered, evidence = enumerate(builder.findings, 1), builder.state.evidence
    prompt = Prompt(
        instructions=load_prompt("outline"),
        material=[quote_finding(_telling(each, evidence), evidence, n) for n, each in numbered],
        request=f"{builder.context}\n{length}\nTemplate:\n{builder.section_order}",
    )
    room = 600 + most // 4 + 5 * len(builder.findings)
    outline = await builder.models.ask("writer", prompt, Outline, reply_tokens=room, check=check)
    words = outline.words if 0 < outline.words < most and not asked else most
    return outline.model_copy(update={"sections": usable(outline), "words": words})


def _telling(finding: Finding, evidence: Evidence) -> Finding:
    """No model has read a ranked finding, so its one sentence may not be what matters in it."""
    if not finding.score:
        return finding
    whole = " ".join(each.text for each in passages_of([finding], evidence))
    return finding.model_copy(update={"statement": whole})
