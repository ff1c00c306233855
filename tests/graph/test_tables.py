"""A query's way from the plan to the report, its bundle and a follow-up."""

import json
import zipfile
from pathlib import Path

import pytest

from evidence.verify.run import verify_report
from formats.bibtex import to_bibtex
from formats.html import to_html
from models.settings import Settings
from runs.stored import Runs
from tests.graph.running import research
from tests.servers.analyst import Analyst, elements, paragraph, plan

SALES = """Region;Amount
North;"1.200,50 €"
South;300,00 €
North;(100,25 €)
South;pending
Total;1.400,25 €
"""
SQL = 'SELECT Region, SUM("Amount") AS Sales FROM sales GROUP BY Region'
QUESTION = "What are total sales by region?"


@pytest.fixture(autouse=True)
def sales():
    Path("sales.csv").write_text(SALES, "utf-8")


class Accountant(Analyst):
    """It plans a query, corrects it if it fails, and states the result's rows."""

    def __init__(self, *sql):
        super().__init__(plan([{"name": "Sales by region", "sql": sql}]) if sql else plan())

    def facts(self, call):
        return [
            {"text": f"Sales in the {line.replace(' | ', ' were €')}.", "passages": [about["id"]]}
            for about, text in elements(call, "passage")
            if "#query" in about["source"]
            for line in text.partition("Region | Sales\n")[2].splitlines()
        ]

    def answer_FindingsAndActions(self, call):
        retry = [{"tool": "query_tables", "arguments": {"sql": SQL}}]
        return self.answer_Findings(call) | {"actions": retry * ("no such column" in call.user)}

    def answer_ShortAnswer(self, call):
        lines = self.facts(call) or [{"text": "There is a table.", "passages": ["P1"]}]
        return {"title": "Sales", "blocks": paragraph(lines)}


@pytest.mark.parametrize("depth", ["quick", "standard"])
@pytest.mark.parametrize("planned", [SQL, SQL.replace("Amount", "Amont")])
async def test_total_sales_by_region(serve, depth, planned):
    services = serve(Accountant(planned))
    result = await research(QUESTION, docs="sales.csv", depth=depth)
    assert '"Amount" number €' in services.calls("Plan")[0].user
    report = result["document"]
    assert [(claim.text, claim.verdict) for claim in report.claims] == [
        ("Sales in the North were €1100.25.", "supported"),
        ("Sales in the South were €300.", "supported"),
    ]
    for shown in ("sales.csv", f"`{SQL}`", "left out (1: “Total”)", "“pending”"):
        assert shown in result["final_report"]
    assert all("GROUP BY Region" in write(report) for write in (to_html, to_bibtex))
    assert "Amont" not in result["final_report"]


async def test_nothing_is_said_of_tables_where_there_are_none(serve):
    services = serve(Analyst())
    Path("notes.md").write_text("Sales were 300 in the south.", "utf-8")
    await research(QUESTION, docs="notes.md")
    assert "sql" not in json.dumps([each.json for each in services.model.requests]).lower()


@pytest.mark.parametrize("is_edited", [False, True])
async def test_a_result_is_kept_until_its_file_changes(serve, is_edited):
    services = serve(Accountant(SQL))
    async with Runs() as runs:
        first = await runs.run(await runs.create(QUESTION, settings=Settings(docs="sales.csv")))
        if is_edited:
            Path("sales.csv").write_text(SALES.replace("1.200", "1.900"), "utf-8")
        services.model.reply = Accountant(*[SQL] * is_edited)
        second = await runs.run(await runs.follow_up(first.run_id, "And in the north?"))
        for name in ("first.zip", "first.docx", "first.md"):
            await runs.export(first.run_id, name)
    report = second.result.report
    assert ("1800.25" in report, "1100.25" in report) == (is_edited, not is_edited)
    assert second.result.document.account.changed_sources == ["sales.csv"] * is_edited
    checked = await verify_report("first.zip")
    assert (checked.status, [each.verdict for each in checked.claims]) == (
        "completed",
        ["supported"] * 2,
    )
    alone = await verify_report("first.md", settings=Settings(docs="sales.csv"))
    assert [(each.verdict, "bundle" in each.reason) for each in alone.claims] == [
        ("unverifiable", True)
    ] * 2
    with zipfile.ZipFile("first.docx") as word:
        assert b"GROUP BY Region" in word.read("word/document.xml")
