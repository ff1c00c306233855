"""Workers on a real PostgreSQL."""

import asyncio

import pytest
from sqlalchemy import text

from models.errors import SettingsError
from runs.cancelling import cancel_and_wait
from runs.dispatcher_choice import open_dispatcher
from tests.runs.helpers import Gate, repeated, until
from tests.servers.islands import QUESTION

worker = pytest.importorskip("runs.worker", reason="needs the postgres extra")


async def execute(runs, sql):
    return await runs.store.database.write(lambda c: c.execute(text(sql)).all())


async def test_a_worker_that_is_shut_down_hands_its_runs_on(world, in_postgres):
    gate, said = Gate(world.model), []
    async with open_dispatcher(1) as runs:
        run_id = await runs.create(QUESTION)
        await runs.start(run_id)
        first = asyncio.create_task(worker.work(1, said.append))
        await until(lambda: len(gate.reached) == 3)
        await cancel_and_wait(first)
        gate.open()

        second = asyncio.create_task(worker.work(1, said.append))
        assert (await runs.wait(run_id)).status == "completed"
        await cancel_and_wait(second)
    assert said.count(f"Run {run_id}: started, attempt 1") == 2
    assert repeated(world.web.requests) == []


async def test_a_run_that_keeps_losing_its_worker_is_set_aside(world, in_postgres, monkeypatch):
    monkeypatch.setattr(worker, "SECONDS_BETWEEN_SWEEPS", 0.1)
    async with open_dispatcher(1) as runs:
        run_id = await runs.create(QUESTION)
        await runs.start(run_id)
        stalled = f"status = 'doing', attempts = {worker.MOST_ATTEMPTS - 1}"
        await execute(runs, f"UPDATE procrastinate_jobs SET {stalled} RETURNING id")

        working = asyncio.create_task(worker.work(1, print))
        record = await runs.wait(run_id)
        await cancel_and_wait(working)

    assert (record.status, record.resumable) == ("interrupted", True)
    assert "5 attempts" in record.result.errors[0]
    assert world.model.requests == []


async def test_a_worker_needs_a_database():
    with pytest.raises(SettingsError, match="Set RESEARCH_DATABASE_URL"):
        await worker.work(1, print)
