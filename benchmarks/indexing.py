"""What a folder costs to index, and what the index saves on a second question.

    python -m benchmarks.indexing /usr/share/doc/python3.11/html

Every figure comes from a process of its own, start-up included.
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from documents.files import FoundFiles
from documents.options import ReadingOptions
from retrieval.file_index import FileIndex

PROJECT = Path(__file__).resolve().parent.parent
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


async def build_index(folder: Path) -> None:
    index = await FileIndex.open(
        [folder], folder=Path("index"), options=ReadingOptions(), emit=lambda _: None
    )
    await index.aclose()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", choices=["questions", "scale", "index"])
    arguments = parser.parse_args()
    if arguments.only == "index":
        asyncio.run(build_index(arguments.folder))
        return
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "scale":
            second_question(arguments.folder, Path(scratch))
        if arguments.only != "questions":
            ten_times_the_files(arguments.folder, Path(scratch))


if __name__ == "__main__":
    main()
