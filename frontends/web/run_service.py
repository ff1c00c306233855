"""One server's runs: it admits only so many at once, and shows them screened."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException

from environment.variables import read_variables
from frontends.web.model_check import try_model
from frontends.web.policy import Policy
from frontends.web.redactor import ResponseRedactor
from frontends.web.schemas import Offer, RunDetails
from frontends.web.table_filler import TableFiller
from frontends.web.wording import for_people
from models.plan import Reply
from models.result import RunResult
from models.run import RunRecord
from models.settings import Settings
from runs.dispatch import Dispatcher, InProcess
from store.collections import CollectionStore
from store.uploads import RunUploads, StoredUpload


class RunService:
    def __init__(
        self, runs: Dispatcher, policy: Policy, redactor: ResponseRedactor, offer: Offer
    ) -> None:
        self.runs, self.policy, self.redactor, self.offer = runs, policy, redactor, offer
        self.tables = TableFiller(runs, offer.limits.runs_at_once)
        self.collections = CollectionStore(runs.store.database)
        self._started: set[str] = set()
        self._places_held = 0
        self._counting = asyncio.Lock()

    @asynccontextmanager
    async def place(self, run_id: str = "") -> AsyncIterator[None]:
        """Held while a run is being started or a report verified. `run_id` may reuse its own."""
        most = self.offer.limits.runs_at_once
        async with self._counting:
            self._started -= {
                each for each in set(self._started) if not await self.runs.is_active(each)
            }
            if len(self._started - {run_id}) + self._places_held >= most:
                full = f"This server is at its limit of runs at once ({most})."
                raise HTTPException(429, f"{full} Wait for one to end, or stop one.")
            self._places_held += 1
        try:
            self.redactor = ResponseRedactor(self.runs.reread_variables())
            yield
        finally:
            self._places_held -= 1

    async def check(self, settings: Settings) -> None:
        """A run keeps its caps, so one with too little could never go on. Workers have own keys."""
        if isinstance(self.runs, InProcess) and (settings.max_cost or settings.max_tokens):
            await try_model(settings, read_variables())

    async def start(self, run_id: str, reply: Reply | None = None) -> None:
        """Needs a `place`."""
        await self.runs.start(run_id, reply)
        self._started.add(run_id)

    async def resume(self, run: RunRecord, reply: Reply | None) -> None:
        if run.status in ("completed", "failed"):
            raise HTTPException(409, "This run is over.")
        if (run.status == "waiting") != (reply is not None):
            raise HTTPException(409, f"This run is {'not ' if reply else ''}waiting for a reply.")
        self.policy.check_resumable(run.settings)
        async with self.place(run.run_id):
            await self.start(run.run_id, reply)

    async def show(self, run_id: str) -> RunDetails:
        # In this order, a run that ends in between is not shown at rest without its result.
        active = await self.runs.is_active(run_id)
        record = await self.runs.get(run_id)
        shown = {"active": active, "result": await self.result(record)}
        return RunDetails.model_validate(dict(record) | shown)

    async def uploads(self, run_id: str) -> dict[str, StoredUpload]:
        return await RunUploads(self.runs.store.database, run_id).listed()

    def shown_message(self, message: str) -> str:
        """Without secrets or options of the command line."""
        return for_people(self.redactor.message(message))

    async def result(self, record: RunRecord) -> RunResult | None:
        return record.result and await asyncio.to_thread(self.redactor.result, record.result)
