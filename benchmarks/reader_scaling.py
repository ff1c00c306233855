"""How each reader's CPU time and memory grow with its input, and how long a stop can take.

    python -m benchmarks.reader_scaling [CASE...]

Each input is read at 1 and 10 times its size, in a process of its own under a memory cap. A stop
takes effect when the reader next looks for one, so its figure is the most CPU time that passed
between two looks. Linux only.
"""

import argparse
import gc
import re
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from threading import Event
from typing import NamedTuple

from benchmarks.reader_inputs import CASES
from documents.reading import read_document
from models.errors import UnreadableError

MEMORY_CAP = 2_000_000_000
CPU_CAP_SECONDS = 120


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    stop_seconds: float
    outcome: str


class WatchedStop(Event):
    def __init__(self) -> None:
        super().__init__()
        self.last, self.longest = time.process_time(), 0.0

    def is_set(self) -> bool:
        now = time.process_time()
        self.last, self.longest = now, max(self.longest, now - self.last)
        return False


def cost_of(name: str, small: bytes, data: bytes) -> Cost:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))
    with suppress(UnreadableError):
        read_document(small, f"file:///{name}")  # so that imports are not counted
    gc.collect()
    stop, start = WatchedStop(), time.process_time()
    try:
        outcome = f"{len(read_document(data, f'file:///{name}', stop=stop).passages):,} passages"
    except UnreadableError as error:
        outcome = f"refused: {str(error)[:60]}"
    stop.is_set()
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return Cost(stop.last - start, int(peak) / 1000, stop.longest, outcome)


def measure(case: str) -> str:
    name, count, make = CASES[case]
    costs = []
    for times in (1, 10):
        small, data = (
            made.encode() if isinstance(made, str) else made
            for made in map(make, (2, count * times))
        )
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            try:
                costs.append(process.submit(cost_of, name, small, data).result())
            except BrokenProcessPool:
                return f"| {case} | {len(data) / 1e6:.2f} | | | | passed a cap at {times} times |"
    one, ten = costs
    return (
        f"| {case} | {len(data) / 1e6:.2f} | {one.seconds:.2f}, {ten.seconds:.2f} "
        f"| {one.megabytes:.0f}, {ten.megabytes:.0f} | {ten.stop_seconds:.2f} | {ten.outcome} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="how a case's name begins")
    chosen = tuple(parser.parse_args().cases or [""])
    print("| input | MB at 10× | CPU s at 1×, 10× | peak MB at 1×, 10× | stop, s | at 10× |")
    print("|---|---|---|---|---|---|")
    for case in CASES:
        if case.startswith(chosen):
            print(measure(case), flush=True)
