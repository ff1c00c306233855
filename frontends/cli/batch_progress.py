"""A batch's progress: a bar on a terminal, and a line for each row anywhere else."""

import os
import textwrap
from collections import Counter

from rich import progress
from rich.console import Console

from frontends.cli.log import lasting_lines
from frontends.cli.terminal import can_redraw, safe_line, say
from frontends.counting import count
from models.events import Event
from runs.batch.outcome import Outcome
from runs.batch.questions import BatchRow, Questions
from runs.batch.schedule import Schedule
from runs.batch.table import outcomes_by_row


def show_lasting_lines(event: Event) -> None:
    for line in lasting_lines(event):
        say(safe_line(line))


class BatchProgress:
    def __init__(self, table: Questions, schedule: Schedule) -> None:
        self._table, self._schedule = table, schedule
        unfinished = schedule.unfinished
        self._left = Counter(row.key for row in table.rows if row.key in unfinished)
        self._done = len(table.rows) - self._left.total()
        self._costs = {key: each.cost_usd or 0 for key, each in schedule.outcomes.items()}
        self._bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("rows"),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}"),
            console=Console(stderr=True),
            transient=True,
        )
        self._rows = self._bar.add_task("", total=len(table.rows), completed=self._done)
        self._is_drawn = can_redraw()

    def open(self) -> None:
        say(f"{count(len(self._table.rows), 'row')}, {self._left.total():,} to research.")
        if self._left and "RESEARCH_DATABASE_URL" in os.environ:
            say("They are queued for `research worker` processes, and wait until one is running.")
        if self._is_drawn:
            self._bar.start()

    def show(self, row: BatchRow, outcome: Outcome) -> None:
        self._done += self._left.pop(row.key, 0)
        self._costs[row.key] = outcome.cost_usd or 0
        if self._is_drawn:
            self._bar.update(self._rows, completed=self._done, description=self._spent())
        if outcome.status != "completed" or not self._is_drawn:
            asked = textwrap.shorten(row.label, 80, placeholder="...")
            note = "" if outcome.status == "completed" else outcome.note[:300]
            place = f"[{self._done:,}/{len(self._table.rows):,}]"
            say(safe_line(f"{place} {outcome.status}: {asked} {note}"))

    def close(self) -> None:
        if self._is_drawn:
            self._bar.stop()

    def summary(self) -> str:
        statuses = Counter(o.status for o in outcomes_by_row(self._table, self._schedule.outcomes))
        counts = [f"{number:,} {status}" for status, number in statuses.most_common()]
        return ", ".join(filter(None, [*counts, self._spent()]))

    def _spent(self) -> str:
        usd = sum(self._costs.values())
        return f"${usd:.4f}" if usd else ""
