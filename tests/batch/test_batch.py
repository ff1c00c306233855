"""`research batch` in one process, on SQLite."""

import json
import signal
import time
from pathlib import Path

import pytest
from openpyxl import load_workbook

from retrieval import file_rows
from tests.batch.companies import (
    ANALYST,
    TEMPLATE,
    fact,
    name,
    read_rows,
    searched_names,
    write_companies,
)
from tests.graph.running import NO_CREDIT, REFUSAL
from tests.runs.helpers import Gate, repeated
from tests.servers.forked import Forked
from tests.servers.loopback import Response

COMMAND = ["batch", "in.csv", "--question", TEMPLATE, "-o", "out.csv"]


def statuses():
    return [row["status"] for row in read_rows()]


def test_a_table_comes_back_in_order_with_cited_answers_and_is_paid_for_once(world, research):
    rows = [f"007;{name(2)}", f"008;{name(0)}", "009;", "010;Nobody", f"011;{name(2)}"]
    Path("in.csv").write_text("\n".join(["ID;Company", *rows]))

    first = research(*COMMAND)

    table = read_rows()
    assert first.code == 1
    assert [f"{row['ID']};{row['Company']}" for row in table] == rows
    assert statuses() == ["completed", "completed", "skipped", "failed", "completed"]
    assert table[0]["answer"] == table[4]["answer"] == f"{fact(2)} [1]"
    assert table[1]["sources"] == f"[1] {name(0)} — {world.web.url}/{name(0)}"
    assert "company cell is empty" in table[2]["note"]
    assert "No evidence" in table[3]["note"]
    assert float(table[0]["cost_usd"]) > float(table[4]["cost_usd"]) == 0
    assert "[5/5]" in first.err
    assert "\x1b" not in first.err
    assert repeated(world.model.requests) == []

    assert "No runs are stored" in research("runs").err
    assert "No run is unfinished" in research("resume").err
    assert table[1]["run_id"] in research("runs", name(0)).out
    assert research("export", table[1]["run_id"], "-o", "row.md").code == 0

    world.web.requests.clear()
    Path("in.csv").write_text("\n".join(["ID;Company", f"1;{name(5)}", *rows]))
    assert "6 rows, 2 to research" in research(*COMMAND, "--max-time", "500").err
    assert [query for query in searched_names(world.web) if "Nobody" not in query] == [name(5)]
    assert "Nobody" in world.web.queries
    assert read_rows()[1:4] == table[:3]

    assert "6 rows, 5 to research" in research(*COMMAND, "--fresh").err
    assert research("export", table[1]["run_id"], "-o", "row.md").code == 2


def test_typed_fields_get_columns_of_their_own(world, research):
    write_companies([3])
    schema = {"properties": {"people": {"type": "integer"}, "owner": {"type": "string"}}}
    Path("fields.json").write_text(json.dumps(schema))

    for output in ("out.xlsx", "out.jsonl"):
        assert research(*COMMAND, "--schema", "fields.json", "-o", output).code == 0

    row = dict(zip(*load_workbook("out.xlsx").active.values, strict=False))
    assert (row["people"], row["people_verdict"]) == (103, "supported")
    assert fact(3) in row["people_passage"]
    assert row["people_source"] == f"{world.web.url}/{name(3)}"
    assert (row["owner"], row["owner_reason"]) == (None, "The sources read do not give it.")
    line = json.loads(Path("out.jsonl").read_text())
    assert (line["company"], line["fields"]["people"]["value"]) == (name(3), 103)
    assert len(world.calls("Fields")) == 1


def test_a_claim_that_failed_keeps_its_mark(world, research):
    lines = [{"text": f"{name(1)} employs 999 people.", "passages": ["P1"]}]
    wrong = {"title": "Staff", "blocks": [{"kind": "paragraph", "lines": lines}]}
    world.model.reply = lambda call: wrong if call.schema == "ShortAnswer" else ANALYST(call)
    write_companies([1])
    research(*COMMAND)
    assert read_rows()[0]["answer"].endswith("999 people. [1] [⚠ unsupported]")


def test_rows_share_pages(world, research):
    world.web.raw_content = False
    Path("list.txt").write_text(f"Who is {name(1)}?\nWhere is {name(1)}?\n")
    assert research("batch", "list.txt", "-o", "out.csv").code == 0
    assert world.web.fetched == [f"/{name(1)}"]


def test_documents_are_read_once_for_all_rows(research, monkeypatch):
    read, usual = [], file_rows.read_document
    monkeypatch.setattr(
        file_rows, "read_document", lambda *a, **k: read.append(a) or usual(*a, **k)
    )
    Path("notes").mkdir()
    for n in range(4):
        Path(f"notes/{n}.md").write_text(f"# {name(n)}\n\n{fact(n)}\n")
    write_companies(range(4))

    assert research(*COMMAND, "--docs", "notes").code == 0

    assert all(fact(n) in row["answer"] for n, row in enumerate(read_rows()))
    assert len(read) == 4


@pytest.mark.parametrize("dead", ["model", "search"])
def test_a_dead_service_does_not_burn_through_the_rows(world, research, dead):
    if dead == "model":
        world.model.reply = lambda call: NO_CREDIT
    else:
        world.web.pages["/search"] = Response({"detail": "Invalid key"}, status=401)
    write_companies(range(7))

    stopped = research(*COMMAND, "--concurrency", "1")

    assert stopped.code == 1
    assert "failed 5 rows, one after another" in stopped.err
    assert statuses() == ["interrupted"] * 5 + ["pending"] * 2

    world.model.reply = ANALYST
    world.web.pages.pop("/search", None)
    assert research(*COMMAND).code == 0
    assert statuses() == ["completed"] * 7


