from datetime import datetime, timedelta

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from documents.options import ReadingOptions
from documents.reading import raw_file, read_content
from documents.single_table import read_table
from models.errors import UnreadableError
from tests.documents.office_samples import raw_xlsx, strict
from tests.documents.samples import read, saved, texts


def sheet_of(text):
    """Rows are divided by "/" and cells by ",". A row that begins with "*" is bold."""
    sheet = Workbook().active
    for number, line in enumerate(text.split("/"), 1):
        for column, cell in enumerate(line.lstrip("*").split(","), 1):
            value = int(cell) if cell.isdigit() else cell or None
            sheet.cell(number, column, value).font = Font(bold=line.startswith("*"))
    return sheet


def seen(sheet):
    return read(saved(sheet.parent), "a.xlsx")


def brief(document):
    return [text.replace(" | ", ",").replace("\n", "/") for text in texts(document)]


LAYOUTS = {
    "below": ("Boat,Crew/Ada,4//Port,Fee/Vik,9", ["Boat,Crew/Ada,4", "Port,Fee/Vik,9"]),
    "below, with titles": (
        "Fleet/Boat,Crew/Ada,4//Dues/(in euros)/Port,Fee/Vik,9//Source: the log.",
        ["Fleet/Boat,Crew/Ada,4", "Dues/(in euros)/Port,Fee/Vik,9", "Source: the log."],
    ),
    "below, by years": (
        "Boat,2040,2041/Ada,4,5//Port,2042,2043/Vik,9,8",
        ["Boat,2040,2041/Ada,4,5", "Port,2042,2043/Vik,9,8"],
    ),
    "below, with only a title between": (
        "Boat,Crew/Ada,4/Dues/Port,Fee/Vik,9",
        ["Boat,Crew/Ada,4", "Dues/Port,Fee/Vik,9"],
    ),
    "below, in words": (
        "Boat,Owner,Flag/Ada,Jo,red//Port,Land/Vik,Iceland/Bo,Norway",
        ["Boat,Owner,Flag/Ada,Jo,red", "Port,Land/Vik,Iceland/Bo,Norway"],
    ),
    "beside": (
        "Fleet,,,Dues/Boat,Crew,,Port,Fee/Ada,4,,Vik,9/Bea,5",
        ["Fleet/Boat,Crew/Ada,4/Bea,5", "Dues/Port,Fee/Vik,9"],
    ),
    "two beside one": (
        "Boat,Crew,,Port,Fee/Ada,4,,Vik,9/Bea,5/Cy,6,,Net,Size/Di,7,,Seine,3",
        ["Boat,Crew/Ada,4/Bea,5/Cy,6/Di,7", "Port,Fee/Vik,9", "Net,Size/Seine,3"],
    ),
    "a spacer column": ("Boat,May,,June,July/Ada,4,,5,6", ["Boat,May,,June,July/Ada,4,,5,6"]),
    "gaps in one table": (
        "Boat,Crew//Ada,4//Bea,n.a./Cy,2000//Hired/Di,7//All,9",
        ["Boat,Crew/Ada,4/Bea,n.a./Cy,2000/Hired/Di,7/All,9"],
    ),
    "a gap in words": (
        "Boat,Owner/Ada,Jo//Bea,Al/Cy,Em/Di,Ed",
        ["Boat,Owner/Ada,Jo/Bea,Al/Cy,Em/Di,Ed"],
    ),
    "fields on top": (
        "Client:,Acme/Boat,Crew,Nets/Ada,4,5",
        ["Client: Acme/Boat,Crew,Nets/Ada,4,5"],
    ),
    "fields apart": (
        "Client:,Acme/Rate:,5//Boat,Crew,Nets/Ada,4,5",
        ["Client:,Acme/Rate:,5", "Boat,Crew,Nets/Ada,4,5"],
    ),
    "groups of columns": (
        ",North,,South,/Boat,Cod,Ling,Cod,Ling/Ada,1,2,3,4",
        ["Boat,North Cod,North Ling,South Cod,South Ling/Ada,1,2,3,4"],
    ),
    "a row of units": ("Boat,Length,Load/,m,kg/Ada,9,800", ["Boat,Length m,Load kg/Ada,9,800"]),
    "a row of signs": ("Boat,No,Fee/,-,$/Ada,9,8", ["Boat,No -,Fee $/Ada,9,8"]),
    "a second with groups": (
        "Boat,Crew/Ada,4//,North,,South,/Boat,Cod,Ling,Cod,Ling/Ada,1,2,3,4",
        ["Boat,Crew/Ada,4", "Boat,North Cod,North Ling,South Cod,South Ling/Ada,1,2,3,4"],
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_tables_on_a_sheet_or_in_a_csv_file(name):
    text, tables = LAYOUTS[name]
    assert brief(seen(sheet_of(text))) == tables
    assert brief(read(text.replace("/", "\n"), "a.csv")) == tables


@pytest.mark.parametrize(
    ("text", "merged", "tables"),
    [
        (
            "Catch/Boat,2040/,North,,South/,Cod,Ling,Cod,Ling/Ada,1,2,3,4",
            "A1:E1 A2:A4 B2:E2 B3:C3 D3:E3",
            [
                "Catch/Boat,2040 North Cod,2040 North Ling,2040 South Cod,2040 South Ling"
                "/Ada,1,2,3,4"
            ],
        ),
        (",Crew/Boat,May,June/Ada,1,2", "B1:C1", ["Boat,Crew May,Crew June/Ada,1,2"]),
        (
            ",2040,,2041/Boat,In,Out,In,Out/Ada,1,2,3,4",
            "B1:C1 D1:E1",
            ["Boat,2040 In,2040 Out,2041 In,2041 Out/Ada,1,2,3,4"],
        ),
        (
            "*Owner,Address/*Name,Street,Town/Jo,Quay,Vik",
            "B1:C1",
            ["Owner Name,Address Street,Address Town/Jo,Quay,Vik"],
        ),
        ("Port,Boat,Crew/Vik,Ada,4/,Bea,5", "A2:A3", ["Port,Boat,Crew/Vik,Ada,4/Vik,Bea,5"]),
        ("Boat,Crew/Ada,4", "A2:A1048576", ["Boat,Crew/Ada,4"]),
        (
            "*Boat,Owner/Ada,Jo//*Port,Land/Vik,Iceland",
            "",
            ["Boat,Owner/Ada,Jo", "Port,Land/Vik,Iceland"],
        ),
        (
            "*Boat,Crew/Ada,4/*Port,Fee/Vik,9/*All,9",
            "",
            ["Boat,Crew/Ada,4", "Port,Fee/Vik,9/All,9"],
        ),
    ],
)
def test_merged_and_bold_cells(text, merged, tables):
    sheet = sheet_of(text)
    for cells in merged.split():
        sheet.merged_cells.add(cells)
    assert brief(seen(sheet)) == tables


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1234.5, '"£"#,##0.00', "£1,234.50"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-80, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$(80)"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$-"),
        (-80, "0;[Red]0", "-80"),
        (-80, "[$CHF] 0", "-CHF 80"),
        (12.25, '0.0 "kg"', "12.3 kg"),
        (12, "0.0\\ \\m\\m", "12.0 mm"),
        (3, 'General" days"', "3 days"),
        (2_450_000, '0.0,,"M"', "2.5M"),
        (2_450_000, "#,##0,", "2,450"),
        (4500, '[>=1000000]0.0,,"M";[>=1000]0.0,"k";0', "4.5k"),
        (0.12345, "0.0%", "12.3%"),
        (5, '0"%"', "5%"),
        (5551234, "000\\-0000", "555-1234"),
        (0.00012, "0.00E+00", "0.00012"),
        (1.5, '# ?/4" in"', "1.5 in"),
        (datetime(2040, 3, 1), "mmm\\-yy", "2040-03"),
        (datetime(2040, 3, 2), "[$-F800]dddd, mmmm dd, yyyy", "2040-03-02"),
        (timedelta(hours=26), "[h]:mm", "26:00:00"),
    ],
)
def test_a_number_reads_as_its_format_shows_it_and_keeps_its_value(value, number_format, text):
    sheet = sheet_of("Thing,Amount")
    sheet.append(["A", value])
    sheet["B2"].number_format = number_format
    data = saved(sheet.parent)
    assert brief(read(data, "a.xlsx")) == [f"Thing,Amount/A,{text}"]
    blocks = iter(read_content(raw_file(data, "a.xlsx", ReadingOptions())).blocks)
    table = next(block for block in blocks if hasattr(block, "rows"))
    assert next(iter(table.rows))[1].value == value


