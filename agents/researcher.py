"""The decisions of a run behind one interface, so that nodes never ask if there is a model."""

from typing import Protocol

from models.plan import EvaluationResult, ExecutionPlan
from models.report import Report
from models.state import AgentState
from models.worker import Review, WorkerState


class Researcher(Protocol):
    """Given the same input, each method must ask the same things, or a resumed run pays again."""

    def passages_per_action(self, searches: int) -> int:
        """How many of the best passages it wants to see, in a phase of so many searches."""

    async def clarify(self, state: AgentState) -> list[str]:
        """Up to three questions for the user, if the query is ambiguous."""

    async def plan(self, state: AgentState, max_tasks: int) -> ExecutionPlan:
        """The first plan, or one for `state.identified_gaps`. The graph renumbers its ids."""

    async def review(self, worker: WorkerState) -> Review:
        """What `worker.passages` establish, and up to `worker.actions_left` next actions."""

    async def evaluate(self, state: AgentState) -> EvaluationResult:
        """How well `state.evidence` answers the question."""

    async def write(self, state: AgentState, report: Report) -> Report:
        """The empty `report` with its kind, title and checked blocks. The graph numbers sources."""
