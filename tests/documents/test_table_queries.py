"""SQL over the user's tables: the values that cells become, and what a query may do."""

import asyncio
from contextlib import aclosing
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from documents.options import ReadingOptions
from documents.reading import read_document
from models.errors import UnreadableError
from sources.tables import database
from sources.tables.queries import Tables

SUM = "SELECT SUM(Amount) AS Amount FROM sales"
SIMPLE = "Region,Amount\nNorth,10\nSouth,4\n"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 FROM sales UNION ALL SELECT i + 1 FROM n) "


def tables_of(*names, **options):
    options, paths = ReadingOptions(**options), [Path(name).resolve() for name in names]
    files = [read_document(each.read_bytes(), each.as_uri(), options).source for each in paths]
    return aclosing(Tables(files, options))


async def ask(text, sql=SUM, name="sales.csv", **options):
    """The result's rows, and its notes as one text."""
    if text:
        Path(name).write_text(text, "utf-8")
    async with tables_of(name, **options) as tables:
        document = await tables.query(sql)
    rows = [row for passage in document.passages for row in passage.table.rows]
    return rows, " ".join(document.source.query.notes)


def column(*cells):
    return "Name;Amount\n" + "".join(f"n{'x' * at};{cell}\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "total", "note"),
    [
        (["1,234.50", "2,000", "", "-"], "3234.5", ""),
        (["1.234,50", "2.000"], "3234.5", ""),
        (["1\xa0234,5", "2 000"], "3234.5", ""),
        (["1'234.50", "12,34,567"], "1235801.5", ""),
        (["１，２００．５", "３"], "1203.5", ""),
        (["0.1", "0.2", "−0.3"], "0", ""),
        (["$1,000.00", "($120)", "$(5)", "-$5", "20-"], "850", "is in $"),
        (["12.5%", "7 %"], "19.5", "is in %"),
        (["5 EUR", "USD 6"], "11", "mixes units (EUR, USD)"),
        (["1,234", "2,000"], "3234", "“1,234” was read as 1234, but may be 1.234"),
        (["1.5", "2,5"], "4", "mixes decimal points and decimal commas"),
        (["1", "7", "3", "about 9", "#REF!"], "11", "(2 of them: “about 9”, “#REF!”)"),
    ],
)
async def test_numbers_as_people_save_them(cells, total, note):
    rows, notes = await ask(column(*cells))
    assert rows == [[total]]
    assert note in notes if note else not notes


async def test_spellings_of_one_label():
    text = "Region,Amount\nCaf\u00e9,1\nCafe\u0301,2\nNorth,4\nNORTH,8\nNorth.,16\n"
    rows, notes = await ask(text, "SELECT SUM(Amount) FROM sales GROUP BY Region")
    assert rows == [["3"], ["12"], ["16"]]
    assert "“North”, “North.” count as different" in notes


async def test_a_column_follows_the_others():
    assert await ask("Price;Amount;Name\n2,50;1.234;a\n3,10;2.000;b\n") == ([["3234"]], "")


@pytest.mark.parametrize(
    ("cells", "first", "is_guessed"),
    [
        (["03/05/2024", "12/31/2024"], "2024-03-05", False),
        (["05/03/24", "31/12/24"], "2024-03-05", False),
        (["5.3.2024", "6.3.2024"], "2024-03-05", False),
        (["5-Mar-24", "March 6th, 2024"], "2024-03-05", False),
        (["2024/3/5 1:30 PM", "2024-03-06T00:00:00"], "2024-03-05 13:30:00", False),
        (["03/05/2024", "04/06/2024"], "2024-03-05", True),
        (["00123", "456"], "00123", False),
    ],
)
async def test_dates_and_codes(cells, first, is_guessed):
    rows, notes = await ask(column(*cells), "SELECT MIN(Amount) AS First FROM sales")
    assert (rows, "ambiguous" in notes) == ([[first]], is_guessed)


@pytest.mark.parametrize(
    ("lines", "total", "note"),
    [
        ("a,x,1 b,x,2 Total,,3", "3", "left out (1"),
        ("a,x,1 b,x,2 Total,,99", "3", "left out (1"),
        ("Total,,3 a,x,1 b,x,2", "3", "left out (1"),
        ("a,x,1 a,y,2 a_total,,3 b,x,4 b_total,,4 Grand_total,,7", "7", "left out (3"),
        ("a,x,1 b,x,2 c,y,4 Yhteensä,,7", "7", "left out (1"),
        ("a,x,1 b,x,2 c,y,4 ,,7", "7", "left out (1"),
        ("a,x,1 b,x,2 c,y,4 d,y,7", "14", "may sum up"),
        ("Shell,UK,5 BP,UK,6 Total,France,4", "15", "may sum up"),
        ("Jaws,film,5 Total_Recall,film,5 Up,film,4", "14", ""),
        ("a,x,1 b,x,2 Total,x,3 a,y,1 Total,y,9", "16", "counted like the rest (2"),
        ("a,x,1 Name,Kind,Amount b,x,2", "3", ""),
    ],
)
async def test_no_row_is_counted_twice_in_silence(lines, total, note):
    rows, notes = await ask("Name,Kind,Amount\n" + lines.replace(" ", "\n").replace("_", " "))
    assert rows == [[total]]
    assert note in notes if note else not notes


