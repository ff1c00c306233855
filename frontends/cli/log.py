"""Progress as plain lines, for files and pipes."""

import textwrap

from frontends.cli.terminal import listed_lines, safe_line, say
from frontends.counting import count
from frontends.progress import Progress, describe_action
from models.events import (
    ActionStarted,
    Evaluated,
    Event,
    Indexing,
    Notice,
    PlanMade,
    ProblemMet,
    RunStarted,
    SectionChecked,
    SourceRead,
    StageChanged,
    TaskChanged,
)
from models.settings import NO_MODEL

HOW_TO_ADD_A_MODEL = (
    "To add one, use --model, OPENAI_API_KEY, OPENROUTER_API_KEY or OLLAMA_BASE_URL."
)
_FILES_PER_LINE = 100


class Log:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._files_logged = 0
        self._rounds_logged: set[int] = set()

    def open(self) -> None:
        pass

    def show(self, event: Event) -> None:
        is_repeat = isinstance(event, SourceRead) and event.url in self._progress.sources
        self._progress.apply(event)
        for indent, line in [] if is_repeat else self._lines(event):
            say("  " * indent + safe_line(line))
        for line in lasting_lines(event, is_verification=self._progress.is_verification):
            say(safe_line(line))

    def close(self) -> None:
        pass

    def _lines(self, event: Event) -> list[tuple[int, str]]:
        match event:
            case RunStarted():
                subject = "Verifying" if self._progress.is_verification else "Question"
                return [(0, f"{subject}: {event.query}"), (0, f"Model: {event.model}")]
            case StageChanged(status="completed" | "failed"):
                totals = ", ".join(self._progress.totals())
                return [(0, f"{self._progress.name_of(event.status)}: {totals}")]
            case StageChanged():
                return [(0, f"{self._progress.name_of(event.status)}...")]
            case Indexing() if self._files_logged + _FILES_PER_LINE <= event.done < event.total:
                self._files_logged = event.done
                return [(0, f"Indexing: {event.done:,} of {count(event.total, 'file')}")]
            case PlanMade():
                lines = [(0, f"Plan, round {event.round}: {event.plan.summary}")]
                phases = event.plan.phases
                if (
                    event.round in self._rounds_logged
                ):  # sent again, with a last phase for what a cap cut
                    lines, phases = [], phases[-1:]
                self._rounds_logged.add(event.round)
                for phase in phases:
                    lines.append((1, phase.name))
                    lines += [(2, f"[{task.task_id}] {task.name}") for task in phase.worker_tasks]
                return lines
            case TaskChanged(status="completed" | "failed"):
                detail = (
                    event.detail and f": {textwrap.shorten(event.detail, 160, placeholder='...')}"
                )
                return [(1, f"[{event.task_id}] {event.status}{detail}")]
            case ActionStarted():
                return [(1, f"[{event.task_id}] {describe_action(event)}")]
            case SourceRead():
                task = event.task_id and f"[{event.task_id}] "  # a verification has no tasks
                return [(1, f"{task}read {event.title} <{event.url}>")]
            case ProblemMet() if not lasting_lines(event):
                return [(1, str(event.problem))]
            case Evaluated(evaluation=evaluation):
                has_model = self._progress.model != NO_MODEL
                measure = "Completeness" if has_model else "Words of the question found"
                measure = measure if evaluation.judged else "Tasks that found something"
                score = f"{measure}: {evaluation.completeness_score:.0%}"
                return [(1, score), *((1, f"Gap: {gap}") for gap in evaluation.gaps)]
            case SectionChecked():
                return [(1, f"Checked: {event.heading or 'the answer'}")]
        return []


def lasting_lines(event: Event, *, is_verification: bool = False) -> list[str]:
    """What stays on the screen, above the dashboard too."""
    match event:
        case RunStarted() if event.model == NO_MODEL:
            outcome = (
                "only the checks in code are made"
                if is_verification
                else "the report will be a brief of quotations"
            )
            return [f"No model: {outcome}. {HOW_TO_ADD_A_MODEL}"]
        case Indexing() if event.done == event.total:
            loaded = count(event.done - event.skipped, "file")
            return [f"Documents: {loaded} loaded, {event.skipped:,} skipped"]
        case ProblemMet() if event.problem.kind == "misconfigured":
            return [f"Warning: {event.problem}"]
        case Notice():
            return listed_lines(event.message)
    return []
