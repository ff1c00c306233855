"""Reading a batch's input and writing its table."""

import csv
import json
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from models.errors import SettingsError
from models.settings import DEFAULT_ENCODINGS
from runs.batch.outcome import Outcome
from runs.batch.questions import MOST_ROWS, Questions, Row, read_questions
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
    assert table == Questions(["Zip", "Company Name"], [Row(["01067", "Müller, Söhne"], ASKED[0])])


def test_braces_in_a_cell_or_a_name_are_only_text():
    table = read("in.csv", "a.b,c\n{c} {0!r},x\n", "{{Is}} {a.b} {C}?")
    assert table.rows[0].question == "{Is} {c} {0!r} x?"


@pytest.mark.parametrize(
    ("name", "data", "template", "cause"),
    [
        ("in.csv", "firm,town\na,b", None, "no column {question}. The columns are {firm}, {town}"),
        ("in.csv", "firm,town\na,b", "Who owns it?", "must name a column"),
        ("in.csv", "firm,Firm\na,b", "{firm}?", "2 columns are named"),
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
    table = Questions(["Status", "=note", "n", "n"], [Row(cells, "Why?")])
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
