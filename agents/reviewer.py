"""The model as worker: it says what new passages establish, and which tools to use next.

Both come in one structured reply. That takes half the calls of native tool calling, resends no
history, and works on servers without tools.
"""

import json

from pydantic import BaseModel

from agents.material import Label, LabelledPassages, most_relevant
from evidence.quoting import element
from llm.client import Models
from models.evidence import Finding
from models.prompt import Prompt
from models.worker import Action, Review, WorkerState
from text.sentences import split_sentences
from text.terms import terms
from utils import load_prompt

BACKGROUND_FINDINGS = 12
MOST_LEADS = 20


class Note(BaseModel):
    statement: str
    passages: list[Label]


class Findings(BaseModel):
    findings: list[Note]


class FindingsAndActions(Findings):
    actions: list[Action] = []


async def review(models: Models, worker: WorkerState, tools: list[str]) -> Review:
    task = worker.assignment.task
    shown = LabelledPassages(worker.passages, worker.sources)

    def check(reply: Findings) -> None:
        cited = any(shown.known_ids(note.passages) for note in reply.findings)
        if reply.findings and worker.passages and not cited:
            raise ValueError('Each finding needs the ids of its passages, such as ["P1"].')

    leads = worker.leads[:MOST_LEADS] if worker.actions_left else []
    prompt = Prompt(
        instructions=load_prompt("worker_agent_prompt"),
        material=[*shown.quoted(), *(element("lead", lead) for lead in leads)],
        request=_request(worker, tools),
    )
    schema: type[Findings] = FindingsAndActions if worker.actions_left else Findings
    reply = await models.ask(
        "worker", prompt, schema, reply_tokens=1200, temperature=task.temperature, check=check
    )
    findings = [
        Finding(task_id=task.task_id, statement=note.statement.strip(), passage_ids=ids)
        for note in reply.findings
        if note.statement.strip() and (ids := shown.known_ids(note.passages))
    ]
    actions = reply.actions if isinstance(reply, FindingsAndActions) else []
    return Review(findings=findings, actions=actions)


def pass_on(worker: WorkerState) -> Review:
    """The passages unread, for a quick run, whose one writing call reads them anyway."""
    task = worker.assignment.task
    wanted = set(terms(f"{task.name} {' '.join(task.queries)} {worker.assignment.question}"))

    def overlap(sentence: str) -> int:
        return len(wanted.intersection(terms(sentence)))

    findings = [
        Finding(
            task_id=task.task_id,
            statement=max(split_sentences(passage.text) or [passage.text], key=overlap),
            passage_ids=[passage.id],
            score=1 / place,
        )
        for place, passage in enumerate(worker.passages, 1)
    ]
    return Review(findings=findings)


def _request(worker: WorkerState, tools: list[str]) -> str:
    assignment, task = worker.assignment, worker.assignment.task
    details = (task.description, task.detailed_task_outline, task.expected_output)
    lines = [
        f"Today is {assignment.today}.",
        f"Question: {assignment.question}",
        f"Your task: {task.name}",
        *filter(None, details),
    ]
    background = most_relevant(
        assignment.background.findings,
        f"{task.name} {task.description} {assignment.question}",
        BACKGROUND_FINDINGS,
    )
    if known := background + worker.result.evidence.findings:
        lines += ["Already known:", *(element("finding", each.statement) for each in known)]
    if not worker.actions_left:
        return "\n".join([*lines, "Give the findings."])
    taken = (json.dumps(each.arguments, ensure_ascii=False) for each in worker.result.actions)
    return "\n".join(
        [
            *lines,
            f"Actions so far: {', '.join(taken) or 'none'}",
            f"Give the findings, and up to {worker.actions_left} actions with these tools:",
            *tools,
        ]
    )
