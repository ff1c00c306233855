"""The researcher that asks a model."""

import math
from dataclasses import dataclass

from agents import evaluator, planner, reviewer
from agents.catalogue import describe_tables
from agents.fields import asking_for_fields, fill_fields
from agents.listing import evaluate_list
from agents.research_size import FEWEST_PASSAGES, LONGEST_ONE_CALL_WORDS, MOST_UNREAD_PASSAGES
from agents.rows import write_rows
from agents.toolbox import Toolbox
from agents.writing import writer
from agents.writing.report_builder import ReportBuilder
from llm.client import Models
from models.events import Emit
from models.plan import EvaluationResult, ExecutionPlan
from models.report import Report
from models.state import AgentState
from models.worker import QUERY_TOOL, Review, WorkerState
from sources.library import Library
from utils import load_prompt

# A search of files finds the best of them all. One of the web has several new pages to show.
PASSAGES_FROM_FILES = {"quick": 6, "standard": 8, "deep": 12}
PASSAGES_FROM_THE_WEB = {"quick": 12, "standard": 14, "deep": 24}


@dataclass
class ModelResearcher:
    models: Models
    library: Library
    toolbox: Toolbox
    emit: Emit

    def passages_per_action(self, searches: int) -> int:
        depth = self.library.settings.depth
        most = (PASSAGES_FROM_THE_WEB if self.library.web else PASSAGES_FROM_FILES)[depth]
        if depth == "quick":
            # A long report is written in several calls, and each can read that many.
            calls = math.ceil(self.library.settings.effort.words / LONGEST_ONE_CALL_WORDS)
            return max(FEWEST_PASSAGES, min(calls * MOST_UNREAD_PASSAGES // searches, most))
        return most

    async def clarify(self, state: AgentState) -> list[str]:
        return await planner.clarify(self.models, state)

    async def plan(self, state: AgentState, max_tasks: int) -> ExecutionPlan:
        return await planner.plan(self.models, self.library, self.toolbox, state, max_tasks)

    async def review(self, worker: WorkerState) -> Review:
        reads = worker.assignment.reads and self.library.settings.depth != "quick"
        if not (reads or worker.actions_left) and len(worker.passages) <= MOST_UNREAD_PASSAGES:
            return reviewer.pass_on(worker)
        web = worker.assignment.task.needs_web_search and self.library.web is not None
        task, tables = worker.assignment.task, []
        if worker.actions_left and self.toolbox.has(QUERY_TOOL):
            room = self.models.room("worker") // 5
            tables = await describe_tables(self.library, task.name, room, task.sources)
        tools = self.toolbox.signatures(web=web, tables=bool(tables))
        if tables:
            tools += [load_prompt("tables"), *tables]
        return await reviewer.review(self.models, worker, tools)

    async def evaluate(self, state: AgentState) -> EvaluationResult:
        if self.library.settings.lists_rows:
            return await evaluate_list(self.models, self.library.settings, state)
        return await evaluator.evaluate(
            self.models, asking_for_fields(state, self.library.settings)
        )

    async def write(self, state: AgentState, report: Report) -> Report:
        settings = self.library.settings
        if settings.lists_rows:
            return await write_rows(self.models, settings, state, report)
        if settings.output_schema:
            return await fill_fields(self.models, settings, state, report, self.library)
        return await writer.write(
            ReportBuilder(self.models, self.library.settings, state, report, self.emit)
        )
