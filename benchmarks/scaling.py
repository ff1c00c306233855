"""How a run grows with its workers, its tasks and its neighbours, on the simulated services.

python -m benchmarks.scaling [--repeats 3] [workers] [size] [crowd] [help]
"""

import argparse
import json
import re
import sys
from dataclasses import replace
from statistics import median

from benchmarks.simulation.our_model import OurModel
from benchmarks.simulation.process import MIB, OUR_COMMAND, PROJECT, measure, print_table
from benchmarks.simulation.scoring import score
from benchmarks.simulation.server import INSTANT, USUAL, Simulation
from benchmarks.simulation.world import World, question_about

WINDOW = 16_000
CROWD = 100
EVEN = replace(USUAL, slow_page=USUAL.page)  # or more workers would just meet more slow pages


def embedded(world, latency, **settings):
    """One run for each of the world's places but the last, which is for warming up."""
    *questions, warm_up = map(question_about, world.places)
    program = [sys.executable, "-m", "benchmarks.simulation.embedded", json.dumps(settings)]
    with Simulation(world, OurModel(world), latency) as server:
        variables = server.variables | {"PYTHONPATH": str(PROJECT)}
        done = measure([*program, warm_up, *questions], variables).checked()
    largest = max(call.input_tokens + call.limit for call in server.model.calls)
    return json.loads(done.output) | {"peak_mib": done.peak_mib, "largest_call": largest}


def row(what, small, large, most, unit):
    ratio = large / small
    figures = f"{large:,.1f} against {small:,.1f} {unit}: {ratio:.2f} times"
    return [what, figures, f"{most:g} times", _met(ratio <= most)]


def workers(repeats):
    def phase(topics, seed, **caps):
        world = World(places=2, topics=topics, pages_per_topic=10, seed=seed)
        figures = embedded(world, EVEN, max_concurrent_calls=64, depth="deep", max_rounds=1, **caps)
        return figures["runs"][0]["phase_seconds"]

    what = "a phase of 16 workers against one of 2"
    # Under a cap, even the default one, no search starts while the plan streams.
    for name, caps in ((what, {}), ("the same with no early searches", {"max_iter": 300})):
        few, many = (median(phase(n, seed, **caps) for seed in range(repeats)) for n in (2, 16))
        yield row(name, few, many, 1.2, "s")


def size(repeats):
    def medians(topics):
        worlds = (
            World(places=2, topics=topics, pages_per_topic=10, seed=n) for n in range(repeats)
        )
        runs = [embedded(each, INSTANT, depth="deep", context_window=WINDOW) for each in worlds]
        names = ("cpu", "stored_bytes", "peak_mib")
        return [median(run[name] for run in runs) for name in names], runs

    (small, _), (large, runs) = medians(3), medians(30)
    what = "30 tasks and 300 pages against 3 and 30"
    yield row(f"{what}: CPU time", small[0], large[0], 12, "s")
    yield row(f"{what}: stored bytes", small[1] / MIB, large[1] / MIB, 12, "MiB")
    yield row(f"{what}: peak memory", small[2], large[2], 2, "MiB")
    largest = max(run["largest_call"] for run in runs)
    what = "30 tasks: the largest prompt, with room for its reply"
    yield [what, f"{largest:,} tokens", f"the window, {WINDOW:,}", _met(largest <= WINDOW)]


def crowd(repeats):
    world = World(places=CROWD + 1, topics=3, pages_per_topic=2)
    figures = embedded(world, USUAL, depth="quick")
    correct = 0
    for place, run in zip(world.places, figures["runs"], strict=False):
        right, wrong = score(world, run["report"])
        cited = set(re.findall(r"http://[^/]+/(\w+)/", run["report"]))
        own = cited == {place.lower()} and run["sources_read"] <= len(world.pages) / (CROWD + 1)
        if run["status"] == "completed" and right and own and not (wrong or run["errors"]):
            correct += 1
        else:
            print(f"{place}: {len(right)} facts from {cited}, {run['errors']}", file=sys.stderr)
    took = f"in {figures['seconds']:.0f} s and {figures['peak_mib']:.0f} MiB"
    what = f"{CROWD} runs at once in one process, correctly cited from only their own sources"
    yield [what, f"{correct}, {took}", CROWD, _met(correct == CROWD)]


def usage(repeats):
    for option in ("--help", "--no-such-option"):
        log = measure([*OUR_COMMAND, option], {"PYTHONPROFILEIMPORTTIME": "1"}).errors
        modules = re.findall(r"^import time:.*\| +(\S+)$", log, re.MULTILINE)
        heavy = [name for name in modules if name.startswith(("langgraph", "langchain"))]
        seconds = median(measure([*OUR_COMMAND, option]).seconds for _ in range(repeats))
        what = f"`{option}`: modules of langgraph and langchain"
        yield [what, f"{len(heavy)} of {len(modules)}, in {seconds:.2f} s", 0, _met(not heavy)]


def _met(met):
    return "met" if met else "missed"


PARTS = {"workers": workers, "size": size, "crowd": crowd, "help": usage}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    rows = [each for name in arguments.parts or PARTS for each in PARTS[name](arguments.repeats)]
    print_table(["simulated", "measured", "target", ""], rows)


if __name__ == "__main__":
    main()
