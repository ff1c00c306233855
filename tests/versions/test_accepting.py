"""An acceptance is shown in every export, and changes no verdict."""

from pathlib import Path

import pytest

from documents.reading import read_document
from evidence.verify.run import verify_report
from models.errors import SettingsError
from models.settings import Settings
from tests.servers.editor import Editor, edit
from tests.versions.memo import TURBINES, WRONG, change_page, claim

NOTE = "The utility confirmed it by phone. See <b>[4]</b> | https://example.org/call"


@pytest.fixture
async def accepted(runs, memo):
    return await runs.accept(memo.run_id, claim(memo, WRONG).id, note=NOTE, by="Ann Berg")


@pytest.mark.parametrize("extension", [".md", ".html", ".docx", ".pdf"])
async def test_each_export_shows_it_and_verify_still_fails_the_claim(runs, accepted, extension):
    file = Path(f"memo{extension}").absolute()
    await runs.export(accepted.run_id, file)
    text = " ".join(read_document(file.read_bytes(), file.as_uri()).text.split())
    checked = await verify_report(file, settings=Settings(model="none"))

    assert "✓ unsupported, accepted by Ann Berg" in text and "confirmed it by phone" in text
    assert "still open: 0 / 1" in text and "⚠" not in text
    failed = [(each.text, each.reason) for each in checked.claims if each.verdict == "unsupported"]
    assert failed == [(WRONG, "the report itself marks it as failing a check")]


async def test_it_is_recorded_and_can_be_undone(either_database, runs, memo, accepted):
    [shown] = [each for each in accepted.result.claims if each.acceptance]
    assert (shown.verdict, shown.acceptance.by, shown.acceptance.note) == (
        "unsupported",
        "Ann Berg",
        NOTE,
    )
    assert (await runs.accept(memo.run_id, shown.id, undo=True)).result == memo.result


async def test_what_cannot_be_accepted(runs, memo):
    wrong, right = claim(memo, WRONG).id, claim(memo, TURBINES).id
    for claim_id, options, cause in [
        (right, {"note": "Fine."}, "needs no acceptance"),
        ("nothing", {"note": "Fine."}, "has no claim"),
        (wrong, {"note": " "}, "Say why"),
        (wrong, {"note": "x" * 501}, "Say why"),
        (wrong, {"undo": True}, "has not been accepted"),
    ]:
        with pytest.raises(SettingsError, match=cause):
            await runs.accept(memo.run_id, claim_id, by="Ann", **options)


async def test_it_lasts_until_its_sentence_or_its_passage_changes(runs, world, accepted):
    async def has_acceptance(created):
        record = await runs.run(await created)
        return any(each.acceptance for each in record.result.claims)

    run_id, edited = accepted.run_id, accepted.result.report.replace("71 hectares", "72 hectares")
    world.model.reply = Editor(edit("rewrite", "Sun", request="Add nothing"))
    assert await has_acceptance(runs.revise(run_id, "Look at the sun again."))
    assert not await has_acceptance(runs.revise(run_id, markdown=edited))
    world.model.reply = Editor()
    assert await has_acceptance(runs.refresh(run_id))
    change_page(world, "/askoy", "17 hectares", "19 hectares")
    assert not await has_acceptance(runs.refresh(run_id))
    assert (await runs.get(run_id)).result == accepted.result


def test_from_the_command_line(research, memo):
    listed = research("accept", memo.run_id)
    done = research("accept", memo.run_id, listed.out.split()[0], "--note", "Seen.", "--by", "Ann")

    assert WRONG in listed.out and "1 flagged claim, 1 still open." in listed.err
    assert (done.code, "accepted by Ann" in done.out, "0 still open" in done.err) == (0, True, True)
