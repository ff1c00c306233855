"""Briefs made with no model, through the whole graph, judged against labelled questions.

    python -m benchmarks.briefs manuals QUESTIONS.jsonl [--semantic] [--index FOLDER]
    python -m benchmarks.briefs filings FOLDER [--semantic] [--index FOLDER]

manuals: each line is {manual, question, snippets}, where `manual` names a Debian package that is
installed. A passage that holds one of the snippets answers; with none, the manual does not.
filings: FOLDER holds pdf/ and questions.jsonl ({file, question, pages}). Each question is put to
its own filing, and a passage on one of the pages answers.
"""

import argparse
import asyncio
import tempfile
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from benchmarks.labelled import read_lines
from models.report import Block, Citation, Report
from models.settings import NO_MODEL, Settings
from nodes.research_agent import create_research_graph
from sources.library import Resources

MANUALS = {
    "sqlite3-doc": "/usr/share/doc/sqlite3",
    "python3.11-doc": "/usr/share/doc/python3.11/html",
    "postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
}


class Case(NamedTuple):
    question: str
    docs: Path
    answers: Callable[[Citation], bool] | None  # None if the files hold no answer


class Outcome(NamedTuple):
    is_answerable: bool
    is_cited: bool
    on_first_five_pages: bool
    comes_first: bool
    says_answer: bool
    says_it_rightly: bool


def manuals(questions: Path) -> Iterator[Case]:
    for each in read_lines(questions):

        def answers(citation: Citation, snippets: list[str] = each["snippets"]) -> bool:
            return any(snippet in " ".join(citation.quote.split()) for snippet in snippets)

        yield Case(
            each["question"], Path(MANUALS[each["manual"]]), answers if each["snippets"] else None
        )


def filings(folder: Path) -> Iterator[Case]:
    for each in read_lines(folder / "questions.jsonl"):

        def answers(citation: Citation, pages: list[int] = each["pages"]) -> bool:
            return citation.page in pages

        yield Case(each["question"], folder / "pdf" / each["file"], answers)


async def brief(question: str, docs: Path, index: Path, *, semantic: bool = False) -> Report | None:
    graph = create_research_graph(Settings(model=NO_MODEL, docs=[docs], semantic=semantic))
    result = await graph.ainvoke({"query": question}, context=Resources(index_folder=index))
    return result.document


def under_answer(report: Report | None) -> list[Block]:
    """The blocks under the heading "Answer", or under a question that is not called doubtful."""
    if not report or "Closest passages" in report.blocks[0].sentences[0].text:
        return []
    return [*takewhile(lambda block: block.kind != "heading" or block.level > 2, report.blocks[1:])]


def judge(case: Case, report: Report | None) -> Outcome:
    def cited(blocks: list[Block]) -> list[Citation]:
        return [c for block in blocks for sentence in block.sentences for c in sentence.citations]

    citations, answer = cited(report.blocks if report else []), cited(under_answer(report))
    right = [each for each in citations if case.answers and case.answers(each)]
    pages = [*dict.fromkeys(each.page for each in citations)][:5]
    return Outcome(
        is_answerable=bool(case.answers),
        is_cited=bool(right),
        on_first_five_pages=any(each.page in pages for each in right if each.page),
        comes_first=bool(right) and right[0] == citations[0],
        says_answer=bool(answer),
        says_it_rightly=any(each in right for each in answer),
    )


def describe(outcomes: list[Outcome]) -> str:
    total = Outcome(*map(sum, zip(*outcomes, strict=True)))  # type: ignore[arg-type]
    pages = f" ({total.on_first_five_pages} on the first five pages cited)"
    return (
        f"answer cited for {total.is_cited} of {total.is_answerable}"
        f"{pages if total.on_first_five_pages else ''}, first for {total.comes_first}, "
        f"of which {sum(each.comes_first and each.says_answer for each in outcomes)} say “Answer”; "
        f"“Answer” heads something else in {total.says_answer - total.says_it_rightly} "
        f"of {len(outcomes)}"
    )


async def measure(cases: list[Case], index: Path, *, semantic: bool = False) -> list[Outcome]:
    return [judge(c, await brief(c.question, c.docs, index, semantic=semantic)) for c in cases]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["manuals", "filings"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--index", type=Path, help="keeps the index from one run to the next")
    args = parser.parse_args()
    cases = [*(manuals if args.kind == "manuals" else filings)(args.path.resolve())]
    with tempfile.TemporaryDirectory() as scratch:
        print(
            describe(
                asyncio.run(measure(cases, args.index or Path(scratch), semantic=args.semantic))
            )
        )
