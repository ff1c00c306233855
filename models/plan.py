"""The plan of a round of research, and the verdict on it."""

from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from models.search import SourceKind

TaskStatus = Literal["pending", "in_progress", "completed", "failed"]


class WorkerTask(BaseModel):
    """One sub-question, researched by one worker."""

    task_id: str
    name: str
    description: str = ""
    detailed_task_outline: str = ""
    needs_web_search: bool = True
    temperature: float = Field(default=0, ge=0, le=2)
    expected_output: str = ""
    queries: list[str] = []  # searched before any model is asked
    sql: list[str] = []  # put to the user's tables before any model is asked
    source: SourceKind = "any"
    covers: list[str] = []  # its points of the plan's `must_cover`
    sources: list[str] = []  # the files and folders that it keeps to, by name
    read_whole: bool = False  # its sources are read from end to end, not searched
    output: str | None = None
    status: TaskStatus = "pending"


class ExecutionPhase(BaseModel):
    """Tasks that run at once. A later phase sees what earlier ones found."""

    phase_id: str
    name: str
    description: str = ""
    worker_tasks: list[WorkerTask]


class ExecutionPlan(BaseModel):
    """One round of research."""

    summary: str
    phases: list[ExecutionPhase]
    strategy_rationale: str = ""
    needs_additional_research: bool = False
    language: str | None = None  # of the report, as a BCP 47 tag
    short_answer: bool = False  # a few sentences answer the question
    must_cover: list[str] = []  # what an excellent answer covers

    @property
    def tasks(self) -> list[WorkerTask]:
        return [task for phase in self.phases for task in phase.worker_tasks]

    def after(self, earlier: "ExecutionPlan | None") -> "ExecutionPlan":
        """A copy that opens with the earlier rounds' phases. A round given twice counts once."""
        ids = {task.task_id for task in self.tasks}
        kept = [
            phase
            for phase in (earlier.phases if earlier else [])
            if ids.isdisjoint(task.task_id for task in phase.worker_tasks)
        ]
        return self.model_copy(update={"phases": kept + self.phases}).model_copy(deep=True)


class EvaluationResult(BaseModel):
    """How well the findings answer the question."""

    is_complete: bool
    completeness_score: float = Field(ge=0, le=1)
    gaps: list[str] = []
    disagreements: list[str] = []
    open_points: list[int] = []  # of the plan's `must_cover`, counted from 1
    judged: SkipJsonSchema[bool] = True  # if not, the score is the share of tasks with a finding


class Pause(BaseModel):
    """What a run with `approve` waits for: answers to questions, or a verdict on a plan."""

    questions: list[str] = []
    plan: ExecutionPlan | None = None
    most_tasks: int | None = None  # that an edited plan has room for


class Reply(BaseModel, extra="forbid"):
    """The user's reply to a `Pause`. An empty one skips the questions or accepts the plan."""

    answers: list[str] = []
    plan: ExecutionPlan | None = None  # run this edited plan instead
    feedback: str = ""  # plan again with this change, starting from `plan` if that is given
