"""The cells of a CSV file, row by row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from documents.blocks import Content
from documents.raw_file import RawFile
from documents.tables.cells import SAMPLE_ROWS
from documents.tables.layout import sheet_blocks
from models.errors import UnreadableError

ONE_COLUMN = "\0"  # as a delimiter
_SAMPLE_CHARACTERS = 64_000
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?\r?\n')
_FENCE_OR_RULE = re.compile(r"```\w*|:?-{3}[-: ]*")  # of a table pasted from Markdown


def read_csv(file: RawFile) -> Content:
    def rows() -> Iterator[list[str]]:
        text = file.text().replace(ONE_COLUMN, "")
        for row in csv_rows(text, _delimiter_of(text[:_SAMPLE_CHARACTERS], least_share=0.3)):
            file.check_stop()
            yield [cell.strip() for cell in row]

    return Content(sheet_blocks(rows()))


def csv_rows(text: str, delimiter: str = "", *, strict: bool = False) -> Iterator[list[str]]:
    """`strict` refuses a quotation mark left open, which takes all later rows into its cell."""
    text = text.replace(ONE_COLUMN, "")
    if declared := _DELIMITER_LINE.match(text):
        text, delimiter = text[declared.end() :], declared[1]
    row: list[str] = []
    for row in _split(text, delimiter or _delimiter_of(text[:_SAMPLE_CHARACTERS])):
        yield row
    if row and strict:
        start = row[-1].partition("\n")[0][:40]
        raise UnreadableError(f"the quotation mark before “{start}” is never closed")


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    """The last row is empty, unless a quotation mark was left open."""
    lines = chain(io.StringIO(text, newline=None), ["\n"])
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return (row for row in rows if not _FENCE_OR_RULE.fullmatch("".join(row)))


def _delimiter_of(sample: str, least_share: float = 0.6) -> str:
    """`least_share` of the rows under a title must be cut alike, or else there is one column."""
    delimiter = max("\t;,|", key=lambda candidate: _regularity(sample, candidate, least_share))
    return delimiter if _regularity(sample, delimiter, least_share)[0] else ONE_COLUMN


def _regularity(sample: str, delimiter: str, least_share: float) -> tuple[float, int]:
    """The share of rows that the delimiter cuts alike. csv.Sniffer is misled by a title line."""
    rows = list(islice(filter(None, _split(sample, delimiter)), SAMPLE_ROWS))
    cut = [row for row in rows if len(row) > 1]
    if not cut:
        return 0, 0
    width, count = Counter(map(len, cut)).most_common(1)[0]
    if len(rows[0]) == 1:  # a title, or the header of a single column
        below = len(rows) - rows.index(cut[0])
        if cut[0][-1].endswith(("?", ".")) or count < max(2, below * least_share):
            return 0, 0
    return count / len(rows), width
