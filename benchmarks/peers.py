"""Runs us and gpt-researcher in turn against one simulated model, search engine and web.

    python -m benchmarks.peers PEER_PYTHON [--repeats 3] [--facts-per-page 3] [--naming-topic 0.5]

PEER_PYTHON is the interpreter of an environment that has gpt-researcher 0.16. The figures are
about each program's plumbing, and say nothing of how well a real model would write for it.
"""

import argparse
import sys
from pathlib import Path
from statistics import median

from benchmarks.simulation.our_model import OurModel
from benchmarks.simulation.peer_model import PeerModel
from benchmarks.simulation.process import OUR_COMMAND, measure, print_table
from benchmarks.simulation.scoring import score
from benchmarks.simulation.server import INSTANT, USUAL, Simulation
from benchmarks.simulation.world import FACTS_PER_PAGE, NAMING_TOPIC, World

DRIVER = Path(__file__).parent / "simulation" / "peer_driver.py"
BARE_IMPORT = "from langgraph.graph import StateGraph; from langchain_openai import ChatOpenAI"
FACTS, IDLE, MEMORY = "facts correctly cited", "seconds with no request in flight", "peak MiB"
PAIRS = {("quick", "default"): (0.7, 1), ("standard", "deep"): (0.5, 0.5)}  # time, input tokens


def contestants(peer_python):
    peer = [str(peer_python.absolute()), "-P", str(DRIVER)]
    return {
        "quick": (OurModel, [*OUR_COMMAND, "--depth", "quick"]),
        "default": (PeerModel, [*peer, "research_report"]),
        "standard": (OurModel, [*OUR_COMMAND, "--depth", "standard"]),
        "deep": (PeerModel, [*peer, "deep"]),
    }


def run(world, model, command, latency):
    with Simulation(world, model(world), latency) as server:
        done = measure([*command, world.question], server.variables).checked()
    right, wrong = score(world, done.output)
    if not right or any(request.finished is None for request in server.requests):
        raise SystemExit(f"The run of {command} went wrong:\n{done.errors}")
    return {
        FACTS: len(right),
        "facts wrongly cited": len(wrong),
        "seconds": done.seconds,
        "input tokens": server.model.input_tokens,
        IDLE: done.seconds - busy_seconds(server.requests),
        MEMORY: done.peak_mib,
        "CPU seconds": done.cpu_seconds,
        "output tokens": server.model.output_tokens,
        "model calls": len(server.model.calls),
        "searches": len(server.queries),
        "pages read": len(server.pages_given),
        "words in the report": len(done.output.split()),
    }


def busy_seconds(requests):
    busy, until = 0, 0
    for request in sorted(requests, key=lambda request: request.started):
        busy += max(request.finished - max(request.started, until), 0)
        until = max(until, request.finished)
    return busy


def compare(names, runs):
    most_time, most_tokens = PAIRS[names]
    most = {"seconds": most_time, "input tokens": most_tokens, IDLE: 0.5, MEMORY: 1}
    rows = []
    for figure in runs[names[0]][0]:
        ours, theirs = (median(each[figure] for each in runs[name]) for name in names)
        ratio = ours / theirs if theirs else None
        target = ""
        if figure == FACTS:
            target = _target("at least", 1, ratio >= 1)
        elif figure in most:
            target = _target("at most", most[figure], ratio <= most[figure])
        rows.append(
            [figure, _shown(ours), _shown(theirs), f"{ratio:.2f}" if theirs else "", target]
        )
    header = ["median", f"`--depth {names[0]}`", f"gpt-researcher, {names[1]}", "ratio", "target"]
    print_table(header, rows)


def compare_with_import(runs, imports):
    bare, rows = median(imports), []
    for ours, _ in PAIRS:
        idle = median(each[IDLE] for each in runs[ours])
        target = _target("at most", 1.5, idle / bare <= 1.5)
        rows.append([f"`--depth {ours}`", _shown(idle), _shown(bare), f"{idle / bare:.2f}", target])
    print_table(
        ["median", IDLE, "importing langgraph and langchain-openai", "ratio", "target"], rows
    )


def _target(bound, ratio, met):
    return f"{bound} {ratio:g}: {'met' if met else 'missed'}"


def _shown(number):
    return f"{number:,.0f}" if number >= 100 or number == int(number) else f"{number:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--repeats", type=int, default=3, help="each has a world of its own")
    parser.add_argument("--facts-per-page", type=int, default=FACTS_PER_PAGE)
    parser.add_argument("--naming-topic", type=float, default=NAMING_TOPIC, help="share of facts")
    parser.add_argument("--instant", action="store_true", help="no latency, for tokens and facts")
    arguments = parser.parse_args()
    latency = INSTANT if arguments.instant else USUAL
    programs = contestants(arguments.peer_python)
    for name in ("quick", "default"):  # so that bytecode is compiled and files are cached
        run(World(topics=3), *programs[name], INSTANT)
    runs, imports = {name: [] for name in programs}, []
    for seed in range(arguments.repeats):
        world = World(
            facts_per_page=arguments.facts_per_page, naming_topic=arguments.naming_topic, seed=seed
        )
        imports.append(measure([sys.executable, "-c", BARE_IMPORT]).checked().seconds)
        for name, program in programs.items():
            runs[name].append(run(world, *program, latency))
            print(name, runs[name][-1], file=sys.stderr)
    print(f"Simulated, with {len(world.pages)} pages and {len(world.facts):,} facts: {latency}.\n")
    for names in PAIRS:
        compare(names, runs)
    compare_with_import(runs, imports)


if __name__ == "__main__":
    main()
