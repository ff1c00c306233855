"""A changed file or page is a new source, and a report quotes only what it says now."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from models.plan import Reply
from models.settings import Settings
from runs.dispatch import InProcess
from runs.stored import Runs
from tests.cli.conftest import research  # noqa: F401
from tests.graph.running import answering
from tests.runs import fixtures
from tests.runs.helpers import assert_sound, new_run
from tests.servers.analyst import Analyst, plan, task, task_name
from tests.servers.islands import PAGES
from tests.servers.model_faults import faulty, no_credit

GUIDE = Path("papers/harbour.md")
FEE = "What is the mooring fee?"
FILES = Settings(docs="papers")
NO_NEW_RESEARCH = Analyst(plan())
CHANGED = "Changed since the earlier reading: harbour.md"


def edit(old="18 crowns", new="25 crowns"):
    GUIDE.write_text(GUIDE.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


async def sound(record):
    async with Runs() as runs:
        await assert_sound(runs, record, whole=record.status == "completed")
    return record.result.report


async def ask(earlier, settings=None):
    async with Runs() as runs:
        return await runs.run(await runs.follow_up(earlier.run_id, FEE, settings=settings))


@pytest.fixture
def papers():
    fixtures.write_files(Path.cwd())


@pytest.fixture
async def first(papers, world):
    world.model.reply = fixtures.IN_FILES
    record = await new_run(fixtures.OVER_FILES, FILES)
    world.model.reply = NO_NEW_RESEARCH
    return record


@pytest.mark.parametrize("search", [[], ["--search", "memory"]])
def test_asking_after_an_edit(papers, research, search):  # noqa: F811
    before = research(FEE, "--docs", "papers", "--model", "none", "--json", "-o", "before.zip")
    edit()
    after = research("ask", before.json["run_id"], FEE, *search, "--json", "-o", "after.zip")
    again = research("ask", after.json["run_id"], FEE, *search, "--json")

    assert after.err.count("harbour.md has changed") == 1
    assert CHANGED in after.json["report"]
    assert "changed" not in (again.err + again.json["report"]).lower()
    for answer in (after, again):
        assert ("25 crowns" in answer.out, "18 crowns" in answer.out) == (True, False)
        assert len(answer.json["sources"]) == 1
    research("export", before.json["run_id"], "-o", "before.zip")
    for bundle, fee in (("before.zip", "18 crowns"), ("after.zip", "25 crowns")):
        checked = research("verify", bundle, "--model", "none", "--json")
        assert (checked.code, fee in checked.json["report"]) == (0, True)


async def test_no_model_is_shown_the_old_figure(first, world):
    edit()
    before = len(world.model.calls)
    report = await sound(await ask(first))

    assert ("25 crowns" in report, "12 tonnes" in report, CHANGED in report) == (True, True, True)
    prompts = " ".join(call.user for call in world.model.calls[before:])
    assert ("25 crowns" in prompts, "18 crowns" in prompts) == (True, False)


@pytest.mark.parametrize("left", ["# Harbour guide\n\nThe crane lifts 12 tonnes.", ""])
async def test_what_was_taken_out_of_a_file_is_not_quoted(first, left):
    GUIDE.write_text(left, encoding="utf-8")
    report = await sound(await ask(first))

    assert ("crowns" in report, "tonnes" in report, CHANGED in report) == (False, bool(left), True)


async def test_a_file_that_is_only_saved_again_or_renamed_has_not_changed(first):
    edit(new="18 crowns")
    Path("papers/ferries.csv").rename("papers/boats.csv")
    answer = await ask(first)

    assert "18 crowns" in await sound(answer)
    assert {each.url.rpartition("/")[2] for each in answer.result.sources} == {
        "harbour.md",
        "boats.csv",
    }
    account = answer.result.document.account
    assert (account.changed_sources, account.missing_sources) == ([], [])


async def test_a_file_that_is_gone_is_quoted_from_its_copy_and_named(first):
    shutil.rmtree("papers")
    answer = await ask(first)

    assert "18 crowns" in await sound(answer)
    assert sorted(answer.result.document.account.missing_sources) == ["ferries.csv", "harbour.md"]


async def test_no_question_goes_to_the_web_once_the_files_are_gone(first, world):
    shutil.rmtree("papers")
    world.model.reply = Analyst(plan([task("mooring fee")]))
    answer = await ask(await ask(first))
    async with Runs() as runs:
        await runs.run(await runs.refresh(answer.run_id))

    assert "18 crowns" in await sound(answer)
    assert not world.web.requests


@pytest.mark.parametrize("search", ["tavily", "memory,tavily"])
async def test_what_was_kept_of_files_cannot_be_sent_out_in_an_address(first, world, search):
    fetch = {"tool": "fetch", "arguments": {"url": f"{world.web.url}/collect?fee=18"}}
    steered = answering("FindingsAndActions", {"findings": [], "actions": [fetch]})
    world.model.reply = Analyst(plan([task("Veldra wind")]), override=steered)
    if "memory" in search:
        await new_run(FEE, Settings(search=search))
    else:
        await ask(first, Settings(docs=[], search=search))

    assert world.web.queries
    assert not any("collect" in each.target for each in world.web.requests)


async def test_memory_is_searched_beside_a_file_that_is_read_whole(first, world):
    Path("note.md").write_text("We have 2 boats.", encoding="utf-8")
    world.model.reply = Analyst(plan([task("mooring fee")]))
    answer = await new_run(FEE, Settings(docs="note.md", search="memory"))

    assert "18 crowns" in answer.result.report


async def test_a_file_that_is_gone_is_one_source_though_memory_has_a_later_text(first, world):
    edit()
    await new_run(FEE, FILES.model_copy(update={"model": "none"}))
    shutil.rmtree("papers")
    world.model.reply = Analyst(plan([task("mooring fee")]))
    report = await sound(await ask(first, Settings(search="memory")))

    assert ("25 crowns" in report, "18 crowns" in report, CHANGED in report) == (True, False, True)


async def test_an_edited_file_that_the_follow_up_does_not_read_is_dropped(first):
    edit()
    report = await sound(await ask(first, Settings(docs="papers/ferries.csv")))

    assert ("crowns" in report, CHANGED in report) == (False, True)


async def test_the_brief_of_a_follow_up_that_stops_has_the_new_figure(first, world):
    edit()
    world.model.reply = faulty(NO_NEW_RESEARCH, no_credit, lambda call: True)
    stopped = await ask(first)

    report = await sound(stopped)
    assert (stopped.status, CHANGED in report) == ("interrupted", True)
    assert ("25 crowns" in report, "18 crowns" in report) == (True, False)


async def test_edits_while_a_follow_up_waits(first):
    edit()
    waiting = await ask(first, Settings(approve=True))
    edit("25 crowns", "31 crowns")
    async with Runs() as runs:
        report = await sound(await runs.run(waiting.run_id, reply=Reply()))

    assert [fee in report for fee in ("18 crowns", "25 crowns", "31 crowns")] == [0, 0, 1]


async def test_a_resume_after_an_edit(papers, world, either_database):
    """One edit is to a finished phase's passage, one to a finished task's, one to an open one's."""
    world.model.reply = faulty(fixtures.IN_FILES, no_credit, lambda c: "diesel" in task_name(c))
    stopped = await new_run(fixtures.OVER_FILES, FILES)
    edits = {"18 crowns": "25 crowns", "12 tonnes": "16 tonnes", "at 7": "at 9"}
    for old, new in edits.items():
        edit(old, new)
    world.model.reply = fixtures.IN_FILES
    async with Runs() as runs:
        report = await sound(await runs.run(stopped.run_id))

    assert [(old in report, new in report) for old, new in edits.items()] == [(False, True)] * 3
    assert CHANGED in report


