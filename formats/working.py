"""What a claim rests on beside its sources, as notes in its sentence, and reading those back.

Each stands before the full stop: [= 150 - 120], [estimate: growth = 5%], [from the question: 2 GB].
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from formats.labels import every_label
from formats.parts import Wording
from models.report import Assumption, Citation, Sentence

_ENDING = re.compile(r"(?:[.!?。！？]+[\"'”’)]?)?\s*$")
_INSIDE_A_NOTE = str.maketrans({"[": "(", "]": ")", ";": ",", "*": "×", "`": "", "|": "/"})
_MOST_ROWS_NAMED = 12


class Working(NamedTuple):
    text: str  # without the notes
    calculations: list[str]
    assumptions: list[Assumption]
    from_question: list[str]


def with_working(text: str, sentence: Sentence, words: Wording) -> str:
    assumed = (f"{each.name.replace('=', ':')} = {each.value}" for each in sentence.assumptions)
    calculations = (each.replace("**", "^") for each in sentence.calculations)
    notes = [
        _note(f"{words['estimate']}:", assumed),
        _note(f"{words['from_question']}:", sentence.from_question),
        _note("=", calculations),
    ]
    ending = any(notes) and _ENDING.search(text)
    return f"{text[: ending.start()]}{''.join(notes)}{ending[0]}" if ending else text


def read_working(text: str) -> Working:
    found: dict[str, list[str]] = {"estimate": [], "from_question": [], "calculation": []}
    for note in _notes().finditer(text):
        kind = next(name for name in found if note[name])
        found[kind] += (entry.strip() for entry in note["entries"].split(";"))
    assumptions = [
        Assumption(name=name.strip(), value=value.strip())
        for name, _, value in (entry.partition("=") for entry in found["estimate"])
    ]
    return Working(
        _notes().sub("", text), found["calculation"], assumptions, found["from_question"]
    )


def cells_named(citations: Iterable[Citation]) -> str:
    """Such as "Net sales: 2022, 2021; Total assets: 2022"."""
    rows: dict[str, dict[str, None]] = {}
    for cell in (cell for citation in citations for cell in citation.cells):
        rows.setdefault(cell.row, {})[cell.column] = None
    named = [_row(row, list(columns)) for row, columns in rows.items()]
    return "; ".join(
        filter(None, [*named[:_MOST_ROWS_NAMED], "…" * bool(named[_MOST_ROWS_NAMED:])])
    )


def _row(row: str, columns: Sequence[str]) -> str:
    return ": ".join(filter(None, [row, ", ".join(filter(None, columns))]))


def _note(opening: str, entries: Iterable[str]) -> str:
    listed = "; ".join(each.translate(_INSIDE_A_NOTE).rstrip(".") for each in entries)
    return f" [{opening} {listed}]" if listed else ""


@cache
def _notes() -> re.Pattern[str]:
    kinds = (
        f"(?P<{key}>{'|'.join(map(re.escape, sorted(every_label(key))))}):"
        for key in ("estimate", "from_question")
    )
    return re.compile(rf" ?\[(?:{'|'.join(kinds)}|(?P<calculation>=)) ?(?P<entries>[^\[\]]+)\]")
