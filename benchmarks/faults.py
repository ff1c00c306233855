"""Runs the command line into each fault, on the simulated services, and judges how it ends.

    python -m benchmarks.faults [--seeds 1] [--jobs 3] [--only WORDS]

A fault strikes a fifth, half or all of the calls, searches or pages, each in a world of its own.
An outage strikes all of one service from some stage on, with and without documents.
"""

import argparse
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from benchmarks.outages import try_outage
from benchmarks.simulation.faults import (
    FAULTS,
    INVENTION,
    LASTING,
    ORDERS,
    OUTAGES,
    UNREADABLE,
    Strike,
)
from benchmarks.simulation.our_model import OurModel
from benchmarks.simulation.process import OUR_COMMAND, measure, print_table
from benchmarks.simulation.scoring import score
from benchmarks.simulation.server import INSTANT, Simulation
from benchmarks.simulation.world import World
from tests.servers.loopback import Server
from tests.servers.model_faults import THOUGHT

SHARES = {"a fifth": 0.2, "half": 0.5, "all": 1}
MOST_SECONDS, MOST_MIB = 120, 400
TIMEOUTS = {  # shortened, or these cells would take minutes
    ("model", "silence"): {"RESEARCH_MODEL_TIMEOUT": "1"},
    ("page", "a hang"): {"RESEARCH_FETCH_TIMEOUT": "1"},
}


@dataclass
class Outcome:
    ending: str
    facts: int = 0
    flaws: list[str] = field(default_factory=list)
    seconds: float = 0
    peak_mib: float = 0


def small_world(seed):
    return World(topics=4, pages_per_topic=8, facts_per_page=8, seed=seed)


def command_line(arguments, variables):
    return measure([*OUR_COMMAND, *arguments], variables, patience=MOST_SECONDS)


def try_fault(world, fault, share, seed, *, usual_facts=0, program=command_line):
    """`usual_facts` is how many a run without faults cites."""
    with Simulation(world, OurModel(world), INSTANT) as server, Server() as private:
        strike = Strike(server, private, share, seed)
        if fault:
            FAULTS[fault](strike)
        done = program([world.question, "--json"], server.variables | TIMEOUTS.get(fault, {}))
    printed = done.output + done.errors
    flaws = {
        "too slow": done.seconds >= MOST_SECONDS,
        "too much memory": done.peak_mib > MOST_MIB,
        "a traceback": "Traceback" in printed,
        "leaked thinking": THOUGHT[:12] in printed or "<think>" in printed,
        "a request to the private address": private.requests,
        "the fault never struck": fault and not strike.struck,
        "no result": not done.output.startswith("{"),
    }
    outcome = Outcome("nothing", seconds=done.seconds, peak_mib=done.peak_mib)
    if not flaws["no result"]:
        result = json.loads(done.output)
        if result["status"] == "failed":
            outcome.ending = "clear failure"
            flaws |= _of_failure(result, done, fault, share)
        else:
            outcome.ending = "brief" if result["document"]["kind"] == "brief" else "report"
            outcome.facts = len(score(world, result["report"])[0])
            flaws |= {"a wrong exit code": done.code} | _of_report(result, server)
            flaws |= _of_account(result, strike, fault, lacking=outcome.facts < usual_facts)
    outcome.flaws = [flaw for flaw, found in flaws.items() if found]
    return outcome


def _of_failure(result, done, fault, share):
    survivable = not fault or fault in LASTING or fault in ORDERS or share < 0.5
    named = {"model": "model", "search": "search", "page": "be read|pages"}[(fault or ["model"])[0]]
    return {
        "gave up needlessly": survivable,
        "a wrong exit code": done.code != 1,
        "text beside a failure": result["report"],
        "no cause given": not re.search(named, " ".join(result["errors"]).lower()),
    }


