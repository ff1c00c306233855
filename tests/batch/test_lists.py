"""A schema whose top level is an array of objects."""

import json
from pathlib import Path

from openpyxl import load_workbook
from pydantic import BaseModel

from tests.batch.companies import read_rows
from tests.batch.contracts import COLUMNS, offered, terms, write_contracts
from tests.graph.running import REFUSAL
from tests.graph.running import research as run_graph
from tests.servers import judge
from tests.servers.analyst import Analyst, elements, plan, task

QUESTION = "List all parties that pay a fee."
LIST = [QUESTION, "--docs", "contracts", "--columns", COLUMNS, "--rows"]


class Contract(BaseModel):
    party: str
    fee: int


def lister(*rounds, change=lambda rows: rows, most=99):
    """Each round reads the next of these files. It lists up to `most` contracts at a time."""

    def override(call):
        if call.schema == "Plan":
            unread = [name for name in rounds if f"Read {name}" not in call.user][:1]
            read = {"queries": [], "read_whole": True}
            return plan([task(f"Read {name}", sources=[name]) | read for name in unread])
        if call.schema == "Rows":
            given = call.user.partition("<given>")[2]
            found = [each for each in offered(call) if each[1]["party"] not in given]
            rows = [
                {
                    "item": values["party"],
                    "fields": {k: {"passages": [label], "value": v} for k, v in values.items()},
                }
                for label, values in change(found[:most])
            ]
            return {"rows": rows, "more": len(found) > most}
        return judge.answer(call, lambda case: "unsupported" if "Oak" in case.text else "supported")

    return Analyst(override=override)


def values(rows):
    return [[cell["value"] for cell in row.values()] for row in rows]


def test_research_goes_on_until_a_round_adds_no_row_and_one_wrong_cell_costs_no_other(
    serve, research
):
    def with_mistakes(found):
        wrong = [(at, v | {"fee": 9999} if v["party"] == "Birch" else v) for at, v in found]
        return [*wrong, (found[0][0], found[0][1] | {"party": "Oak"})]

    write_contracts()
    Path("contracts/copy.md").write_text(f"Amended. {terms('ALDER', 1150, 1)}", encoding="utf-8")
    Path("contracts/late.md").write_text(terms("Elm", 700), encoding="utf-8")
    files = ["alder.md", "birch.md", "cedar.md", "copy.md", "late.md"]
    serve(lister(*files, change=with_mistakes))

    result = research(*LIST, "--json", "-o", "rows.xlsx").json

    assert values(result["rows"]) == [
        ["Alder", 1100, "2031-03-01"],
        ["Birch", None, "2031-03-02"],
        ["Cedar", 3300, "2031-03-03"],
    ]
    alder, birch, _ = result["rows"]
    assert "“9999” is not in the cited passages" in birch["fee"]["reason"]
    assert alder["fee"]["reason"] == "Other passages give: 1150"
    assert len(alder["party"]["citations"]) == 2
    assert result["sources"][birch["ends"]["citations"][0]["source"] - 1]["url"][-8:] == "birch.md"
    assert (result["stop_reason"], result["fields"]) == ("nothing_new", {})
    assert result["errors"] == ["Rows left out, as they failed their check: Oak"]
    assert "| Cedar [4] | 3300 [4] | 2031-03-03 [4] |" in result["report"]
    header, *cells = load_workbook("rows.xlsx").active.values
    assert header[5:10] == ("fee", "fee_verdict", "fee_passage", "fee_source", "fee_reason")
    assert [row[5] for row in cells] == [1100, None, 3300]
    assert research("export", result["run_id"], "-o", "out.csv").code == 0
    assert [row["party"] for row in read_rows()] == ["Alder", "Birch", "Cedar"]
    assert "no versions" in research("refresh", result["run_id"]).err


async def test_a_long_list_takes_several_replies_and_a_cap_is_named(serve):
    parties = ["Ash", "Beech", "Elm", "Fir", "Yew"]
    Path("all.md").write_text(" ".join(terms(each, 500) for each in parties), encoding="utf-8")
    services = serve(lister("all.md", most=2))

    result = await run_graph(QUESTION, docs="all.md", output_schema=list[Contract], max_rounds=1)

    assert [row["party"].value for row in result.document.rows] == parties
    assert (result.stop_reason, len(services.calls("Rows"))) == ("max_rounds", 3)
    assert "Further items" in result.final_report


async def test_rows_that_were_found_outlast_a_failing_model(serve):
    write_contracts()
    analyst = lister("alder.md", "birch.md")

    def refusing(call):
        is_second = any("Birch" in text for _, text in elements(call, "passage"))
        return REFUSAL if call.schema == "Rows" and is_second else analyst(call)

    serve(refusing)
    result = await run_graph(QUESTION, docs="contracts", output_schema=list[Contract])
    assert [row["party"].value for row in result.document.rows] == ["Alder"]
    assert result.stop_reason == "model_failed"


def test_a_list_that_a_cap_cut_short_goes_on_in_a_retry(serve, research):
    write_contracts()
    serve(lister("alder.md", "birch.md"))

    cut = research(*LIST, "--max-iter", "1", "--json").json
    whole = research("resume", cut["run_id"], "--retry", "--max-iter", "9", "--json").json

    assert (cut["stop_reason"], len(cut["rows"])) == ("max_iter", 1)
    assert (whole["stop_reason"], len(whole["rows"])) == ("nothing_new", 2)


def test_a_batch_repeats_a_row_for_each_item(serve, research):
    Path("contracts").mkdir()
    Path("contracts/two.md").write_text(f"{terms('Ash', 500)} {terms('Elm', 700)}")
    schema = {"type": "array", "items": Contract.model_json_schema()}
    Path("rows.json").write_text(json.dumps(schema))
    serve(lister("two.md"))

    assert research("batch", "contracts", "--schema", "rows.json", "-o", "out.csv").code == 0

    rows = [(row["file"], row["party"], row["fee"]) for row in read_rows()]
    assert rows == [("two.md", "Ash", "500"), ("two.md", "Elm", "700")]
    assert "nothing new" in read_rows()[0]["note"]


def test_a_spreadsheet_or_rows_without_fields_are_refused_before_any_cost(research):
    assert "Typed fields and rows" in research(QUESTION, "-o", "out.csv").err
    assert "--rows needs their fields" in research(QUESTION, "--rows").err
