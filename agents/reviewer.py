"""The model as worker: it says what new passages establish, and which tools to use next.

Both come in one structured reply. That takes half the calls of native tool calling, resends no
history, and works on servers without tools.
"""

import asyncio
import json
from collections.abc import Sequence

from pydantic import BaseModel

from agents.material import PASSAGE_MARKUP, Label, LabelledPassages, in_reading_order, most_relevant
from agents.placeholders import is_placeholder
from evidence.prompt_material import element
from llm.client import Models
from models.errors import CapReachedError, ModelCallError
from models.evidence import Finding, Passage
from models.prompt import Prompt
from models.worker import Action, Review, WorkerState
from text.sentences import split_sentences
from text.terms import terms
from utils import load_prompt

BACKGROUND_FINDINGS = 12
KNOWN_FINDINGS = 60
MOST_LEADS = 20
PART_CHARACTERS = 40_000  # of what one call reads; a model skims a longer text
_REPLY_TOKENS_PER_PASSAGE = 100


class Note(BaseModel):
    statement: str
    passages: list[Label]


class Confirmation(BaseModel):
    finding: int
    passages: list[Label]


class Findings(BaseModel):
    findings: list[Note]
    confirmations: list[Confirmation] = []


class FindingsAndActions(Findings):
    actions: list[Action] = []


async def review(models: Models, worker: WorkerState, tools: list[str]) -> Review:
    """Much text is read in parts at once. The last part's call knows the others' findings."""
    room = min(PART_CHARACTERS, models.room("worker") // 2)
    *parts, last = _parts(in_reading_order(worker.passages), room)
    if not worker.actions_left:
        parts, last = [*parts, last], []
    reading = (_read(models, worker, part, [], tools=[]) for part in parts)
    whole, failures = Review(), []
    for outcome in await asyncio.gather(*reading, return_exceptions=True):
        if isinstance(outcome, Review):
            whole.findings += outcome.findings
        elif isinstance(outcome, CapReachedError | ModelCallError):
            failures.append(outcome)
        else:
            raise outcome
    if worker.actions_left:
        try:
            closing = await _read(models, worker, last, whole.findings, tools)
            whole = Review(findings=whole.findings + closing.findings, actions=closing.actions)
        except (CapReachedError, ModelCallError) as failure:
            failures.append(failure)
    if failures and not whole.findings:
        raise failures[0]
    if failures:
        whole.shortfall = f"{len(failures)} of its parts could not be read. {failures[0]}"
    return whole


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


def _parts(passages: Sequence[Passage], room: int) -> list[list[Passage]]:
    parts: list[list[Passage]] = [[]]
    left = room
    for passage in passages:
        size = len(passage.text.encode()) + PASSAGE_MARKUP
        if parts[-1] and size > left:
            parts.append([])
            left = room
        parts[-1].append(passage)
        left -= size
    return parts


async def _read(
    models: Models,
    worker: WorkerState,
    passages: list[Passage],
    just_found: list[Finding],
    tools: list[str],
) -> Review:
    """With `tools`, it asks for the next actions too."""
    assignment, task = worker.assignment, worker.assignment.task
    seen = LabelledPassages(worker.seen.values(), worker.sources)
    known = _known(worker, just_found, models.room("worker") // 5)

    def check(reply: Findings) -> None:
        cited = any(seen.known_ids(note.passages) for note in reply.findings)
        if reply.findings and passages and not cited:
            raise ValueError('Each finding needs the ids of its passages, such as ["P1"].')

    leads = worker.leads[:MOST_LEADS] if tools else []
    prompt = Prompt(
        instructions=load_prompt("worker_agent_prompt"),
        shared=["\n".join(["Your tools:", *tools])] if tools else [],
        material=[*seen.quoted(passages), *(element("lead", lead) for lead in leads)],
        request=_request(worker, _quoted(known, seen), may_act=bool(tools)),
    )
    reply = await models.ask(
        "worker",
        prompt,
        FindingsAndActions if tools else Findings,
        reply_tokens=800 + _REPLY_TOKENS_PER_PASSAGE * len(passages),
        temperature=task.temperature,
        check=check,
    )
    stated = [(note.statement.strip(), note.passages) for note in reply.findings]
    confirmed = (each for each in reply.confirmations if 0 < each.finding <= len(known))
    stated += [(known[each.finding - 1].statement, each.passages) for each in confirmed]
    findings = [
        Finding(task_id=task.task_id, statement=statement, passage_ids=ids)
        for statement, labels in stated
        if statement and (ids := seen.known_ids(labels))
    ]
    actions = reply.actions if isinstance(reply, FindingsAndActions) else []
    real = [each for each in actions if not _searches_for_nothing(each, assignment.question)]
    return Review(findings=findings, actions=real)


def _searches_for_nothing(action: Action, question: str) -> bool:
    query = action.arguments.get("query")
    is_needed = "url" not in action.arguments
    return is_needed and isinstance(query, str) and is_placeholder(query, question)


def _known(worker: WorkerState, just_found: list[Finding], room: int) -> list[Finding]:
    """The worker's own latest findings, after those of other tasks that bear on its own."""
    assignment, task = worker.assignment, worker.assignment.task
    focus = f"{task.name} {task.description} {assignment.question}"
    background = most_relevant(assignment.background.findings, focus, BACKGROUND_FINDINGS)
    findings = [*background, *worker.result.evidence.findings, *just_found]
    known = [*{each.statement: each for each in findings}.values()][-KNOWN_FINDINGS:]
    while sum(len(each.statement) for each in known) > room:
        del known[0]
    return known


def _quoted(known: list[Finding], seen: LabelledPassages) -> list[str]:
    """With the labels of their passages, which can be cited again and read on from."""
    return [
        element(
            "finding",
            finding.statement,
            n=str(number),
            passages=" ".join(seen.labels[i] for i in finding.passage_ids if i in seen.labels),
        )
        for number, finding in enumerate(known, 1)
    ]


def _request(worker: WorkerState, known: list[str], *, may_act: bool) -> str:
    assignment, task = worker.assignment, worker.assignment.task
    lines = [
        f"Today is {assignment.today}.",
        f"Question: {assignment.question}",
        f"Your task: {task.name}",
        task.description,
        task.detailed_task_outline,
        task.expected_output,
        f"It is to cover: {'; '.join(task.covers)}" if task.covers else "",
        f"Searches of files keep to {', '.join(task.sources)}; search_in reaches other files."
        if task.sources
        else "",
        f"The user left out: {'; '.join(assignment.left_out)}" if assignment.left_out else "",
        *(["Already known:", *known] if known else []),
    ]
    if may_act:
        taken = (
            f"{each.tool} {json.dumps(each.arguments, ensure_ascii=False)}"
            for each in worker.result.actions
        )
        lines += [
            f"Actions so far: {', '.join(taken) or 'none'}",
            f"Actions left for this task: {assignment.allowance - len(worker.result.actions)}",
            f"Give the findings, and up to {worker.actions_left} actions with your tools.",
        ]
    else:
        lines.append("Give the findings.")
    return "\n".join(filter(None, lines))
