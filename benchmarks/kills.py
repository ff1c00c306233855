"""Kills the command line at seeded points, resumes it, and compares with an unbroken run.

    python -m benchmarks.kills [--points 50] [--settled]

The model and the web are scripted servers on loopback. A kill comes at a random moment after a
chosen request, so it may fall between a reply and its commit. With --settled the servers hold that
request and all later ones, and the kill waits until the earlier replies are committed.
"""

import argparse
import asyncio
import itertools
import os
import random
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from runs.stored import Runs
from tests.servers.analyst import Analyst
from tests.servers.forked import Forked
from tests.servers.islands import NEEDS_TARIFF, QUESTION, TARIFF_PLAN, TWO_PHASES, services
from tests.servers.loopback import Response
from tests.servers.model import Call
from tests.servers.variables import without_services

STAGES = ("planning", "searching", "fetching", "reviewing", "evaluating", "writing", "checking")
LATENCY = 0.05
PATIENCE = 120
_STAGE_OF_SCHEMA = {
    "Plan": "planning",
    "Findings": "reviewing",
    "FindingsAndActions": "reviewing",
    "EvaluationResult": "evaluating",
    "Judgements": "checking",
}
_COMMITTED = """
    SELECT count(*) FROM research_journal
    WHERE kind IN ('model', 'page') OR (kind = 'search' AND key NOT LIKE 'stragglers%')
"""


@dataclass
class Outcome:
    killed: bool  # False if the run ended first, and then the point does not count
    same_report: bool
    answered: int  # requests that had their whole reply before the kill
    repeated: list[float]  # for each of those that was made again, its age at the kill


def stage_of(request):
    if request.path.endswith("/chat/completions"):
        return _STAGE_OF_SCHEMA.get(Call(request, request.json).schema, "writing")
    return "searching" if request.path == "/search" else "fetching"


class Paraphraser(Analyst):
    """A verbatim sentence would need no judge."""

    def facts(self, call):
        return [fact | {"text": f"In short, {fact['text']}"} for fact in super().facts(call)]


class KillTrials:
    """Two rounds and three phases of research, on servers that tell when to kill."""

    def __init__(self, servers):
        self._servers = (servers.model, servers.web)
        self._intercept = lambda request: None
        for server in self._servers:
            server.respond = lambda request, usual=server.respond: (
                self._intercept(request) or usual(request)
            )
        with tempfile.TemporaryDirectory() as home:
            self._expected = asyncio.run(_report(home, QUESTION))
        self._requests_in = Counter(map(stage_of, self._take_requests()))

    def kill_and_resume(self, stage, seed, *, settled):
        chance = random.Random(seed)
        reached = self._watch_for(stage, chance.randint(1, self._requests_in[stage]), hold=settled)
        with tempfile.TemporaryDirectory() as home:
            with Forked(QUESTION, variables=os.environ | {"RESEARCH_HOME": home}) as process:
                assert reached.wait(PATIENCE), f"the run never reached {stage}"
                if settled:
                    self._wait_for_commits(home)
                else:
                    time.sleep(chance.uniform(0, 3 * LATENCY))
                killed_at = time.monotonic()
                process.kill()
            self._intercept = lambda request: None
            answered = [r for r in self._take_requests() if r.finished and r.finished < killed_at]
            killed = asyncio.run(_status(home)) == "interrupted"
            same_report = asyncio.run(_report(home)) == self._expected
        again = {(request.target, request.body) for request in self._take_requests()}
        repeated = [killed_at - r.finished for r in answered if (r.target, r.body) in again]
        return Outcome(killed, same_report, len(answered), repeated)

    def _watch_for(self, stage, count, *, hold):
        reached, one_at_a_time, self._let_through = threading.Event(), threading.Lock(), 0

        def intercept(request):
            nonlocal count
            with one_at_a_time:
                count -= stage_of(request) == stage
                if count <= 0:
                    reached.set()
                if hold and reached.is_set():
                    return Response(status=504, delay=3600)
                self._let_through += 1
                return None

        self._intercept = intercept
        return reached

    def _wait_for_commits(self, home):
        deadline = time.monotonic() + PATIENCE
        with closing(sqlite3.connect(Path(home, "runs/runs.sqlite"))) as connection:
            while connection.execute(_COMMITTED).fetchone()[0] < self._let_through:
                assert time.monotonic() < deadline, "a reply was never committed"
                time.sleep(0.01)

    def _take_requests(self):
        taken = [request for server in self._servers for request in server.requests]
        for server in self._servers:
            server.requests = []
        return taken


@contextmanager
def open_trials():
    analyst = Paraphraser(TWO_PHASES, TARIFF_PLAN, needs=NEEDS_TARIFF)
    delays = dict.fromkeys(("model_delay", "search_delay", "page_delay"), LATENCY)
    with (
        services(analyst, raw_content=False, **delays) as servers,
        patch.dict(os.environ, without_services(os.environ) | servers.variables, clear=True),
    ):
        yield KillTrials(servers)


async def _status(home):
    async with Runs(home) as runs:
        return (await runs.list())[0].status


async def _report(home, question=None):
    """The whole report as data, without its time and usage."""
    async with Runs(home) as runs:
        run_id = await runs.create(question) if question else (await runs.list())[0].run_id
        record = await runs.run(run_id)
    assert record.status == "completed", record.result
    return record.result.document.model_dump(exclude={"account": {"usage"}})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=50)
    parser.add_argument("--settled", action="store_true")
    args = parser.parse_args()
    outcomes = []
    with tempfile.TemporaryDirectory() as empty, chdir(empty), open_trials() as trials:
        for seed in itertools.count():
            stage = STAGES[len(outcomes) % len(STAGES)]
            outcome = trials.kill_and_resume(stage, seed, settled=args.settled)
            print(seed, stage, outcome, file=sys.stderr)
            if outcome.killed or not outcome.same_report:
                outcomes.append(outcome)
            if len(outcomes) == args.points:
                break
    ages = [age for outcome in outcomes for age in outcome.repeated]
    same = sum(each.same_report for each in outcomes)
    print(f"Same report after the resume: {same} of {len(outcomes)}")
    print(f"Requests answered before the kill: {sum(each.answered for each in outcomes)}")
    print(f"Of those, made again: {len(ages)}")
    if ages:
        print(f"The oldest was answered {max(ages) * 1000:.0f} ms before its kill")


if __name__ == "__main__":
    main()
