"""A user's list or table, and the question that each of its rows asks."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import filterfalse, islice
from pathlib import Path
from typing import NamedTuple

from documents.limits import MAX_TEXT_BYTES, check_size
from documents.single_table import Rows, read_table
from environment.decoding import decode
from models.errors import SettingsError, UnreadableError
from models.state import MAX_QUERY_LENGTH
from text.cleaning import clean_text
from text.normalising import comparable

MOST_ROWS = 10_000
MOST_COLUMNS = 500
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm")
_LISTS = (".txt", ".md", "")
_QUESTION_COLUMN = "{question}"
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_HEADED = re.compile(r'(?:^|[\t;,|])\s*"?question"?\s*(?:$|[\t;,|])', re.IGNORECASE)
_LINES_ABOVE_A_HEADER = 10
_NO_QUESTION = re.compile(r"#+ |```|[\W_]*$")  # a heading or comment, a fence, a rule
_LIST_MARK = re.compile(r"^(?:[-*+•](?: \[[ xX]\])?|\d{1,5}[.)])\s+")
_FORMULA_ERROR = re.compile(r"#(?:N/A|NV|NAME\?|[A-Z/0]+!)")
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|totale|totaal|合计|合計):?", re.I)
_WORD = re.compile(r"[^\W\d_]{4}")  # longer than a unit or a currency
_BRACES = (
    '--question must name a column in each pair of braces: "Who owns {company}?" '
    "Write {{ and }} for plain braces."
)


class BatchRow(NamedTuple):
    cells: list[str]
    question: str  # "" if the row asks none, and then `fault` says why
    fault: str = ""
    docs: tuple[Path, ...] = ()  # with these or `urls`, it is researched from them alone
    urls: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()  # of the `docs`

    @property
    def key(self) -> str:
        """Rows with the same key share a run."""
        return "\n".join([self.question, *map(str, self.docs), *self.urls, *self.digests])

    @property
    def label(self) -> str:
        """What tells it from the other rows in a line of progress."""
        own = ", ".join([*(each.name for each in self.docs), *self.urls])
        return f"{own}: {self.question}" if own else self.question


class Questions(NamedTuple):
    header: list[str]
    rows: list[BatchRow]


def read_questions(
    path: Path,
    template: str | None,
    encodings: Sequence[str],
    sources_column: str = "",
    *,
    data: bytes | None = None,
) -> Questions:
    """Each row's question is `template` with its cells put in, or else its `question` cell.

    With `data`, the path is only its name.
    """
    names = placeholders_in(template or _QUESTION_COLUMN)
    if not (names := [*names, *filter(None, [sources_column])]):
        raise SettingsError(_BRACES)
    may_be_a_list = not (template or sources_column)
    try:
        header, lines = _read(path, data, names, encodings, may_be_a_list=may_be_a_list)
    except (OSError, UnreadableError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SettingsError(f"Cannot read {path}: {cause}.") from error
    width = max(map(len, [header, *lines]))
    if len(lines) > MOST_ROWS or width > MOST_COLUMNS:
        raise SettingsError(
            f"{path} has too many {'columns' if width > MOST_COLUMNS else 'rows'}. "
            f"A batch takes up to {MOST_ROWS:,} rows and {MOST_COLUMNS} columns: split it."
        )
    places = {name: place_of(name, header) for name in names}
    if not lines:
        raise SettingsError(f"{path} has no rows under its header.")
    rows = []
    for line in lines:
        cells = line + [""] * (width - len(line))
        fault = _fault(line, header, places, is_last=line is lines[-1])
        rows.append(BatchRow(cells, "", fault) if fault else filled_in(cells, template, places))
    return Questions(header + [""] * (width - len(header)), rows)


def _read(
    path: Path,
    data: bytes | None,
    names: Sequence[str],
    encodings: Sequence[str],
    *,
    may_be_a_list: bool,
) -> Rows:
    def is_header(cells: list[str]) -> bool:
        return set(map(_folded, names)) <= set(map(_folded, cells))

    extension = path.suffix.lower()
    if extension not in (*_TABLES, *_LISTS):
        raise UnreadableError("save it as .csv or .xlsx, or as .txt with a question on each line")
    check_size(path.stat().st_size if data is None else len(data), MAX_TEXT_BYTES)
    data = path.read_bytes() if data is None else data
    if extension in _LISTS and may_be_a_list:
        lines = decode(data, encodings).splitlines()
        if not any(_HEADED.search(line) for line in lines[:_LINES_ABOVE_A_HEADER]):
            return _listed(lines)
    return read_table(data, extension, encodings, is_header, MOST_ROWS + 1)


def _listed(lines: Sequence[str]) -> Rows:
    """Without bullets and numbers, so that a question stays the same when the list is reordered."""
    tidied = (clean_text(line).strip() for line in lines)
    asked = list(islice(filterfalse(_NO_QUESTION.match, tidied), MOST_ROWS + 1))
    if not asked:
        raise UnreadableError("empty")
    unmarked = [_LIST_MARK.sub("", line) for line in asked]
    marks = sum(map(str.__ne__, asked, unmarked))  # a lone one may be a name, as in "1. FC Köln"
    return Rows(["question"], [[line] for line in (unmarked if 2 * marks > len(asked) else asked)])


def placeholders_in(template: str) -> list[str]:
    names = [each[1] for each in _PLACEHOLDER.finditer(template) if each[1] is not None]
    if not all(map(_folded, names)):
        raise SettingsError(_BRACES)
    return names


def place_of(name: str, header: Sequence[str]) -> int:
    places = [place for place, column in enumerate(header) if _folded(column) == _folded(name)]
    if len(places) > 1:
        raise SettingsError(f"{len(places)} columns are named {name!r}. Rename all but one.")
    if not places:
        known = ", ".join(f"{{{column[:60]}}}" for column in header if column)
        advice = ' Add one, or ask as in --question "Who owns {column}?"' * (name == "question")
        if len(header) == 1:
            advice += f" If the file has no header, put {name!r} on a line above the rest."
        raise SettingsError(f"There is no column {{{name}}}. The columns are {known}.{advice}")
    return places[0]


def _folded(name: str) -> str:
    return comparable(name.replace("_", " "))


def _fault(line: list[str], header: list[str], places: Mapping[str, int], *, is_last: bool) -> str:
    """Why a row should not be paid for, or ""."""
    if len(line) > len(header):
        return "It has more cells than the header. Put a cell that holds a delimiter in quotes."
    if line == header:
        return "It repeats the header."
    for name, place in places.items():
        if not line[place]:
            return f"Its {name} cell is empty."
        if _FORMULA_ERROR.fullmatch(line[place]):
            return f"Its {name} cell holds the error {line[place]}"
    label, *others = filter(None, line)
    if is_last and len(line) > 1 and _TOTAL.fullmatch(label) and not any(map(_WORD.search, others)):
        return "It looks like a line of totals. To research it, move it up."
    return ""


def filled_in(cells: list[str], template: str | None, places: Mapping[str, int]) -> BatchRow:
    def fill(found: re.Match[str]) -> str:
        return found[0][0] if found[1] is None else cells[places[found[1]]]

    filled = _PLACEHOLDER.sub(fill, template or _QUESTION_COLUMN)
    question = " ".join(unicodedata.normalize("NFC", filled).split())
    if len(question) > MAX_QUERY_LENGTH:
        return BatchRow(cells, "", f"Its question is over {MAX_QUERY_LENGTH:,} characters long.")
    return BatchRow(cells, question)