def test_a_row_that_the_model_failed_is_partial_and_is_done_again(world, research):
    def refuse_one(call):
        return REFUSAL if call.schema == "ShortAnswer" and name(0) in call.user else ANALYST(call)

    world.model.reply = refuse_one
    write_companies(range(2))
    research(*COMMAND)
    assert statuses() == ["partial", "completed"]

    world.model.reply, searches = ANALYST, len(world.web.queries)
    assert "1 to research" in research(*COMMAND).err
    assert statuses() == ["completed", "completed"]
    assert len(world.web.queries) == searches


def test_a_row_that_met_an_outage_is_partial_and_does_only_what_failed(world, research):
    Path("notes").mkdir()
    Path("notes/0.md").write_text(f"# {name(0)}\n\n{fact(0)}\n")
    world.web.pages["/search"] = Response({"detail": "Invalid key"}, status=401)
    write_companies(range(1))
    command = (*COMMAND, "--docs", "notes", "--search", "tavily")
    research(*command)
    assert statuses() == ["partial"]

    del world.web.pages["/search"]
    research(*command)
    assert statuses() == ["completed"]
    assert [call.schema for call in world.model.calls].count("Plan") == 1


@pytest.mark.parametrize(("row_cap", "total"), [([], 0.25), (["--max-cost", "0.2"], 0.25)])
def test_the_batch_cap_holds_across_reruns_and_can_be_raised(world, research, row_cap, total):
    world.model.cost = 0.01
    write_companies(range(6))

    def spent():
        return sum(float(row["cost_usd"] or 0) for row in read_rows())

    capped = research(*COMMAND, *row_cap, "--max-total-cost", total)
    assert "--max-total-cost leaves no room" in capped.err
    assert (statuses()[0], statuses()[-1]) == ("completed", "pending")
    research(*COMMAND, *row_cap, "--max-total-cost", total)
    assert len(world.model.calls) * 0.01 <= spent() + 1e-6 <= total

    assert research(*COMMAND, *row_cap, "--max-total-cost", "5").code == 0
    assert statuses() == ["completed"] * 6


def test_a_row_that_its_cap_cut_short_is_done_again_only_under_a_higher_one(world, research):
    unsatisfied = {"is_complete": False, "completeness_score": 0.1, "gaps": ["Since when?"]}
    world.model.reply = lambda c: unsatisfied if c.schema == "EvaluationResult" else ANALYST(c)
    write_companies([0])

    research(*COMMAND, "--max-iter", "1")
    assert read_rows()[0]["note"] == "The cap on research actions was reached."
    assert statuses() == ["partial"]
    assert "0 to research" in research(*COMMAND, "--max-iter", "1").err
    research(*COMMAND, "--max-iter", "9")
    assert statuses() == ["completed"]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--question", "Who owns {firm}?"], "no column {firm}. The columns are {company}."),
        (["-o", "./in.csv"], "would overwrite the input"),
        (["-o", "out.pdf"], "Use .csv, .xlsx, .jsonl"),
        (["-o", "in.csv/out.csv"], "is not a folder"),
        (["--search", "nonesuch"], "nonesuch"),
        (["--max-tokens", "10"], "too small"),
        (["--max-total-tokens", "10"], "--max-total-tokens is too small"),
        (["--max-cost", "2", "--max-total-cost", "1"], "less than the cap on one row"),
        (["--max-total-cost", "nan"], "above 0"),
        (["--concurrency", "0"], "above 0"),
    ],
)
def test_wrong_usage_is_refused_before_anything_is_spent(world, research, more, cause):
    write_companies([0])
    refused = research(*COMMAND, *more)
    assert (refused.code, world.model.requests, world.web.requests) == (2, [], [])
    assert cause in refused.err
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_when_the_batchs_time_is_up_its_rows_are_left_to_resume(world, research):
    gate = Gate(world.model, lambda call: call.schema == "ShortAnswer")
    write_companies(range(2))

    late = research(*COMMAND, "--concurrency", "1", "--max-total-time", "1")

    assert (late.code, statuses()[1]) == (1, "pending")
    assert "--max-total-time is up" in late.err
    gate.open()
    assert research(*COMMAND).code == 0
    assert len(world.calls("Plan")) <= 3  # one may have been in flight


def test_other_settings_make_another_batch_and_say_so(world, research):
    write_companies([0])
    assert "researched before" not in research(*COMMAND).err
    assert "researched before" in research(*COMMAND, "--words", "40").err
    assert len(world.calls("ShortAnswer")) == 2
    again = research(*COMMAND).err
    assert "0 to research" in again
    assert "researched before" not in again


def test_ctrl_c_says_so_if_the_table_cannot_be_saved(world):
    gate = Gate(world.model)
    write_companies([0])
    with Forked(*COMMAND) as process:
        while not gate.reached and process.poll() is None:
            time.sleep(0.02)
        Path("out.csv").mkdir()
        process.send_signal(signal.SIGINT)
        process.wait()
        assert "Cannot save to out.csv" in process.err


def test_ctrl_c_saves_the_rows_so_far_and_a_rerun_repeats_nothing(world, research):
    gate = Gate(world.model, lambda call: call.schema == "ShortAnswer" and name(1) in call.user)
    write_companies(range(3))
    with Forked(*COMMAND, "--concurrency", "1") as process:
        while not gate.reached and process.poll() is None:
            time.sleep(0.02)
        assert "already working on" in research(*COMMAND).err
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert statuses() == ["completed", "interrupted", "pending"]

    gate.open()
    assert research(*COMMAND).code == 0
    assert repeated(world.web.requests) == []
    assert len(repeated(world.model.requests)) == 1  # the call that was in flight
