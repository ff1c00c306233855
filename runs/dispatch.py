"""Runs carried out in the background, for the front ends that hold many at once."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping
from typing import Self

from environment.secrets import redact
from environment.variables import Variables, read_variables
from models.errors import ResearchError
from models.events import Event, ignore_event
from models.plan import Reply
from models.run import RunRecord
from models.settings import Settings
from runs.cancelling import cancel_and_wait
from runs.creating import new_run
from runs.retry import retry_of
from runs.stored import Runs
from runs.uploads import prepared, read_uploads
from store.runs import RunStore
from store.uploads import StoredUpload, Upload

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.2


class Dispatcher(Runs, ABC):
    """Not public. `stop`, `wait` and `follow` also work on a run in another process.

    A run that an error stops in the background, wrong settings included, is left interrupted with
    the cause in its `result`.
    """

    @property
    def store(self) -> RunStore:
        """For whole documents, stored events and the runs of a batch."""
        return self._store

    def reread_variables(self) -> Variables:
        """A run reads its keys afresh, and the process must know those too, to hide them."""
        self._host.variables = read_variables()
        return self._host.variables

    async def create(
        self,
        query: str,
        settings: Settings | None = None,
        *,
        uploads: Mapping[str, bytes] = {},
        attached: Mapping[str, Upload | StoredUpload] = {},
        batch_key: str | None = None,
        row_key: str | None = None,
    ) -> str:
        """`uploads` are read like `docs`, as are the `attached` ones, which have safe names.

        A batch's row that already has a run gets that one.
        """
        run = await new_run(query, settings, self._host)
        run.batch_key, run.row_key = batch_key, row_key
        options = self._host.reading_options(run.settings)
        run.uploads = {**attached, **await prepared(uploads, options)}
        return await self._store.add(run)

    async def read_uploads(
        self, files: Mapping[str, bytes], settings: Settings, beside: Mapping[str, StoredUpload]
    ) -> dict[str, Upload]:
        """The files, read and under names that those `beside` them do not have."""
        return await read_uploads(files, self._host.reading_options(settings), beside)

    async def retry_row(self, run_id: str, settings: Settings, batch_key: str, row_key: str) -> str:
        """`retry`, as the next attempt at a batch's row."""
        run = await retry_of(self._store, await self.get(run_id), settings, self._host.variables)
        run.batch_key, run.row_key = batch_key, row_key
        return await self._store.add(run)

    async def start(self, run_id: str, reply: Reply | None = None) -> None:
        """Starts or resumes the run when its turn comes. Asking twice does no harm."""
        run_id = await self._store.find(run_id)
        if reply:
            await self._store.leave_reply(run_id, reply)
        if reply or not await self.is_active(run_id):
            await self._enqueue(run_id)

    async def is_active(self, run_id: str) -> bool:
        """Whether the run is being carried out or awaits its turn. Takes a whole id."""
        if await self._is_enqueued(run_id):
            return True
        return any(run.status == "running" for run in await self._store.summaries(run_id=run_id))

    async def stop(self, run_id: str) -> RunRecord:
        """Returns once nothing more is being spent. The run can be resumed."""
        run_id = await self._store.find(run_id)
        while True:
            await self._withdraw(run_id)
            await self._store.request_stop(run_id)
            if not await self.is_active(run_id):
                return await self._store.record(run_id)
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def wait(self, run_id: str) -> RunRecord:
        """Returns when the run is no longer active. Cancelling the wait leaves it running."""
        run_id = await self._store.find(run_id)
        while await self.is_active(run_id):
            await self._wait_for_change(run_id)
        return await self._store.record(run_id)

    async def follow(self, run_id: str, after: int = 0) -> AsyncGenerator[tuple[int, Event], None]:
        """Stored events numbered above `after`, then new ones for as long as the run is active."""
        run_id = await self._store.find(run_id)
        while True:
            active = await self.is_active(run_id)
            for number, event in await self._store.events(run_id, after):
                after = number
                yield number, event
            if not active:
                return
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    @abstractmethod
    async def _enqueue(self, run_id: str) -> None: ...

    @abstractmethod
    async def _is_enqueued(self, run_id: str) -> bool: ...

    @abstractmethod
    async def _withdraw(self, run_id: str) -> None: ...

    async def _wait_for_change(self, run_id: str) -> None:
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)


class InProcess(Dispatcher):
    """At most `limit` runs at once, in order, sharing connections, pages and rate limits."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._turns = asyncio.Semaphore(limit)
        self._started: dict[str, set[asyncio.Task[None]]] = {}

    async def __aenter__(self) -> Self:
        from sources.web.shared import SharedWeb

        await super().__aenter__()
        self._host.shared_web = SharedWeb()
        return self

    async def _enqueue(self, run_id: str) -> None:
        task = self._spawn(self._in_turn(run_id, set(self._started.get(run_id, ()))))
        self._started.setdefault(run_id, set()).add(task)
        task.add_done_callback(lambda _: self._forget(run_id, task))

    async def _is_enqueued(self, run_id: str) -> bool:
        return run_id in self._started

    async def _withdraw(self, run_id: str) -> None:
        await cancel_and_wait(*self._started.get(run_id, ()))

    async def _wait_for_change(self, run_id: str) -> None:
        if tasks := self._started.get(run_id):
            await asyncio.wait(tasks)
        else:
            await super()._wait_for_change(run_id)

    def _forget(self, run_id: str, task: asyncio.Task[None]) -> None:
        self._started[run_id].remove(task)
        if not self._started[run_id]:
            del self._started[run_id]

    async def _in_turn(self, run_id: str, earlier: set[asyncio.Task[None]]) -> None:
        if earlier:  # a quick reply can come before the run that paused is let go
            await asyncio.wait(earlier)
        try:
            async with self._turns:
                await self._carry_out(run_id, ignore_event)
        except Exception as error:
            cause = redact(str(error), self._host.variables)
            unforeseen = not isinstance(error, ResearchError)
            logger.warning("Run %s stopped: %s", run_id, cause, exc_info=unforeseen)
