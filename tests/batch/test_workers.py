"""`research batch` on workers and a real PostgreSQL."""

import asyncio
import os
import re
import signal
from contextlib import ExitStack

from sqlalchemy import text

from runs.cancelling import cancel_and_wait
from runs.dispatcher_choice import open_dispatcher
from tests.batch.companies import TEMPLATE, fact, name, read_rows, searched_names, write_companies
from tests.runs.helpers import Gate, repeated, until
from tests.servers.forked import Forked
from tests.servers.variables import without_services


def batch_process(*more):
    return process_of("batch", "in.csv", "--question", TEMPLATE, "-o", "out.csv", *more)


def process_of(*arguments):
    """Only the workers have the keys."""
    ours = {name: os.environ[name] for name in ("RESEARCH_DATABASE_URL", "RESEARCH_HOME")}
    return Forked(*arguments, variables=without_services(os.environ) | ours)


def worker_process(home):
    """It has a home of its own, as if on another machine."""
    return Forked("worker", "--concurrency", 2, variables=os.environ | {"RESEARCH_HOME": home})


async def exit_code(process):
    await until(lambda: process.poll() is not None, seconds=240)
    return process.poll()


async def count_is(number, runs, table):
    query = text(f"SELECT count(*) FROM {table}")
    return await runs.store.database.read(lambda c: c.scalar(query)) == number


async def test_each_row_ends_once_despite_a_kill_and_a_restart(world, postgres, in_postgres):
    gate = Gate(world.model, lambda call: call.schema == "EvaluationResult")
    rows = range(12)
    write_companies(rows)
    with ExitStack() as stack:
        workers = [stack.enter_context(worker_process(f"worker-{n}")) for n in range(3)]
        batch = stack.enter_context(batch_process())
        await until(lambda: len(gate.reached) == 6, seconds=240)

        workers[0].kill()
        postgres.stop()
        gate.open()  # so that paid replies arrive while the database is down
        postgres.start()

        assert await exit_code(batch) == 0
        async with open_dispatcher(1) as runs:
            await until(lambda: count_is(0, runs, "procrastinate_jobs"))
            assert await count_is(len(rows), runs, "research_runs")
        assert [each.poll() for each in workers[1:]] == [None, None]
        said = "".join(worker.err for worker in workers)

    table = read_rows()
    assert [(row["company"], row["status"], row["answer"]) for row in table] == [
        (name(n), "completed", f"{fact(n)} [1]") for n in rows
    ]
    assert sorted(re.findall(r"Run (\w+): completed", said)) == sorted(r["run_id"] for r in table)
    assert searched_names(world.web) == sorted(map(name, rows))
    assert len(repeated(world.model.requests)) == 2  # in flight on the worker that was killed


async def test_ctrl_c_withdraws_the_queued_rows_and_a_kill_leaves_them_to_the_next_command(
    world, in_postgres
):
    from runs.worker import work

    write_companies(range(3))
    async with open_dispatcher(1) as runs:
        for stop, left in ((signal.SIGINT, 0), (signal.SIGKILL, 3)):
            with batch_process() as batch:
                await until(lambda: count_is(3, runs, "research_runs WHERE queued"))
                batch.send_signal(stop)
                await exit_code(batch)
            assert await count_is(left, runs, "research_runs WHERE queued")

        with batch_process() as batch:
            working = asyncio.create_task(work(2, print))
            assert await exit_code(batch) == 0
            await cancel_and_wait(working)
    assert [row["status"] for row in read_rows()] == ["completed"] * 3
    assert searched_names(world.web) == sorted(map(name, range(3)))


async def test_a_row_whose_settings_a_worker_refuses_stays_pending_with_the_cause(
    world, in_postgres
):
    from runs.worker import work

    write_companies([0])
    said = []
    with batch_process("--search", "exa") as batch:
        working = asyncio.create_task(work(1, said.append))
        assert await exit_code(batch) == 1
        await cancel_and_wait(working)
    [row] = read_rows()
    assert row["status"] == "pending"
    assert re.match("It could not start.*EXA", row["note"])
    assert "Default model: openai:" in said[0]


async def test_a_batch_with_a_time_cap_does_not_wait_for_workers_for_ever(in_postgres):
    write_companies(range(2))
    with batch_process("--max-total-time", "1") as batch:
        assert await exit_code(batch) == 1
    assert [row["status"] for row in read_rows()] == ["pending"] * 2
    async with open_dispatcher(1) as runs:
        assert await count_is(0, runs, "research_runs WHERE queued")
