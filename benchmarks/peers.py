"""Runs us and gpt-researcher in turn against one simulated model, search engine and web.

    python -m benchmarks.peers PEER_PYTHON [--seeds 101 102 103] [--naming-topic 0.5] [--instant]

PEER_PYTHON is the interpreter of an environment that has gpt-researcher 0.16. The pages are those
of Debian's sqlite3-doc, python3.11-doc and postgresql-doc-15. The figures are about each program's
plumbing, and say nothing of how well a real model would write for it.
"""

import argparse
import json
import sys
from os.path import commonprefix
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.simulation.manuals import ManualWorld
from benchmarks.simulation.our_model import OurModel
from benchmarks.simulation.peer_model import PeerModel
from benchmarks.simulation.process import OUR_COMMAND, measure, print_table
from benchmarks.simulation.scoring import length, score
from benchmarks.simulation.server import INSTANT, USUAL, Simulation
from benchmarks.simulation.world import NAMING_TOPIC, World
from tests.servers.model import count_tokens

DRIVER = Path(__file__).parent / "simulation" / "peer_driver.py"
BARE_IMPORT = "from langgraph.graph import StateGraph; from langchain_openai import ChatOpenAI"
FACTS, IDLE = "facts correctly cited", "seconds with no request in flight"
SHORTEST_CACHED = 1024  # tokens, as at OpenAI and for most of Anthropic's models


class Pair(NamedTuple):
    depth: str
    report_type: str
    words: int  # asked of both: the longer of their defaults


PAIRS = [Pair("quick", "research_report", 1200), Pair("standard", "deep", 2000)]


def run_pair(world, pair, peer_python, latency):
    ours = [*OUR_COMMAND, "--depth", pair.depth, "--words", str(pair.words)]
    theirs = [str(peer_python.absolute()), "-P", str(DRIVER), pair.report_type]
    return (
        run(world, OurModel, ours, latency),
        run(world, PeerModel, theirs, latency, TOTAL_WORDS=str(pair.words)),
    )


def run(world, model, command, latency, **variables):
    with Simulation(world, model(world), latency) as server:
        done = measure([*command, world.question], server.variables | variables).checked()
    right, wrong = score(world, done.output)
    if not right:
        raise SystemExit(f"The run of {command} went wrong:\n{done.errors}")
    tokens = server.model.input_tokens
    return {
        FACTS: len(right),
        "of them with no figure": sum(not fact.value[0].isdigit() for fact in right),
        "facts wrongly cited": len(wrong),
        "seconds": done.seconds,
        "input tokens": tokens,
        "input tokens for each fact cited": tokens / len(right),
        "% of input that a cache can serve": 100 * cacheable_tokens(server.model.calls) / tokens,
        IDLE: done.seconds - busy_seconds(server.requests),
        "peak MiB of the largest process": done.peak_mib,
        "CPU seconds": done.cpu_seconds,
        "output tokens": server.model.output_tokens,
        "model calls": len(server.model.calls),
        "searches": len(server.queries),
        "pages read": len(server.pages_given),
        "words, without citations and sources": length(done.output),
    }


def cacheable_tokens(calls):
    """In the longest start that a call shares with an earlier one, the schema included."""
    texts = [json.dumps(call.enforced) + call.text for call in calls]
    shared = (
        max((count_tokens(commonprefix([text, each])) for each in texts[:at]), default=0)  # noqa: RUF071
        for at, text in enumerate(texts)
    )
    return sum(tokens for tokens in shared if tokens >= SHORTEST_CACHED)


def busy_seconds(requests):
    busy, until = 0, 0
    for request in sorted(requests, key=lambda request: request.started):
        finished = request.finished or request.started  # a late page may be left behind
        busy += max(finished - max(request.started, until), 0)
        until = max(until, finished)
    return busy


def compare(pair, runs, bare_import):
    rows = []
    for figure in runs[0][0]:
        ours, theirs = (median(each[side][figure] for each in runs) for side in (0, 1))
        rows.append(
            [figure, _shown(ours), _shown(theirs), f"{ours / theirs:.2f}" if theirs else ""]
        )
    names = [f"`--depth {pair.depth}`", f"gpt-researcher, {pair.report_type}"]
    print_table([f"median, at {pair.words:,} words", *names, "ratio"], rows)
    by_world = ", ".join(f"{ours[FACTS] / theirs[FACTS]:.2f}" for ours, theirs in runs)
    idle = median(ours[IDLE] for ours, _ in runs) / bare_import
    print(f"Facts, world by world: {by_world}. Our {IDLE} are {idle:.2f} bare imports.\n")


def _shown(number):
    return f"{number:,.0f}" if number >= 100 or number == int(number) else f"{number:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103], help="of worlds")
    parser.add_argument("--naming-topic", type=float, default=NAMING_TOPIC, help="share of facts")
    parser.add_argument("--instant", action="store_true", help="no latency, for tokens and facts")
    arguments = parser.parse_args()
    latency = INSTANT if arguments.instant else USUAL
    run_pair(World(topics=3), PAIRS[0], arguments.peer_python, INSTANT)  # compiles and caches
    runs, imports = {pair: [] for pair in PAIRS}, []
    for seed in arguments.seeds:
        world = ManualWorld(naming_topic=arguments.naming_topic, with_a_figure=0.5, seed=seed)
        imports.append(measure([sys.executable, "-c", BARE_IMPORT]).checked().seconds)
        for pair in PAIRS:
            runs[pair].append(run_pair(world, pair, arguments.peer_python, latency))
            print(seed, pair.depth, *runs[pair][-1], sep="\n  ", file=sys.stderr)
    print(f"Simulated, with {len(world.pages)} pages and {len(world.facts):,} facts: {latency}.\n")
    for pair in PAIRS:
        compare(pair, runs[pair], median(imports))


if __name__ == "__main__":
    main()