def test_what_is_hidden_or_struck_is_left_out_of_research_but_not_of_a_batch():
    sheet = sheet_of("Boat,Old,Fee/Ada,1,2/Bea,3,4/Cy,5,6")
    sheet.column_dimensions["B"].hidden = sheet.row_dimensions[3].hidden = True
    sheet["C4"].font, sheet["C2"].number_format = Font(strike=True), '"£"0'
    sheet["A2"] = CellRichText("Ada", TextBlock(InlineFont(strike=True), " II"))
    sheet["B2"].comment = Comment("Was 1.", "Jo")
    other = sheet.parent.create_sheet("Draft")
    other["A1"], other.sheet_state = "Secret", "veryHidden"
    document = seen(sheet)
    assert brief(document) == ["Boat,Fee/Ada,£2/Cy"]
    assert document.unread == [
        "left out: hidden columns, struck-through text, hidden rows, hidden sheet “Draft”"
    ]
    rows = read_table(saved(sheet.parent), ".xlsx").rows
    assert rows == [["Ada II", "1", "2"], ["Bea", "3", "4"], ["Cy", "5", "6"]]


def test_comments_margins_superscripts_and_formulas():
    sheet = sheet_of("Boat,Deck,Sum/Ada,40,=B2*2")
    sheet["B1"] = CellRichText("Deck m", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    sheet["B2"].comment = Comment("Jo:\nMeasure again.", "Jo")
    sheet.oddHeader.left.text, sheet.oddFooter.center.text = "&BR&&D fleet", "Page &P of &N"
    document = read(strict(saved(sheet.parent)), "a.xlsx")
    assert [(p.place, p.text) for p in document.passages] == [
        ("sheet Sheet", "Boat | Deck m² | Sum\nAda | 40"),
        ("sheet Sheet, header and footer", "R&D fleet"),
        ("sheet Sheet, comments", "Comment by Jo on B2 “Ada | 40”: Measure again."),
    ]
    assert document.unread == ["left out: formulas with no saved result"]


@pytest.mark.parametrize(
    ("cell", "after"),
    [('<c r="XFD1"><v>1</v></c>', ""), ("<c><v>1</v></c>", '<mergeCell ref="A1:XFD1048576"/>')],
)
def test_a_small_sheet_that_asks_for_millions_of_cells_is_refused(cell, after):
    with pytest.raises(UnreadableError, match="millions of cells"):
        read(raw_xlsx(f"<sheetData>{f'<row>{cell}</row>' * 500}</sheetData>{after}"), "a.xlsx")
