"""Whatever a release stored opens whole, in both databases."""

import asyncio
import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from evidence.verify.run import verify_report
from formats.export import EXTENSIONS
from models.plan import Reply
from models.settings import Settings
from runs.stored import Runs, store_of
from store.schema import FORMAT_VERSION
from tests.cli.conftest import research  # noqa: F401
from tests.runs import fixtures
from tests.runs.helpers import assert_sound
from tests.servers.analyst import Analyst, plan, task, task_name
from tests.servers.forked import Forked

VERSIONS = range(1, FORMAT_VERSION + 1)


@pytest.fixture(params=VERSIONS, ids="format-{}".format)
def restored(request, either_database, world):
    fixtures.restore(request.param)


@pytest.fixture
async def runs(restored):
    async with Runs() as runs:
        yield runs


async def id_of(runs, question):
    [run] = [each for each in await runs.list() if each.query == question]
    return run.run_id


async def test_each_run_is_listed_with_its_events_report_and_sources(runs):
    since_format_2 = (fixtures.REVISED, "Verification")  # which have tests of their own
    listed = [run for run in await runs.list() if not run.query.startswith(since_format_2)]
    statuses = {run.query: run.status for run in listed}
    assert sorted(statuses.values()) == ["completed"] * 5 + ["interrupted"] * 3 + ["waiting"]

    for question in statuses.keys() - {fixtures.WAITING}:
        record = await runs.get(await id_of(runs, question))
        events = await store_of(runs).events(record.run_id)
        assert [number for number, _ in events] == list(range(1, len(events) + 1))
        assert (events[0][1].query, bool(record.result.claims)) == (question, True)
        await assert_sound(runs, record, whole=record.status == "completed")


@pytest.mark.parametrize("restored", VERSIONS[1:], indirect=True)
async def test_versions_and_an_acceptance_are_kept(runs):
    second, first = await runs.list(search=fixtures.REVISED)
    third = await runs.run(await runs.refresh(second.run_id))

    assert (first.next_versions, second.previous_version) == ([second.run_id], first.run_id)
    [change] = (await runs.get(second.run_id)).result.document.changes.sentences
    assert change.after == fixtures.OWN_CLAIM
    assert (third.version, third.result.claims[-1].acceptance.by) == (3, "Ann")


async def test_a_report_is_saved_in_each_format(runs):
    run_id = await id_of(runs, fixtures.OVER_FILES)
    for extension in EXTENSIONS:
        await runs.export(run_id, f"report{extension}")

    for extension in (".md", ".html", ".json"):
        assert "18 crowns" in Path(f"report{extension}").read_text(encoding="utf-8")
    assert "Harbour guide" in Path("report.bib").read_text(encoding="utf-8")
    for extension in (".pdf", ".docx"):
        checked = await verify_report(f"report{extension}", settings=Settings(model="none"))
        assert "18 crowns" in checked.report


async def test_an_interrupted_run_resumes_without_planning_or_searching_again(runs, world):
    world.model.reply = fixtures.ON_THE_WEB
    done = await runs.run(await id_of(runs, fixtures.INTERRUPTED))

    assert "850 m" in done.result.report
    assert (world.calls("Plan"), world.web.requests) == ([], [])
    await assert_sound(runs, done)


@pytest.mark.parametrize(
    "question", [fixtures.OVER_FILES_INTERRUPTED, fixtures.OVER_UPLOADS_INTERRUPTED]
)
async def test_an_interrupted_run_over_files_resumes(runs, world, question):
    world.model.reply = fixtures.IN_FILES
    done = await runs.run(await id_of(runs, question))

    for fact in ("18 crowns", "140", "12 tonnes", "opens at 7"):
        assert fact in done.result.report
    assert {task_name(call) for call in world.reviews} == {"diesel pump"}
    assert "changed" not in done.result.report.lower()
    await assert_sound(runs, done)


async def test_a_waiting_run_takes_its_reply(runs, world):
    world.model.reply = fixtures.ON_THE_WEB
    waiting = await runs.get(await id_of(runs, fixtures.WAITING))
    assert [each.name for each in waiting.pause.plan.tasks] == ["Veldra wind", "Norvik tides"]

    done = await runs.run(waiting.run_id, reply=Reply())
    assert "42 wind turbines" in done.result.report
    assert world.calls("Plan") == []


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        (fixtures.COMPLETED, "850 m"),
        (fixtures.FOLLOW_UP, "18 crowns"),
        (fixtures.OVER_UPLOADS, "18 crowns"),
    ],
)
async def test_a_run_can_be_followed_up(runs, world, question, fact):
    world.model.reply = Analyst(plan([task("mooring fee, barrage", needs_web_search=False)]))
    earlier = await id_of(runs, question)
    answer = await runs.run(await runs.follow_up(earlier, "And the fee, or the barrage?"))

    assert fact in answer.result.report
    assert "changed" not in answer.result.report.lower()
    await assert_sound(runs, answer)


async def test_memory_holds_the_sources(runs):
    settings = Settings(model="none", search="memory")
    done = await runs.run(await runs.create("How long is the Norvik barrage?", settings=settings))

    assert "850 m" in done.result.report
    await assert_sound(runs, done)


def test_a_batch_goes_on_without_redoing_rows(restored, world, research, request):  # noqa: F811
    world.model.reply = Analyst()
    with ExitStack() as stack:
        if request.node.callspec.params["either_database"] == "postgres":
            stack.enter_context(Forked("worker"))
        assert research(*fixtures.BATCH).code == 0

    rows = [json.loads(line) for line in Path("rows.jsonl").read_text("utf-8").splitlines()]
    assert [row["status"] for row in rows] == ["completed", "completed"]
    assert ("42 wind" in rows[0]["answer"], "850 m" in rows[1]["answer"]) == (True, True)
    assert {task_name(call) for call in world.reviews} == {"Norvik barrage"}
    assert (world.calls("Plan"), world.web.requests) == ([], [])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_bundle_passes_verify(version):
    bundle = fixtures.STORES / f"format-{version}-bundle.zip"
    checked = asyncio.run(verify_report(bundle, settings=Settings(model="none")))

    assert (checked.status, checked.errors) == ("completed", [])
    assert {claim.verdict for claim in checked.claims} == {"quoted"}
