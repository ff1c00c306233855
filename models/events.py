"""Progress, as typed events on LangGraph's custom stream. Every front end reads these."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from models.evidence import Problem
from models.plan import EvaluationResult, ExecutionPlan, Pause, TaskStatus
from models.state import Status
from models.usage import Usage

__all__ = [
    "ActionStarted",
    "Evaluated",
    "Event",
    "Indexing",
    "Notice",
    "Paused",
    "PlanMade",
    "ProblemMet",
    "RunStarted",
    "SectionChecked",
    "SourceRead",
    "StageChanged",
    "TaskChanged",
    "TodosUpdated",
    "UsageChanged",
]


def __dir__() -> list[str]:
    """This module is public, and what it imports is not."""
    return __all__


class RunStarted(BaseModel):
    """The run begins, or goes on after a stop."""

    type: Literal["run_started"] = "run_started"
    query: str
    model: str


class StageChanged(BaseModel):
    type: Literal["stage_changed"] = "stage_changed"
    status: Status


class Indexing(BaseModel):
    """Files are being read. `done` counts the skipped ones too."""

    type: Literal["indexing"] = "indexing"
    done: int
    total: int
    skipped: int = 0


class PlanMade(BaseModel):
    type: Literal["plan_made"] = "plan_made"
    round: int
    plan: ExecutionPlan


class TaskChanged(BaseModel):
    type: Literal["task_changed"] = "task_changed"
    task_id: str
    status: TaskStatus
    detail: str = ""


class ActionStarted(BaseModel):
    """A worker uses a tool. `subject` is the query or the address."""

    type: Literal["action_started"] = "action_started"
    task_id: str
    tool: str
    subject: str


class SourceRead(BaseModel):
    type: Literal["source_read"] = "source_read"
    task_id: str
    url: str
    title: str


class ProblemMet(BaseModel):
    type: Literal["problem_met"] = "problem_met"
    problem: Problem


class Evaluated(BaseModel):
    type: Literal["evaluated"] = "evaluated"
    evaluation: EvaluationResult


class SectionChecked(BaseModel):
    """A finished section, as Markdown. Its citations get their numbers only in the whole report."""

    type: Literal["section_checked"] = "section_checked"
    heading: str
    text: str


class UsageChanged(BaseModel):
    type: Literal["usage_changed"] = "usage_changed"
    usage: Usage


class Todo(BaseModel):
    """An entry of the plan file. In an update, what is left out stays as it was."""

    id: str
    status: TaskStatus | None = None
    content: str | None = None


class TodosUpdated(BaseModel):
    type: Literal["todos_updated"] = "todos_updated"
    todos: list[Todo]
    explanation: str = ""


class Paused(BaseModel):
    """A stored run waits for the user's reply."""

    type: Literal["paused"] = "paused"
    pause: Pause


class Notice(BaseModel):
    """Something the user should know, such as a fallback or a failed step."""

    type: Literal["notice"] = "notice"
    message: str


Event = Annotated[
    RunStarted
    | StageChanged
    | Indexing
    | PlanMade
    | TaskChanged
    | ActionStarted
    | SourceRead
    | ProblemMet
    | Evaluated
    | SectionChecked
    | UsageChanged
    | TodosUpdated
    | Paused
    | Notice,
    Field(discriminator="type"),
]
Emit = Callable[[Event], None]


def ignore_event(_: Event) -> None:
    """The `Emit` of work that nobody watches."""
