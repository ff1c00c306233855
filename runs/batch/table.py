"""The input's rows with their outcomes, as CSV, XLSX or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from environment.files import write_atomically
from formats.export import check_place
from formats.inline import one_line, plain
from formats.layout import readable
from models.errors import RunError, SettingsError
from models.report import FieldValue, Reference
from runs.batch.outcome import Outcome
from runs.batch.questions import Questions

Cell = str | int | float | bool | None

_EXTENSIONS = (".csv", ".xlsx", ".jsonl")
_OF_A_FIELD = ("", "_verdict", "_passage", "_source", "_reason")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠](?!\d[\d.,]*%?\Z|\Z)")  # but not a plain signed number
_LONGEST_CELL = 32_000  # Excel's limit is 32,767
_LARGEST_EXACT_NUMBER = 10**15


def check_table_destination(path: Path, source: Path) -> None:
    if path.suffix.lower() not in _EXTENSIONS:
        raise SettingsError(f"Cannot save a table as {path.name}. Use {', '.join(_EXTENSIONS)}.")
    check_place(path)
    if path.exists() and source.exists() and path.samefile(source):
        raise SettingsError(f"-o would overwrite the input, {source}. Choose another name.")


def outcomes_by_row(questions: Questions, outcomes: Mapping[str, Outcome]) -> Iterator[Outcome]:
    """Rows with the same question share a run, whose cost stands in the first of them."""
    paid = set()
    for row in questions.rows:
        outcome = Outcome("skipped", row.fault) if row.fault else outcomes[row.question]
        yield replace(outcome, cost_usd=0) if outcome.cost_usd and row.question in paid else outcome
        paid.add(row.question)


def save_table(
    path: Path, questions: Questions, outcomes: Mapping[str, Outcome], fields: Sequence[str]
) -> None:
    """`outcomes` are by question. With no `fields`, each row has an answer in prose."""
    pairs = zip(questions.rows, outcomes_by_row(questions, outcomes), strict=True)
    if path.suffix.lower() == ".jsonl":
        data = _json_lines(questions.header, [(r.cells, _nested(o, fields)) for r, o in pairs])
    else:
        answers = [name + part for name in fields for part in _OF_A_FIELD] or ["answer"]
        ours = _beside(
            questions.header, ["status", *answers, "sources", "note", "cost_usd", "run_id"]
        )
        rows: list[Sequence[Cell]] = [[*questions.header, *ours]]
        rows += ([*row.cells, *_flat(outcome, fields)] for row, outcome in pairs)
        data = _csv(rows) if path.suffix.lower() == ".csv" else _xlsx(rows)
    try:
        write_atomically(path, data)
    except OSError as error:
        raise RunError(
            f"Cannot save to {path}: {error.strerror or error}. The rows are stored: "
            "the same command again, with any -o, saves them without paying twice."
        ) from error


def _beside(taken: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names, numbered where they would repeat one that is taken."""
    seen, unique = {name.casefold() for name in taken}, []
    for name in names:
        candidate, copies = name, 1
        while candidate.casefold() in seen:
            copies += 1
            candidate = f"{name}_{copies}"
        seen.add(candidate.casefold())
        unique.append(candidate)
    return unique


def _field(outcome: Outcome, name: str) -> FieldValue:
    return outcome.fields.get(name) or FieldValue(reason=outcome.note or "Not researched yet.")


def _flat(outcome: Outcome, fields: Sequence[str]) -> list[Cell]:
    answers = [cell for name in fields for cell in _cells(_field(outcome, name), outcome.sources)]
    sources = "\n".join(
        f"[{each.number}] {one_line(each.title)} — {each.url}" for each in outcome.sources
    )
    closing = [sources, outcome.note, _cost(outcome), outcome.run_id]
    return [outcome.status, *(answers or [outcome.answer]), *closing]


def _cells(field: FieldValue, sources: Sequence[Reference]) -> list[Cell]:
    urls = {source.number: source.url for source in sources}
    places = (
        " ".join(
            filter(None, [urls[each.source], f"p. {each.page}" if each.page else "", each.place])
        )
        for each in field.citations
    )
    return [
        readable(field.value) if isinstance(field.value, list | dict) else field.value,
        field.verdict,
        "\n\n".join(each.quote for each in field.citations),
        "\n".join(dict.fromkeys(places)),
        field.reason,
    ]


def _cost(outcome: Outcome) -> float | None:
    return outcome.cost_usd and round(outcome.cost_usd, 6)


def _nested(outcome: Outcome, fields: Sequence[str]) -> dict[str, Any]:
    filled = {name: _field(outcome, name).model_dump(mode="json") for name in fields}
    return {
        "status": outcome.status,
        **({"fields": filled} if fields else {"answer": outcome.answer}),
        "sources": [
            each.model_dump(include={"number", "url", "title"}) for each in outcome.sources
        ],
        "note": outcome.note,
        "cost_usd": _cost(outcome),
        "run_id": outcome.run_id,
    }


def _json_lines(header: list[str], rows: Sequence[tuple[list[str], dict[str, Any]]]) -> bytes:
    keys = _beside([], [*header, *rows[0][1]])
    records = (dict(zip(keys, [*cells, *ours.values()], strict=True)) for cells, ours in rows)
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def _csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """With a byte-order mark, by which Excel knows UTF-8."""

    def shown(cell: Cell) -> str:
        if not isinstance(cell, str):
            return "" if cell is None else json.dumps(cell)
        text = plain(cell)
        return f"'{text}" if _FORMULA.match(text) else text

    text = io.StringIO()
    # Where Excel splits at semicolons, one in an unquoted cell could start a formula.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(shown, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _xlsx(rows: Iterable[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Research")
    sheet.freeze_panes = "A2"

    def shown(value: Cell) -> object:
        if isinstance(value, int) and abs(value) >= _LARGEST_EXACT_NUMBER:
            value = str(value)
        if not (value and isinstance(value, str)):
            return None if value == "" else value
        text = plain(value)
        cell = WriteOnlyCell(sheet, text[:_LONGEST_CELL] + " […]" * (len(text) > _LONGEST_CELL))
        cell.data_type, cell.quotePrefix = "s", True
        return cell

    for row in rows:
        sheet.append([shown(value) for value in row])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
