"""How well the cells of PDF tables are read, by the measure of the ICDAR 2013 table competition.

    python -m benchmarks.pdf_tables FOLDER [--each]

FOLDER holds the PDF files and `tables.jsonl`, with a line `{file, tables}` for each of them.
"""

import argparse
from collections import Counter
from itertools import pairwise, zip_longest
from pathlib import Path
from statistics import mean

from benchmarks.labelled import read_lines
from documents.blocks import Table
from documents.options import ReadingOptions
from documents.reading import raw_file, read_content, tidied
from documents.tidying import Tidier


def blocks_of(path):
    file = raw_file(path.read_bytes(), path.absolute().as_uri(), ReadingOptions())
    return tidied(read_content(file), Tidier({})).blocks


def tables_of(path):
    return [[*block.header, *block.rows] for block in blocks_of(path) if isinstance(block, Table)]


def neighbours(tables):
    """The pairs of cells that follow each other in a row or a column, by letters and digits."""
    pairs = Counter()
    for table in tables:
        rows = [["".join(filter(str.isalnum, cell)) for cell in row] for row in table]
        for direction, lines in (("row", rows), ("column", zip_longest(*rows))):
            for line in lines:
                pairs.update((direction, *pair) for pair in pairwise(filter(None, line)))
    return pairs


def precision_and_recall(found, expected):
    found, expected = neighbours(found), neighbours(expected)
    right = (found & expected).total()
    return right / max(found.total(), 1), right / max(expected.total(), 1)


def summary(scores):
    precision, recall = map(mean, zip(*scores, strict=True))
    f1 = 2 * precision * recall / (precision + recall or 1)
    return f"F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", action="store_true", help="show each of the odd files too")
    options = parser.parse_args()
    cases = read_lines(options.folder / "tables.jsonl")
    scores = [
        precision_and_recall(tables_of(options.folder / case["file"]), case["tables"])
        for case in cases
    ]
    for case, score in zip(cases[::2], scores[::2], strict=True) if options.each else ():
        print(case["file"], summary([score]))
    print("odd files, to write rules on:", summary(scores[::2]))
    print("even files, held out:", summary(scores[1::2]))
    print(f"all {len(cases)} files:", summary(scores))


if __name__ == "__main__":
    main()
