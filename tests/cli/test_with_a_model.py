import io
import json
import signal
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from store.sqlite import Sqlite
from tests.cli.conftest import PROGRAM, read_plan_file
from tests.servers import islands
from tests.servers.analyst import Analyst
from tests.servers.forked import Forked
from tests.servers.model_faults import no_credit, silence

FACT = "Veldra has 42 wind turbines."


@pytest.fixture
def analyst():
    return Analyst(islands.TWO_PHASES)


@pytest.fixture
def services(analyst, set_variables):
    with islands.services(analyst) as running:
        set_variables(running.variables)
        yield running


def test_options_reach_the_model_and_the_log_tells_the_story(research, services):
    options = ["--writer-model", "openai:gpt-4.1", "--temperature", "0.3"]
    code, out, err = research(islands.QUESTION, *options)
    assert code == 0 and FACT in out
    assert {call.body["temperature"] for call in services.model.calls} == {0.3}
    assert {call.body["model"] for call in services.calls("Plan")} == {"gpt-4.1-mini"}
    assert services.calls("Section", "WholeReport")[0].body["model"] == "gpt-4.1"
    for part in ("[t4] Undersea cable", "searching: Veldra wind", "read Wind on", "Checked:", "$"):
        assert part in err
    assert err.count("Researching") == 1 and "HTTP Request" not in err and "No model" not in err


def test_no_credit_gives_a_brief_and_the_command_that_finishes_the_report(
    research, services, analyst
):
    analyst.override = lambda call: no_credit(call, None) if "Eval" in call.schema else None
    brief = research(islands.QUESTION, "--json", "-o", "my report.md")
    run_id = brief.json["run_id"]
    assert (brief.code, brief.json["stop_reason"]) == (0, "model_failed")
    assert f"research resume {run_id}\n" in brief.err and "credit" in brief.err

    analyst.override = None
    full = research("resume", "--json")
    assert (full.code, full.json["run_id"], full.json["stop_reason"]) == (0, run_id, "complete")
    assert [todo["status"] for todo in read_plan_file()["todos"]] == ["completed"] * 4
    assert Path("my report.md").read_text(encoding="utf-8") == full.json["report"]


def test_a_resume_remembers_every_round_and_source(research, services, analyst):
    analyst.second_plan, analyst.needs = islands.TARIFF_PLAN, islands.NEEDS_TARIFF
    analyst.override = lambda call: no_credit(call, None) if call.schema == "Outline" else None
    run_id = research(islands.QUESTION, "--json").json["run_id"]
    assert research("graph", run_id).out.count("(completed)") == 5

    analyst.override = None
    assert "Finished: 5 sources" in research("resume").err
    assert [todo["status"] for todo in read_plan_file()["todos"]] == ["completed"] * 5
    assert research("graph", run_id).out.count("(completed)") == 5


def test_a_full_disk_gives_the_command_that_finishes_the_report(research, services, analyst):
    def refuse(connection):
        raise sqlite3.OperationalError("database or disk is full")

    def fill_the_disk(call):
        if call.schema == "EvaluationResult":
            disk.setattr(Sqlite, "begin_writing", staticmethod(refuse))

    analyst.override = fill_the_disk
    with pytest.MonkeyPatch.context() as disk:
        stopped = research(islands.QUESTION, "--json")
    assert stopped.code == 1 and "disk is full" in stopped.err
    assert stopped.err.endswith(f"research resume {stopped.json['run_id']}\n")

    analyst.override = None
    assert FACT in research("resume").out and len(services.calls("Plan")) == 1


def test_answers_and_changes_reach_the_planner(research, services, analyst, monkeypatch):
    questions = {"questions": ["Which year?"]}
    analyst.override = lambda call: questions if call.schema == "Clarification" else None
    monkeypatch.setattr(sys, "stdin", io.StringIO("Only 2024\nLeave out prices\n\n"))
    code, out, err = research(islands.QUESTION, "--approve")
    first, second = services.calls("Plan")
    assert code == 0 and FACT in out and "Which year?" in err
    assert "Only 2024" in first.user and "Leave out prices" in second.user


def test_ctrl_c_prints_the_resume_command_and_loses_nothing(research, services, analyst):
    evaluating = threading.Event()

    def fall_silent(call):
        if call.schema == "EvaluationResult":
            evaluating.set()
            return silence(call, None)
        return None

    analyst.override = fall_silent
    with Forked(islands.QUESTION, "--json") as process:
        assert evaluating.wait(180)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130 and "Traceback" not in process.err
        assert f"main.py resume {json.loads(process.out)['run_id']}" in process.err

    analyst.override, searches = None, len(services.web.queries)
    assert FACT in research("resume").out
    assert len(services.web.queries) == searches and len(services.calls("Plan")) == 1


def test_a_url_with_no_scheme_is_refused_before_anything_is_spent(research, services):
    code, _, err = research(islands.QUESTION, "--url", "example.org/veldra")
    assert code == 2 and "--url example.org/veldra" in err and "https://" in err
    assert not services.model.calls and not services.web.requests


def test_a_token_in_a_url_is_sent_to_its_site_and_shown_nowhere(research, services):
    found, lost = (f"{services.web.url}/{path}?token=s3cr3t&v=2" for path in ("tariff", "lost"))
    code, out, err = research(islands.QUESTION, "--url", found, "--url", lost, "-o", "r.html")
    assert code == 0 and "/tariff?token=s3cr3t&v=2" in [r.target for r in services.web.requests]
    assert "/tariff?token=REDACTED&v=2" in out and "/lost?token=REDACTED&v=2" in out
    assert "s3cr3t" not in out + err + Path("r.html").read_text("utf-8")
    assert not any("s3cr3t" in call.text for call in services.model.calls)


def test_a_run_with_no_evidence_lists_each_cause_on_its_own_line(research, services):
    code, _, err = research(islands.QUESTION, "--since", "2025-06-01")
    assert code == 1 and "The searches found nothing.\n- tavily: nothing found within" in err


def test_a_plain_web_run_loads_no_library_of_another_feature(services):
    others = "ddgs docx fastmcp openpyxl pptx psycopg pypdfium2 rich starlette trafilatura typst"
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], islands.QUESTION]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "langgraph" in loaded and not loaded.intersection(others.split())
