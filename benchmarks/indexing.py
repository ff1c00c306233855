"""What a folder costs to index, on one core and on all, and what a second question saves.

    python -m benchmarks.indexing /usr/share/doc/python3.11/html [--only cores]

Every figure comes from a process of its own, start-up included. Its CPU time includes that of
its workers, and its memory is that of the largest among them. `cores` needs idle cores.
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from documents.files import FoundFiles
from documents.options import ReadingOptions
from documents.workers import usable_cores
from models.events import ignore_event
from retrieval import parallel_reading
from retrieval.file_index import FileIndex

PROJECT = Path(__file__).resolve().parent.parent
REPEATS = 3
QUESTIONS = (
    "How does asyncio.TaskGroup differ from asyncio.gather when a task fails?",
    "How does functools.lru_cache decide which results to discard?",
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.peak_mb:.0f} MB"


def cost_of(arguments: list[str | Path], home: Path) -> Cost:
    home.mkdir(exist_ok=True)
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=home,
        env={**os.environ, "RESEARCH_HOME": str(home), "PYTHONPATH": str(PROJECT)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        errors = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(errors)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e6)


def compare(names: tuple[str, str], before: Cost, after: Cost) -> None:
    print(f"{names[0]}: {before}\n{names[1]}: {after}")
    time_ratio, cpu_ratio, memory_ratio = (b / a for a, b in zip(before, after, strict=True))
    print(f"  ratio: time {time_ratio:.2f}, CPU {cpu_ratio:.2f}, memory {memory_ratio:.2f}")


def second_question(folder: Path, scratch: Path) -> None:
    options = ["--docs", str(folder), "--model", "none", "-o", "report.md"]
    costs = [cost_of([PROJECT / "main.py", q, *options], scratch / "home") for q in QUESTIONS]
    compare(("first question", "second question"), *costs)


def ten_times_the_files(folder: Path, scratch: Path) -> None:
    files = FoundFiles([folder], ReadingOptions()).files
    costs = []
    for copies in (1, 10):
        corpus = scratch / f"files-{copies}"
        for copy in range(copies):
            for path in files:
                target = corpus / str(copy) / path.relative_to(folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
        arguments = ["-m", "benchmarks.indexing", corpus, "--only", "index"]
        costs.append(cost_of(arguments, scratch / f"home-{copies}"))
    compare((f"{len(files)} files", f"{10 * len(files)} files"), *costs)


def all_cores(folder: Path, scratch: Path) -> None:
    """Against one process with no workers, which is the fastest way on one core."""
    runs: dict[str, list[Cost]] = {"index-alone": [], "index": []}
    for repeat in range(REPEATS):
        for way, costs in runs.items():
            arguments = ["-m", "benchmarks.indexing", folder, "--only", way]
            costs.append(cost_of(arguments, scratch / f"{way}-{repeat}"))
    one, every = (Cost(*map(median, zip(*costs, strict=True))) for costs in runs.values())
    compare(("one core", f"{usable_cores()} cores"), one, every)
    size = sum(file.stat().st_size for file in scratch.glob("index-0/index/*"))
    print(f"  speed-up: {one.seconds / every.seconds:.2f}; the index takes {size / 1e6:.0f} MB")


def beside_a_large_file(_: Path, scratch: Path) -> None:
    """How long a run with one new note takes, while another writes a 40 MB file to the index."""
    large, home = scratch / "large.txt", scratch / "shared"
    lines = (f"Gauge {n} read {n * 7919 % 10007} at station {n % 613}.\n\n" for n in range(10**6))
    large.write_text("".join(lines), encoding="utf-8")
    seconds = []
    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(
            cost_of, ["-m", "benchmarks.indexing", large, "--only", "index"], home
        )
        while not other.done():
            note = scratch / f"note-{len(seconds)}.txt"
            note.write_text("A note.", encoding="utf-8")
            started = time.perf_counter()
            asyncio.run(build_index(note, home / "index"))
            seconds.append(time.perf_counter() - started)
            time.sleep(0.1)
    print(f"the large file: {other.result()}")
    print(
        f"{len(seconds)} runs beside it: median {median(seconds):.2f} s, most {max(seconds):.2f} s"
    )


async def build_index(path: Path, folder: Path = Path("index")) -> None:
    index = await FileIndex.open([path], folder=folder, options=ReadingOptions(), emit=ignore_event)
    await index.aclose()


def use_one_core() -> None:
    parallel_reading.usable_cores = lambda: 0
    if sys.platform == "linux":
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def main() -> None:
    parts = {
        "questions": second_question,
        "scale": ten_times_the_files,
        "cores": all_cores,
        "sharing": beside_a_large_file,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", choices=[*parts, "index", "index-alone"])
    arguments = parser.parse_args()
    if arguments.only == "index-alone":
        use_one_core()
    if arguments.only in ("index", "index-alone"):
        asyncio.run(build_index(arguments.folder))
        return
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](arguments.folder, Path(scratch))


if __name__ == "__main__":
    main()
