"""Our PDF reader beside liteparse, a layout library: CPU time, text kept and table cells.

    pip install liteparse
    python -m benchmarks.pdf_beside_liteparse FILE_OR_FOLDER...

Text is compared with the order in which the file draws it, which for TeX is that of reading.
A folder with a `tables.jsonl` is also scored as in benchmarks.pdf_tables.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path

from liteparse import LiteParse
from pypdfium2 import PdfDocument

from benchmarks.labelled import read_lines
from benchmarks.pdf_tables import blocks_of, precision_and_recall, summary
from documents.blocks import Table
from documents.reading import read_document


def runs_of_words(texts, length):
    words = re.findall("[a-z]+", re.sub("[\x02\ufffe]", "", " ".join(texts)).lower())
    return Counter(zip(*(words[start:] for start in range(length)), strict=False))


def our_texts(path):
    for block in blocks_of(path):
        if isinstance(block, Table):
            yield block.caption
            yield from (cell for row in [*block.header, *block.rows] for cell in row)
        else:
            yield getattr(block, "text", "")


def their_rows(block):
    return [[cell.text for cell in row] for row in [block.header or [], *(block.rows or [])]]


def their_texts(blocks):
    for block in blocks:
        yield from (block.text or "", *(block.lines or []), *map(" ".join, their_rows(block)))


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def compare(target):
    parser = LiteParse(ocr_enabled=False, quiet=True, extract_blocks=True)
    seconds, kept, tables = Counter(), Counter(), {}
    for path in sorted(target.glob("*.pdf")) if target.is_dir() else [target]:
        data = path.read_bytes()
        result, spent = timed(parser.parse, data)
        seconds.update(theirs=spent, ours=timed(read_document, data, "file:///a.pdf")[1])
        blocks = [block for page in result.pages for block in page.blocks]
        tables[path.name] = [their_rows(block) for block in blocks if block.kind == "table"]
        drawn = [page.get_textpage().get_text_range() for page in PdfDocument(data)]
        read = {"drawn": drawn, "ours": list(our_texts(path)), "theirs": list(their_texts(blocks))}
        for length in (1, 4):
            expected = runs_of_words(drawn, length)
            for name, texts in read.items():
                kept[name, length] += (runs_of_words(texts, length) & expected).total()
    print(target.name, f"(CPU {seconds['ours'] / seconds['theirs']:.2f} times theirs)")
    for name in ("ours", "theirs"):
        words, runs = (kept[name, length] / kept["drawn", length] for length in (1, 4))
        print(f"  {name}: {seconds[name]:.2f} s, words {words:.1%}, runs of four {runs:.1%}")
    if (labels := target / "tables.jsonl").exists():
        cases = read_lines(labels)
        scores = [precision_and_recall(tables[case["file"]], case["tables"]) for case in cases]
        print("  their cells:", summary(scores))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        compare(Path(argument))
