"""A made-up web about island power, and the scripted services that research it."""

from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from tests.servers.analyst import Analyst, plan, task
from tests.servers.model import ModelServer
from tests.servers.web import Page, WebServer

QUESTION = "How do the islands of Veldra, Norvik and Askoy generate their electricity?"
FACTS = {
    "/veldra": ["Veldra has 42 wind turbines.", "The Veldra wind farm opened in 2019."],
    "/norvik": ["Norvik draws 63% of its power from tides.", "The Norvik barrage is 850 m long."],
    "/askoy": ["Askoy covers 17 hectares with solar panels.", "Askoy gets 1,900 hours of sun."],
    "/cable": ["The undersea cable carries 120 megawatts.", "The cable was laid in 2022."],
    "/tariff": ["The household tariff is 31 cents per kilowatt-hour."],
}
TITLES = {
    "/veldra": "Wind on Veldra",
    "/norvik": "Tides at Norvik",
    "/askoy": "Solar on Askoy",
    "/cable": "The undersea cable",
    "/tariff": "Household tariff",
}
_FILLER = (
    "This page on “{title}” is kept by the regional utility, which revises it whenever its"
    " engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon."
)
PAGES = {
    path: Page(
        TITLES[path],
        f"{' '.join(facts)} {_FILLER.format(title=TITLES[path])}",
        author="Regional Utility",
        published=date(2025, 3, 14),
    )
    for path, facts in FACTS.items()
}
ISLANDS = [task("Veldra wind"), task("Norvik tides"), task("Askoy solar")]
TWO_PHASES = plan(ISLANDS, [task("Undersea cable")])
TARIFF_PLAN = plan([task("Household tariff")])
NEEDS_TARIFF = {"31 cents": "What is the household tariff?"}


@dataclass
class Services:
    model: ModelServer
    web: WebServer

    @property
    def variables(self):
        return self.model.variables | self.web.variables

    def calls(self, *schemas):
        return [call for call in self.model.calls if call.schema in schemas]

    @property
    def planned_queries(self):
        """The searches after the one that the planner is shown."""
        return self.web.queries[1:]

    @property
    def reviews(self):
        return self.calls("Findings", "FindingsAndActions")


@contextmanager
def services(analyst=None, pages=PAGES, *, model_delay=0, **web_options):
    """By default the model plans `TWO_PHASES` and is satisfied with what they find."""
    with (
        ModelServer(analyst or Analyst(TWO_PHASES), delay=model_delay) as model,
        WebServer(pages, **web_options) as web,
    ):
        yield Services(model, web)
