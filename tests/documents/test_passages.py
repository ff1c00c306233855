"""From blocks to passages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.blocks import SPANNED, Code, Content, Location, Paragraph, Table
from documents.marks import in_box, join
from documents.options import ReadingOptions
from documents.passages import split_passages
from documents.reading import document_from_text, tidied
from documents.tidying import Tidier
from models.evidence import Box
from tests.documents.samples import read, texts

FILLER = "The tide rose and fell as it always does. " * 20
KEY = "sk-tide-0123456789"


def passages(*blocks, secrets=None):
    return split_passages(tidied(Content(blocks), Tidier(secrets or {})).blocks, "s", "")


def box(line):
    return Box(1, 0.1, line / 100, 0.9, (line + 1) / 100)


@pytest.mark.parametrize("lead_in", ["However:", "然而："])
@pytest.mark.parametrize(
    "following",
    [
        [Paragraph("Boats may not land. " * 30)],
        [Location(page=2), Paragraph("Boats may not land.")],
        [Code("land(boat)\n" * 30)],
        [Table([["Boat", "Lands"]], [["Tern", "no"]])],
        [Location(page=2), Table([["Boat", "Lands"]], [["Tern", "no"]])],
    ],
)
def test_a_lead_in_goes_with_what_it_announces(lead_in, following):
    first, second = passages(Paragraph(FILLER + lead_in), *following)
    assert first.text == FILLER.strip() and second.text.startswith(f"{lead_in}\n")


def test_a_lead_in_with_nothing_after_it_is_kept():
    assert [each.text for each in passages(Paragraph("However:"), Location(page=2))] == ["However:"]


def test_each_part_of_a_table_has_its_caption_units_and_whole_column_names():
    header = [["", "2031", SPANNED], ["Port", "In", "Out"]]
    rows = [[f"Port {number}", "", str(number)] for number in range(200)]
    lead = [Paragraph("Trade grew."), Paragraph("Table 4. Cargo"), Paragraph("(Tonnes)")]
    prose, *parts = passages(*lead, Table(header, rows))
    assert prose.text == "Trade grew." and len(parts) > 2
    for part in parts:
        assert part.text.startswith("Table 4. Cargo\n(Tonnes)\nPort | 2031 In | 2031 Out\nPort ")
        assert part.table.columns == ["Port", "2031 In", "2031 Out"]
    assert [row for part in parts for row in part.table.rows] == rows


def test_the_name_of_a_group_of_rows_stays_with_them():
    rows = [row for n in range(60) for row in ([f"Coast {n}", ""], ["Port " * 12, str(n)])]
    assert all(part.table.rows[-1][1] for part in passages(Table([["Port", "Ships"]], rows)))


def test_a_very_wide_row_is_cut_by_columns_beside_its_name():
    names = ["Ship", *(f"Reading number {number}" for number in range(300))]
    values = ["Tern", *map(str, range(300))]
    parts = [each.table for each in passages(Table([names], [values]))]
    assert all(part.rows[0][0] == "Tern" and len(part.columns) < 60 for part in parts)
    pairs = (zip(part.columns, part.rows[0], strict=True) for part in parts)
    assert dict(pair for part in pairs for pair in part) == dict(zip(names, values, strict=True))


@given(st.lists(st.lists(st.text("ab .:", min_size=1, max_size=90), min_size=1, max_size=30)))
def test_text_keeps_its_place(paragraphs):
    lines = {}
    blocks = []
    for paragraph in paragraphs:
        boxed = []
        for words in paragraph:
            place = box(len(lines))
            lines[place] = " ".join(f"L{len(lines)}  {words}".split())
            boxed.append(in_box(f"L{len(lines) - 1}  {words}", place))
        blocks.append(Paragraph(join(boxed, " ")))
    found = passages(*blocks)
    whole = "\n\n".join(each.text for each in found)
    assert all(whole.startswith(each.text, each.offset) for each in found)
    assert {each.box for passage in found for each in passage.boxes} == set(lines)
    for passage in found:
        assert all(passage.text[start:end] in lines[at] for start, end, at in passage.boxes)


def test_a_cell_keeps_its_box():
    [part] = passages(Table([["Port", "Ships"]], [["Oban 12", in_box(" 12", box(3))]]))
    assert part.boxes == [(len(part.text) - 2, len(part.text), box(3))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"# Use {KEY}\n\nLog in with `{KEY}`.\n\n```\nkey={KEY}\n```"),
        ("a.csv", f"service,{KEY}\ntides,{KEY}"),
        ("a.html", f"<title>{KEY}</title><p>Log in with sk-tide-<b>0123456789</b>.</p>"),
        ("a.txt", "Log in with sk-tide-01234\n56789 today."),
        ("a.txt", "Log in with sk-tide-0123-\n456789 today."),
        ("a.html", f"<!-- {KEY} --><p>Log in.</p>"),
    ],
)
def test_a_configured_key_is_blotted_out_and_the_bytes_may_not_be_kept(name, content):
    document = read(content, name, options=ReadingOptions(secrets={"TIDE_KEY": KEY}))
    assert "56789" not in document.model_dump_json(exclude={"source": {"sketch"}})
    assert document.source.digest is None
    assert read(content, name).source.digest


def test_a_short_password_does_not_take_the_words_that_it_is_made_of():
    options = ReadingOptions(secrets={"DB_PASSWORD": "changeme"})
    assert texts(read("Do not change me.", "a.txt", options=options)) == ["Do not change me."]


def test_a_key_in_an_engines_text_is_blotted_out():
    options = ReadingOptions(secrets={"TIDE_KEY": KEY})
    document = document_from_text(f"Use {KEY}.", "https://example.org", options=options)
    assert texts(document) == ["Use <TIDE_KEY>."]


def test_a_changed_file_is_a_new_source():
    ids = [read(text, "a.txt").source.id for text in ("Rent is 4.", "Rent is 4.", "Rent is 5.")]
    assert ids[0] == ids[1] != ids[2]


def test_a_text_that_was_not_unicode_says_how_it_was_read():
    text = "The crème brûlée at Müller's costs 7 € — “too much”, said René."
    [warning] = read(text.encode("cp1252"), "a.txt").unread
    assert "cp1252" in warning and "RESEARCH_ENCODINGS" in warning
    assert not read(text.encode("utf-16"), "a.txt").unread


def test_a_declared_encoding_is_believed():
    page = "<p>Le café coûte 3 € au port.</p>".encode("iso-8859-15")
    document = read(page, "a.html", media_type="text/html; charset=ISO-8859-15")
    assert (texts(document), document.unread) == (["Le café coûte 3 € au port."], [])


def test_a_short_heading_that_states_a_figure_is_kept():
    assert texts(read("Intro.\n\n## Total: 42\n\n## Notes\n\nNone.", "a.md"))[1] == "Total: 42"