async def test_a_workbook_gives_values_and_nothing_hidden():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Q1 2024"
    sheet.append(["Day", "Amount", "Share", "Secret"])
    for day, amount in enumerate([1000.444, 2000.444, 50], 1):
        sheet.append([datetime(2024, 1, day), amount, 0.07, "hush"])
        sheet.cell(day + 1, 2).number_format = '"$"#,##0'
        sheet.cell(day + 1, 3).number_format = "0%"
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["D"].hidden = True
    other = book.create_sheet("Staff")
    other.append(["Name", "Age"])
    other.append(["Ada", 36])
    book.save("sales.xlsx")
    sql = "SELECT MAX(Day), SUM(Amount), AVG(Share) FROM sales__q1_2024"
    rows, notes = await ask("", sql, "sales.xlsx")
    assert rows == [["2024-01-02", "3000.888", "7"]]
    assert "hidden rows" in notes
    with pytest.raises(UnreadableError, match="no such column"):
        await ask("", "SELECT Secret FROM sales__q1_2024", "sales.xlsx")
    with pytest.raises(UnreadableError, match="there are: sales__q1_2024, sales__staff"):
        await ask("", SUM, "sales.xlsx")


async def test_files_are_joined_whole_and_results_are_cut():
    Path("sales.csv").write_text("Id,Amount\n" + "".join(f"{n % 2},0.1\n" for n in range(5000)))
    Path("2024 regions.csv").write_text("Id,Name\n0,North\n1,South\n")
    async with tables_of("sales.csv", "2024 regions.csv") as tables:
        sql = (
            "SELECT Name, SUM(Amount) -- all\nFROM sales JOIN t_2024_regions USING (Id) GROUP BY 1;"
        )
        joined, everything = await tables.query(sql), await tables.query("SELECT * FROM sales")
    assert joined.passages[0].table.rows == [["North", "250"], ["South", "250"]]
    assert joined.source.title == "sales.csv, 2024 regions.csv"
    assert everything.source.query.notes == ["The result has more rows than these 200."]


async def test_a_key_in_a_cell_cannot_be_queried_out():
    key = "sk-0123456789abcdefghij"
    text, sql = f"Name,Token\na,{key}\nb,none\n", "SELECT substr(Token, 4) FROM sales"
    rows, _ = await ask(text, sql, secrets={"OPENAI_API_KEY": key})
    assert key[3:] not in str(rows)


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("DELETE FROM sales", "only a SELECT"),
        ("WITH a AS (SELECT 1) UPDATE sales SET Amount = 0", "only a SELECT"),
        ("ATTACH 'other.db' AS other", "only a SELECT"),
        ("VACUUM INTO 'other.db'", "only a SELECT"),
        ("PRAGMA table_info(sales)", "only a SELECT"),
        ("SELECT * FROM pragma_database_list, sales", "only a SELECT"),
        ("SELECT load_extension('other') FROM sales", "only a SELECT"),
        ("SELECT sql FROM sqlite_master, sales", "only a SELECT"),
        ("SELECT 1 FROM sales; DROP TABLE sales", "one statement"),
        ("SELECT 1234 AS sales", "must SELECT from"),
        ("", "must SELECT from"),
        ('SELECT COUNT("Amont") FROM sales', "no such column: Amont"),
        ("SELECT SUM(Region) FROM sales", "need numbers"),
        (ENDLESS + "SELECT COUNT(*) FROM n", "took over"),
        (
            "WITH s(t) AS (SELECT Region FROM sales UNION SELECT t || t FROM s) SELECT 1 FROM s",
            "big",
        ),
    ],
)
async def test_a_query_can_only_read_within_limits(sql, reason, monkeypatch):
    monkeypatch.setattr(database, "QUERY_SECONDS", 0.1 if "took" in reason else 60)
    Path("sales.csv").write_text(SIMPLE)
    async with tables_of("sales.csv") as tables:
        with pytest.raises(UnreadableError, match=reason):
            await tables.query(sql)
        assert (await tables.query(SUM)).passages[0].table.rows == [["14"]]
    assert not Path("other.db").exists()


async def test_cancelling_stops_a_query(monkeypatch):
    monkeypatch.setattr(database, "QUERY_SECONDS", 600)
    Path("sales.csv").write_text(SIMPLE)
    async with tables_of("sales.csv") as tables:
        await tables.query(SUM)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(tables.query(ENDLESS + "SELECT COUNT(*) FROM n"), 0.1)
        assert await asyncio.wait_for(tables.query(SUM), 60)


async def test_a_file_that_changed_during_the_run_is_not_queried():
    Path("sales.csv").write_text(SIMPLE)
    async with tables_of("sales.csv") as tables:
        Path("sales.csv").write_text(SIMPLE + "West,1\n")
        with pytest.raises(UnreadableError, match="has changed"):
            await tables.query(SUM)
