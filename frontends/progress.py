"""What a run's events so far add up to, for the command line and the MCP server."""

import time
from collections import Counter
from dataclasses import dataclass, field

from frontends.counting import count
from models.events import (
    ActionStarted,
    Event,
    Indexing,
    Notice,
    PlanMade,
    RunStarted,
    SectionChecked,
    SourceRead,
    StageChanged,
    TaskChanged,
    UsageChanged,
)
from models.plan import ExecutionPhase, ExecutionPlan, TaskStatus, WorkerTask
from models.state import Status
from models.usage import Usage

_STAGES: dict[Status, str] = {
    "planning": "Planning",
    "executing": "Researching",
    "evaluating": "Evaluating",
    "synthesizing": "Writing and checking",
    "completed": "Finished",
    "failed": "Failed",
}
_STAGES_OF_VERIFYING = _STAGES | {
    "executing": "Reading its sources",
    "evaluating": "Checking its claims",
}

_VERBS = {
    **dict.fromkeys(["search", "search_and_fetch", "search_in"], "searching"),
    "fetch": "fetching",
    "outline": "looking at the outline",
    "open_part": "opening",
    "read_on": "reading on",
    "read_whole": "reading whole",
    "query_tables": "querying",
}


@dataclass
class Progress:
    is_verification: bool = False
    query: str = ""
    model: str = ""
    stage: Status | None = None
    indexing: Indexing | None = None
    plan: ExecutionPlan | None = None  # of every round
    activities: dict[str, str] = field(default_factory=dict)  # by task
    sources: set[str] = field(default_factory=set)
    sections: list[SectionChecked] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    started: float = field(default_factory=time.monotonic)

    def is_news(self, event: Event) -> bool:
        """The start is announced again after each pause, and the stage for each phase."""
        if isinstance(event, RunStarted):
            return not self.model
        return not (isinstance(event, StageChanged) and event.status == self.stage)

    def apply(self, event: Event) -> None:
        match event:
            case RunStarted():
                self.query, self.model = event.query, event.model
            case StageChanged():
                self.stage = event.status
            case Indexing():
                self.indexing = event
            case PlanMade():
                self.plan = event.plan.after(self.plan)
            case TaskChanged():
                self.activities[event.task_id] = event.detail
                if task := self.task(event.task_id):
                    task.status = event.status
            case ActionStarted():
                self.activities[event.task_id] = describe_action(event)
            case SourceRead():
                self.activities[event.task_id] = f"reading {event.title or event.url}"
                self.sources.add(event.url)
            case SectionChecked():
                self.sections.append(event)
            case Notice():
                self.notices.append(event.message)
            case UsageChanged():
                self.usage = event.usage

    def name_of(self, stage: Status) -> str:
        return (_STAGES_OF_VERIFYING if self.is_verification else _STAGES)[stage]

    def start_clock(self, spent: Usage) -> None:
        """Go on from what was spent, so that time spent stopped or waiting does not count."""
        self.usage, self.started = spent, time.monotonic() - spent.seconds

    @property
    def phases(self) -> list[ExecutionPhase]:
        return self.plan.phases if self.plan else []

    @property
    def tasks(self) -> list[WorkerTask]:
        return [task for phase in self.phases for task in phase.worker_tasks]

    @property
    def counts(self) -> Counter[TaskStatus]:
        return Counter(task.status for task in self.tasks)

    def task(self, task_id: str) -> WorkerTask | None:
        return next((task for task in self.tasks if task.task_id == task_id), None)

    def totals(self) -> list[str]:
        """Sources, time, tokens and cost so far."""
        minutes, seconds = divmod(int(time.monotonic() - self.started), 60)
        totals = [count(len(self.sources), "source"), f"{minutes}:{seconds:02}"]
        if self.usage.model_calls:
            totals.append(count(self.usage.input_tokens + self.usage.output_tokens, "token"))
        if self.usage.model_calls or self.usage.cost_usd:
            cost = self.usage.cost_usd
            totals.append("cost unknown" if cost is None else f"${cost:.{2 if cost >= 1 else 4}f}")
        return totals


def describe_action(action: ActionStarted) -> str:
    verb = _VERBS.get(action.tool, f"calling {action.tool}")
    return f"{verb}: {action.subject}" if action.subject else verb
