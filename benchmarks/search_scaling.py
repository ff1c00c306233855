"""How long a search of the file index takes, at 50,000 passages and at 500,000.

    python -m benchmarks.search_scaling SCRATCH FOLDER...

The passages are those of the folders, such as Debian's manuals, stored again under other addresses
until there are enough. So a word is as common in the large index as in the small one. SCRATCH keeps
both for the next time.
"""

import argparse
import asyncio
import itertools
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from threading import Event

from benchmarks.indexing import build_index
from benchmarks.labelled import read_lines
from benchmarks.simulation.process import print_table
from models.evidence import Source
from retrieval import file_search
from retrieval.file_search import FileSearch
from retrieval.index_database import IndexDatabase, StoredFile, first_row
from retrieval.index_rows import FileRows, FileVersion, pack_passage, unpack_passage

SIZES = (50_000, 500_000)
QUESTIONS = Path(__file__).with_name("postgresql-questions.jsonl")
FILES = "SELECT id, source FROM files WHERE source IS NOT NULL AND kept_for_run IS NULL"
ROWS = "SELECT body, heading, title, passage FROM passages WHERE rowid >= ? AND rowid < ?"


def fill(database, originals, size):
    files = originals.connection.execute(FILES).fetchall()
    for number, (file_id, source) in enumerate(itertools.cycle(files)):
        version = FileVersion(Path(f"/{number}"), str(number), "", "")
        copy = Source.model_validate_json(source)
        copy.id, copy.url = f"s{number}", version.url
        rows = [
            (*terms, pack_passage(unpack_passage(packed).model_copy(update={"source_id": copy.id})))
            for *terms, packed in originals.connection.execute(
                ROWS, (first_row(file_id), first_row(file_id + 1))
            )
        ]
        database.put(version, FileRows([], copy.model_dump_json(), rows), Event())
        if (size := size - len(rows)) <= 0:
            return


def search(database, question):
    started = time.perf_counter()
    found = FileSearch(database).search(question, 8)
    return time.perf_counter() - started, {p.text for each in found for p in each.passages}


def measure(database, questions):
    """With the share of the passages that are found if every match is scored."""
    rows = database.connection.execute(FILES)
    database.choose([StoredFile(n, Source.model_validate_json(source), []) for n, source in rows])
    search(database, "a first search pays for imports")
    seconds, found = zip(*(search(database, each) for each in questions), strict=True)
    usual, file_search.MOST_SCORED = file_search.MOST_SCORED, 10**9
    in_full = [search(database, each)[1] for each in questions]
    file_search.MOST_SCORED = usual
    same = sum(len(a & b) for a, b in zip(found, in_full, strict=True)) / sum(map(len, in_full))
    return [f"{database.size():,}", f"{median(seconds):.3f}", f"{max(seconds):.3f}", f"{same:.0%}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    questions = [each["question"] for each in read_lines(QUESTIONS)]
    for folder in arguments.folders:
        asyncio.run(build_index(folder, arguments.scratch / "originals"))
    rows = []
    for size in SIZES:
        with (
            closing(IndexDatabase(arguments.scratch / "originals")) as originals,
            closing(IndexDatabase(arguments.scratch / str(size))) as database,
        ):
            if not database.others():
                fill(database, originals, size)
            rows.append(measure(database, questions))
    print_table(["passages", "median seconds", "most", "same as with every match scored"], rows)


if __name__ == "__main__":
    main()
