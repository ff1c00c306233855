"""Retrieval through the whole graph with no model: python -m benchmarks.multihop FOLDER

FOLDER holds corpus.jsonl ({id, title, text}) and questions.jsonl ({question, supporting_ids}).
A question counts when every paragraph it needs is among at most ten cited sources.
"""

import argparse
import asyncio
import html
import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from models.settings import NO_MODEL, Settings
from nodes.research_agent import create_research_graph
from sources.library import Resources

MOST_SOURCES = 10


class Outcome(NamedTuple):
    complete: bool
    recall: float
    sources: int
    seconds: float


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_corpus(paragraphs: list[dict[str, Any]], folder: Path) -> None:
    folder.mkdir()
    for each in paragraphs:
        text = f"# {html.unescape(each['title'])}\n\n{each['text']}\n"
        (folder / f"{each['id']}.md").write_text(text, encoding="utf-8")


async def ask(question: dict[str, Any], scratch: Path) -> Outcome:
    graph = create_research_graph(Settings(model=NO_MODEL, docs=[scratch / "corpus"]))
    resources = Resources(index_folder=scratch / "index")
    started = time.perf_counter()
    result = await graph.ainvoke({"query": question["question"]}, context=resources)
    seconds = time.perf_counter() - started
    cited = [Path(source.url).stem for source in result.document.sources] if result.document else []
    needed = set(question["supporting_ids"])
    found = needed.intersection(cited[:MOST_SOURCES])
    return Outcome(found == needed, len(found) / len(needed), len(cited), seconds)


def describe(name: str, outcomes: list[Outcome]) -> str:
    complete, recall, sources, seconds = zip(*outcomes, strict=True)
    return (
        f"{name}: {sum(complete)} of {len(outcomes)} complete, "
        f"{statistics.mean(recall):.0%} of needed paragraphs, "
        f"{statistics.mean(sources):.1f} sources cited, median {statistics.median(seconds):.2f} s"
    )


async def main(data: Path) -> None:
    questions = read_lines(data / "questions.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        write_corpus(read_lines(data / "corpus.jsonl"), Path(scratch, "corpus"))
        outcomes = [await ask(question, Path(scratch)) for question in questions]
    half = len(outcomes) // 2
    print(describe("first half (used in development)", outcomes[:half]))
    print(describe("second half (held out)", outcomes[half:]))
    print(describe("all", outcomes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    asyncio.run(main(parser.parse_args().folder))
