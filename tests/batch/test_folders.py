"""Rows that are researched from their own files or addresses."""

import asyncio
import os
from pathlib import Path

import pytest
from openpyxl import load_workbook

from environment.variables import research_home
from models import Settings
from runs.cancelling import cancel_and_wait
from tests.batch.companies import read_rows
from tests.batch.contracts import CLERK, COLUMNS, offered, terms, write_contracts
from tests.batch.test_workers import exit_code, process_of
from tests.documents.samples import pdf
from tests.servers.web import Page

FOLDER = ["batch", "contracts", "--columns", COLUMNS]


def test_each_file_gets_a_row_from_itself_alone(serve, research, monkeypatch):
    services = serve(CLERK)
    write_contracts()
    Path("contracts/cedar.md").unlink()
    Path("contracts/cedar.pdf").write_bytes(pdf(["Service contract", terms("Cedar", 3300)]))
    monkeypatch.setenv("RESEARCH_DOCS", "contracts")
    Path("contracts/.DS_Store").write_bytes(b"\0")
    Path("contracts/music.mp3").write_bytes(b"\0")
    for number in range(5):  # as many as would stop a batch, if a service had failed them
        Path(f"contracts/a{number}.pdf").write_bytes(b"%PDF-1.4 cut off")

    first = research(*FOLDER, "-o", "contracts/table.xlsx")

    header, *cells = load_workbook("contracts/table.xlsx").active.values
    rows = {row[0]: dict(zip(header, row, strict=True)) for row in cells}
    assert first.code == 1
    assert [row["status"] for row in rows.values()] == [
        *["failed"] * 5,
        *["completed"] * 3,
        "skipped",
    ]
    birch = rows["birch.md"]
    assert (birch["party"], birch["fee"], birch["ends"]) == ("Birch", 2200, "2031-03-02")
    assert (birch["fee_verdict"], birch["fee_passage"]) == ("supported", terms("Birch", 2200, 2))
    assert birch["fee_source"].endswith("contracts/birch.md")
    assert rows["cedar.pdf"]["fee_source"].endswith("cedar.pdf p. 2")
    assert "No file could be read" in rows["a0.pdf"]["note"]
    assert "not a valid PDF" in rows["a0.pdf"]["note"]
    assert "--doc-types" in rows["music.mp3"]["note"]
    assert [len(offered(call)) for call in services.calls("Fields")] == [1, 1, 1]
    assert not services.web.requests
    assert not (research_home(os.environ) / "index").exists()

    for broken in Path("contracts").glob("a*.pdf"):
        broken.unlink()
    Path("contracts/alder.md").touch()
    Path("contracts/birch.md").write_text(terms("Birch", 2500), encoding="utf-8")
    again = research(*FOLDER, "-o", "contracts/table.xlsx")
    assert (again.code, again.err.splitlines()[0]) == (0, "4 rows, 1 to research.")
    assert "birch.md" in again.err
    cells = load_workbook("contracts/table.xlsx").active.values
    assert [row[header.index("fee")] for row in cells] == ["fee", 1100, 2500, 3300, None]


def test_a_column_names_each_rows_files_or_addresses_within_what_was_offered(serve, research):
    filler = " The parties have read these terms, and each of them keeps a signed copy." * 4
    services = serve(CLERK, {"/elm": Page("Elm", terms("Elm", 500) + filler)})
    write_contracts("work/contracts")
    Path("private.md").write_text(terms("Secret", 1), encoding="utf-8")
    Path("work/contracts/.draft.md").write_text(terms("Secret", 1), encoding="utf-8")
    Path("work/link.md").symlink_to(Path("private.md").resolve())
    named = ["contracts\\birch.md", "CEDAR; alder.md", f"{services.web.url}/elm"]
    refused = ["../private.md", Path("private.md").resolve(), "link.md", "contracts/.draft.md", ""]
    refused.append("https://")
    lines = ["question,file", *(f"What is the fee?,{cell}" for cell in named + refused)]
    Path("work/in.csv").write_text("\n".join(lines), encoding="utf-8")
    command = ["batch", "work/in.csv", "--columns", COLUMNS, "-o", "out.csv"]

    assert research(*command, "--sources-column", "File").code == 0

    rows = read_rows()
    assert [rows[0]["party"], rows[2]["party"]] == ["Birch", "Elm"]
    assert [row["status"] for row in rows[3:]] == ["skipped"] * len(refused)
    assert "no file ../private.md in the table's folder" in rows[3]["note"]
    shown = [sorted(v["party"] for _, v in offered(call)) for call in services.calls("Fields")]
    assert sorted(shown) == [["Alder", "Cedar"], ["Birch"], ["Elm"]]
    assert not services.web.queries

    # Without the option, such a column is the user's own data.
    Path("work/in.csv").write_text("\n".join(lines[:3]), encoding="utf-8")
    assert "add --sources-column file." in research(*command, "--docs", "work/contracts").err
    assert len(offered(services.calls("Fields")[-1])) == 3


async def test_workers_fill_a_folders_rows(serve, in_postgres):
    from runs.worker import work

    serve(CLERK)
    write_contracts()
    Path("contracts/empty.md").touch()
    with process_of(*FOLDER, "-o", "out.csv") as batch:
        working = asyncio.create_task(work(2, print))
        assert await exit_code(batch) == 1
        await cancel_and_wait(working)
    rows = read_rows()
    assert [row["fee"] for row in rows] == ["1100", "2200", "3300", ""]
    assert (rows[3]["status"], rows[3]["note"][-5:]) == ("failed", "empty")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Say what to find in each file"),
        (["--question", "Who is {party}?"], "only {file}"),
        (["--columns", "a", "--docs", "contracts"], "Leave out --docs"),
        (["--columns", "fee: money"], "the type 'money' of the column 'fee'"),
        (["--columns", "fee, Fee"], "named twice"),
        (["--columns", "fee: number (in euros"], "brackets"),
        (["--columns", "fields.json"], "use --schema"),
        (["--columns", ","], "name the columns"),
    ],
)
def test_a_wrong_command_is_refused_with_its_cause(research, arguments, cause):
    write_contracts()
    refused = research("batch", "contracts", "-o", "out.csv", *arguments)
    assert (refused.code, cause in refused.err) == (2, True)


def test_columns_stand_for_a_schema():
    typed = "party, fee (2031): Number (net, in euros: a year); law: English | Swiss,\nends:date,"
    assert Settings(output_schema=typed).wanted_fields == {
        "party": {"type": "string"},
        "fee (2031)": {"type": "number", "description": "net, in euros: a year"},
        "law": {"type": "string", "enum": ["English", "Swiss"]},
        "ends": {"type": "string", "format": "date"},
    }
