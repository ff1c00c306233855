"""One contract for runs in the background, in this process and through the queue."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from models.events import Paused
from models.plan import Reply
from models.settings import Settings
from runs.cancelling import cancel_and_wait
from runs.dispatcher_choice import open_dispatcher
from tests.runs.helpers import Gate, repeated, until
from tests.servers.islands import QUESTION


@pytest.fixture
async def runs(world, either_database):
    """Carries out one run at a time."""
    async with open_dispatcher(1) as runs, AsyncExitStack() as stack:
        if runs._database_url:
            from runs.worker import work

            stack.push_async_callback(cancel_and_wait, asyncio.create_task(work(1, print)))
        yield runs


async def test_events_can_be_followed_and_picked_up_again(runs):
    uploads = {"../notes.md": b"Veldra wind gives 77 gigawatt-hours a year."}
    run_id = await runs.create(QUESTION, uploads=uploads)
    await runs.start(run_id)
    await runs.start(run_id)
    events = [each async for each in runs.follow(run_id)]

    assert [number for number, _ in events] == list(range(1, len(events) + 1))
    assert [event.type for _, event in events].count("run_started") == 1
    assert [each async for each in runs.follow(run_id, after=5)] == events[5:]
    [source] = (await runs.wait(run_id)).result.sources
    assert source.url.endswith("/notes.md")
    assert "77 gigawatt" in (await runs.store.documents(run_id, [source.id]))[source.id].text


async def test_runs_take_turns_and_can_be_stopped_from_elsewhere(runs, world):
    gate = Gate(world.model)
    first, second = [await runs.create(f"{QUESTION} ({n})") for n in (1, 2)]
    await runs.start(first)
    await runs.start(second)
    await until(lambda: len(gate.reached) == 3)

    assert await runs.is_active(second)
    assert (await runs.stop(second)).status == "created"
    async with open_dispatcher(1) as elsewhere:
        assert (await elsewhere.stop(first)).status == "interrupted"

    await until(lambda: _at_rest(runs, first))
    gate.open()
    await runs.start(first)
    assert (await runs.wait(first)).status == "completed"
    assert (await runs.wait(second)).status == "created"
    assert repeated(world.web.requests) == []


async def test_a_reply_given_at_once_is_not_lost(runs):
    run_id = await runs.create(QUESTION, settings=Settings(approve=True))
    await runs.start(run_id)
    async for _, event in runs.follow(run_id):
        if isinstance(event, Paused):
            await runs.start(run_id, Reply())

    assert (await runs.wait(run_id)).status == "completed"


async def test_a_refusal_is_kept_with_the_run_and_spares_the_next(runs):
    refused = await runs.create(QUESTION, settings=Settings(search="exa"))
    sound = await runs.create(QUESTION)
    await runs.start(refused)
    await runs.start(sound)

    record = await runs.wait(refused)
    assert (record.status, record.result.status) == ("interrupted", "failed")
    assert "EXA" in record.result.errors[0]
    assert (await runs.wait(sound)).status == "completed"


async def _at_rest(runs, run_id):
    return not await runs.is_active(run_id)
