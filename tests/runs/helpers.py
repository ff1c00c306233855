import asyncio
import os
import threading
from collections import Counter
from pathlib import Path

from sqlalchemy import inspect, text

from runs.stored import Runs


async def new_run(question, settings=None):
    async with Runs() as runs:
        return await runs.run(await runs.create(question, settings=settings))


async def resume(run_id, reply=None):
    """With nothing left of the `Runs` that began it, as after a restart."""
    async with Runs() as runs:
        return await runs.run(run_id, reply=reply)


async def until(condition, seconds=90):
    async with asyncio.timeout(seconds):
        while not (await met if asyncio.iscoroutine(met := condition()) else met):
            await asyncio.sleep(0.02)


def is_review(call):
    return call.schema.startswith("Findings")


class Gate:
    """Keeps the model from answering the calls that `when` picks, until it is opened."""

    def __init__(self, model, when=is_review):
        self.reached, opened, usual = [], threading.Event(), model.reply
        self.open = opened.set

        def reply(call):
            if when(call):
                self.reached.append(call)
                while not (opened.wait(0.02) or model.closing.is_set()):
                    pass
            return usual(call)

        model.reply = reply


def repeated(requests):
    counts = Counter((request.target, request.body) for request in requests)
    return [request for request, count in counts.items() if count > 1]


def stored_bytes():
    files = Path(os.environ["RESEARCH_HOME"]).rglob("*")
    return b"".join(file.read_bytes() for file in files if file.is_file())


async def tables_in_use(store):
    def names(connection):
        tables = inspect(connection).get_table_names()
        return {name for name in tables if connection.scalar(text(f"SELECT count(*) FROM {name}"))}

    return await store.database.read(names) - {"research_format", "checkpoint_migrations"}
