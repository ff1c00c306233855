"""Gives each column of a table one type, and says where that took a guess or lost a cell."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from documents.tables.cells import Typed
from documents.tables.headers import kind_of
from sources.tables.spellings import (
    PossibleValues,
    date_text,
    is_code,
    possible_dates,
    possible_numbers,
    unit_of,
)
from text.normalising import fold, normalise

Value = float | str | None
Kind = Literal["number", "date", "text"]

_EXAMPLES = 3
_SAMPLE = 500  # distinct texts, by which most columns of words are known at once
_PARSERS: dict[Kind, Callable[[str], PossibleValues | None]] = {
    "number": possible_numbers,
    "date": possible_dates,
}
_CONVENTIONS = {"number": "decimal points and decimal commas", "date": "day and month first"}


@dataclass
class Column:
    name: str
    kind: Kind
    unit: str = ""
    notes: list[str] = field(default_factory=list)  # for each result that uses the column


@dataclass
class ColumnCells:
    """A column as it was saved, with what each of its distinct texts may mean."""

    name: str
    cells: Sequence[str]
    kind: Kind = "text"
    possible: dict[str, PossibleValues] = field(default_factory=dict)

    def __post_init__(self) -> None:
        texts = Counter(each for each in self.cells if not isinstance(each, Typed) and each)
        stored = Counter(_stored_kind(each) for each in self.cells if isinstance(each, Typed))
        if any(map(is_code, texts)):
            return
        sample = [*texts][:: len(texts) // _SAMPLE + 1]
        for kind, parse in _PARSERS.items():
            if not (stored[kind] or any(map(parse, sample))):
                continue
            possible = {text: found for text in texts if (found := parse(text))}
            others = sum(n for text, n in texts.items() if text not in possible and kind_of(text))
            others += stored.total() - stored[kind]
            if stored[kind] + sum(texts[text] for text in possible) > others:
                self.kind, self.possible = kind, possible
                return

    @property
    def votes(self) -> Counter[int]:
        """For each convention, how many of its texts can be read only by that."""
        return Counter(int(each.first is None) for each in self.possible.values() if None in each)


def typed_columns(saved: Sequence[ColumnCells]) -> list[tuple[Column, list[Value]]]:
    """Each column with its values. One that is ambiguous is read like the others of its kind.

    A column with cells that are not of its kind is followed by a copy of it as text.
    """
    votes = {
        kind: sum((each.votes for each in saved if each.kind == kind), Counter[int]())
        for kind in _PARSERS
    }
    has_commas = votes["number"][1] > votes["number"][0]
    columns: list[tuple[Column, list[Value]]] = []
    for each in saved:
        if each.kind == "text":
            columns.append(
                (Column(each.name, "text", notes=_spelling_notes(each)), _as_text(each.cells))
            )
            continue
        known = each.votes or votes[each.kind]
        convention = known.most_common(1)[0][0] if known else int(has_commas)
        values = [_value(cell, each, convention) for cell in each.cells]
        column = Column(each.name, each.kind, notes=_ambiguity_notes(each, known, convention))
        if each.kind == "number":
            _note_units(column, each.cells, values)
        columns.append((column, values))
        pairs = zip(each.cells, values, strict=True)
        if unread := [cell for cell, value in pairs if value is None and _says_something(cell)]:
            copy = f"{each.name} (as written)"
            column.notes.append(
                f"In “{each.name}”, cells that are no {each.kind} count as empty"
                f" ({len(unread):,} of them: {examples(unread)}); see “{copy}”."
            )
            columns.append((Column(copy, "text"), _as_text(each.cells)))
    return columns


def examples(texts: Sequence[str]) -> str:
    distinct = [*dict.fromkeys(texts)]
    shown = [f"“{text[:40]}”" for text in distinct[:_EXAMPLES]]
    return ", ".join(shown + ["…"] * (len(distinct) > _EXAMPLES))


def _stored_kind(cell: Typed) -> Kind:
    if isinstance(cell.value, date):
        return "date"
    return "number" if type(cell.value) in (int, float) else "text"


def _as_text(cells: Sequence[str]) -> list[Value]:
    return [str(cell) or None for cell in cells]


def _says_something(cell: str) -> bool:
    """A dash is an empty cell, but "n/a" or "#DIV/0!" is a value that the sum lacks."""
    return any(map(str.isalnum, cell))


def _value(cell: str, column: ColumnCells, convention: int) -> Value:
    if not isinstance(cell, Typed):
        if not (possible := column.possible.get(cell)):
            return None
        return possible[1 - convention] if possible[convention] is None else possible[convention]
    if _stored_kind(cell) != column.kind:
        return None
    if column.kind == "date":
        return date_text(cell.value)
    is_share = "%" in cell.number_format.replace('"%"', "").replace("\\%", "")
    return float(f"{cell.value * 100:.15g}" if is_share else cell.value)


def _ambiguity_notes(column: ColumnCells, votes: Counter[int], convention: int) -> list[str]:
    notes = []
    if len(column.votes) > 1:
        notes.append(f"“{column.name}” mixes {_CONVENTIONS[column.kind]}.")
    for text, possible in column.possible.items() if len(votes) != 1 else ():
        if None not in possible and possible.first != possible.second:
            taken, other = (
                str(possible[at]).removesuffix(".0") for at in (convention, ~convention)
            )
            return [
                *notes,
                f"“{column.name}” is ambiguous: “{text}” was read as {taken}, but may be {other}.",
            ]
    return notes


def _spelling_notes(column: ColumnCells) -> list[str]:
    """Of a column to group by: two spellings of one text, which would make two groups."""
    texts = dict.fromkeys(column.cells)
    spellings: dict[str, str] = {}
    for text in texts if len(texts) <= _SAMPLE else ():
        other = spellings.setdefault(fold(normalise(text)).rstrip(".,;"), text)
        if other and other.encode().lower() != text.encode().lower():  # as SQLite compares
            return [f"In “{column.name}”, {examples([other, text])} count as different texts."]
    return []


def _note_units(column: Column, cells: Sequence[str], values: Sequence[Value]) -> None:
    numbers = {cell for cell, value in zip(cells, values, strict=True) if value}
    units = set(map(unit_of, numbers))
    named = sorted(units - {""})
    if len(named) > 1 or units == {"", "%"}:
        listed = ", ".join(unit or "none" for unit in sorted(units))
        column.notes.append(f"“{column.name}” mixes units ({listed}), which were not converted.")
    elif named:
        column.unit = named[0]
        column.notes.append(f"“{column.name}” is in {column.unit}.")
