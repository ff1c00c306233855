"""A file's tables as typed rows, under names that a query can use."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from pathlib import PurePosixPath
from unicodedata import normalize

from documents.blocks import Heading, Location, Table
from documents.lead_ins import with_captions
from documents.raw_file import RawFile
from documents.reading import read_content
from documents.tables.cells import Typed
from documents.tidying import Tidier
from models.errors import UnreadableError
from models.evidence import Source
from sources.tables.columns import Column, ColumnCells, Value, examples, typed_columns
from sources.tables.totals import find_totals

PART_SEPARATOR = "__"  # between a file's name and that of one of its several tables
MOST_COLUMNS = 500
MOST_CELLS = 10_000_000  # of one file, with its rows filled out to their table's width
_LONGEST_NAME = 80


@dataclass
class FileTable:
    file: Source
    place: str  # such as "sheet Sales"
    caption: str
    columns: list[Column]
    rows: list[tuple[Value, ...]]
    notes: list[str] = field(default_factory=list)  # for each result that uses the table
    name: str = ""


def file_names(files: Sequence[Source]) -> dict[str, Source]:
    """By its stem, or by its whole path where two files have the same."""
    stems = [_identifier(PurePosixPath(each.name).stem) for each in files]
    counts = Counter(stems)
    names = (
        stem if counts[stem] == 1 else _identifier(each.name)
        for stem, each in zip(stems, files, strict=True)
    )
    return dict(zip(_distinct(names), files, strict=True))


def read_tables(file: RawFile, source: Source, name: str, tidier: Tidier) -> list[FileTable]:
    """It blocks, until `file.stop` is set."""
    content, tables = read_content(file), []
    place, heading, room = "", "", MOST_CELLS
    line = cache(lambda text: tidier.line(normalize("NFC", text)))  # most cells are repeats
    for block in with_captions(content.blocks):
        if isinstance(block, Location):
            place, heading = line(block.place or ""), ""
        elif isinstance(block, Heading):
            heading = block.text
        elif isinstance(block, Table):
            names = [*map(line, block.columns)]
            rows = [[c if isinstance(c, Typed) else line(c) for c in row] for row in block.rows]
            rows = [row for row in rows if any(row) and row != names]
            width = max(map(len, [names, *rows]))
            room -= width * len(rows)
            if width > MOST_COLUMNS or room < 0:
                raise UnreadableError(
                    f"too large to query: over {MOST_COLUMNS} columns or {MOST_CELLS:,} cells"
                )
            if rows:
                caption = line(f"{heading} {block.caption}")[:300]
                tables.append(_typed(FileTable(source, place, caption, [], []), names, rows, file))
    sheets = (_identifier(each.place.partition(" ")[2] or "table") for each in tables)
    on_its_sheet = Counter(each.place for each in tables)
    for table, part in zip(tables, _distinct(sheets), strict=True):
        table.name = f"{name}{PART_SEPARATOR}{part}" if tables[1:] else name
        if (count := on_its_sheet[table.place]) > 1:
            table.notes.append(f"It is one of {count} tables in {table.place or 'the file'}.")
        table.notes += [f"{source.name}: {line(reason)}." for reason in content.unread]
    return tables


def _typed(table: FileTable, names: list[str], rows: list[list[str]], file: RawFile) -> FileTable:
    saved = []
    for at, (name, *cells) in enumerate(zip_longest(names, *rows, fillvalue=""), 1):
        file.check_stop()
        if name or any(cells):
            saved.append(ColumnCells(name[:_LONGEST_NAME] or f"column_{at}", cells))
    typed = typed_columns(saved)
    file.check_stop()
    table.columns = [column for column, _ in typed]
    for column, name in zip(table.columns, _distinct(c.name for c in table.columns), strict=True):
        column.name = name
    values = [*zip(*(cells for _, cells in typed), strict=True)]
    totals = find_totals(table.columns, values, rows)
    table.rows = [row for at, row in enumerate(values) if at not in totals.places]
    table.notes += totals.notes
    if names and (long := [row[0] for row in rows if any(row[len(names) :])]):
        table.notes.append(
            f"Rows with more cells than the header: {len(long):,} ({examples(long)})."
        )
    if len(saved) > 2 and (lone := [row[0] for row in rows if not any(row[1:])]):
        table.notes.append(f"Rows with only a first cell: {len(lone):,} ({examples(lone)}).")
    return table


def _identifier(text: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", text.lower()))[-_LONGEST_NAME:].strip("_")
    return name if name[:1].isalpha() and not name.startswith("sqlite") else f"t_{name}".strip("_")


def _distinct(names: Iterable[str]) -> Iterator[str]:
    taken: set[str] = set()
    counts: Counter[str] = Counter()
    for name in names:
        free = name
        while free.lower() in taken:
            counts[name] += 1
            free = f"{name}_{counts[name] + 1}"
        taken.add(free.lower())
        yield free
