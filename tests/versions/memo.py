"""A small report with a summary, a table, a conclusion and one claim that fails."""

from dataclasses import replace

from models.settings import Settings
from tests.servers.analyst import Analyst, elements, paragraph
from tests.servers.islands import PAGES, QUESTION, TWO_PHASES

OUTLINE = "## Summary\n## Wind\n## Tides\n## Sun\n## Cable\n"
TURBINES = "Veldra has 42 wind turbines."
OPENED = "The Veldra wind farm opened in 2019."
TIDES = "Norvik draws 63% of its power from tides."
CONCLUSION = "So the tides matter most."
WRONG = "Askoy covers 71 hectares with solar panels."
SUN = "Askoy gets **1,900 hours** of sun."


def _whole_report(call):
    def line(text, found_by=None):
        key = found_by or text
        cited = [each["id"] for each, passage in elements(call, "passage") if key in passage]
        return {"text": text, "passages": cited[:1]}

    rows = [line("Capacity | 120 megawatts", "120 mega"), line("Laid | 2022", "laid in 2022")]
    sections = [
        paragraph([line(TIDES), line(CONCLUSION)]),
        paragraph([line(TURBINES), line(OPENED)]),
        paragraph([line("Of its power, Norvik draws 63% from tides.", TIDES)]),
        [{"kind": "bullets", "lines": [line(WRONG, "17 hectares"), line(SUN, "1,900")]}],
        [{"kind": "table", "columns": ["Undersea cable", "Carries"], "lines": rows}],
    ]
    parts = [{"part": n, "blocks": blocks} for n, blocks in enumerate(sections, 1)]
    return {"title": "Island power", "sections": parts}


async def write_memo(runs, world, **settings):
    def write(call):
        return _whole_report(call) if call.schema == "WholeReport" else None

    world.model.reply = Analyst(TWO_PHASES, override=write)
    chosen = Settings(template=OUTLINE, words=300, **settings)
    record = await runs.run(await runs.create(QUESTION, settings=chosen))
    world.model.calls.clear()
    world.web.requests.clear()
    return record


def change_page(world, path, old, new):
    assert old in PAGES[path].text
    world.web.pages[path] = replace(PAGES[path], text=PAGES[path].text.replace(old, new))


def claim(record, text):
    return next(each for each in record.result.document.sentences if each.text == text)


def texts(record):
    return [each.text for each in record.result.document.sentences]


def standing(record):
    """All that a sentence should keep in a later version. Its sources' numbers may change."""
    return [
        (each.id, each.text, each.verdict, each.acceptance, [c.quote for c in each.citations])
        for each in record.result.document.sentences
    ]


def changes(record):
    return [(each.before, each.after) for each in record.result.document.changes.sentences]
