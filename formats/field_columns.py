"""Typed fields as a spreadsheet's columns: each value with its verdict, passage and source."""

from collections.abc import Iterable, Sequence

from pydantic import JsonValue

from formats.layout import readable
from formats.parts import Wording
from formats.spreadsheets import Cell
from models.report import Citation, FieldValue, Reference, Report
from text.normalising import comparable

COLUMN_ENDINGS = ("", "_verdict", "_passage", "_source", "_reason")


def field_table(report: Report) -> list[Sequence[Cell]]:
    """A header and a list's rows, or one row of the report's fields."""
    rows = report.rows or [report.fields]
    cells = [
        [c for each in row.values() for c in field_cells(each, report.sources)] for row in rows
    ]
    return [names_beside([], rows[0], COLUMN_ENDINGS), *cells]


def names_beside(
    taken: Iterable[str], names: Iterable[str], endings: Sequence[str] = [""]
) -> list[str]:
    """Each name with each ending. It is numbered if one of these would repeat a taken name."""
    seen, unique = {name.casefold() for name in taken}, []
    for name in names:
        stem, copies = name, 1
        while any((stem + ending).casefold() in seen for ending in endings):
            copies += 1
            stem = f"{name}_{copies}"
        unique += [stem + ending for ending in endings]
        seen.update((stem + ending).casefold() for ending in endings)
    return unique


def field_cells(field: FieldValue, sources: Sequence[Reference]) -> list[Cell]:
    """One for each of `COLUMN_ENDINGS`."""
    urls = {source.number: source.url for source in sources}
    place = Wording("en").place
    places = (f"{urls[each.source]} {place(each)}".strip() for each in field.citations)
    return [
        readable(field.value) if isinstance(field.value, list | dict) else field.value,
        field.verdict,
        "\n\n".join(_passage(each, field.value) for each in field.citations),
        "\n".join(dict.fromkeys(places)),
        field.reason,
    ]


def _passage(citation: Citation, value: JsonValue) -> str:
    """Under its heading if only that has the value, as with a name on a cover."""
    words, heading = comparable(readable(value)), citation.heading or ""
    is_above = words in comparable(heading) and words not in comparable(citation.quote)
    return f"{heading}\n{citation.quote}" if is_above else citation.quote
