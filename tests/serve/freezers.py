"""A PDF about freezers, and a report on it with a claim of each kind that a reviewer meets."""

from tests.documents.pdf_samples import at, drawn, grid, lines
from tests.serve.calls import at_rest, start
from tests.servers import judge
from tests.servers.analyst import Analyst, elements, paragraph

QUESTION = "Which freezer suits the laboratory, by price, noise and service?"
PARAPHRASE = "Engineers from Cryotherm arrive within 48 hours."
DIFFERENCE = "The Cryotherm costs 1,250 more than the Polaris."
WRONG = "The Polaris runs at 61 decibels."
UNJUDGED = "The Borealis is loud at 58 decibels."
REMARK = "That leaves the choice."
_LABELS = b"/PageLabels << /Nums [0 << /S /r >> 1 << /S /D /St 7 >>] >>"

SURVEY = drawn(
    at(50, 90, "Freezer survey", 18, "B") + lines(130, "The laboratory needs 1 new freezer."),
    at(50, 90, "Price and warranty", 14, "B")
    + grid(560, [50, 200, 320, 440], "Model|Price|Coldest|Warranty", font="B")
    + grid(
        573,
        [50, 200, 320, 440],
        "Polaris 2012|8,400|-25 C|24",
        "Cryotherm|9,650|-28 C|12",
        "Borealis|7,120|-22 C|36",
    ),
    at(50, 90, "Noise and service", 14, "B")
    + lines(120, "The Polaris runs at 52 decibels. The Borealis runs at 58 decibels.")
    + lines(
        680,
        "Service is sold yearly. Polaris answers calls on weekdays. Cryotherm promises that its",
        "engineers will arrive on site in under 48 hours. Spare parts are billed at their cost.",
    ),
    catalog=_LABELS,
)


def _report(call):
    def line(text, found_by=None, **fields):
        cited = [each["id"] for each, said in elements(call, "passage") if found_by in said]
        return {"text": text, "passages": cited[:1]} | fields

    rows = [
        line("Cryotherm | 9,650 | -28 C | 12", "9,650"),
        line("Borealis | 7,120 | -22 C | 36", "7,120"),
    ]
    table = {"kind": "table", "columns": ["Model", "Price", "Coldest", "Warranty"], "lines": rows}
    prices = paragraph([line(DIFFERENCE, "9,650", calculations=["9650 - 8400"])])
    noise = [line(WRONG, "52 dec"), line(UNJUDGED, "58 dec"), line(PARAPHRASE, "48 hours")]
    sections = [[table, *prices], paragraph([*noise, {"text": REMARK, "passages": []}])]
    parts = [{"part": n, "blocks": blocks} for n, blocks in enumerate(sections, 1)]
    return {"title": "Choosing a freezer", "sections": parts}


def _reply(call):
    def verdict(case):
        return None if case.text == UNJUDGED else "supported" if case.passages else "no_fact"

    return _report(call) if call.schema == "WholeReport" else judge.answer(call, verdict)


async def write_report(client, world):
    """The path of the finished run."""
    world.model.reply = Analyst(override=_reply)
    outline = "## Price\n## Noise and service"
    run = await start(client, QUESTION, [("survey.pdf", SURVEY)], outline=outline, words=300)
    assert (await at_rest(client, run))["status"] == "completed"
    return run
