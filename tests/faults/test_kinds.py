"""Failures that research systems are known for, where only a whole run can show them."""

import asyncio
import gc
import re
import sqlite3
import threading
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest

from documents import reading
from runs.stored import Runs
from sources.web.limits import Rate
from sources.web.providers.tavily import Tavily
from tests.graph.running import NO_CREDIT, answering, research
from tests.servers.analyst import Analyst, paragraph, plan, task
from tests.servers.islands import ISLANDS, QUESTION, TWO_PHASES
from tests.servers.model import Output
from tests.servers.model_faults import THOUGHT


async def test_a_report_that_is_cut_off_says_so_and_keeps_its_references(serve):
    analyst = Analyst(plan(ISLANDS))

    def cut_off(call):
        if call.schema != "WholeReport":
            return None
        whole = Output.of(call, analyst.answer_WholeReport(call)).text
        return Output(whole[: whole.rindex('"text"') + 20], finish="length")

    analyst.override = cut_off
    serve(analyst)
    report = (await research(depth="quick")).final_report
    body, _, sources = report.partition("## Sources")
    assert "cut off" in sources
    assert (
        set(re.findall(r"\[(\d)\]", body)) == set(re.findall(r"^\[(\d)\]", sources, re.M)) != set()
    )


async def test_invented_references_are_removed_and_counted(serve):
    line = {
        "text": "Veldra has 42 wind turbines [7] (https://invented.example/a).",
        "passages": ["P1"],
    }
    reply = {"title": "Veldra", "blocks": paragraph([line])}
    serve(Analyst(plan([task("Veldra wind")]), override=answering("ShortAnswer", reply)))
    report = (await research()).final_report
    assert "invented.example" not in report
    assert "[7]" not in report
    assert "removed: 2." in report


async def test_thinking_with_only_a_closing_tag_is_never_searched_stored_or_printed(
    serve, tmp_path
):
    analyst = Analyst(TWO_PHASES)
    services = serve(lambda call: f"{THOUGHT}</think>{Output.of(call, analyst(call)).text}")
    async with Runs(tmp_path) as runs:
        record = await runs.run(await runs.create(QUESTION))
    assert (record.status, record.result.errors) == ("completed", [])
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    sent = [request.body for request in services.web.requests + services.model.requests]
    assert not any(THOUGHT.encode() in data for data in stored + sent)


async def test_a_local_model_needs_no_key_and_every_role_gets_its_window(serve, monkeypatch):
    services = serve()
    for name in services.model.variables:
        monkeypatch.delenv(name)
    for name, value in services.model.ollama_variables.items():
        monkeypatch.setenv(name, value)
    result = await research(context_window=6000)
    assert (result.status, result.errors) == ("completed", [])
    assert {call.body["options"]["num_ctx"] for call in services.model.calls} == {6000}
    assert max(call.input_tokens + call.limit for call in services.model.calls) <= 6000


@pytest.mark.parametrize("raw_content", [True, False])
async def test_pages_are_parsed_off_the_event_loop(serve, monkeypatch, raw_content):
    threads, split = [], reading.split_passages

    def noting_the_thread(*arguments):
        threads.append(threading.current_thread())
        return split(*arguments)

    monkeypatch.setattr(reading, "split_passages", noting_the_thread)
    serve(raw_content=raw_content)
    await research(depth="quick")
    assert threads
    assert threading.current_thread() not in threads


async def test_workers_do_not_hand_back_what_they_inherited(serve):
    serve(Analyst(plan(ISLANDS, [task("Undersea cable"), task("Household tariff")])))
    result = await research()
    statements = [finding.statement for finding in result.evidence.findings]
    assert len(statements) == len(set(statements)) == 9
    assert len(result.read) == len(set(result.read)) == 5


@pytest.mark.parametrize("evaluation", [None, NO_CREDIT], ids=["success", "error"])
async def test_nothing_is_left_open_that_could_hang_the_exit(serve, tmp_path, evaluation):
    def open_connections():
        return [
            each for each in gc.get_objects() if type(each) is sqlite3.Connection and is_open(each)
        ]

    def is_open(connection):
        try:
            return connection.total_changes >= 0
        except sqlite3.ProgrammingError:
            return False

    serve(Analyst(TWO_PHASES, override=answering("EvaluationResult", evaluation)))
    before = open_connections()
    async with Runs(tmp_path) as runs:
        record = await runs.run(await runs.create(QUESTION))
        assert set(open_connections()) - set(before)
    assert record.status == ("interrupted" if evaluation else "completed")
    assert not set(open_connections()) - set(before)


def test_every_dependency_has_a_lower_and_an_upper_bound():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    extras = project["project"]["optional-dependencies"].values()
    needed = [*project["project"]["dependencies"], *(each for extra in extras for each in extra)]
    unbounded = [each for each in needed if not re.search(r">=[\d.]+,<\d|==\d", each)]
    assert all(each.startswith("research-graph[") for each in unbounded), unbounded


async def test_stored_runs_at_once_share_a_providers_limit(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(Tavily, "rate", Rate(at_once=1))
    services = serve(Analyst(plan(ISLANDS)), search_delay=0.1)
    async with Runs(tmp_path) as runs:
        run_ids = [await runs.create(QUESTION) for _ in range(2)]
        await asyncio.gather(*map(runs.run, run_ids))
    starts = [request.started for request in services.web.requests if request.path == "/search"]
    assert len(starts) == 8
    assert all(later - earlier >= 0.1 for earlier, later in pairwise(sorted(starts)))
