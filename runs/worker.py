"""A process that carries out queued runs, and takes over those of workers that died."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta

from procrastinate import JobContext, RetryStrategy
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job

from environment.secrets import redact
from models.errors import RunError, SettingsError
from models.events import ignore_event
from models.model_spec import default_model
from models.settings import NO_MODEL
from runs.execution import Execution, failure
from runs.queue import QUEUE, TASK, Queued
from sources.web.shared import SharedWeb
from store.errors import RunBusyError, RunTakenError, StoreError
from store.lease import RunLease, locked

MOST_ATTEMPTS = 5
SECONDS_BETWEEN_SWEEPS = 2.0
_SECONDS_BETWEEN_POLLS = 0.3
_SWEEPER = "sweeper"
_A_DAY = 86_400


async def work(concurrency: int, say: Callable[[str], None]) -> None:
    """Takes runs until cancelled. Those under way then go back to the queue."""
    async with Worker(say) as worker:
        await worker.serve(concurrency)


class Worker(Queued):
    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self._say = say
        if self._database_url is None:
            raise SettingsError("A worker takes its runs from Postgres. Set RESEARCH_DATABASE_URL.")

    async def serve(self, concurrency: int) -> None:
        model = default_model(self._host.variables) or NO_MODEL
        self._say(f"Taking up to {concurrency} runs at once. Default model: {model}.")
        retry = RetryStrategy(wait=5, retry_exceptions=[StoreError])
        self._app.task(name=TASK, queue=QUEUE, pass_context=True, retry=retry)(self._take)
        async with aclosing(SharedWeb()) as self._host.shared_web:
            self._spawn(self._sweep_when_elected())
            await self._app.run_worker_async(
                queues=[QUEUE],
                concurrency=concurrency,
                listen_notify=False,
                fetch_job_polling_interval=_SECONDS_BETWEEN_POLLS,
                shutdown_graceful_timeout=0,
                stalled_worker_timeout=_A_DAY,  # else one that wakes up finds itself struck off
                install_signal_handlers=False,
                delete_jobs="always",
            )
        raise RunError("The worker lost the database. Start it again once the database is back.")

    async def _take(self, context: JobContext, run_id: str) -> None:
        """Ends only when the run is at rest, since ending removes the job for every worker."""
        try:
            while await self._store.is_queued(run_id):
                try:
                    await self._attempt(run_id, context.job.attempts)
                    return
                except (RunBusyError, RunTakenError):
                    await asyncio.sleep(_SECONDS_BETWEEN_POLLS)
                except StoreError:
                    raise
                except Exception as error:
                    self._say(f"Run {run_id}: {redact(str(error), self._host.variables)}")
                    await self._store.request_stop(run_id)
        except asyncio.CancelledError:  # a shutdown is not the run's fault, so it costs no attempt
            await self._store.database.write(lambda c: self._add_job(c, run_id), run_id)
            raise

    async def _attempt(self, run_id: str, attempts_before: int) -> None:
        async with locked(self._store.database, run_id):
            record = await self._store.record(run_id)
            lease = RunLease(self._store.database, run_id)
            if not await lease.take(only_if_queued=True):
                return
            if attempts_before < MOST_ATTEMPTS:
                self.reread_variables()
                self._say(f"Run {run_id}: started, attempt {attempts_before + 1}")
                await Execution(self._host, lease, record, ignore_event).carry_out()
            else:
                cause = f"Set aside after {MOST_ATTEMPTS} attempts that each lost their worker."
                await lease.save({"result": failure(record, cause)}, status="interrupted")
            self._say(f"Run {run_id}: {(await self._store.record(run_id)).status}")

    async def _sweep_when_elected(self) -> None:
        """One worker sweeps for all. When it dies, its lock elects the next."""
        while True:
            with suppress(RunBusyError, StoreError, ConnectorException):
                async with locked(self._store.database, _SWEEPER):
                    await self._sweep()
            await asyncio.sleep(_SECONDS_BETWEEN_POLLS)

    async def _sweep(self) -> None:
        """A job is stalled if nobody holds its run twice in a row: once may be a restart."""
        suspects: set[tuple[int | None, int]] = set()
        while True:
            unheld = await self._unheld_jobs()
            stalled = [job for job in unheld if (job.id, job.attempts) in suspects]
            for place, job in enumerate(stalled):
                # If one of these kills its workers, spacing them out spares the others.
                delay = timedelta(seconds=place * job.attempts * SECONDS_BETWEEN_SWEEPS)
                await self._app.job_manager.retry_job(job, retry_at=datetime.now(UTC) + delay)
            suspects = {(job.id, job.attempts) for job in unheld}
            await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)

    async def _unheld_jobs(self) -> list[Job]:
        database = self._store.database
        jobs = await self._app.job_manager.list_jobs_async(queue=QUEUE, status="doing")
        is_locked = database.backend.is_locked
        return await database.read(
            lambda c: [job for job in jobs if not is_locked(c, str(job.task_kwargs["run_id"]))]
        )