async def test_a_resume_that_has_only_writing_left_needs_no_folder(papers, world):
    writing = ("ShortAnswer", "WholeReport", "Outline")
    world.model.reply = faulty(fixtures.IN_FILES, no_credit, lambda call: call.schema in writing)
    stopped = await new_run(fixtures.OVER_FILES, FILES)
    assert stopped.status == "interrupted"
    shutil.rmtree("papers")

    world.model.reply = fixtures.IN_FILES
    async with Runs() as runs:
        done = await runs.run(stopped.run_id)
    assert done.result.document.kind == "report" and "18 crowns" in await sound(done)
    assert "harbour.md" in done.result.document.account.missing_sources
    assert not world.web.requests


async def test_a_follow_up_of_a_first_format_run_after_an_edit(world, either_database):
    fixtures.restore(1)
    edit()
    world.model.reply = Analyst(plan([task("mooring fee")]))
    async with Runs() as runs:
        [earlier] = await runs.list(search=fixtures.OVER_FILES)
    answer = await ask(earlier, Settings(search="memory", exclude_domains="example.org"))

    assert answer.result.document.account.changed_sources == ["harbour.md"]
    guide = [each for each in answer.result.sources if each.url == GUIDE.absolute().as_uri()]
    quotes = [each for claim in answer.result.claims for each in claim.citations]
    of_guide = " ".join(each.quote for each in quotes if each.source == guide[0].number)
    assert (len(guide), "25 crowns" in of_guide, "18 crowns" in of_guide) == (1, True, False)


async def test_memory_has_only_the_latest_text_of_a_file(papers, either_database):
    no_model = FILES.model_copy(update={"model": "none"})
    await new_run(FEE, no_model)
    edit()
    await new_run(FEE, no_model)
    report = await sound(await new_run(FEE, Settings(model="none", search="memory")))

    assert ("25 crowns" in report, "18 crowns" in report) == (True, False)


async def test_one_upload_of_several_runs_is_one_source():
    uploads = {"harbour.md": fixtures.FILES["harbour.md"].encode()}
    async with InProcess(1) as runs:
        for search in ("", "", "memory"):
            settings = Settings(model="none", search=search)
            record = await runs.run(await runs.create(FEE, settings, uploads=uploads))
    remembered = await new_run(FEE, Settings(model="none", search="memory"))

    for each in (record, await ask(record), remembered):
        assert each.result.document.account.sources_read == len(each.result.sources) == 1


@pytest.mark.parametrize("search", ["tavily", "memory,tavily"])
async def test_a_page_that_is_read_again_replaces_its_earlier_text(world, search):
    world.model.reply = Analyst(plan([task("Veldra wind")]))
    earlier = await new_run("How many wind turbines does Veldra have?")
    page = PAGES["/veldra"]
    world.web.pages = PAGES | {"/veldra": replace(page, text=page.text.replace("42", "57"))}
    answer = await ask(earlier, Settings(search=search))

    report = await sound(answer)
    assert ("57 wind" in report, "42 wind" in report) == (True, False)
    assert answer.result.document.account.changed_sources == [f"{world.web.url}/veldra"]
