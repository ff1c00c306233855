"""The state of the graph: everything that must survive a restart."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from models.evidence import Evidence, Problem
from models.listing import Listing
from models.plan import EvaluationResult, ExecutionPlan, WorkerTask
from models.report import Report, StopReason
from models.usage import FailedCall, Usage
from models.versions import ReportEdits, Revision
from models.worker import UnfinishedAction

MAX_QUERY_LENGTH = 20_000

Status = Literal["planning", "executing", "evaluating", "synthesizing", "completed", "failed"]
Query = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUERY_LENGTH)
]


class EarlierRun(BaseModel):
    """What a follow-up question, or a new version of a report, starts from."""

    query: str
    evidence: Evidence
    report: Report | None = None
    revision: Revision | None = None


class ResearchOutput(BaseModel):
    """The part of the state that a caller is shown."""

    query: Query
    run_id: str = ""
    today: date | None = None

    plan: ExecutionPlan | None = None
    plan_history: list[ExecutionPlan] = []
    planning_iteration: int = 0
    current_phase_index: int = 0

    evaluation: EvaluationResult | None = None
    identified_gaps: list[str] = []
    ready_for_synthesis: bool = False
    stop_reason: StopReason = ""

    document: Report | None = None
    final_report: str = ""
    usage: Usage = Usage()
    status: Status = "planning"
    errors: list[str] = []


class AgentState(ResearchOutput):
    """A run starts from `query`, and from `run_id`, `today` and `earlier` where they are given."""

    earlier: EarlierRun | None = None
    guidance: list[str] = []  # the user's clarifications and changes to the plan
    left_out: list[WorkerTask] = []  # what the user removed from a plan
    evidence: Evidence = Evidence()
    searched: list[str] = []
    actions_used: int = 0
    found: list[str] = []  # addresses
    read: list[str] = []  # source ids
    problems: list[Problem] = []
    changed_sources: list[str] = []
    missing_sources: list[str] = []
    has_given_sources: bool = False  # retrievers or documents, which no checkpoint holds
    passages_evaluated: int = 0
    listing: Listing = Listing()
    sized_down_by: StopReason = ""  # the cap that made a plan smaller
    report_edits: ReportEdits = ReportEdits()  # the edits that a revision's instruction asks for
    unfinished: list[UnfinishedAction] = []
    failed_calls: list[FailedCall] = []
    must_plan: bool = False  # a retry plans again: the planner failed, or a cap cut its plan
    retried: EarlierRun | None = None  # the run whose work this one completes
    retryable: bool = False

    @property
    def revision(self) -> Revision | None:
        return self.earlier.revision if self.earlier else None

    @property
    def tasks(self) -> list[WorkerTask]:
        """The tasks of every plan so far."""
        return [task for plan in self.plan_history for task in plan.tasks]

    @property
    def must_cover(self) -> list[str]:
        return self.plan_history[0].must_cover if self.plan_history else []

    @property
    def open_points(self) -> list[str]:
        """Those of `must_cover` that the last evaluation found no evidence for."""
        numbers = self.evaluation.open_points if self.evaluation else []
        return [point for number, point in enumerate(self.must_cover, 1) if number in numbers]


class RetryPoint(BaseModel):
    """What a run that is over, but lacks something, leaves in its journal."""

    state: AgentState  # as it was before the writing
    failed_calls: list[FailedCall]  # those of the writing too
