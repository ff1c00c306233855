"""The model as planner."""

from pydantic import BaseModel

from agents.catalogue import CHARACTERS_PER_WORD, describe_files, describe_tables, first_results
from agents.early_searches import start_searches
from agents.material import earlier_report, heading_of, in_turn, points_to_cover, quote_finding
from agents.plan_reply import MOST_SQL, Plan, execution_plan, plan_schema
from agents.templates import load_template, template_parts
from agents.toolbox import Toolbox
from environment.secrets import hide_tokens
from llm.client import Models
from models.plan import ExecutionPlan, WorkerTask
from models.prompt import Prompt
from models.settings import Settings
from models.state import AgentState
from models.worker import QUERY_TOOL
from sources.library import Library
from sources.source_reading import are_too_many
from utils import load_prompt

SMALL_SOURCES = 16_000  # characters, which cost little more to read than to search
TOKENS_PER_TASK = 280
_FEWEST_TASKS_TO_SEARCH_FIRST = 8  # a cap that allows fewer has none to spare
_SQL_IN_A_TASK = (
    f"A task may have up to {MOST_SQL} such queries in `sql`, and then needs no `queries`."
)


class Clarification(BaseModel):
    questions: list[str]


async def clarify(models: Models, state: AgentState) -> list[str]:
    prompt = Prompt(instructions=load_prompt("clarifying"), request=heading_of(state))
    reply = await models.ask("planner", prompt, Clarification, reply_tokens=400)
    return [question for question in reply.questions if question.strip()][:3]


async def plan(
    models: Models, library: Library, toolbox: Toolbox, state: AgentState, max_tasks: int
) -> ExecutionPlan:
    def as_plan(reply: Plan) -> ExecutionPlan:
        # With no findings and no tool to start from, a task without queries has only its name.
        if reply.phases and not (state.evidence.findings or toolbox.own_tools):
            for task in reply.phases[0].worker_tasks:
                task.queries = task.queries or ([] if task.read_whole or task.sql else [task.name])
        return execution_plan(reply, state)

    def can_start(task: WorkerTask) -> bool:
        if task.sql and library.tables:
            return True
        if task.read_whole:
            return bool(library.files or library.web)
        return bool(task.queries and (task.needs_web_search or library.has_files))

    def check(reply: Plan) -> None:
        tasks = as_plan(reply).tasks
        if not (
            any(map(can_start, tasks)) or state.evidence.findings or (tasks and toolbox.own_tools)
        ):
            raise ValueError("No task has needs_web_search true and real keywords as queries.")

    def start_early(part: Plan) -> None:
        # A later plan loses the searches that were made, and the user may change this one.
        if not (state.plan_history or settings.approve):
            first = execution_plan(part, state).phases[:1]
            tasks = [task for phase in first for task in phase.worker_tasks]
            start_searches(tasks[:max_tasks], library, toolbox)

    settings = library.settings
    holdings = await describe_files(library, state.query)
    tables = []
    if toolbox.has(QUERY_TOOL):
        tables = await describe_tables(library, state.query, models.room("planner") // 3)
    # A user who asked to approve the plan expects nothing to be searched before that.
    may_search = settings.effort.searches_first and max_tasks >= _FEWEST_TASKS_TO_SEARCH_FIRST
    if may_search and not (state.plan_history or state.earlier or settings.approve):
        holdings += await first_results(library, state.query)
    findings = [quote_finding(finding, state.evidence) for finding in in_turn(state)]
    request = [heading_of(state), _sources(library, toolbox), _limits(settings, max_tasks)]
    if tables:
        request.append(f"{load_prompt('tables')} {_SQL_IN_A_TASK}")
    prompt = Prompt(
        instructions=load_prompt("planning_agent"),
        material=earlier_report(state, models.room("planner") // 4) + findings + tables + holdings,
        request="\n\n".join([*request, *points_to_cover(state), *_so_far(state)]),
    )
    reply_tokens = 800 + TOKENS_PER_TASK * max_tasks
    schema = plan_schema(settings, max_tasks, with_sql=bool(tables))
    reply = await models.ask(
        "planner", prompt, schema, reply_tokens=reply_tokens, check=check, on_part=start_early
    )
    planned = as_plan(reply)
    for task in planned.tasks:
        _fit_to_sources(task, library, min(SMALL_SOURCES, models.room("worker") // 2))
    return planned


def _fit_to_sources(task: WorkerTask, library: Library, small: int) -> None:
    """An unknown name ties nothing. Small files are read whole, and too many are searched."""
    pages = [*library.settings.urls, *(name for name in task.sources if "://" in name)]

    def is_known(name: str) -> bool:
        is_page = task.read_whole and any(name.rstrip("/") in url for url in pages)
        return bool(library.files_named(name)) or is_page

    task.sources = [name for name in dict.fromkeys(task.sources) if is_known(name)]
    files = {each.id: each for name in task.sources or ["."] for each in library.files_named(name)}
    if files and not library.uses_web and sum(each.characters for each in files.values()) <= small:
        task.read_whole = True
    room = library.settings.effort.characters_read_whole
    folders = map(library.files_named, task.sources or ["."])
    if task.read_whole and any(are_too_many(each, room) for each in folders):
        task.read_whole, task.queries = False, task.queries or [task.name]


def _sources(library: Library, toolbox: Toolbox) -> str:
    lines = [f"Sources to search: {', '.join(kind for kind in library.kinds if kind != 'any')}."]
    if library.files:
        words = library.settings.effort.characters_read_whole // CHARACTERS_PER_WORD
        lines.append(f"A task can read up to {round(words, -4)} words whole.")
    if library.settings.urls:
        lines.append(f"The first phase also reads: {hide_tokens(' '.join(library.settings.urls))}")
    if toolbox.own_tools:
        lines += [
            "Workers also have these tools; a task for one needs no queries:",
            *toolbox.own_tools,
        ]
    return "\n".join(lines)


def _limits(settings: Settings, max_tasks: int) -> str:
    if settings.depth == "quick":
        lines = [
            f"Plan one phase of {min(3, max_tasks)} to {max_tasks} tasks, or one task for one fact."
        ]
    else:
        lines = [f"Plan at most {max_tasks} tasks in at most {settings.effort.phases} phases."]
    if settings.language:
        lines.append(f"The report's language: {settings.language}.")
    if settings.output_schema:
        lines.append(f"The answer must fill these fields: {settings.wanted_fields}")
        lines += [load_prompt("planning_a_list")] * settings.lists_rows
    elif (template := load_template(settings)) not in ("report", "brief"):
        headings = "; ".join(part.heading for part in template_parts(template))
        lines.append(f"The report will have these parts: {headings}.")
    return "\n".join(lines)


def _so_far(state: AgentState) -> list[str]:
    if state.plan_history:
        done = (
            f"{task.name} ({task.status}{'' if task.output else ', found nothing'})"
            for task in state.tasks
        )
        return [
            _listed("Tasks so far", [*done]),
            _listed("Searches so far", state.searched),
            _listed("Gaps to plan for", state.identified_gaps),
        ]
    if state.plan:
        shown = [
            f"{task.name}: {'; '.join(task.queries)} ({task.description or task.name})"
            for task in state.plan.tasks
        ]
        title = (
            "Change this plan as the user asks. They may have edited it, so keep the rest as it is"
        )
        return [_listed(title, shown)]
    if state.earlier:
        return ["Plan only for what the findings lack. If they answer it, return no phases."]
    return []


def _listed(title: str, items: list[str]) -> str:
    return "\n- ".join([f"{title}:", *items])
