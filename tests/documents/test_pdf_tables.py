import pytest

from documents.blocks import Table
from tests.documents.pdf_samples import (
    at,
    blocks_of,
    drawn,
    grid,
    lines,
    printed,
    tables_of,
    typeset,
)
from tests.documents.samples import read

PLACES = [50, 300, 330, 358, 420, 450, 478]
STATEMENT = (
    at(50, 80, "Results of the ferry company", font="B")
    + at(335, 100, "Year ended 31 March,", font="B")
    + grid(113, [50, 330, 450], "|2031|2030", font="B")
    + at(350, 126, "(in thousands)")
    + grid(
        139,
        PLACES,
        "Fares|$|8,120||$|7,904",
        "Costs:",
        "Fuel, harbour dues and the wages of the crews of",
        "both vessels||(6,410|)||(6,002|)",
        "Grants||—|||55",
        "Margin||21.1|%||24.8|%",
    )
    + lines(
        230,
        "Fares rose in every month of the year, which the company had not expected at all when it",
        "set them.",
    )
)


def test_a_statement_has_its_rows_under_their_years():
    assert tables_of(drawn(STATEMENT)) == [
        [
            "(in thousands)",
            "|Year ended 31 March, 2031|Year ended 31 March, 2030",
            "Fares|$8,120|$7,904",
            "Costs:||",
            "Fuel, harbour dues and the wages of the crews of both vessels|(6,410)|(6,002)",
            "Grants|—|55",
            "Margin|21.1%|24.8%",
        ]
    ]


def test_a_cell_knows_its_box():
    table = read(drawn(STATEMENT), "a.pdf").passages[0]
    box = next(each.box for each in table.boxes if table.text[each.start : each.end] == "55")
    assert table.heading == "Results of the ferry company"
    assert box == pytest.approx((1, 450 / 612, 182.5 / 792, 461 / 612, 193.5 / 792), abs=0.002)


@pytest.mark.parametrize("stroke", ["1pt", "none", "(x, y) => (bottom: if y == 1 { 1pt })"])
def test_empty_and_spanning_cells_keep_their_places(stroke):
    source = f"""Table 2: Wool by farm
    #table(columns: 4, stroke: {stroke}, align: center, inset: (x: 9pt, y: 4pt),
      table.cell(rowspan: 2)[*Farm*], table.cell(colspan: 2)[*Bales of wool sold*], [*Flock*],
      [*Spring*], [*Autumn*], [*size*],
      [Askew], [12], [], [310], [Birk], [], [9], [204], [Calder], [7], [8], [190])"""
    assert tables_of(typeset(source)) == [
        [
            "Table 2: Wool by farm",
            "Farm|Bales of wool sold Spring|Bales of wool sold Autumn|Flock size",
            *("Askew|12||310", "Birk||9|204", "Calder|7|8|190"),
        ]
    ]


@pytest.mark.parametrize("stroke", ["1pt", "none"])
def test_a_cell_of_several_lines_is_one_cell(stroke):
    source = f"""#table(columns: (3cm, 4cm, 3cm), stroke: {stroke}, inset: 7pt,
      [*Fault*], [*Remedy*], [*Who*],
      [Leak], [Close the valve and drain the lower tank], [Keeper],
      [Smoke], [Open both flues], [Anyone who is near the stove])"""
    assert tables_of(typeset(source))[0][1:] == [
        "Fault|Remedy|Who",
        "Leak|Close the valve and drain the lower tank|Keeper",
        "Smoke|Open both flues|Anyone who is near the stove",
    ]


@pytest.mark.parametrize("repeat", ["true", "false"])
@pytest.mark.parametrize("stroke", ["1pt", "none"])
def test_a_table_keeps_its_header_and_caption_on_later_pages(repeat, stroke):
    source = f"""#set page(height: 7cm, margin: 1.5cm, numbering: "1")
    Seed in store (kilograms)
    #table(columns: 3, stroke: {stroke}, inset: (x: 9pt, y: 4pt),
      table.header(repeat: {repeat}, [Lot], [Weight], [Sown]),
      ..range(20).map(n => ([Lot #str.from-unicode(65 + n)], [#(n + 40)], [#n])).flatten())"""
    tables = tables_of(typeset(source))
    assert len(tables) > 2
    assert {tuple(table[:2]) for table in tables} == {
        ("Seed in store (kilograms)", "Lot|Weight|Sown")
    }
    assert [row for table in tables for row in table[2:]] == [
        f"Lot {chr(65 + n)}|{n + 40}|{n}" for n in range(20)
    ]


def test_another_table_on_the_next_page_keeps_its_own_header():
    tables = [["Crop|Sown", "Rye|120", "Oats|180"], ["Flock|Head", "Ewes|90", "Rams|4"]]
    pages = [grid(80, [50, 200], *rows) for rows in tables]
    assert [table[1:] for table in tables_of(drawn(*pages))] == tables


def test_leaders_are_no_cells():
    rows = ["Crop|Sown|Lost", "Rye ..................|120|4", "Oats . . . . . . . . .|180|6"]
    assert tables_of(drawn(grid(80, [50, 200, 260], *rows)))[0][2:] == ["Rye|120|4", "Oats|180|6"]


def test_rules_around_one_column_do_not_cut_the_table():
    rows = ["Crop|2031|2030", "Rye|120|110", "Oats|180|170", "Flax|15|12"]
    frames = "".join(
        f"190 {696 - 13 * n} 60 13 re 250 {696 - 13 * n} 60 13 re S " for n in range(3)
    )
    assert tables_of(drawn(frames + grid(80, [50, 200, 260], *rows))) == [["", *rows]]


@pytest.mark.parametrize(
    "page",
    [
        grid(80, [50, 80], "1.|Shut the gate.", "2.|Count 40 sheep.", "3.|Go home."),
        grid(80, [50, 110], "Item 1.|Flocks", "Item 2.|Fields", "Item 3.|Barns"),
        lines(
            80,
            "the  flock  was  taken  over",
            "a  pass  that  few  had  seen",
            "and  it  came  down  in  May",
            font="C",
        ),
        "40 650 400 80 re S " + lines(80, "A warning in a frame,", "which runs to two lines."),
    ],
    ids=["list", "clauses", "justified", "frame"],
)
def test_prose_is_no_table(page):
    assert not blocks_of(drawn(page), Table)


def test_a_narrow_table_as_a_browser_prints_it(tmp_path):
    rows = [f"Towpath|{100 + n}|{300 + n}|{500 + n}" for n in range(30)]
    html = "<table><tr><th style=width:5em;text-align:left>Towpath<th>Summer<th>Winter<th>Spring"
    html += "".join("<tr><td>" + row.replace("|", "<td>") for row in rows)
    assert tables_of(printed(html, tmp_path)) == [["", "Towpath|Summer|Winter|Spring", *rows]]


def test_a_header_over_wide_rows_is_no_running_head():
    def page(first):
        rows = [f"Pier {first + n}|{10 + n}|{30 + n}|{50 + n}" for n in range(4)]
        header = grid(60, [50, 150, 300], "Pier|Boats in and out|Staff", font="B")
        places = [50, 150, 210, 300]
        return header + "".join(grid(82 + 22 * n, places, row) for n, row in enumerate(rows))

    tables = tables_of(drawn(page(1), page(5), page(9)))
    assert [table[1].endswith("|Staff") for table in tables] == [True] * 3
