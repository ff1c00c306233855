"""Takes a batch's unfinished rows through their runs, as far as its caps and the services allow."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Sequence
from time import monotonic

from models.errors import SettingsError
from models.evidence import content_id
from models.run import RunRecord
from models.settings import Settings
from runs.batch.attempts import ADJUSTABLE, RowAttempts, latest_attempts, with_caps, with_sources_of
from runs.batch.budget import BatchBudget
from runs.batch.outcome import Outcome
from runs.batch.questions import BatchRow
from runs.cancelling import cancel_and_wait
from runs.dispatch import Dispatcher, InProcess
from store.batches import BatchStore

MOST_FAILED_ROWS = 5  # one after another; then a service or a setting must be at fault
_SPARE_ROWS = 8  # queued for workers that are idle, or yet to start
_SECONDS_BETWEEN_LOOKS = 0.25
_OUT_OF_TIME = "--max-total-time is up."


class Schedule:
    """`load`, then `run`. With no `concurrency`, it keeps as many rows queued as workers take."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        key: str,
        settings: Settings,
        budgets: Sequence[BatchBudget],
        concurrency: int | None,
    ) -> None:
        self.stopped_because = ""
        self._dispatcher, self._key, self._settings = dispatcher, key, settings
        self._budgets, self._concurrency = budgets, concurrency
        self._stored = BatchStore(dispatcher.store.database, key)
        self._attempts: dict[str, RowAttempts] = {}
        self._waiting: deque[RowAttempts] = deque()
        self._refused: list[RowAttempts] = []  # for which no run could be made
        self._active: dict[str, RowAttempts] = {}  # by run id
        self._waits: dict[str, asyncio.Task[RunRecord]] = {}
        self._running_on_workers = 0
        self._failed_rows = 0  # since the last one that did not fail
        self._deadline = math.inf

    @property
    def outcomes(self) -> dict[str, Outcome]:
        """By the key of their rows."""
        return {key: attempts.outcome for key, attempts in self._attempts.items()}

    @property
    def unfinished(self) -> set[str]:
        return {attempts.row.key for attempts in (*self._waiting, *self._active.values())}

    async def has_changed_settings(self) -> bool:
        """Whether this batch is new, though its input was researched before."""
        return not await self._stored.rows() and await self._stored.has_runs_under_other_settings()

    async def delete_runs(self) -> None:
        for row in await self._stored.rows():
            await self._dispatcher.stop(row.run_id)
            await self._dispatcher.delete(row.run_id)

    async def load(self, wanted: Iterable[BatchRow]) -> None:
        self._attempts = {row.key: RowAttempts(row) for row in wanted if not row.fault}
        by_id = {content_id(key): attempts for key, attempts in self._attempts.items()}
        rows = await self._stored.rows()
        for row in rows:
            for budget in self._budgets:
                budget.settle(row.run_id, row.usage)
        for question_id, (attempt, row) in latest_attempts(rows).items():
            if question_id in by_id or row.queued:
                record = await self._dispatcher.store.record(row.run_id)
                attempts = by_id.get(question_id) or RowAttempts(BatchRow([], record.query))
                attempts.attempt = attempt
                attempts.note(record)
                if row.queued:  # by an earlier command, which was killed
                    self._watch(attempts, row.run_id, record.settings)
        offered = with_caps(self._settings, {k: v for k, v in self._allowances("").items() if v})
        watched = self.unfinished
        left = (each for each in self._attempts.values() if each.row.key not in watched)
        unfinished = (attempts for attempts in left if not attempts.is_finished(offered))
        self._waiting.extend(sorted(unfinished, key=lambda attempts: attempts.start_order))

    async def run(self, seconds: float = math.inf) -> AsyncGenerator[RowAttempts, None]:
        """Each row as its run ends or stops. All are stopped after `seconds`, or on leaving."""
        self._deadline = monotonic() + seconds
        try:
            while True:
                while self._waiting and self._has_room() and await self._start_next():
                    while self._refused:
                        yield self._refused.pop()
                if not self._active:
                    return
                if self._is_late:
                    self.stopped_because = _OUT_OF_TIME
                    await asyncio.gather(*map(self._dispatcher.stop, self._active))
                for record in await self._ended():
                    yield self._settle(record)
        finally:
            await cancel_and_wait(*self._waits.values())
            await self._stored.stop_queued()

    @property
    def _is_late(self) -> bool:
        return monotonic() >= self._deadline

    def _has_room(self) -> bool:
        return len(self._active) < (self._concurrency or 2 * self._running_on_workers + _SPARE_ROWS)

    def _allowances(self, run_id: str) -> dict[str, float]:
        return {budget.cap: budget.allowance(run_id) for budget in self._budgets}

    async def _start_next(self) -> bool:
        attempts = self._waiting[0]
        caps = self._allowances(attempts.resumes)
        self.stopped_because = self._why_not(caps)
        if self.stopped_because:
            return False
        settings = with_caps(self._settings, caps)
        if run_id := attempts.resumes:
            own = (await self._dispatcher.store.record(run_id)).settings
            adjusted = own.model_copy(update=settings.model_dump(include=ADJUSTABLE))
            await self._stored.change_settings(run_id, adjusted)
        elif attempts.retries:
            adjusted = Settings(**settings.model_dump(include=ADJUSTABLE))
            keys = self._key, attempts.next_row_key()
            run_id = await self._dispatcher.retry_row(attempts.retries, adjusted, *keys)
        else:
            row_key = attempts.next_row_key()
            try:
                run_id = await self.create_run(attempts.row, settings, self._key, row_key)
            except SettingsError as error:
                if not attempts.row.docs:
                    raise
                attempts.outcome = Outcome("failed", str(error))  # its file is gone
                self._refused.append(self._waiting.popleft())
                return True
        if not attempts.outcome.is_answered:
            attempts.outcome = Outcome("interrupted", run_id=run_id)  # in case it is saved now
        self._watch(self._waiting.popleft(), run_id, settings)
        await self._dispatcher.start(run_id)
        return True

    async def create_run(
        self, row: BatchRow, settings: Settings, batch_key: str, row_key: str
    ) -> str:
        """A subclass may take a row's files from elsewhere than the disk."""
        return await self._dispatcher.create(
            row.question, with_sources_of(row, settings), batch_key=batch_key, row_key=row_key
        )

    def _why_not(self, caps: dict[str, float]) -> str:
        if self._is_late:
            return _OUT_OF_TIME
        for budget in self._budgets:
            # A run refuses a cap that is too small for its model.
            if not caps[budget.cap] or (budget.runs_low and self._failed_rows):
                return f"{budget.option} leaves no room for another row."
        if self._failed_rows >= MOST_FAILED_ROWS:
            return f"A service or a setting failed {MOST_FAILED_ROWS} rows, one after another."
        return ""

    def _watch(self, attempts: RowAttempts, run_id: str, settings: Settings) -> None:
        self._active[run_id] = attempts
        for budget in self._budgets:
            budget.hold(run_id, settings)

    async def _ended(self) -> list[RunRecord]:
        """One query looks at all the queued runs: a wait for each would load the database."""
        queued = {} if isinstance(self._dispatcher, InProcess) else await self._stored.queued()
        self._running_on_workers = sum(status == "running" for status in queued.values())
        for run_id in self._active.keys() - queued.keys() - self._waits.keys():
            self._waits[run_id] = asyncio.create_task(self._dispatcher.wait(run_id))
        if self._waits:
            must_look = queued or self._deadline < math.inf
            await asyncio.wait(
                self._waits.values(),
                timeout=_SECONDS_BETWEEN_LOOKS if must_look else None,
                return_when=asyncio.FIRST_COMPLETED,
            )
        else:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        ended = [run_id for run_id, wait in self._waits.items() if wait.done()]
        return [self._waits.pop(run_id).result() for run_id in ended]

    def _settle(self, record: RunRecord) -> RowAttempts:
        attempts = self._active.pop(record.run_id)
        attempts.note(record)
        for budget in self._budgets:
            budget.settle(record.run_id, record.usage)
        # Finding nothing says something about the row. A failing model or search engine may not.
        model_failed = record.result and record.result.stop_reason == "model_failed"
        is_rows_fault = (
            attempts.row.docs and attempts.outcome.status == "failed" and record.resumable
        )
        if not is_rows_fault:
            self._failed_rows = self._failed_rows + 1 if record.resumable or model_failed else 0
        return attempts
