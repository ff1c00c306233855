"""Reading a batch's input and writing its table."""

import csv
import json
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from models.errors import SettingsError
from models.settings import DEFAULT_ENCODINGS
from runs.batch.outcome import Outcome
from runs.batch.questions import MOST_ROWS, BatchRow, Questions, read_questions
from runs.batch.table import save_table

ASKED = ["Who owns Müller, Söhne?", "Where is Café Zoë?"]


def read(name, data, template=None):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_questions(Path(name), template, DEFAULT_ENCODINGS)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("list.txt", "{}\r\n\r\n  {}\r\n", "utf-16"),
        ("list.txt", "Question\n{}\n{}", "utf-8"),
        ("excel.txt", "id\tquestion\n1\t{}\n2\t{}", "utf-16"),
        ("one.csv", "My questions\n\nQUESTION\n{}\n{}\n", "utf-8-sig"),
        ("two.csv", "Suppliers;2025\nid; Question \n1;{}\n;\n2;{}\n", "cp1252"),
        ("list.md", "# Suppliers\n\n- {}\n- [ ] {}\n\n---\n", "utf-8"),
        ("list.txt", "```\n1. {}\n2) {}\n```", "utf-8"),
        ("table.md", "| id | Question |\n|---|:---|\n| 1 | {} |\n| 2 | {} |", "utf-8"),
        ("titled.txt", "Suppliers\nid\tquestion\n1\t{}\n2\t{}", "utf-16"),
        ("fenced.csv", "```csv\nid;question\n1;{}\n2;{}\n```\n", "utf-8"),
        ("gaps.csv", "question;;town\n{};a;Bonn\n{};b;Köln", "utf-8"),
        ("notes.csv", "question;\n{};see the letter\n{};", "utf-8"),
        ("margins.csv", ";question;\n;{};\n;{};", "utf-8"),
        ("nul.csv", "question\n\0{}\n{}\0\x07", "utf-8"),
    ],
)
def test_files_as_people_save_them(name, text, encoding):
    rows = read(name, text.format(*ASKED).encode(encoding)).rows
    assert [row.question for row in rows] == ASKED


def test_a_workbook_with_a_cover_and_a_title_is_read_as_it_shows():
    workbook = Workbook()
    workbook.active.append(["Read me first"])
    workbook.active = workbook.create_sheet()
    for row in [["Suppliers"], [], ["Zip", "Company Name"], [1067, "Müller, Söhne"]]:
        workbook.active.append(row)
    workbook.active["A4"].number_format = "00000"
    workbook.save("in.xlsx")
    table = read_questions(Path("in.xlsx"), "Who owns {company_name}?", DEFAULT_ENCODINGS)
    assert table == Questions(
        ["Zip", "Company Name"], [BatchRow(["01067", "Müller, Söhne"], ASKED[0])]
    )


def test_a_hidden_sheet_gives_way_and_numbers_and_dates_stay_what_they_were():
    workbook = Workbook()
    for row in [["company"], ["Last year's"]]:
        workbook.active.append(row)
    sheet = workbook.create_sheet()
    workbook.active.sheet_state, workbook.active = "hidden", sheet
    cells = ["Lego", 1067, 0.07, datetime(1932, 8, 10), True, "007"]
    for row in [["company", "zip", "share", "founded", "listed", "code"], cells]:
        sheet.append(row)
    sheet["B2"].number_format, sheet["C2"].number_format = "00000", "0%"
    workbook.save("in.xlsx")

    table = read_questions(Path("in.xlsx"), "{company} {zip} {share} {founded}", DEFAULT_ENCODINGS)
    save_table(Path("out.xlsx"), table, {"Lego 01067 7% 1932-08-10": Outcome()}, [])

    row = load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in row[:6]] == cells
    assert [cell.number_format for cell in row[1:3]] == ["00000", "0%"]


def test_one_column_of_names_keeps_its_commas():
    names = ["Acme, LLC", "Bolt, Ltd", "Crane, AG"]
    table = read("in.csv", "\n".join(["company", *names]), "{company}")
    assert [row.question for row in table.rows] == names


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("Acme, Inc.,5", "more cells than the header"),
        ("company,staff", "repeats the header"),
        ("#N/A,5", "holds the error #N/A"),
        ("Total,12 500", "line of totals"),
    ],
)
def test_a_row_that_is_no_subject_is_kept_and_not_researched(line, fault):
    *sound, odd = read("in.csv", f"company,staff\nTotal,7\nLego,5\n{line}", "{company}?").rows
    assert [row.question for row in sound] == ["Total?", "Lego?"]
    assert (odd.question, len(odd.cells)) == ("", line.count(",") + 1)
    assert fault in odd.fault


