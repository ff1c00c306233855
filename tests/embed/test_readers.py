"""Readers of the user's own."""

from pathlib import Path

import pytest

from research_graph import Runs, Settings, SettingsError, create_research_graph
from tests.documents.samples import pdf

QUESTION = {"query": "How deep is the Orra harbour?"}


class Paged:
    extensions = ("PDF",)

    def read(self, data, name):
        if name == "torn.pdf":
            raise ValueError("no such layout")
        return ["# Pilot book", "| Harbour | Deep |\n|---|---|\n| Orra | 14 m |"]


@pytest.fixture
def settings():
    Path("books").mkdir()
    for name in ("pilot.pdf", "torn.pdf"):
        Path("books", name).write_bytes(pdf([f"The Orra harbour is 9 m deep, says {name}."]))
    return Settings(model="none", docs=["books"])


async def test_a_reader_replaces_ours_and_its_failure_costs_one_file(settings):
    result = await create_research_graph(settings, readers=[Paged()]).ainvoke(QUESTION)
    [claim] = result.document.claims
    assert (claim.cells, claim.citations[0].page) == (["Orra", "14 m"], 2)
    assert "Paged failed: no such layout" in result.final_report


async def test_stored_runs_with_other_readers_do_not_share_passages(settings):
    for readers, depth in (([], "9 m"), ([Paged()], "14 m"), ([], "9 m")):
        async with Runs(readers=readers) as runs:
            record = await runs.run(await runs.create(QUESTION["query"], settings=settings))
        assert depth in record.result.claims[0].text


@pytest.mark.parametrize(
    "reader", [Paged, "docling", type("R", (Paged,), {"extensions": ".pdf"})()]
)
def test_what_is_no_reader_is_refused(reader):
    with pytest.raises(SettingsError, match="extensions"):
        create_research_graph(readers=[reader])
