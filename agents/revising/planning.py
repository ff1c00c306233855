"""The model decides which sections a change concerns, and what has to be researched for it."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.material import heading_of, quote_finding, text_of
from agents.revising.outline import OutlinedSection, outlined_sections
from evidence.prompt_material import element
from formats.labels import language_code
from llm.client import Models
from models.evidence import Finding
from models.plan import WorkerTask
from models.prompt import Prompt
from models.report import Report
from models.state import AgentState
from models.usage import Role
from models.versions import ReportEdits, SectionEdit
from utils import load_prompt

MOST_EDITS = 40
_TOKENS_FOR_EDITS = 1500
_TOKENS_PER_TASK = 100


class Research(BaseModel):
    name: str
    queries: list[str]


class RevisionPlan(BaseModel):
    edits: list[SectionEdit]
    tasks: list[Research] = []
    title: str = ""
    language: str = ""
    why_not: str = ""


class PlannedRevision(BaseModel):
    edits: ReportEdits
    tasks: list[WorkerTask]
    why_not: str


async def plan_revision(
    models: Models,
    state: AgentState,
    report: Report,
    request: str,
    findings: Sequence[Finding],
    max_tasks: int,
) -> PlannedRevision:
    sections = outlined_sections(report.blocks)

    def check(reply: RevisionPlan) -> None:
        for edit in reply.edits:
            if not all(0 <= (each or 0) < len(sections) for each in (edit.section, edit.after)):
                raise ValueError(f"The sections are numbered from 0 to {len(sections) - 1}.")
            if edit.action in ("add", "rename") and not edit.heading.strip():
                raise ValueError(f"To {edit.action} a section, give its `heading`.")
            if edit.action == "move" and edit.after is None:
                raise ValueError("To move a section, give `after`.")

    limit = f"Plan at most {max_tasks} tasks." if max_tasks else "Plan no task."
    about = f"The report: “{report.title}”, in {report.language}, of {report.account.written_on}."
    prompt = Prompt(
        instructions=load_prompt("revising"),
        material=[
            *(_quoted(each, number) for number, each in enumerate(sections)),
            *(quote_finding(finding, state.evidence) for finding in findings),
        ],
        request="\n".join([heading_of(state), about, request, limit]),
    )
    room = _TOKENS_FOR_EDITS + _TOKENS_PER_TASK * max_tasks
    # The writer's share of a cap is held back from research, so it is there once that is over.
    role: Role = "planner" if max_tasks else "writer"
    reply = await models.ask(role, prompt, RevisionPlan, reply_tokens=room, check=check)
    language = language_code(reply.language) if reply.language else "und"
    edits = ReportEdits(
        edits=reply.edits[:MOST_EDITS],
        title="" if reply.title == report.title else reply.title,
        language="" if language in ("und", report.language) else language,
    )
    tasks = [
        WorkerTask(task_id="", name=task.name, queries=task.queries[:2] or [task.name])
        for task in reply.tasks[:max_tasks]
    ]
    return PlannedRevision(edits=edits, tasks=tasks, why_not=reply.why_not)


def _quoted(section: OutlinedSection, number: int) -> str:
    return element(
        "section",
        text_of(section.blocks),
        n=str(number),
        level=str(section.level or ""),
        heading=section.name,
    )
