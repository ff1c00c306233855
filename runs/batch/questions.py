"""A user's list or table, and the question that each of its rows asks."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from environment.decoding import decode
from models.errors import SettingsError, UnreadableError
from models.state import MAX_QUERY_LENGTH
from sources.documents.cleaning import clean
from sources.documents.limits import MAX_TEXT_BYTES, check_size
from sources.documents.tables import Rows, read_table

MOST_ROWS = 10_000
MOST_COLUMNS = 500
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm")
_LISTS = (".txt", ".md", "")
_QUESTION_COLUMN = "{question}"
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_HEADED = re.compile(r'(?:^|[\t;,])\s*"?question"?\s*(?:$|[\t;,])', re.IGNORECASE)
_LINES_ABOVE_A_HEADER = 10


class Row(NamedTuple):
    cells: list[str]
    question: str  # "" if the row asks none, and then `fault` says why
    fault: str = ""


class Questions(NamedTuple):
    header: list[str]
    rows: list[Row]


def read_questions(path: Path, template: str | None, encodings: Sequence[str]) -> Questions:
    """Each row's question is `template` with its cells put in, or else its `question` cell."""
    names = _names_in(template or _QUESTION_COLUMN)
    try:
        table = _read(path, names, encodings, may_be_a_list=not template)
    except (OSError, UnreadableError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SettingsError(f"Cannot read {path}: {cause}.") from error
    header, rows = _from_the_header(table, names) or table
    width = max(map(len, [header, *rows]))
    if len(rows) > MOST_ROWS or width > MOST_COLUMNS:
        raise SettingsError(
            f"{path} has {len(rows):,} rows and {width:,} columns. "
            f"A batch takes up to {MOST_ROWS:,} rows and {MOST_COLUMNS} columns: split it."
        )
    places = {name: _place_of(name, header, own_template=bool(template)) for name in names}
    if not rows:
        raise SettingsError(f"{path} has no rows under its header.")
    header, *rows = (row + [""] * (width - len(row)) for row in [header, *rows])
    return Questions(header, [_row(row, template or _QUESTION_COLUMN, places) for row in rows])


def _read(
    path: Path, names: Sequence[str], encodings: Sequence[str], *, may_be_a_list: bool
) -> Rows:
    extension = path.suffix.lower()
    if extension not in (*_TABLES, *_LISTS):
        raise UnreadableError("save it as .csv or .xlsx, or as .txt with a question on each line")
    check_size(path.stat().st_size, MAX_TEXT_BYTES)
    data = path.read_bytes()
    if extension in _LISTS and may_be_a_list:
        lines = [
            line for each in decode(data, encodings).splitlines() if (line := clean(each).strip())
        ]
        if not lines:
            raise UnreadableError("empty")
        if not _HEADED.search(lines[0]):
            return Rows(["question"], [[line] for line in lines])
    return read_table(
        data, extension, encodings, lambda sheet: bool(_from_the_header(sheet, names))
    )


def _names_in(template: str) -> list[str]:
    names = [each[1] for each in _PLACEHOLDER.finditer(template) if each[1] is not None]
    if not names:
        raise SettingsError('--question must name a column in braces: "Who owns {company}?"')
    return names


def _from_the_header(table: Rows, names: Sequence[str]) -> Rows | None:
    """A title can be as wide as a narrow table's header, so only the names tell them apart."""
    lines = [table.header, *table.rows]
    for place, line in enumerate(lines[:_LINES_ABOVE_A_HEADER]):
        if set(map(_folded, names)) <= set(map(_folded, line)):
            return Rows(line, lines[place + 1 :])
    return None


def _place_of(name: str, header: Sequence[str], *, own_template: bool) -> int:
    places = [place for place, column in enumerate(header) if _folded(column) == _folded(name)]
    if len(places) > 1:
        raise SettingsError(f"{len(places)} columns are named {name!r}. Rename all but one.")
    if not places:
        known = ", ".join(f"{{{column[:60]}}}" for column in header if column)
        advice = "" if own_template else ' Add one, or ask as in --question "Who owns {column}?"'
        raise SettingsError(f"There is no column {{{name}}}. The columns are {known}.{advice}")
    return places[0]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _row(cells: list[str], template: str, places: dict[str, int]) -> Row:
    def fill(found: re.Match[str]) -> str:
        return found[0][0] if found[1] is None else cells[places[found[1]]]

    if empty := [name for name, place in places.items() if not cells[place]]:
        return Row(cells, "", f"Its {empty[0]} cell is empty.")
    question = " ".join(unicodedata.normalize("NFC", _PLACEHOLDER.sub(fill, template)).split())
    if len(question) > MAX_QUERY_LENGTH:
        return Row(cells, "", f"Its question is over {MAX_QUERY_LENGTH:,} characters long.")
    return Row(cells, question)
