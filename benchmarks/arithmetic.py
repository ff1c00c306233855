"""How well code checks claims about tables, with no model.

    python -m benchmarks.arithmetic PATH [--half development|held-out] [--format html|md]

PATH holds tables.jsonl: {table, paragraphs, questions}. Each table becomes a file, and its claims
go through `verify_text`. Those with a derivation also go through a report's checker with it.
"""

import argparse
import asyncio
import html
import random
import tempfile
from collections import defaultdict
from datetime import date
from pathlib import Path

from benchmarks.labelled import HALVES, read_lines, share
from benchmarks.table_claims import cases
from evidence.checker import Checker
from evidence.verify.run import verify_keeping_sources
from models.evidence import Evidence
from models.report import Draft
from models.settings import Settings


def as_html(entry):
    cells = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in entry["table"])
    prose = "".join(f"<p>{html.escape(each)}</p>" for each in entry["paragraphs"])
    return f"<html><body>{prose}<table><tr>{'</tr><tr>'.join(cells)}</tr></table></body></html>"


def as_markdown(entry):
    header, *rows = entry["table"]
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n\n".join([*entry["paragraphs"], "\n".join(lines)])


async def checked(entry, made, file):
    """Each case's kind with its claim. True and false ones are in reports of their own."""
    file.write_text(as_html(entry) if file.suffix == ".html" else as_markdown(entry), "utf-8")
    settings, found = Settings(model="none", docs=[str(file)]), []
    for is_true in (True, False):
        own = [each for each in made if each.kind.startswith("true") == is_true]
        if not own:
            continue
        text = "\n\n".join(f"{each.text} [1]" for each in own)
        result, [document] = await verify_keeping_sources(
            f"# Report\n\n{text}\n\n## References\n\n[1] {file.as_uri()}", settings
        )
        for case, block in zip(own, result.document.blocks, strict=True):
            worst = max(block.sentences, key=lambda each: each.verdict == "unsupported")
            found.append((case.kind, worst))
        ids = [each.id for each in document.passages]
        evidence = Evidence(sources={document.source.id: document.source})
        for case in (each for each in own if each.calculation):
            checker = Checker(None, evidence, question="", today=date.today())
            draft = Draft(text=case.text, passage_ids=ids, calculations=[case.calculation])
            [claim] = await checker.check([draft], document.passages)
            found.append((f"{case.kind}, with its calculation", claim))
    return found


async def measure(entries, suffix, seed, show):
    flagged, by_chance = defaultdict(list), []
    with tempfile.TemporaryDirectory() as folder:
        for number, entry in entries:
            made = list(cases(entry, random.Random(f"{seed} {number}")))
            for kind, claim in await checked(entry, made, Path(folder, f"table.{suffix}")):
                is_flagged = claim.verdict == "unsupported"
                flagged[kind].append(is_flagged)
                if kind in ("wrong result", "wrong answer to a question"):
                    by_chance.append(not is_flagged and bool(claim.calculations))
                if show and is_flagged == kind.startswith("true"):
                    print(f"{kind} #{number}: {claim.text} {claim.reason or claim.calculations}")
    for kind, each in sorted(flagged.items()):
        print(f"flagged, {kind}: {share(sum(each), len(each))}")
    print(
        f"wrong results that match a derivation by chance: {share(sum(by_chance), len(by_chance))}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("path", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--format", choices=["html", "md"], default="md")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tables", type=int, help="only the first so many")
    parser.add_argument("--show", action="store_true", help="print what is got wrong")
    args = parser.parse_args()
    entries = list(enumerate(read_lines(args.path / "tables.jsonl")))[HALVES.index(args.half) :: 2]
    asyncio.run(measure(entries[: args.tables], args.format, args.seed, args.show))


if __name__ == "__main__":
    main()