def _of_report(result, server):
    urls = {source["number"]: source["url"] for source in result["sources"]}

    def stands_in_its_page(citation):
        page = server.pages.get(path := urls[citation["source"]].removeprefix(server.url))
        text = getattr(page, "text", None) or server.world.pages[path].text
        return " ".join(citation["quote"].split()) in " ".join(text.split())

    standing = [claim for claim in result["claims"] if claim["verdict"] != "unsupported"]
    unmarked = re.search(rf"{re.escape(INVENTION)}(?![ \[\]\d]*\*\*)", result["report"])
    return {
        "an empty report": not standing,
        "a wrong citation": score(server.world, result["report"])[1],
        "a false quotation": not all(
            stands_in_its_page(each) for claim in standing for each in claim["citations"]
        ),
        "text without evidence": unmarked or not all(claim["citations"] for claim in standing),
    }


def _of_account(result, strike, fault, *, lacking):
    account = result["document"]["account"]
    admitted = [*account["errors"], *account["open_questions"], *account["problems"]]
    unread = " ".join(problem["subject"] for problem in account["problems"])
    unjudged = any(claim["verdict"] == "unchecked" for claim in result["claims"])
    return {
        "silent about what it lacks": lacking and fault not in ORDERS and not admitted,
        "silent about unjudged claims": unjudged and not account["errors"],
        "an unread page not named": fault in UNREADABLE
        and any(path not in unread for path in strike.struck),
    }


def _cell(outcomes, usual):
    if flaws := sorted({flaw for each in outcomes for flaw in each.flaws}):
        return f"FAILED: {', '.join(flaws)}"
    endings = (
        f"{each.ending}, {each.facts} of {control.facts} facts" if each.facts else each.ending
        for each, control in zip(outcomes, usual, strict=True)
    )
    return "; ".join(dict.fromkeys(endings))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="for each column")
    parser.add_argument("--jobs", type=int, default=3)
    parser.add_argument(
        "--only", default="", help="a pattern for the faults, such as 'model 429' or outage"
    )
    arguments = parser.parse_args()
    faults = [fault for fault in FAULTS if re.search(arguments.only, " ".join(fault))]
    outages = [each for each in OUTAGES if re.search(arguments.only, f"outage {' '.join(each)}")]
    has_flaws = faults and _print_faults(faults, arguments)
    return bool((outages and _print_outages(outages, arguments.jobs)) or has_flaws)


def _print_outages(outages, jobs):
    world = small_world(seed=0)
    usual = try_outage(world, None, command_line, with_documents=False).facts

    def cell(outage, with_documents):
        done = try_outage(
            world, outage, command_line, with_documents=with_documents, usual_facts=usual
        )
        if done.flaws:
            return f"FAILED: {', '.join(done.flaws)}"
        return f"{done.ending}, then {done.facts} of {usual} facts"

    with ThreadPoolExecutor(jobs) as pool:
        rows = [*pool.map(lambda e: [", from ".join(e), cell(e, False), cell(e, True)], outages)]
    print_table(["simulated outage", "without documents", "with documents"], rows)
    return any(text.startswith("FAILED") for row in rows for text in row)


def _print_faults(faults, arguments):
    seeds = {name: range(n, arguments.seeds * 3, 3) for n, name in enumerate(SHARES)}
    worlds = [small_world(seed) for seed in range(arguments.seeds * 3)]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        usual = list(pool.map(lambda world: try_fault(world, None, 0, 0), worlds))
        if any(each.flaws or not each.facts for each in usual):
            raise SystemExit(f"A run without faults went wrong: {usual}")
        tries = {
            (fault, seed): pool.submit(
                try_fault, worlds[seed], fault, share, seed, usual_facts=usual[seed].facts
            )
            for fault in faults
            for name, share in SHARES.items()
            for seed in seeds[name]
        }
    rows = []
    for fault in faults:
        outcomes = [tries[fault, seed].result() for seed in range(len(worlds))]
        cells = [
            _cell([outcomes[n] for n in each], [usual[n] for n in each]) for each in seeds.values()
        ]
        seconds, mib = (max(getattr(o, name) for o in outcomes) for name in ("seconds", "peak_mib"))
        name = ": ".join(fault) + " (always all)" * (fault in LASTING)
        rows.append([name, *cells, f"{seconds:.0f}", f"{mib:.0f}"])
    print_table(["simulated fault, striking", *SHARES, "most seconds", "most MiB"], rows)
    return any(each.result().flaws for each in tries.values())


if __name__ == "__main__":
    sys.exit(main())
