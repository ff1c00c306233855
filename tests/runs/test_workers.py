"""Workers on a real PostgreSQL."""

import asyncio
import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from sqlalchemy import text

from benchmarks.kills import MAIN
from models.errors import SettingsError
from runs.dispatch import open_dispatcher
from runs.stored import interrupt
from tests.runs.helpers import Gate, repeated, until
from tests.servers.islands import QUESTION

worker = pytest.importorskip("runs.worker", reason="needs the postgres extra")


@contextmanager
def worker_process(log):
    command = [sys.executable, MAIN, "worker", "--concurrency", "2"]
    environment = os.environ | {"RESEARCH_HOME": log.stem}  # as if on a machine of its own
    with log.open("wb") as file, subprocess.Popen(command, stderr=file, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


async def execute(runs, sql):
    return await runs.store.database.write(lambda c: c.execute(text(sql)).all())


async def has_no_jobs(runs):
    return not await execute(runs, "SELECT id FROM procrastinate_jobs")


async def test_each_run_ends_once_despite_a_kill_and_a_restart(
    world, postgres, in_postgres, monkeypatch
):
    gate = Gate(world.model, lambda call: call.schema == "EvaluationResult")
    logs = [Path(f"worker-{n}.log") for n in range(3)]
    with ExitStack() as stack:
        workers = [stack.enter_context(worker_process(log)) for log in logs]
        monkeypatch.delenv("OPENAI_API_KEY")  # only the workers have it
        async with asyncio.timeout(300), open_dispatcher(1) as runs:
            ids = [await runs.create(f"{QUESTION} ({n})") for n in range(8)]
            for run_id in ids:
                await runs.start(run_id)
            await until(lambda: len(gate.reached) == 6, seconds=240)

            workers[0].kill()
            await asyncio.to_thread(postgres.stop)
            gate.open()  # so that paid replies arrive while the database is down
            await asyncio.to_thread(postgres.start)

            records = [await runs.wait(run_id) for run_id in ids]
            await until(lambda: has_no_jobs(runs))
        assert [each.poll() for each in workers[1:]] == [None, None]

    assert {record.status for record in records} == {"completed"}
    assert all("120 megawatts" in record.result.report for record in records)
    said = "".join(log.read_text(encoding="utf-8") for log in logs)
    assert sorted(re.findall(r"Run (\w+): completed", said)) == sorted(ids)
    assert len(repeated(world.model.requests)) == 2  # in flight on the worker that was killed


async def test_a_worker_that_is_shut_down_hands_its_runs_on(world, in_postgres):
    gate, said = Gate(world.model), []
    async with open_dispatcher(1) as runs:
        run_id = await runs.create(QUESTION)
        await runs.start(run_id)
        first = asyncio.create_task(worker.work(1, said.append))
        await until(lambda: len(gate.reached) == 3)
        await interrupt(first)
        gate.open()

        second = asyncio.create_task(worker.work(1, said.append))
        assert (await runs.wait(run_id)).status == "completed"
        await interrupt(second)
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
        await interrupt(working)

    assert (record.status, record.resumable) == ("interrupted", True)
    assert "5 attempts" in record.result.errors[0]
    assert world.model.requests == []


async def test_a_worker_needs_a_database():
    with pytest.raises(SettingsError, match="Set RESEARCH_DATABASE_URL"):
        await worker.work(1, print)
