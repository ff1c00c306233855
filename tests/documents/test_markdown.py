import pytest

from tests.documents.samples import read, texts


def table_in(markdown):
    return next(p.table for p in read(markdown, "a.md").passages if p.table)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("7. Drain it.\n7. Fill it.", "7. Drain it.\n\n8. Fill it."),
        ("It takes ~5 days, 30~40 or ~so~ `~/x`.", "It takes ~5 days, 30~40 or ~so~ ~/x."),
        ("It sank.[^a]\n\n[^a]: Twice.\n[^b]: In *May*.", "It sank.\n\nTwice.\n\nIn May."),
        ("```\n| a | b |\n| c | d |\n```", "| a | b |\n| c | d |"),
        ("| (a) | Pay. |\n| ● | Stay. |", "(a) Pay.\n\nStay."),
        ("[Ann]: We sail at six.", "[Ann]: We sail at six."),
        ("A.\n\n<!--\n| a | b |\n| c | d |\n-->", "A."),
        ("---\nNote: this is prose\nand it goes on.\n---\nMore.", "More."),
    ],
)
def test_markdown_is_read_as_it_is_shown(written, shown):
    assert texts(read(written, "a.md")) == [shown]


def test_struck_text_is_left_out_and_reported():
    document = read("The rent is ~~400~~ 450.\n\n| A | B |\n|-|-|\n| x | ~~1~~ 2 |", "a.md")
    assert texts(document) == ["The rent is 450.", "A | B\nx | 2"]
    assert document.unread == ["struck-out text was left out"]


@pytest.mark.parametrize(
    "head",
    [
        "---\ndue date: 2040-01-02\naliases:\n  - Wren\n  - 'Jenny'\nwhy: >\n  It\n  leaks\n---\n",
        '+++\n"due date" = 2040-01-02\naliases = ["Wren", "Jenny"]\nwhy = "It leaks"\n+++\n',
    ],
)
def test_front_matter_can_be_quoted(head):
    assert texts(read(f"{head}Fix the roof.", "a.md")) == [
        "due date: 2040-01-02\n\naliases: Wren, Jenny\n\nwhy: It leaks",
        "Fix the roof.",
    ]


@pytest.mark.parametrize("depth", [10, 400])
def test_a_deep_list_loses_nothing(depth):
    items = "".join(f"{'  ' * level}- Level {level}.\n" for level in range(depth))
    text = read(f"{items}\nThe end.", "a.md").text
    assert text.count("Level") == depth
    assert text.endswith("The end.")


def test_a_table_keeps_every_cell_and_its_links_words():
    table = table_in("Port | Note\n:--|--:\nVik | a \\| b | **c**\n| - | [map][m]\n\n[m]: m.html")
    assert (table.columns, table.rows) == (["Port", "Note"], [["Vik", "a | b", "c"], ["-", "map"]])


def test_a_tag_left_open_in_a_cell_reaches_no_other():
    table = table_in("| A | B |\n|-|-|\n| <s>x | *y* |\n| <s>z</s>w | a<br>b |")
    assert table.rows == [["", "y"], ["w", "a b"]]


def test_a_table_that_has_lost_its_empty_cells_gets_its_columns_back():
    table = table_in(
        "Statement of Income\n(in thousands)\n\n| Quarter | Half Year |\n"
        "| 2031 | 2030 | 2031 | 2030 |\n| Income: |\n"
        "| Sales | $ | 10 | $ | ( 9 | ) | $ | 20 | $ | 18 |\n| Grants | 5 | 5 |\n"
        "| 15 | 1 | % | 25 | — |\n"
    )
    assert table.caption == "Statement of Income\n(in thousands)"
    assert table.columns == ["", "Quarter 2031", "Quarter 2030", "Half Year 2031", "Half Year 2030"]
    assert table.rows == [
        ["Income:"],
        ["Sales", "$10", "$(9)", "$20", "$18"],
        ["Grants | 5 | 5"],  # nothing says which two columns these are in
        ["", "15", "1%", "25", "—"],
    ]


@pytest.mark.parametrize(("second", "title"), [("Annex II", "a.md"), ("Fees", "Annex I")])
def test_the_first_of_a_series_of_headings_is_not_the_title(second, title):
    assert read(f"# Annex I\n\nTolls.\n\n# {second}\n\nFines.", "a.md").source.title == title
