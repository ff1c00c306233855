from datetime import datetime

import pytest
from openpyxl import Workbook

from documents.single_table import read_table
from models.errors import UnreadableError
from tests.documents.samples import read, saved, xlsx

TABLE = (["city", "note"], [["Lima", "dry, mild"], ["Oslo", "cold"]])


@pytest.mark.parametrize(
    "text",
    [
        'city,note\nLima,"dry, mild"\nOslo,cold\n',
        "\ufeffcity;note\r\nLima;dry, mild\r\nOslo;cold",
        "city\tnote\nLima\tdry, mild\nOslo\tcold\n",
        "sep=;\ncity;note\nLima;dry, mild\nOslo;cold\n",
        "Climate, by city\n\ncity;note\nLima;dry, mild\n;\nOslo;cold\n\n",
        'Climate,,\n,,\n,city,note\n,Lima,"dry, mild"\n,Oslo,cold\n',
        'Climate\nExported today\ncity, note\nLima, "dry, mild"\nOslo, cold\n',
    ],
)
def test_csv_as_people_save_it(text):
    assert read_table(text.encode(), ".CSV") == TABLE


def test_decimal_commas_are_not_delimiters():
    assert read_table(b"a;b\n1,5;2,5\n3,5;4,5\n", ".csv").rows[0] == ["1,5", "2,5"]


def test_one_column_keeps_its_commas():
    questions = ["In Peru, what is the capital?", "In Chad, who rules?", "Why?"]
    data = "\n".join(["question", *questions]).encode()
    assert read_table(data, ".csv") == (["question"], [[question] for question in questions])


def test_groups_of_columns_are_not_the_header():
    assert read_table(b"Where,,Sum\ncity,land,price\nLima,Peru,3\n", ".csv").header[0] == "city"


def test_short_rows_are_filled():
    assert read_table(b"a,b,c\n1\n2\n3,4\n", ".csv").rows[0] == ["1", "", ""]


def test_a_workbook_gives_its_first_filled_sheet():
    data = xlsx(Climate=[["Climate"], [], TABLE[0], TABLE[1][0], [], TABLE[1][1]])
    assert read_table(data, ".xlsx") == TABLE


@pytest.mark.parametrize(
    ("data", "extension", "reason"), [(b",\n", ".csv", "empty"), (b"a,b", ".xlsx", "corrupt")]
)
def test_no_table(data, extension, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_table(data, extension)


def test_every_passage_of_a_sheet_has_its_title_header_and_place():
    rows = [[f"Shop {number}", number] for number in range(300)]
    document = read(xlsx(Sales=[["Sales in 2024"], ["shop", "units"], *rows]), "a.xlsx")
    assert len(document.passages) > 3
    assert {(p.place, *p.text.split("\n")[:2]) for p in document.passages} == {
        ("sheet Sales", "Sales in 2024", "shop | units")
    }
    lines = [line for passage in document.passages for line in passage.text.split("\n")[2:]]
    assert lines == [f"{shop} | {units}" for shop, units in rows]


def test_cells_are_read_as_they_are_shown():
    workbook = Workbook()
    workbook.active.append(["day", "share", "sum"])
    workbook.active.append([datetime(2024, 3, 9), 0.07, 0.1 + 0.2])
    workbook.active["B2"].number_format = "0%"
    assert read_table(saved(workbook), ".xlsx").rows == [["2024-03-09", "7%", "0.3"]]
