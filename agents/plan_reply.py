"""The plan as a model writes it, and how it becomes one that can be run."""

from functools import cache
from types import GenericAlias
from typing import Any

from pydantic import BaseModel, Field, create_model, model_validator
from pydantic.json_schema import SkipJsonSchema

from agents.placeholders import is_placeholder
from formats.labels import language_code
from models.plan import ExecutionPhase, ExecutionPlan, WorkerTask
from models.search import SourceKind
from models.settings import Settings
from models.state import AgentState

MOST_POINTS = 30
MOST_SQL = 3


class PlannedTask(BaseModel):
    name: str
    queries: list[str]
    sql: SkipJsonSchema[list[str]] = []  # asked for only where there are tables
    covers: list[int] = []
    sources: list[str] = []
    read_whole: bool = False
    description: str = ""
    detailed_task_outline: str = Field("", description="where to look, and what to leave to others")
    expected_output: str = Field("", description="what a full answer holds, in a sentence")
    source: SourceKind = "any"
    needs_web_search: bool = True
    temperature: float = 0

    @model_validator(mode="before")
    @classmethod
    def _search_the_name_if_not_told(cls, task: object) -> object:
        """The schema asks for queries, but a plan without them is still worth following."""
        if not isinstance(task, dict):
            return task
        return {"queries": [] if task.get("sql") else [task.get("name")]} | task


# No task starts until the plan is whole, so a shallower run asks for a shorter one.
class StandardTask(PlannedTask):
    detailed_task_outline: SkipJsonSchema[str] = ""
    expected_output: SkipJsonSchema[str] = ""


class QuickTask(StandardTask):
    description: SkipJsonSchema[str] = ""
    temperature: SkipJsonSchema[float] = 0


_TASK_AT_DEPTH = {"quick": QuickTask, "standard": StandardTask, "deep": PlannedTask}


class PlannedPhase(BaseModel):
    name: str
    description: str = ""
    worker_tasks: list[PlannedTask]


class Plan(BaseModel):
    must_cover: list[str] = []
    summary: str
    strategy_rationale: str = ""
    language: str | None = None
    short_answer: bool | None = None
    phases: list[PlannedPhase]
    needs_additional_research: bool = Field(False, description="a further round is likely")


def plan_schema(settings: Settings, max_tasks: int, *, with_sql: bool) -> type[Plan]:
    shape = _TASK_AT_DEPTH[settings.depth]
    return _plan_within(settings.effort.phases, max_tasks, _with_sql(shape) if with_sql else shape)


@cache
def _with_sql(shape: type[PlannedTask]) -> type[PlannedTask]:
    return create_model(shape.__name__, __base__=shape, sql=(list[str], []))


@cache
def _plan_within(phases: int, tasks: int, shape: type[PlannedTask]) -> type[Plan]:
    """The limits are in the schema to stop a small model. A longer plan is valid, and cut later."""

    def at_most(count: int, item: type[BaseModel]) -> Any:
        return GenericAlias(list, item), Field(json_schema_extra={"maxItems": count})

    phase = create_model("Phase", __base__=PlannedPhase, worker_tasks=at_most(tasks, shape))
    return create_model("Plan", __base__=Plan, phases=at_most(phases, phase))


def execution_plan(reply: Plan, state: AgentState) -> ExecutionPlan:
    points = state.must_cover if state.plan_history else reply.must_cover[:MOST_POINTS]
    seen: set[tuple[str, ...]] = set()

    def is_new(task: PlannedTask) -> bool:
        key = (task.name, *task.queries)
        first_time = key not in seen
        seen.add(key)
        return first_time and bool(task.name.strip())

    phases = [
        ExecutionPhase(
            phase_id="",
            name=phase.name,
            description=phase.description,
            worker_tasks=[
                _as_task(task, points, state.query) for task in phase.worker_tasks if is_new(task)
            ],
        )
        for phase in reply.phases
    ]
    tasks = sum(len(phase.worker_tasks) for phase in phases)
    language = language_code(reply.language or "")
    return ExecutionPlan(
        **reply.model_dump(exclude={"phases", "short_answer", "language", "must_cover"}),
        must_cover=points,
        phases=phases,
        language=None if language == "und" else language,
        short_answer=tasks <= 1 if reply.short_answer is None else reply.short_answer,
    )


def _as_task(task: PlannedTask, points: list[str], question: str) -> WorkerTask:
    real = (query for query in task.queries if not is_placeholder(query, question))
    tidy = {
        "task_id": "",
        "queries": [*dict.fromkeys(real)][:2],
        "sql": [*dict.fromkeys(filter(str.strip, task.sql))][:MOST_SQL],
        "covers": [point for number, point in enumerate(points, 1) if number in task.covers],
        "temperature": min(max(task.temperature, 0), 1),
    }
    return WorkerTask.model_validate(task.model_dump() | tidy)
