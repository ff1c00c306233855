"""A refresh says what no longer stands, and never takes a source that is down for a change."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.refresh import measure
from documents.reading import document_from_text
from evidence.comparison import TextComparison
from evidence.references import cite
from evidence.verify.run import verify_report
from models.settings import Settings
from runs.stored import Runs
from tests.runs import fixtures
from tests.runs.helpers import assert_sound
from tests.servers.analyst import elements, paragraph, plan, task
from tests.servers.editor import Editor, edit
from tests.servers.islands import QUESTION, TWO_PHASES
from tests.servers.loopback import Response
from tests.servers.web import Page
from tests.versions.memo import OPENED, TURBINES, change_page, changes, claim, standing, texts

FEE = "The mooring fee is 18.5 crowns a night. It is paid on arrival."
TABLE = "| Berth | Fee |\n|---|---|\n| North | (12) |\n| South | 14 |"
MAINTENANCE = Page(
    "Back soon",
    "Our team is upgrading everything tonight, so kindly drop by again tomorrow morning. " * 3,
)


@pytest.mark.parametrize(
    ("old", "new", "stands"),
    [
        (FEE, FEE.replace(" ", "\n", 3), True),
        (FEE, FEE.replace(". It", ".\n\nIt").replace("mooring", "**mooring**"), True),
        (FEE, f"Gulls nest here.\n\n{FEE}\n\nFuel is sold too.", True),
        (FEE, FEE.replace("18.5", "185"), False),
        (FEE, FEE.replace("18.5", "-18.5"), False),
        (FEE, FEE.replace("is paid", "is not paid"), False),
        (FEE, f"{FEE} This ended in May.", False),
        (FEE, f"It is untrue that {FEE}", False),
        (f"# North\n\n{FEE}\n\n# South\n\n{FEE}", f"# North\n\nFree.\n\n# South\n\n{FEE}", False),
        (TABLE, f"{TABLE}\n| East | 9 |", True),
        (TABLE, TABLE.replace("(12)", "12"), False),
        (TABLE, TABLE.replace("Fee", "Depth"), False),
        ("泊位费为每晚18克朗。到港时支付。", "泊位费为每晚\n18克朗。到港时支付。", True),
    ],
)
def test_whether_a_passage_stands(old, new, stands):
    before, after = (document_from_text(text, "https://a.example/", "Guide") for text in (old, new))
    assert TextComparison(before, after).now(cite(before.passages[0])).stands is stands


async def test_the_seeded_benchmark():
    outcome = await measure(seed=1)
    assert (outcome.cited, outcome.edited) == (100, 20)
    assert outcome.named >= 19 and outcome.others <= 2


def test_a_check_needs_no_key_and_tells_a_change_from_an_outage(research, world, memo, monkeypatch):
    for name in ("OPENAI_API_KEY", "TAVILY_API_KEY"):
        monkeypatch.delenv(name)
    assert research("refresh", memo.run_id, "--check")[:2] == (0, "")

    world.web.pages |= {"/norvik": Response("Down", status=404), "/cable": MAINTENANCE}
    down = research("refresh", memo.run_id, "--check", "--json")
    assert (down.code, down.json["stale"], len(down.json["unread"])) == (1, [], 2)

    change_page(world, "/veldra", "42", "45")
    changed = research("refresh", memo.run_id, "--check")
    assert f"No longer stands ({claim(memo, TURBINES).id}): {TURBINES}" in changed.out
    assert "now:    Veldra has 45" in changed.out and changed.code == 1
    assert (world.model.calls, world.web.queries, len(research("runs", "--json").json)) == (
        [],
        [],
        1,
    )


def test_a_check_calls_files_by_their_names(research):
    folder = Path("my papers/harbour")
    folder.mkdir(parents=True)
    (fees := folder / "mooring fees.md").write_text(f"# Fees\n\n{FEE}\n")
    asked = research("What is the mooring fee?", "--docs", "my papers", "--model", "none", "--json")
    check = ("refresh", asked.json["run_id"], "--check")

    fees.write_text(f"# Fees\n\n{FEE.replace('18.5', '25')}\n")
    assert f"\n  {fees.as_posix()}\n  before: " in research(*check).out
    address = research(*check, "--json").json["stale"][0]["passages"][0]["url"]
    assert address == fees.resolve().as_uri()
    fees.unlink()
    assert research(*check).out.startswith(f"Could not be read: {fees.as_posix()}: ")


async def test_nothing_changed(runs, world, memo):
    world.model.reply = Editor(tasks=[task("Veldra wind")])
    refreshed = await runs.run(await runs.refresh(memo.run_id))

    assert standing(refreshed) == standing(memo)
    assert refreshed.result.report.split("\n\n")[2].endswith("**: nothing")
    assert not world.calls("Judgements", "Section")


async def test_a_refresh_mends_what_changed_and_takes_in_what_is_new(runs, world, memo):
    def repair(case):
        return {"text": case.text.replace("42", "45"), "passages": list(case.passages)}

    now, tariff = (
        TURBINES.replace("42", "45"),
        "The household tariff is 31 cents per kilowatt-hour.",
    )
    change_page(world, "/veldra", "42", "45")
    world.web.pages["/cable"] = Response("Down", status=404)
    addition = edit("rewrite", "Tides", request="Add the tariff")
    world.model.reply = Editor(
        addition, edit("drop", "Sun"), tasks=[task("Household tariff")], repair=repair
    )
    refreshed = await runs.run(await runs.refresh(memo.run_id))

    assert changes(refreshed) == [(TURBINES, now), (OPENED, OPENED), ("", tariff)]
    opening, _, body = refreshed.result.report.partition("## Summary")
    for line in (
        f"**No longer stands**: {TURBINES}",
        f"**Passage before**: {TURBINES}",
        f"**Passage now**: {now}",
        f"**New**: {tariff}",
        f"**Could not be read**: {world.web.url}/cable: HTTP 404",
    ):
        assert line in opening
    assert "42 wind" not in body and "120 megawatts" in body and "Sun" in texts(refreshed)
    for file in ("new.md", "new.html", "new.docx", "new.pdf"):
        await runs.export(refreshed.run_id, file)
        checked = await verify_report(file, settings=Settings(model="none"))
        assert not [each for each in checked.claims if "42 wind" in each.text], file
    assert (await runs.check_sources(refreshed.run_id)).stale == []


async def test_a_cap_on_time_ends_the_wait_for_a_page(runs, world, memo):
    world.web.pages["/cable"] = replace(world.web.pages["/cable"], delay=15)
    settings = Settings(model="none", max_time=5)
    refreshed = await runs.run(await runs.refresh(memo.run_id, settings=settings))

    reasons = {each.subject: each.reason for each in refreshed.result.document.changes.unread}
    assert "--max-time" in reasons[f"{world.web.url}/cable"]
    assert standing(refreshed) == standing(memo)


async def test_a_claim_that_cannot_be_mended_goes(runs, world, memo):
    change_page(world, "/veldra", TURBINES, "")
    world.model.reply = Editor()
    refreshed = await runs.run(await runs.refresh(memo.run_id))
    assert (TURBINES, "") in changes(refreshed) and TURBINES not in texts(refreshed)


async def test_only_a_stale_field_is_filled_in_again(runs, world):
    def fill(call):
        if "Fields:" not in call.user:
            return None
        passages = elements(call, "passage")
        return {
            name: {"value": int(found[1]), "passages": [attributes["id"]]}
            for name, pattern in (
                ("turbines", r"(\d+) wind turbines"),
                ("barrage", r"(\d+) m long"),
            )
            for attributes, text in passages
            if (found := re.search(pattern, text))
        }

    fields = {name: {"type": "integer"} for name in ("turbines", "barrage")}
    settings = Settings(output_schema={"type": "object", "properties": fields})
    world.model.reply = Editor(first_plan=TWO_PHASES, override=fill)
    first = await runs.run(await runs.create(QUESTION, settings=settings))
    change_page(world, "/veldra", "42", "45")
    refreshed = await runs.run(await runs.refresh(first.run_id))

    assert [each.id for each in (await runs.check_sources(first.run_id)).stale] == ["turbines"]
    assert changes(refreshed) == [("turbines: 42", "turbines: 45")]
    assert refreshed.result.fields["barrage"] == first.result.fields["barrage"]


async def test_a_query_is_run_again_on_a_changed_table(runs, world):
    def total(call):
        for attributes, text in elements(call, "passage"):
            if "Result of this query" in text:
                said = f"The total of seats is {text.split()[-1]}."
                return {"text": said, "passages": [attributes["id"]]}
        return None

    def script(call):
        if call.schema.startswith("Findings") and (line := total(call)):
            return {"findings": [{"statement": line["text"], "passages": line["passages"]}]}
        if call.schema == "Repairs":
            return {"repairs": [{"claim": 1} | total(call)]}
        return (
            {"title": "Seats", "blocks": paragraph([total(call)])}
            if call.schema == "ShortAnswer"
            else None
        )

    Path("ferries.csv").write_text(fixtures.FILES["ferries.csv"])
    counting = task("seats", sql=["SELECT sum(seats) AS total_seats FROM ferries"])
    editor = Editor(first_plan=plan([counting]))
    world.model.reply = lambda call: script(call) or editor(call)
    first = await runs.run(
        await runs.create("How many seats?", settings=Settings(docs="ferries.csv"))
    )
    assert (await runs.check_sources(first.run_id)).is_current
    Path("ferries.csv").write_text(fixtures.FILES["ferries.csv"] + "Tern,20\n")
    refreshed = await runs.run(await runs.refresh(first.run_id))

    assert len((await runs.check_sources(first.run_id)).stale) == 1
    assert changes(refreshed) == [("The total of seats is 235.", "The total of seats is 255.")]


async def test_a_brief_of_files_is_refreshed_without_a_model(runs):
    fixtures.write_files(Path.cwd())
    settings = Settings(docs="papers", model="none")
    first = await runs.run(await runs.create("What is the mooring fee?", settings=settings))
    guide = Path("papers/harbour.md")
    guide.write_text(fixtures.FILES["harbour.md"].replace("18 crowns", "25 crowns"))
    Path("papers/winter.md").write_text("# Winter\n\nIn winter the mooring fee is halved.\n")
    refreshed = await runs.run(await runs.refresh(first.run_id))

    fee = "The mooring fee is {} crowns a night."
    assert changes(refreshed)[0] == (fee.format(18), fee.format(25))
    assert ("", "In winter the mooring fee is halved.") in changes(refreshed)
    await assert_sound(runs, refreshed)


async def test_with_its_files_gone_a_report_stays_and_the_web_is_not_asked(runs, world):
    Path("fees.md").write_text(f"# Fees\n\n{FEE}\n")
    settings = Settings(docs="fees.md", model="none")
    first = await runs.run(await runs.create("What is the mooring fee?", settings=settings))
    Path("fees.md").unlink()
    refreshed = await runs.run(await runs.refresh(first.run_id))

    assert standing(refreshed) == standing(first) and world.web.requests == []
    assert [each.subject for each in refreshed.result.document.changes.unread] == ["fees.md"]


async def test_what_the_first_release_stored_gets_ids_and_versions(either_database, world):
    fixtures.restore(1)
    async with Runs() as runs:
        ids = {each.query: each.run_id for each in await runs.list()}
        for question in (fixtures.OVER_FILES, fixtures.OVER_UPLOADS, fixtures.COMPLETED):
            first = await runs.get(ids[question])
            claim_ids = [each.id for each in first.result.claims]
            assert all(claim_ids) and len(set(claim_ids)) == len(claim_ids)
            assert (await runs.check_sources(first.run_id)).stale == []
            same = await runs.run(await runs.revise(first.run_id, markdown=first.result.report))
            assert ([each.id for each in same.result.claims], changes(same)) == (claim_ids, [])

        run_id = ids[fixtures.OVER_FILES]
        world.model.reply = Editor(edit("drop", "Interesting Findings"))
        revised = await runs.run(await runs.revise(run_id, "Drop the last section."))
        assert "Interesting Findings" not in texts(revised)
        guide = Path("papers/harbour.md")
        guide.write_text(fixtures.FILES["harbour.md"].replace("18 crowns", "25 crowns"))
        stale = (await runs.check_sources(run_id)).stale
        world.model.reply = Editor()
        refreshed = await runs.run(await runs.refresh(run_id))

        assert {each.text for each in stale} == {"The mooring fee is 18 crowns a night."}
        assert not any("18 crowns" in text for text in texts(refreshed))
        await assert_sound(runs, refreshed)
