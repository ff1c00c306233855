"""The input's rows with their outcomes, as CSV, XLSX or JSON Lines."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from environment.files import write_atomically
from formats.export import check_place
from formats.field_columns import COLUMN_ENDINGS, field_cells, names_beside
from formats.inline import plain_line
from formats.spreadsheets import Cell, to_csv, to_xlsx
from models.errors import RunError, SettingsError
from models.report import FieldValue
from runs.batch.outcome import Outcome
from runs.batch.questions import Questions

_EXTENSIONS = (".csv", ".xlsx", ".jsonl")


def check_table_destination(path: Path, source: Path) -> None:
    if path.suffix.lower() not in _EXTENSIONS:
        raise SettingsError(f"Cannot save a table as {path.name}. Use {', '.join(_EXTENSIONS)}.")
    check_place(path)
    if path.exists() and source.exists() and path.samefile(source):
        raise SettingsError(f"-o would overwrite the input, {source}. Choose another name.")


def outcomes_by_row(questions: Questions, outcomes: Mapping[str, Outcome]) -> Iterator[Outcome]:
    """Rows with the same key share a run, whose cost stands in the first of them."""
    paid = set()
    for row in questions.rows:
        outcome = Outcome("skipped", row.fault) if row.fault else outcomes[row.key]
        yield replace(outcome, cost_usd=0) if outcome.cost_usd and row.key in paid else outcome
        paid.add(row.key)


def save_table(
    path: Path, questions: Questions, outcomes: Mapping[str, Outcome], fields: Sequence[str]
) -> None:
    try:
        write_atomically(path, table_bytes(path.suffix.lower(), questions, outcomes, fields))
    except OSError as error:
        raise RunError(
            f"Cannot save to {path}: {error.strerror or error}. The rows are stored: "
            "the same command again, with any -o, saves them without paying twice."
        ) from error


def table_bytes(
    extension: str, questions: Questions, outcomes: Mapping[str, Outcome], fields: Sequence[str]
) -> bytes:
    """`outcomes` are by the rows' keys. With no `fields`, each row has an answer in prose."""
    by_row = zip(questions.rows, outcomes_by_row(questions, outcomes), strict=True)
    pairs = [(row, each) for row, outcome in by_row for each in _one_for_each_item(outcome)]
    if extension == ".jsonl":
        return _json_lines(questions.header, [(r.cells, _nested(o, fields)) for r, o in pairs])
    rows: list[Sequence[Cell]] = [_flat_header(questions.header, fields)]
    rows += ([*row.cells, *_flat(outcome, fields)] for row, outcome in pairs)
    return to_csv(rows) if extension == ".csv" else to_xlsx(rows)


def _one_for_each_item(outcome: Outcome) -> Iterator[Outcome]:
    """A row that asks for a list is repeated for each item, with the cost in the first."""
    for at, fields in enumerate(outcome.rows or [outcome.fields]):
        cost = 0 if at and outcome.cost_usd else outcome.cost_usd
        yield replace(outcome, fields=fields, cost_usd=cost)


def _flat_header(header: Sequence[str], fields: Sequence[str]) -> list[str]:
    status, *closing = names_beside(header, ["status", "sources", "note", "cost_usd", "run_id"])
    answers = names_beside([*header, status, *closing], fields, COLUMN_ENDINGS)
    return [*header, status, *(answers or names_beside(header, ["answer"])), *closing]


def _field(outcome: Outcome, name: str) -> FieldValue:
    return outcome.fields.get(name) or FieldValue(reason=outcome.note or "Not researched yet.")


def _flat(outcome: Outcome, fields: Sequence[str]) -> list[Cell]:
    answers = [
        cell for name in fields for cell in field_cells(_field(outcome, name), outcome.sources)
    ]
    sources = "\n".join(
        f"[{each.number}] {plain_line(each.title)} — {each.url}" for each in outcome.sources
    )
    closing = [sources, outcome.note, _cost(outcome), outcome.run_id]
    return [outcome.status, *(answers or [outcome.answer]), *closing]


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
    keys = names_beside([], [*header, *rows[0][1]])
    records = (dict(zip(keys, [*cells, *ours.values()], strict=True)) for cells, ours in rows)
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()
