"""The researcher that asks a model."""

from dataclasses import dataclass

from agents import evaluator, planner, reviewer
from agents.fields import asking_for_fields, fill_fields
from agents.toolbox import Toolbox
from agents.writing import writer
from agents.writing.report_builder import ReportBuilder
from llm.client import Models
from models.events import Emit
from models.plan import EvaluationResult, ExecutionPlan
from models.report import Report
from models.state import AgentState
from models.worker import Review, WorkerState
from sources.library import Library

PASSAGES_PER_PHASE = 56
FEWEST_PASSAGES = {"quick": 5, "standard": 5, "deep": 8}
MOST_PASSAGES = 12


@dataclass
class ModelResearcher:
    models: Models
    library: Library
    toolbox: Toolbox
    emit: Emit

    def passages_per_action(self, searches: int) -> int:
        """A narrow question is read deeply. A survey takes less from each of its many searches."""
        fewest = FEWEST_PASSAGES[self.library.settings.depth]
        return max(fewest, min(PASSAGES_PER_PHASE // searches, MOST_PASSAGES))

    async def clarify(self, state: AgentState) -> list[str]:
        return await planner.clarify(self.models, state)

    async def plan(self, state: AgentState, max_tasks: int) -> ExecutionPlan:
        return await planner.plan(self.models, self.library, self.toolbox, state, max_tasks)

    async def review(self, worker: WorkerState) -> Review:
        if self.library.settings.depth == "quick" and not worker.actions_left:
            return reviewer.pass_on(worker)
        web = worker.assignment.task.needs_web_search and self.library.web is not None
        return await reviewer.review(self.models, worker, self.toolbox.signatures(web=web))

    async def evaluate(self, state: AgentState) -> EvaluationResult:
        return await evaluator.evaluate(
            self.models, asking_for_fields(state, self.library.settings)
        )

    async def write(self, state: AgentState, report: Report) -> Report:
        if self.library.settings.output_schema:
            return await fill_fields(self.models, self.library.settings, state, report)
        return await writer.write(
            ReportBuilder(self.models, self.library.settings, state, report, self.emit)
        )
