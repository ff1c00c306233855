import asyncio
import os
import sqlite3
import threading
from collections import Counter
from contextlib import closing
from pathlib import Path

from sqlalchemy import inspect, text

from evidence.verify.run import verify_report
from models.settings import Settings
from runs.stored import Runs, store_of
from store.blobs import uncompressed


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
    """All that is in the home folder, with the store's blobs uncompressed too."""
    home = Path(os.environ["RESEARCH_HOME"])
    found = [file.read_bytes() for file in home.rglob("*") if file.is_file()]
    for file in home.glob("runs/runs.sqlite"):
        with closing(sqlite3.connect(file)) as connection:
            blobs = connection.execute("SELECT content FROM research_blobs")
            found += [uncompressed(content) for (content,) in blobs]
    return b"".join(found)


async def tables_in_use(store):
    def names(connection):
        tables = inspect(connection).get_table_names()
        return {name for name in tables if connection.scalar(text(f"SELECT count(*) FROM {name}"))}

    return await store.database.read(names) - {
        "research_format",
        "research_migrations",
        "checkpoint_migrations",
    }


async def assert_sound(runs, record, *, whole=True):
    """No file is listed twice, each quotation is in its stored source, and the bundle verifies."""
    sources = record.result.sources
    names = [source.url.rpartition("/")[2] for source in sources]
    assert sorted(names) == sorted(set(names))
    if whole:
        documents = await store_of(runs).documents(record.run_id, [each.id for each in sources])
        for citation in (each for claim in record.result.claims for each in claim.citations):
            passages = {each.id: each.text for each in documents[citation.source_id].passages}
            assert passages[citation.passage_id] == citation.quote
    await runs.export(record.run_id, "sound.zip")
    checked = await verify_report("sound.zip", settings=Settings(model="none"))
    assert checked.errors == []
    assert {claim.verdict for claim in checked.claims} <= {"quoted", "unchecked"}
