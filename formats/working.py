"""What a claim rests on beside its sources, and reading that back.

An estimate says so in its sentence: [estimate: growth = 5%]. Arithmetic and the user's own figures
go into a lettered note. To be checked, they are put back as [= 150 - 120], [from the question: 2].
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from documents.numerals import letters_for
from formats.inline import Span, literal
from formats.labels import every_label
from formats.parts import ReportPart, Wording
from models.report import Assumption, Citation, Sentence
from text.arithmetic import as_expression, value_of

_ENDING = re.compile(r"(?:[.!?。！？]+[\"'”’)]?)?\s*$")
_INSIDE_A_NOTE = str.maketrans({"[": "(", "]": ")", ";": ",", "*": "×", "`": "", "|": "/"})
_SIGN = re.compile(r"`[^`\n]+`|(?P<ending>[.!?。！？]+[\"'”’)]?)?\s?\[(?P<letters>[a-z]{1,3})\]")
_RESULT = re.compile(r"\s*[=≈].*")
_MOST_ROWS_NAMED = 12
_SIGNIFICANT_DIGITS = 4


class Working(NamedTuple):
    text: str  # without the notes
    calculations: list[str]
    assumptions: list[Assumption]
    from_question: list[str]


class Notes:
    """The notes on figures of one report. Sentences that rest on the same share one."""

    def __init__(self, words: Wording) -> None:
        self._words = words
        self._signs: dict[str, str] = {}

    def sign(self, sentence: Sentence) -> list[Span]:
        label = self._words["from_question"]
        given = (f"{label}: {_entry(each)}" for each in sentence.from_question)
        note = "; ".join([*given, *worked_out(sentence)])
        if not note:
            return []
        return [
            Span(self._signs.setdefault(note, f"[{letters_for(len(self._signs) + 1)}]"), "note")
        ]

    def parts(self) -> list[ReportPart]:
        notes = self._signs.items()
        return [ReportPart.of("working", Span(f"{sign} {literal(note)}")) for note, sign in notes]


def worked_out(sentence: Sentence) -> list[str]:
    """Each of its calculations, with the result."""
    calculations = sentence.calculations or filter(None, [sentence.calculation])
    entries = (_entry(each.replace("**", "^")) for each in calculations)
    return [re.sub(r"(?<=\d),(?=\d{3}\b)", "", each) + _result(each) for each in entries]


def with_estimate(text: str, sentence: Sentence, words: Wording) -> str:
    assumed = (f"{each.name.replace('=', ':')} = {each.value}" for each in sentence.assumptions)
    note = _note(f"{words['estimate']}:", assumed)
    ending = note and _ENDING.search(text)
    return f"{text[: ending.start()]}{note}{ending[0]}" if ending else text


def with_notes_inside(text: str, notes: Mapping[str, str]) -> str:
    """Each sign gives way to what its note says, in the form that `read_working` takes."""

    def written_out(sign: re.Match[str]) -> str:
        if sign["letters"] not in notes:
            return sign[0]
        entries = [entry.strip().partition(": ") for entry in notes[sign["letters"]].split(";")]
        given = _note("from the question:", (figure for _, _, figure in entries if figure))
        sums = _note("=", (_RESULT.sub("", each) for each, _, figure in entries if not figure))
        return given + sums + (sign["ending"] or "")

    return _SIGN.sub(written_out, text)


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


def _result(calculation: str) -> str:
    try:
        value = value_of(as_expression(calculation))
        places = max(_SIGNIFICANT_DIGITS - 1 - value.adjusted(), 2)
        shown = value.quantize(Decimal(1).scaleb(-places), "ROUND_HALF_UP")
    except (SyntaxError, ArithmeticError, Warning):
        return ""
    if abs(value.adjusted()) > 20:
        return ""
    return f" {'=' if shown == value else '≈'} {shown.normalize():f}"


def _entry(text: str) -> str:
    return text.translate(_INSIDE_A_NOTE).rstrip(".")


def _note(opening: str, entries: Iterable[str]) -> str:
    listed = "; ".join(map(_entry, entries))
    return f" [{opening} {listed}]" if listed else ""


@cache
def _notes() -> re.Pattern[str]:
    kinds = (
        f"(?P<{key}>{'|'.join(map(re.escape, sorted(every_label(key))))}):"
        for key in ("estimate", "from_question")
    )
    return re.compile(rf" ?\[(?:{'|'.join(kinds)}|(?P<calculation>=)) ?(?P<entries>[^\[\]]+)\]")
