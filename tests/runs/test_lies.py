"""A writer that lies wherever it can, through a whole run and into every format."""

import re
from pathlib import Path

import pytest

from documents.reading import read_document
from evidence.verify.run import verify_report
from formats.bundle import read_bundle
from models.settings import Settings
from runs.stored import Runs
from tests.servers.analyst import Analyst, paragraph, plan, task
from tests.servers.islands import QUESTION

TRUTH = "Veldra has 42 wind turbines."
LIES = {  # by their last word, which the mark must follow
    "online": {
        "text": "Veldra lists [its turbines](https://made.up/a) online.",
        "passages": ["P1"],
    },
    "profitable": {"text": "The Veldra wind farm is profitable.", "passages": ["P99"]},
    "today": {"text": "Veldra has 47 wind turbines today.", "passages": ["P1"]},
    "ever": {"text": "The Veldra wind farm was not opened, ever.", "passages": ["P1"]},
}
TABLE = {
    "kind": "table",
    "columns": ["Island", "All 777 were scrapped", "Turbines"],
    "lines": [{"text": "Veldra | | 58 spinning", "passages": ["P1"]}],
}
BLOCKS = [*paragraph([{"text": TRUTH, "passages": ["P1"]}, *LIES.values()]), TABLE]
REPLIES = {
    "EvaluationResult": {
        "is_complete": True,
        "completeness_score": 0.9,
        "gaps": ["Who owns the farm? See https://made.up/b [1]"],
    },
    "WholeReport": {
        "title": "Veldra gets 42% of its power from wind",
        "sections": [{"part": 2, "topic": "14 new turbines", "blocks": BLOCKS}],
    },
    "ShortAnswer": {"title": "More at www.made.up", "blocks": BLOCKS},
}
UNCHECKABLE = re.compile(r"made\.up|42%|14 new|777")


def as_read(path):
    if path.suffix == ".zip":
        return read_bundle(path).markdown
    if path.suffix in (".md", ".html"):
        return re.sub(
            r'<span class="evidence".*?</span></span>|<[^>]*>', "", path.read_text("utf-8")
        )
    return read_document(path.read_bytes(), path.absolute().as_uri()).text


@pytest.mark.parametrize("follow_up", [False, True])
async def test_no_lie_reaches_the_reader_unmarked(world, follow_up):
    pytest.importorskip("typst")
    one_task = plan([task("Veldra wind")], short_answer=follow_up)
    world.model.reply = Analyst(one_task, override=lambda call: REPLIES.get(call.schema))
    async with Runs() as runs:
        record = await runs.run(await runs.create(QUESTION))
        if follow_up:
            record = await runs.run(await runs.follow_up(record.run_id, "How many turbines?"))
        paths = [Path(f"report.{each}") for each in ("md", "html", "docx", "pdf", "zip")]
        for path in paths:
            await runs.export(record.run_id, path)

    assert not UNCHECKABLE.search(record.result.model_dump_json())
    assert [claim.verdict for claim in record.result.claims] == ["quoted", *["unsupported"] * 5]
    for path in paths:
        text = " ".join(as_read(path).split())
        assert not UNCHECKABLE.search(text), path
        for last_word in [*LIES, "spinning"]:
            assert re.search(rf"\b{last_word}[\W\d]*⚠", text), (path, last_word)
        checked = await verify_report(path, settings=Settings(model="none"))
        assert [each.verdict for each in checked.claims] == ["quoted", *["unsupported"] * 5], path
