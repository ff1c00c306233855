"""Carries out stored runs at once in this process, and prints what they took: SETTINGS QUESTION...

A small run goes first, so that the figures leave out imports and other costs paid only once.
"""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path

from models.events import TaskChanged
from models.settings import Settings
from runs.stored import Runs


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


async def measured(questions, settings):
    with tempfile.TemporaryDirectory() as home:
        async with Runs(home) as runs:
            started, cpu = time.monotonic(), time.process_time()
            results = await asyncio.gather(*(carry_out(runs, each, settings) for each in questions))
            figures = {"seconds": time.monotonic() - started, "cpu": time.process_time() - cpu}
        stored = sum(path.stat().st_size for path in Path(home).rglob("*") if path.is_file())
    return figures | {"runs": results, "stored_bytes": stored}


async def main(settings, warm_up, *questions):
    await measured([warm_up], Settings(depth="quick", max_iter=4))
    print(json.dumps(await measured(questions, Settings.model_validate_json(settings))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
