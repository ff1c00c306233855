"""Reports by the configured model on real documents, saved for someone to grade.

    python -m benchmarks.answers filings DATA/filings OUT [--part 0/2]
    python -m benchmarks.answers haystacks DATA/haystacks OUT [--part 0/2]
    python -m benchmarks.answers joint-score OUT

`filings` asks every third question over its own filing, and `haystacks` the first two queries of
each topic. Each gives OUT/NAME.json, with the report beside the expected answer or insights.
For `joint-score`, a grader adds OUT/NAME.grades.json: for each insight, its `coverage` (100, 50 or
0) and the number of the one `line` of the report that covers it best.
"""

import argparse
import asyncio
import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.labelled import read_lines
from research_graph import RunResult, Runs, Settings

AT_ONCE = 3


class Case(NamedTuple):
    name: str
    question: str
    docs: Path
    expected: Any


def filings(data: Path) -> Iterator[Case]:
    for number, each in list(enumerate(read_lines(data / "questions.jsonl")))[::3]:
        yield Case(
            f"filing-{number:02}", each["question"], data / "pdf" / each["file"], each["answer"]
        )


def haystacks(data: Path) -> Iterator[Case]:
    for topic in sorted(data.iterdir()):
        for number, each in enumerate(read_lines(topic / "queries.jsonl")[:2]):
            question = f"{each['topic']}. What do these articles say on this: {each['query']}"
            yield Case(f"{topic.name}-{number}", question, topic / "articles", each["insights"])


def lines_of(result: RunResult) -> list[dict[str, Any]]:
    names = {source.number: Path(source.url).name for source in result.sources}
    return [
        {
            "line": number,
            "text": claim.text,
            "verdict": claim.verdict,
            "files": sorted({names[citation.source] for citation in claim.citations}),
        }
        for number, claim in enumerate(result.claims, 1)
    ]


async def answer(case: Case, runs: Runs, out: Path) -> None:
    record = await runs.run(await runs.create(case.question, settings=Settings(docs=[case.docs])))
    result = record.result
    assert result
    saved = {
        "question": case.question,
        "expected": case.expected,
        "report": result.report,
        "lines": lines_of(result),
        "input_tokens": result.usage.input_tokens,
    }
    (out / f"{case.name}.json").write_text(json.dumps(saved, indent=1, ensure_ascii=False), "utf-8")
    marked = sum(claim.verdict == "unsupported" for claim in result.claims)
    print(f"{case.name}: {result.usage.input_tokens} input tokens, {marked} marked", flush=True)


def joint_score(graded: Path) -> float:
    """The mean over the insights of coverage times the F1 of the articles cited."""
    saved = json.loads(Path(str(graded).replace(".grades", "")).read_text("utf-8"))
    scores = []
    for insight, grade in zip(saved["expected"], json.loads(graded.read_text()), strict=True):
        cited = set(saved["lines"][grade["line"] - 1]["files"]) if grade["coverage"] else set()
        wanted = set(insight["articles"])
        scores.append(grade["coverage"] * 2 * len(cited & wanted) / (len(cited) + len(wanted)))
    return statistics.mean(scores)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["filings", "haystacks", "joint-score"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--part", default="0/1", help="I/N: only every Nth case, from the Ith")
    args = parser.parse_args()
    out = args.folders[-1]
    if args.what == "joint-score":
        scores = {path.name: joint_score(path) for path in sorted(out.glob("*.grades.json"))}
        print(*(f"{name}: {score:.1f}" for name, score in scores.items()), sep="\n")
        print(f"mean: {statistics.mean(scores.values()):.1f}")
        return
    out.mkdir(parents=True, exist_ok=True)
    first, step = map(int, args.part.split("/"))
    cases = list((filings if args.what == "filings" else haystacks)(args.folders[0]))
    async with Runs() as runs:
        turns = asyncio.Semaphore(AT_ONCE)

        async def in_turn(case: Case) -> None:
            async with turns:
                await answer(case, runs, out)

        await asyncio.gather(*map(in_turn, cases[first::step]))


if __name__ == "__main__":
    asyncio.run(main())
