"""What a cap buys at the default depth, on the simulation.

    python -m benchmarks.caps [--worlds 11 12 13] [--only tokens]

Each cap is a multiple of what `--depth quick` spends in the same world. Spending is what the
servers counted. Each world has a process of its own, and only runs under a time cap have latency.
"""

import argparse
import asyncio
import math
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.simulation.our_model import OurModel
from benchmarks.simulation.process import print_table
from benchmarks.simulation.scoring import score
from benchmarks.simulation.server import INSTANT, USUAL, Simulation
from benchmarks.simulation.world import World
from models.settings import Settings
from runs.stored import Runs
from tests.servers.variables import without_services

USD_PER_SEARCH = 0.008
USD_PER_MILLION = {"gpt-4.1-mini": (0.4, 1.6), "gpt-5.4": (2.5, 15)}  # input, output
LEAST_USED = 0.8
COMPARED_AT = 1.5


class Series(NamedTuple):
    cap: str
    model: str
    multiples: list[float]


SERIES = {
    "cost": Series("max_cost", "gpt-4.1-mini", [0.5, 1, 1.5, 2.5, 4]),
    "dear": Series("max_cost", "gpt-5.4", [1, 1.5, 3]),
    "tokens": Series("max_tokens", "gpt-4.1-mini", [0.5, 1, 1.5, 2.5, 5, 8]),
    "time": Series("max_time", "gpt-4.1-mini", [1, 1.5, 2.5]),
}
_SHOWN = {"max_cost": "${:.3f}", "max_tokens": "{:,.0f}", "max_time": "{:.1f} s"}


class Outcome(NamedTuple):
    spent: float
    facts: int
    searches: int
    unchecked: int
    is_cut: bool
    is_whole: bool
    cap: float = math.inf


async def carry_out(world, series, latency, **chosen):
    with (
        Simulation(world, OurModel(world), latency) as server,
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, without_services(os.environ) | server.variables, clear=True),
    ):
        settings = Settings(model=f"openai:{series.model}", **chosen)
        async with Runs(home) as runs:
            run_id = await runs.create(world.question, settings=settings)
            started = time.monotonic()
            result = (await runs.run(run_id)).result
            seconds = time.monotonic() - started
    tokens = server.model.input_tokens, server.model.output_tokens
    usd = sum(map(math.prod, zip(tokens, USD_PER_MILLION[series.model], strict=True))) / 1e6
    usd += len(server.queries) * USD_PER_SEARCH
    return Outcome(
        {"max_cost": usd, "max_tokens": sum(tokens), "max_time": seconds}[series.cap],
        len(score(world, result.report)[0]),
        len(server.queries),
        sum(claim.verdict == "unchecked" for claim in result.claims),
        result.stop_reason == series.cap or any("sized down" in each for each in result.errors),
        not any("could not be written" in each for each in result.errors),
        chosen.get(series.cap, math.inf),
    )


async def measure(world, series):
    """The quick run, and then the default depth under each cap."""
    run = partial(carry_out, world, series, USUAL if series.cap == "max_time" else INSTANT)
    outcomes = [await run(depth="quick")]
    for multiple in series.multiples:
        cap = multiple * outcomes[0].spent
        outcomes.append(await run(**{series.cap: int(cap) if series.cap == "max_tokens" else cap}))
    return outcomes


def in_world(seed, names):
    asyncio.run(carry_out(World(topics=1), SERIES["cost"], INSTANT, depth="quick"))  # the imports
    world = World(seed=seed)
    outcomes = {}
    for name in sorted(names, key=lambda name: name != "time"):  # while the cores are idle
        outcomes[name] = asyncio.run(measure(world, SERIES[name]))
        print(
            *(f"world {seed}, {name}: {each}" for each in outcomes[name]), sep="\n", file=sys.stderr
        )
    return outcomes


def rows_of(series, by_cap):
    shown = _SHOWN[series.cap].format
    for multiple, runs in zip([None, *series.multiples], by_cap, strict=True):
        used = [each.spent / each.cap for each in runs]
        yield [
            f"{shown(mean(each.cap for each in runs))} ({multiple:g} times)"
            if multiple
            else f"`--{series.cap.replace('_', '-')}` on {series.model}: none, `--depth quick`",
            f"{min(used):.0%} to {max(used):.0%}"
            if multiple
            else shown(mean(each.spent for each in runs)),
            f"{sum(each.is_cut for each in runs)} of {len(runs)}",
            *(
                f"{mean(getattr(each, figure) for each in runs):.0f}"
                for figure in ("searches", "facts", "unchecked")
            ),
        ]


def misses(series, by_cap):
    """What breaks each property, by its wording. Noise is two standard errors of a count."""
    (quick, *capped), name = by_cap, f"{series.cap} on {series.model}"
    facts = [mean(each.facts for each in runs) for runs in capped]
    runs = [(m, each) for m, runs in zip(series.multiples, capped, strict=True) for each in runs]
    compared = facts[series.multiples.index(COMPARED_AT)]
    return {
        "no cap is passed": [f"{name} at {m:g}" for m, each in runs if each.spent > each.cap],
        "no part of a report is left unwritten": [
            f"{name} at {m:g}" for m, each in runs if not each.is_whole
        ],
        "a larger cap cites no fewer facts, beyond noise": [
            f"{name}: {more:.0f} after {fewer:.0f}"
            for fewer, more in pairwise(facts)
            if more < fewer - 2 * math.sqrt(fewer / len(quick))
        ],
        f"{COMPARED_AT:g} times what `quick` spends cites as many facts": [name]
        * (compared < mean(each.facts for each in quick)),
        f"a run that is cut short has used {LEAST_USED:.0%} of its cap": [
            f"{name} at {m:g}" for m, e in runs if e.is_cut and e.spent < LEAST_USED * e.cap
        ],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, nargs="+", default=[11, 12, 13], help="their seeds")
    parser.add_argument("--only", nargs="+", choices=SERIES, default=list(SERIES))
    arguments = parser.parse_args()
    with ProcessPoolExecutor(len(arguments.worlds)) as pool:
        worlds = list(pool.map(partial(in_world, names=arguments.only), arguments.worlds))
    rows, missed = [], {}
    for name in arguments.only:
        by_cap = list(zip(*(world[name] for world in worlds), strict=True))
        rows += rows_of(SERIES[name], by_cap)
        for claim, cases in misses(SERIES[name], by_cap).items():
            missed[claim] = missed.get(claim, []) + cases
    print_table(["cap", "used", "cut short", "searches", "facts cited", "unchecked claims"], rows)
    verdicts = [
        [claim, f"missed: {'; '.join(dict.fromkeys(cases))}" if cases else "met"]
        for claim, cases in missed.items()
    ]
    print_table(["target", "result"], verdicts)


if __name__ == "__main__":
    main()
