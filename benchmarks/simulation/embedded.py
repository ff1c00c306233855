"""Carries out stored runs at once in this process, and prints what they took: SETTINGS QUESTION...

A small run goes first, so that the figures leave out imports and other costs paid only once.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from models.events import TaskChanged
from models.settings import Settings
from runs.stored import Runs
from store.reserve import RESERVE_BYTES


async def carry_out(runs, question, settings):
    run_id, task_times = await runs.create(question, settings=settings), []
    async for event in runs.stream(run_id):
        if isinstance(event, TaskChanged):
            task_times.append(time.monotonic())
    result = (await runs.get(run_id)).result
    return {
        "status": result.status,
        "report": result.report,
        "errors": result.errors,
        "sources_read": result.document and result.document.account.sources_read,
        "phase_seconds": task_times[-1] - task_times[0],
    }


def cpu_seconds():
    """With those of the processes that parsed pages, once they have ended."""
    return sum(os.times()[:4])


async def measured(questions, settings):
    with tempfile.TemporaryDirectory() as home:
        async with Runs(home) as runs:
            started, cpu = time.monotonic(), cpu_seconds()
            results = await asyncio.gather(*(carry_out(runs, each, settings) for each in questions))
            seconds = time.monotonic() - started
        cpu = cpu_seconds() - cpu
        stored = sum(path.stat().st_size for path in Path(home).rglob("*") if path.is_file())
    return {"seconds": seconds, "cpu": cpu, "runs": results, "stored_bytes": stored - RESERVE_BYTES}


async def main(settings, warm_up, *questions):
    await measured([warm_up], Settings(depth="quick", max_iter=4))
    print(json.dumps(await measured(questions, Settings.model_validate_json(settings))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
