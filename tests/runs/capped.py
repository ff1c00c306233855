"""A run with 8 workers under a cap, and what the servers counted for it."""

import random
from dataclasses import dataclass

from models.errors import SettingsError
from models.result import RunResult
from models.settings import Settings
from tests.runs.helpers import new_run, resume
from tests.servers.analyst import Analyst, paragraph, plan, task
from tests.servers.model_faults import no_credit
from tests.servers.web import Page

USD_PER_INPUT_TOKEN, USD_PER_OUTPUT_TOKEN, USD_PER_SEARCH = 0.4e-6, 1.6e-6, 0.008
ISLANDS = ["Veldra", "Norvik", "Askoy", "Brattli", "Dunmor", "Eskil", "Fjalar", "Grimsey"]
QUESTION = f"How do the islands of {', '.join(ISLANDS)} get their power?"
_PLANTS = ["wind", "tidal", "solar", "diesel"]
_PROSE = (
    "Residents of {island} follow the {plant} station closely, because the ferry, the school and"
    " the fish plant all depend on it, and because repairs in winter must wait for calm weather."
)


def _page(island, plant):
    amounts = random.Random(island + plant).sample(range(11, 999), 2)
    paragraphs = (
        f"The {island} {plant} station {verb} {amount} kilowatts of power. "
        + _PROSE.format(island=island, plant=plant)
        for verb, amount in zip(["makes", "holds back"], amounts, strict=True)
    )
    return Page(f"{island} {plant} station", "\n\n".join(paragraphs))


PAGES = {f"/{island}-{plant}": _page(island, plant) for island in ISLANDS for plant in _PLANTS}


class Paraphraser(Analyst):
    """Its sentences are its own, so the judge has work to do."""

    def __init__(self):
        super().__init__(plan([task(island) for island in ISLANDS]))

    def answer_Section(self, call):
        return {"blocks": paragraph(self._reworded(super().answer_Section(call)["blocks"]))}

    def answer_WholeReport(self, call):
        lines = self._reworded(paragraph(self.facts(call)))
        return {"title": "Power", "sections": [{"part": 2, "blocks": paragraph(lines)}]}

    def _reworded(self, blocks):
        lines = blocks[0]["lines"]
        return [line | {"text": line["text"].replace(" of power", " in all")} for line in lines]


@dataclass
class Outcome:
    result: RunResult | None  # None if the run was refused
    tokens: int
    usd: float


async def run_capped(world, *, credit_for=None, **caps):
    """With `credit_for`, the key runs dry after so many calls, and the run is then resumed."""
    model, web = world.model, world.web
    web.pages, web.raw_content = PAGES, True

    def dry(call):
        return no_credit(call, None) if len(model.calls) > credit_for else None

    model.reply = Paraphraser()
    model.reply.override = None if credit_for is None else dry
    try:
        record = await new_run(QUESTION, Settings(**caps))
        model.reply.override = None
        result = (await resume(record.run_id)).result
    except SettingsError:
        result = None
    usd = model.input_tokens * USD_PER_INPUT_TOKEN + model.output_tokens * USD_PER_OUTPUT_TOKEN
    tokens = model.input_tokens + model.output_tokens
    return Outcome(result, tokens, usd + len(web.queries) * USD_PER_SEARCH)
