"""What `verify` makes of other people's reports, with no model and no request.

    python -m benchmarks.outside_reports FOLDER [--show]
    python -m benchmarks.outside_reports --scaling

A claim keeps debris if its text holds a piece of an address, of link syntax or of a footnote mark.
`--scaling` times generated reports of 500 and 5,000 claims about local files.
"""

import argparse
import asyncio
import random
import re
import tempfile
import time
from pathlib import Path

from evidence.verify.from_blocks import pieces_of_markdown
from evidence.verify.run import verify_text
from evidence.verify.statements import find_statements
from models.settings import Settings

DEBRIS = re.compile(
    r"://|\bwww\.|:~:|\]\(|\(\[|\(\s*\)(?<!\w\(\))|\[\^|\\[\[\]]|%[0-9A-F]{2}|<br|\[\d+\]"
)
FILES = 20


def count_debris(folder: Path, *, show: bool) -> None:
    total = cited = dirty = 0
    for file in sorted(folder.glob("*.md")):
        paragraphs = find_statements(pieces_of_markdown(file.read_text(encoding="utf-8")))
        for statement in (each for paragraph in paragraphs for each in paragraph.statements):
            has_debris = bool(DEBRIS.search(statement.text))
            total, cited, dirty = total + 1, cited + statement.cites, dirty + has_debris
            if show:
                mark = "DEBRIS" if has_debris else f"cites {len(statement.entries)}"
                print(f"{file.name}\t{mark}\t{statement.text}")
    print(f"{total} sentences and rows, {cited} of them cited")
    print(f"with debris: {dirty} ({dirty / total:.1%}; of those cited at most {dirty / cited:.1%})")


def time_claims(count: int) -> None:
    """The sources grow with the report. A tenth of the claims cite nothing, a tenth are wrong."""
    chance = random.Random(count)
    words = ["".join(chance.choices("bdfgklmnprstaeiou", k=7)) for _ in range(3000)]
    with tempfile.TemporaryDirectory() as folder:
        files: list[list[str]] = [[] for _ in range(FILES)]
        lines = []
        for number in range(count):
            place, goods = chance.choice(words).title(), " ".join(chance.sample(words, 4))
            tonnes = chance.randrange(1000, 90000)
            files[number % FILES].append(f"The port of {place} shipped {tonnes} tonnes of {goods}.")
            link = f" ([Ports]({number % FILES}.md))" if number % 10 else ""
            lines.append(f"{place} sent {tonnes + (number % 10 == 1)} tonnes of {goods}{link}.")
        for number, sentences in enumerate(files):
            Path(folder, f"{number}.md").write_text("\n\n".join(sentences), encoding="utf-8")
        settings, start = Settings(docs=[Path(folder)], model="none"), time.process_time()
        result = asyncio.run(verify_text("\n\n".join(lines), settings=settings))
        print(f"{len(result.claims)} claims: {time.process_time() - start:.1f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--show", action="store_true", help="print every sentence and row")
    parser.add_argument("--scaling", action="store_true")
    arguments = parser.parse_args()
    if arguments.folder:
        count_debris(arguments.folder, show=arguments.show)
    for count in (20, 500, 5000) if arguments.scaling else ():  # the first pays for the imports
        time_claims(count)


if __name__ == "__main__":
    main()
