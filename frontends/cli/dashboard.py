"""Progress on a terminal, redrawn in place. Outside text goes in as `Text`, never as markup."""

import threading
from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, OverflowMethod, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from frontends.cli.log import lasting_lines
from frontends.cli.terminal import safe_line
from frontends.counting import count
from frontends.progress import Progress
from models.events import Event, Indexing
from models.plan import TaskStatus, WorkerTask

_MARKS: dict[TaskStatus, str] = {
    "pending": "⏳",
    "in_progress": "🔄",
    "completed": "✅",
    "failed": "❌",
}
_ASCII_MARKS: dict[TaskStatus, str] = {
    "pending": "[ ]",
    "in_progress": "[>]",
    "completed": "[x]",
    "failed": "[!]",
}
_STYLES: dict[TaskStatus, str] = {
    "pending": "dim",
    "in_progress": "bold",
    "completed": "",
    "failed": "red",
}
# When the plan is taller than the screen, the rows that matter least go first.
_RANKS: dict[TaskStatus, int] = {"in_progress": 1, "failed": 3, "pending": 4, "completed": 5}
_PHASE_RANK, _ACTIVITY_RANK = 0, 2
_WIDE, _NARROW = 100, 60  # between them, a task and its activity share a row if rows are short


class Dashboard:
    def __init__(self, progress: Progress, console: Console | None = None) -> None:
        self._progress = progress
        self._console = console or Console(stderr=True, highlight=False)
        ascii_only = self._console.options.ascii_only
        self._marks = _ASCII_MARKS if ascii_only else _MARKS
        self._overflow: OverflowMethod = "crop" if ascii_only else "ellipsis"
        self._spinner = Spinner("line" if ascii_only else "dots", style="cyan")
        self._lock = threading.Lock()  # another thread draws
        self._live = Live(self, console=self._console, refresh_per_second=6, redirect_stdout=False)

    def open(self) -> None:
        self._live.start(refresh=True)

    def show(self, event: Event) -> None:
        with self._lock:
            self._progress.apply(event)
        for line in lasting_lines(event, is_verification=self._progress.is_verification):
            self._console.print(Text(safe_line(line), "yellow"))

    def close(self) -> None:
        self._live.stop()

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        with self._lock:
            top = [_row(self._progress.query, "bold"), self._status(), Text()]
            bottom = self._totals(options.max_width)
            room = max(console.height - len(top) - len(bottom) - 2, 1)
            middle = self._middle(options.max_width, room)
        for row in [*top, *middle, *([Text()] if middle else []), *bottom]:
            if isinstance(row, Text):
                row.truncate(options.max_width, overflow=self._overflow)
            yield row

    def _status(self) -> RenderableType:
        stage, model = self._progress.stage, self._progress.model
        running = self._live.is_started
        if stage and (running or stage in ("completed", "failed")):
            label = self._progress.name_of(stage)
        else:
            label = ("Indexing" if self._indexing() else "Starting") if running else "Paused"
        status = Text.assemble(
            (label, "red" if stage == "failed" else "cyan"),
            (f"  model: {safe_line(model)}" if model else "", "dim"),
        )
        self._spinner.update(text=status)
        return self._spinner.render(self._console.get_time()) if running else status

    def _indexing(self) -> Indexing | None:
        files = self._progress.indexing
        return files if files and files.done < files.total else None

    def _middle(self, width: int, room: int) -> list[RenderableType]:
        if files := self._indexing():
            return [_bar(files)]
        if self._progress.sections and self._live.is_started:
            return [*self._sections(width, room)]
        rows = list(self._plan(width, side_by_side=width >= _WIDE))
        if not self._live.is_started:  # the last frame may scroll
            return [row for _, row in rows]
        if len(rows) > room and width >= _NARROW:
            rows = list(self._plan(width, side_by_side=True))
        return [*_fit(rows, room)]

    def _plan(self, width: int, *, side_by_side: bool) -> Iterator[tuple[int, Text]]:
        for phase in self._progress.phases:
            done = sum(task.status == "completed" for task in phase.worker_tasks)
            tally = (f"  {done}/{len(phase.worker_tasks)}", "dim")
            yield _PHASE_RANK, Text.assemble(_row(phase.name, "bold cyan"), tally)
            for task in phase.worker_tasks:
                yield from self._task(task, width // 2 if side_by_side else None)

    def _task(self, task: WorkerTask, name_width: int | None) -> Iterator[tuple[int, Text]]:
        row = Text.assemble(f"  {self._marks[task.status]} ", _row(task.name, _STYLES[task.status]))
        activity = _row(self._progress.activities.get(task.task_id, ""), "dim")
        if not activity or task.status not in ("in_progress", "failed"):
            yield _RANKS[task.status], row
        elif name_width:
            row.truncate(name_width, overflow=self._overflow, pad=True)
            yield _RANKS[task.status], Text.assemble(row, "  ", activity)
        else:
            yield _RANKS[task.status], row
            yield max(_ACTIVITY_RANK, _RANKS[task.status]), Text.assemble("     ", activity)

    def _sections(self, width: int, room: int) -> Iterator[Text]:
        """Each checked section's heading, and as much of its text as its share of the screen."""
        sections = self._progress.sections[-room:]
        share = room // len(sections) - 1
        for section in sections:
            yield Text.assemble(f"{self._marks['completed']} ", _row(section.heading, "bold"))
            lines = [line for line in section.text.splitlines() if line and line[0] != "#"][:share]
            body = Text("\n").join(_row(line[: width * share]) for line in lines)
            for line in body.wrap(self._console, max(width - 3, 1))[:share]:
                yield Text.assemble("   ", line)

    def _totals(self, width: int) -> list[Text]:
        counts = self._progress.counts
        tasks = "  ".join(f"{mark} {counts[status]}" for status, mark in self._marks.items())
        totals = Text(", ".join(self._progress.totals()), "dim")
        if not counts:
            return [totals]
        both = Text.assemble(tasks, "    ", totals)
        return [both] if both.cell_len <= width else [Text(tasks), totals]


def _row(text: str, style: str = "") -> Text:
    return Text(safe_line(text), style)


def _bar(files: Indexing) -> Table:
    row = Table.grid(padding=(0, 2))
    row.add_column(max_width=40)
    row.add_column(no_wrap=True)
    label = f"{files.done:,} of {count(files.total, 'file')}, {files.skipped:,} skipped"
    row.add_row(ProgressBar(files.total, files.done), Text(label))
    return row


def _fit(rows: list[tuple[int, Text]], room: int) -> list[Text]:
    if len(rows) <= room:
        return [row for _, row in rows]
    kept = sorted(sorted(range(len(rows)), key=lambda at: rows[at][0])[: room - 1])
    hidden = Text(f"  and {count(len(rows) - len(kept), 'more line')}", "dim")
    return [*(rows[at][1] for at in kept), hidden]
