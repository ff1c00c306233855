"""Retrieval through the whole graph with no model: python -m benchmarks.multihop FOLDER

FOLDER holds corpus.jsonl ({id, title, text}) and questions.jsonl ({question, supporting_ids}).
A question counts when every paragraph it needs is among at most ten cited sources.
"""

import argparse
import asyncio
import html
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.briefs import brief
from benchmarks.labelled import read_lines

MOST_SOURCES = 10


class Outcome(NamedTuple):
    complete: bool
    recall: float
    sources: int
    seconds: float


def write_corpus(paragraphs: list[dict[str, Any]], folder: Path) -> None:
    folder.mkdir()
    for each in paragraphs:
        text = f"# {html.unescape(each['title'])}\n\n{each['text']}\n"
        (folder / f"{each['id']}.md").write_text(text, encoding="utf-8")


async def ask(question: dict[str, Any], scratch: Path) -> Outcome:
    started = time.process_time()
    report = await brief(question["question"], scratch / "corpus", scratch / "index")
    seconds = time.process_time() - started
    cited = [Path(source.url).stem for source in report.sources] if report else []
    needed = set(question["supporting_ids"])
    found = needed.intersection(cited[:MOST_SOURCES])
    return Outcome(found == needed, len(found) / len(needed), len(cited), seconds)


def describe(name: str, outcomes: list[Outcome]) -> str:
    complete, recall, sources, seconds = zip(*outcomes, strict=True)
    return (
        f"{name}: {sum(complete)} of {len(outcomes)} complete, "
        f"{statistics.mean(recall):.0%} of needed paragraphs, "
        f"{statistics.mean(sources):.1f} sources cited, "
        f"median {statistics.median(seconds):.2f} CPU s"
    )


async def main(data: Path) -> None:
    questions = read_lines(data / "questions.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        write_corpus(read_lines(data / "corpus.jsonl"), Path(scratch, "corpus"))
        outcomes = [await ask(question, Path(scratch)) for question in questions]
    half = len(outcomes) // 2
    print(describe("first half", outcomes[:half]))
    print(describe("second half", outcomes[half:]))
    print(describe("all", outcomes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    asyncio.run(main(parser.parse_args().folder))
