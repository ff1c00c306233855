import asyncio
import os
import subprocess
from pathlib import Path

import pytest

from formats.export import save_result
from models.settings import Settings
from runs.stored import Runs, store_of
from runs.verification_run import new_verification
from tests.cli.conftest import FACT, PROGRAM, QUESTION, read_plan_file


def test_the_report_goes_to_standard_output_and_a_file(research, notes):
    (notes / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    Path(".research_plan.json").write_text('{"todos": [{"id": "stale"}]}', encoding="utf-8")
    code, out, err = research(QUESTION, "--docs", notes)
    (saved,) = Path("reports").iterdir()
    assert code == 0
    assert FACT in out and saved.read_text(encoding="utf-8").strip() == out.strip()
    assert "2 files loaded, 1 skipped" in err and "broken.pdf" in out and str(saved) in err
    assert err.count("OPENAI_API_KEY") == 1 and "\x1b" not in err
    todos = read_plan_file()["todos"]
    assert todos and all(todo["id"] != "stale" and todo["content"] for todo in todos)
    assert {todo["status"] for todo in todos} == {"completed"}


def test_with_no_query_it_researches_ai_safety(research, notes):
    text = "The latest developments in AI safety include tests for deceptive behaviour."
    (notes / "safety.md").write_text(text, encoding="utf-8")
    assert research("--docs", notes).code == 0
    assert text in Path("reports/ai_safety_research_report.md").read_text(encoding="utf-8")


def test_no_evidence_is_exit_1_with_no_report(research, notes):
    outcome = research("Quantum chromodynamics?", "--docs", notes, "--json")
    assert (outcome.code, outcome.json["status"]) == (1, "failed")
    assert outcome.json["errors"][-1] in outcome.err
    assert not Path("reports").exists()


def test_a_stored_run_is_listed_drawn_followed_up_exported_and_deleted(research, notes):
    result = research(QUESTION, "--docs", notes, "--json", "-o", "first.html").json
    run_id = result["run_id"]
    assert result["sources"][0]["url"].endswith("zephyr.md")
    assert FACT in result["claims"][0]["citations"][0]["quote"]
    assert FACT in Path("first.html").read_text(encoding="utf-8")

    assert all(part in research("runs").out for part in (run_id, "completed", QUESTION))
    assert research("runs", "submarine", "--json").json == []
    assert "(completed)" in research("graph", run_id).out
    assert research("resume").code == 2
    assert FACT in research("resume", run_id[:6]).out
    assert "rises slowly" in research("ask", run_id, "How does rye dough rise?").out

    assert research("export", run_id, "-o", "again.md").code == 0
    assert FACT in Path("again.md").read_text(encoding="utf-8")
    assert research("delete", run_id).code == 0
    gone = research("export", run_id, "-o", "again.md")
    assert gone.code == 2 and run_id in gone.err


def test_a_verification_stored_by_the_page_is_resumed_in_its_own_words(research):
    async def store_it():
        report, cited = f"{FACT} ([source](zephyr.md))".encode(), {"zephyr.md": FACT.encode()}
        run = await new_verification("draft.md", report, cited, Settings(model="none"))
        async with Runs() as runs:
            return await store_of(runs).add(run)

    resumed = research("resume", asyncio.run(store_it()), "--json")

    assert (resumed.code, resumed.json["claims"][0]["verdict"]) == (0, "quoted")
    for words in ("Verifying: draft.md", "Reading its sources", "\n  read ", "Checking its claims"):
        assert words in resumed.err
    for words in ("Question", "Researching", "Evaluating", "brief"):
        assert words not in resumed.err
    assert not Path(".research_plan.json").exists()


def test_a_missing_key_is_exit_2_and_leaves_no_run(research, notes):
    outcome = research(QUESTION, "--docs", notes, "--model", "openai:gpt-4.1-mini", "--json")
    assert outcome.code == 2
    assert "OPENAI_API_KEY" in outcome.err and "OPENAI_API_KEY" in outcome.json["errors"][0]
    assert (outcome.json["query"], outcome.json["run_id"]) == (QUESTION, "")
    assert research("runs", "--json").json == []


def test_a_report_that_cannot_be_saved_is_printed_and_stored(research, notes, monkeypatch):
    def take_the_place_first(result, path, documents):
        path.mkdir()
        save_result(result, path, documents)

    with monkeypatch.context() as patch:
        patch.setattr("formats.export.save_result", take_the_place_first)
        code, out, err = research(QUESTION, "--docs", notes, "-o", "out.md")
    run_id = research("runs", "--json").json[0]["run_id"]
    assert code == 1 and FACT in out
    assert f"research export {run_id} -o out.md" in err
    assert research("export", run_id, "-o", "other.md").code == 0


@pytest.mark.parametrize("verbose", [False, True])
def test_a_bug_shows_its_traceback_only_when_verbose_and_never_a_key(
    research, monkeypatch, verbose
):
    async def fail(*_, **__):
        raise KeyError(os.environ["TAVILY_API_KEY"])

    Path(".env").write_text("TAVILY_API_KEY=tvly-very-secret\n", encoding="utf-8")
    monkeypatch.setattr("runs.stored.Runs.list", fail)
    code, out, err = research("runs", "--json", *["--verbose"] * verbose)
    assert code == 1 and "<TAVILY_API_KEY>" in err
    assert ("Traceback" in err) == verbose
    assert "very-secret" not in out + err


def test_a_closed_pipe_and_a_legacy_encoding_do_not_stop_a_run(notes):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*PROGRAM, f"{QUESTION} 灯塔", "--docs", notes, "-o", "out.md"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        stdout=writing,
        stderr=subprocess.PIPE,
        encoding="cp1252",
    )
    os.close(writing)
    assert done.returncode == 0, done.stderr
    assert f"{QUESTION} ??" in done.stderr and "Error" not in done.stderr
    assert "灯塔" in Path("out.md").read_text(encoding="utf-8")
