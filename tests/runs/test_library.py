"""Listing, following up, remembering, exporting and deleting."""

from datetime import date
from pathlib import Path

import pytest

from formats.bundle import read_bundle
from models.errors import SettingsError
from models.settings import Settings
from runs.dispatch import InProcess
from runs.stored import Runs
from tests.runs.helpers import new_run, resume, stored_bytes, tables_in_use
from tests.servers.analyst import Analyst, plan, task
from tests.servers.islands import QUESTION
from tests.servers.model_faults import faulty, no_credit

TURBINES = "How many wind turbines does Veldra have?"
FROM_MEMORY = Settings(search="memory")


async def test_runs_are_listed_newest_first_and_found_by_their_words():
    async with Runs() as runs:
        wind, tides = [await runs.create(query) for query in ("Wind in ÅLAND", "100% tides\0")]

        async def found(search):
            return [run.run_id for run in await runs.list(search=search)]

        assert await found("") == [tides, wind]
        assert await found("åland wind") == await found(wind[:8]) == [wind]
        assert await found("%") == [tides]
        for too_early in (runs.export(wind, "report.md"), runs.follow_up(wind, "And?")):
            with pytest.raises(SettingsError, match="no report yet"):
                await too_early


async def test_a_completed_run_keeps_only_what_readers_need(world, store):
    done = await new_run(QUESTION)
    requests = len(world.model.requests)

    assert await tables_in_use(store) == {
        f"research_{name}" for name in ("runs", "documents", "blobs", "events")
    }
    assert {each.status for each in done.plan.tasks} == {"completed"}
    assert await resume(done.run_id) == done
    assert len(world.model.requests) == requests


async def test_a_follow_up_needs_no_search_and_outlives_the_run_it_follows(world, either_database):
    first = await new_run(QUESTION, Settings(max_iter=20))
    world.model.reply, world.web.requests = Analyst(plan()), []
    async with Runs() as runs:
        run_id = await runs.follow_up(first.run_id[:8], TURBINES, settings=Settings(depth="quick"))
        await runs.delete(first.run_id)
        answer = await runs.run(run_id)
        await runs.export(run_id, "answer.zip")

    assert "42 wind turbines" in answer.result.report
    assert {claim.verdict for claim in answer.result.claims} <= {"quoted", "supported"}
    assert (answer.settings.max_iter, answer.settings.depth) == (20, "quick")
    assert (answer.follows, world.web.requests) == (first.run_id, [])
    assert read_bundle(Path("answer.zip")).texts.keys() == {s.id for s in answer.result.sources}


async def test_memory_cites_the_original_until_its_run_is_deleted(world, either_database):
    first = await new_run(QUESTION)
    world.model.reply, world.web.requests = Analyst(plan([task("Veldra wind turbines")])), []

    remembered = await new_run(TURBINES, FROM_MEMORY)
    assert "42 wind turbines" in remembered.result.report
    source = remembered.result.sources[0]
    assert (source.url, source.read_on) == (f"{world.web.url}/veldra", date.today())

    async with Runs() as runs:
        await runs.delete(first.run_id)
    forgotten = await new_run(TURBINES, FROM_MEMORY)
    assert (forgotten.status, forgotten.result.stop_reason) == ("failed", "no_evidence")
    assert world.web.requests == []


async def test_delete_leaves_no_trace(world, either_database):
    world.model.reply = faulty(world.model.reply, no_credit, lambda call: "Evalu" in call.schema)
    async with InProcess(1) as runs:
        uploads = {"secret.txt": b"Veldra wind earns 9 million from the Zanzibar deal."}
        first = await runs.create(QUESTION, uploads=uploads)
        assert "Zanzibar" in (await runs.run(first)).result.report
        second = await runs.run(await runs.create(TURBINES, settings=FROM_MEMORY))
        assert {"checkpoints", "research_memory", "research_uploaded_files"} <= await tables_in_use(
            runs.store
        )

        await runs.delete(first)
        await runs.delete(second.run_id)
        assert await tables_in_use(runs.store) == set()
    assert b"Zanzibar" not in stored_bytes()
