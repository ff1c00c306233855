"""A stored run, as its owner sees it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from models.plan import ExecutionPlan, Pause
from models.result import RunResult
from models.settings import Settings
from models.usage import Usage

RunStatus = Literal["created", "running", "waiting", "interrupted", "completed", "failed"]


class RunSummary(BaseModel):
    """A line in the list of runs."""

    run_id: str
    query: str
    status: RunStatus
    created_at: datetime
    usage: Usage = Usage()
    follows: str | None = None  # the run that this one follows up
    version: int = 1  # of its report
    previous_version: str | None = None  # the run whose report this one revises or refreshes
    next_versions: list[str] = []  # the runs that revise or refresh this one's, oldest first

    @property
    def resumable(self) -> bool:
        return self.status in ("created", "waiting", "interrupted")


class RunRecord(RunSummary):
    """An interrupted run has a `result` if an error stopped it: the brief so far, or the cause."""

    settings: Settings
    plan: ExecutionPlan | None = None  # the phases of every round, with each task's status
    pause: Pause | None = None
    result: RunResult | None = None