def test_names_that_only_look_like_totals_or_numbering_are_researched():
    assert read("in.csv", "company,land\nTotal,France", "{company}?").rows[0].question == "Total?"
    assert read("in.txt", "1. FC Köln won what?\nWhy?").rows[0].question == "1. FC Köln won what?"


def test_braces_in_a_cell_or_a_name_are_only_text():
    table = read("in.csv", "a.b,c\n{c} {0!r},x\n", "{{Is}} {a.b} {C}?")
    assert table.rows[0].question == "{Is} {c} {0!r} x?"


@pytest.mark.parametrize(
    ("name", "data", "template", "cause"),
    [
        ("in.csv", "firm,town\na,b", None, "no column {question}. The columns are {firm}, {town}"),
        ("in.csv", "firm,town\na,b", "Who owns it?", "must name a column"),
        ("in.csv", "firm,Firm\na,b", "{firm}?", "2 columns are named"),
        ("in.csv", "firm,\na,b", "{firm} {}?", "Write {{ and }}"),
        ("in.txt", "Lego\nAcme", "{firm}?", "put 'firm' on a line above"),
        ("in.csv", 'id,question\n1,"Why?\n2,How?\n', None, "before “Why?” is never closed"),
        pytest.param("in.csv", "question\n" * 2 * MOST_ROWS, None, "too many rows", id="table"),
        ("in.csv", "question\n", None, "no rows"),
        ("in.txt", "\n \n", None, "empty"),
        ("in.xlsx", "not a workbook", None, "Cannot read in.xlsx"),
        ("in.xls", "", None, "save it as .csv or .xlsx"),
        pytest.param("in.txt", "Why?\n" * (MOST_ROWS + 1), None, "up to 10,000 rows", id="long"),
    ],
)
def test_unusable_input_is_refused_with_the_cause(name, data, template, cause):
    with pytest.raises(SettingsError) as refusal:
        read(name, data, template)
    assert cause in str(refusal.value)


def saved(extension):
    cells = ["007", "=1+1", "-5", "#N/A"]
    table = Questions(["Status", "=note", "n", "n"], [BatchRow(cells, "Why?")])
    outcome = Outcome("completed", answer="@SUM(A1)\x1b[31m\x00", cost_usd=0.5, run_id="1e5")
    save_table(path := Path(f"out.{extension}"), table, {"Why?": outcome}, [])
    return path


def test_text_stays_text_in_csv():
    header, row = csv.reader(saved("csv").read_text(encoding="utf-8-sig").splitlines())
    assert header[:6] == ["Status", "'=note", "n", "n", "status_2", "answer"]
    assert row[:6] == ["007", "'=1+1", "-5", "#N/A", "completed", "'@SUM(A1)"]


def test_text_stays_text_in_xlsx():
    header, row = load_workbook(saved("xlsx")).active.rows
    assert [cell.value for cell in row[:6]] == [
        "007",
        "=1+1",
        "-5",
        "#N/A",
        "completed",
        "@SUM(A1)",
    ]
    assert {cell.data_type for cell in (*header, *row[:6])} == {"s"}
    assert [cell.value for cell in row[-2:]] == [0.5, "1e5"]


def test_no_cell_is_lost_to_a_namesake_in_json_lines():
    line = json.loads(saved("jsonl").read_text(encoding="utf-8"))
    assert [*line.items()][:5] == [
        ("Status", "007"),
        ("=note", "=1+1"),
        ("n", "-5"),
        ("n_2", "#N/A"),
        ("status_2", "completed"),
    ]


def test_the_columns_of_a_field_are_numbered_together_and_never_take_our_names():
    table = Questions(["Owner"], [BatchRow([""], "Why?")])
    save_table(path := Path("out.csv"), table, {"Why?": Outcome()}, ["owner", "note"])
    header = next(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert header[:4] == ["Owner", "status", "owner_2", "owner_2_verdict"]
    assert header[7:9] + header[-3:] == ["note_2", "note_2_verdict", "note", "cost_usd", "run_id"]
