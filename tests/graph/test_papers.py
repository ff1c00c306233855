"""A paper's way from a search to the report."""

import threading

from formats.bibtex import to_bibtex
from formats.html import to_html
from formats.labels import every_label
from sources.web import loading
from tests.graph.running import research
from tests.servers.analyst import Analyst, elements, plan, task
from tests.servers.papers import (
    ARXIV_API,
    ARXIV_PDF,
    FINDING,
    OPEN_PDF,
    PDF,
    Sites,
    arxiv_feed,
    openalex,
    work,
)

PLAN = plan([task("natural period of tides in bays", source="papers")])


async def test_a_retracted_paper_is_marked_for_every_role_and_the_reader(serve, monkeypatch):
    services = serve(Analyst(PLAN))
    with Sites(openalex(work(is_retracted=True)) | {OPEN_PDF: PDF}).take_over(monkeypatch):
        result = await research("Why are tides high?", search="openalex")
    shown = [about for call in services.model.calls for about, _ in elements(call, "passage")]
    assert len(shown) > 2
    assert all("RETRACTED" in about["warning"] for about in shown)
    assert "13.3 hours" in result["final_report"]
    assert "⚠ retracted" in result["final_report"].partition("## Sources")[0]
    details = "⚠ retracted, Ada Lovelace, Jan van Dam, 2024-03-05, Ocean Letters 12(3): 45-67, doi:"
    assert details in to_html(result["document"])
    assert len(every_label("retracted")) == len(every_label("teaser"))
    entry = to_bibtex(result["document"])
    assert entry.startswith("@article{")
    for line in (
        "author = {Ada Lovelace and Jan van Dam}",
        "year = {2024}",
        "journal = {Ocean Letters}",
        "pages = {45--67}",
        "doi = {10.5555/tides_7}",
        "note = {RETRACTED}",
    ):
        assert line in entry


async def test_an_abstract_is_labelled(serve, monkeypatch):
    services = serve(Analyst(PLAN))
    with Sites(openalex(work(None))).take_over(monkeypatch):
        result = await research("Why are tides high?", search="openalex")
    assert 'known_by="its abstract"' in services.calls("FindingsAndActions")[0].user
    assert "abstract only" in result["final_report"]


async def test_a_late_paper_reaches_the_workers_next_step(serve, monkeypatch):
    def hold_the_worker(call):
        if call.schema == "FindingsAndActions":
            released.set()
            arrived.wait(60)

    async def read(self, hit, live=False):
        document = await original(self, hit, live)
        if document.source.url == ARXIV_PDF:
            arrived.set()
        return document

    released, arrived, original = threading.Event(), threading.Event(), loading.ResultLoader._read
    monkeypatch.setattr(loading, "GRACE_SECONDS", 0.05)
    monkeypatch.setattr(loading.ResultLoader, "_read", read)
    monkeypatch.setattr("agents.planner.first_results", no_results)
    services = serve(Analyst(PLAN, override=hold_the_worker))
    pages = {ARXIV_API: arxiv_feed("2403.00001v1", "2403.01234v2")}
    pages[ARXIV_PDF] = lambda request: released.wait(60) and PDF
    with Sites(pages).take_over(monkeypatch):
        result = await research("Why are tides high?", search="arxiv")
    first, second = services.calls("FindingsAndActions")
    assert (FINDING in first.user, FINDING in second.user) == (False, True)
    assert "slower" not in result["final_report"]


async def no_results(library, question):
    """Spares the test arXiv's three seconds between searches."""
    return []
