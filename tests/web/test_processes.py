import asyncio
import os
import time
from functools import partial

import pytest

from documents.workers import WorkerPool
from sources.web.processes import WORTH_A_PROCESS, PageProcesses
from tests.graph.conftest import serve  # noqa: F401
from tests.graph.running import research


async def test_processes_start_only_once_there_is_enough_work():
    processes, ours = PageProcesses(), os.getpid()
    try:
        assert await processes.run(partial(os.getpid), WORTH_A_PROCESS) == ours
        assert await processes.run(partial(os.getpid), 1) != ours
    finally:
        await processes.aclose()


async def test_cancelling_ends_the_work_and_the_pool_goes_on():
    pool = WorkerPool(1)
    try:
        first = await pool.call(partial(os.getpid))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pool.call(partial(time.sleep, 3600)), 0.2)
        assert await pool.call(partial(os.getpid)) != first
    finally:
        pool.close()


@pytest.mark.parametrize("raw_content", [True, False])
async def test_a_run_reads_the_same_in_other_processes(serve, monkeypatch, raw_content):  # noqa: F811
    serve(raw_content=raw_content)
    here = await research(depth="quick")
    monkeypatch.setattr("sources.web.processes.WORTH_A_PROCESS", 0)
    monkeypatch.setattr("documents.reading._document", None)  # so that none is read here
    there = await research(depth="quick")
    assert there.document.claims == here.document.claims and here.document.claims
