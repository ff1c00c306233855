import pytest

from models.errors import UnreadableError
from tests.documents.pdf_samples import at, drawn, grid, lines, printed, tables_of, typeset
from tests.documents.samples import read, texts

REPORTED = ["page 1: struck-through text was left out"]
# Each letter of Courier is 6 points wide, so "not" reaches from 146 to 164.
CLAUSE = at(50, 90, "The tenant must not repaint.", font="C")


def stroke(left, right, y):
    return f"0.5 w {left} {792 - y} m {right} {792 - y} l S "


def seen(data):
    document = read(data, "a.pdf")
    return texts(document), document.unread


@pytest.mark.parametrize(
    "line",
    [stroke(146, 164, 87), "146 704.6 18 0.6 re f", stroke(146, 170, 86) + stroke(146, 170, 88)],
    ids=["stroked", "filled", "double"],
)
def test_a_line_through_a_word(line):
    assert seen(drawn(CLAUSE + line)) == (["The tenant must repaint."], REPORTED)


@pytest.mark.parametrize("quads", [b"/QuadPoints [146 710 164 710 146 700 164 700]", b""])
def test_a_strike_out_annotation(quads):
    def annotated(entries):
        return drawn(
            CLAUSE, page=b"/Annots [<< /Rect [146 700 164 710] %s %s >>]" % (quads, entries)
        )

    assert seen(annotated(b"/Subtype /StrikeOut")) == (["The tenant must repaint."], REPORTED)
    for other in (b"/Subtype /Highlight", b"/Subtype /StrikeOut /F 2"):
        assert seen(annotated(other)) == (["The tenant must not repaint."], [])


@pytest.mark.parametrize(
    "line",
    [stroke(146, 164, 91), stroke(146, 164, 82), stroke(20, 400, 87), "146 700 18 10 re f"],
    ids=["underline", "overline", "gridline", "highlight"],
)
def test_other_lines_strike_nothing(line):
    assert seen(drawn(f"0.8 g {line} 0 g {CLAUSE}")) == (["The tenant must not repaint."], [])


def test_a_redline_reads_as_its_new_text(tmp_path):
    old = "or at any other time that the owner may name in a letter to the tenant, " * 3
    new = "Rent is due in 45 days from the first of March and is paid at the mill."
    html = f"<p>Rent is due in <del>30</del><ins>45</ins> days from the first of March <s>{old}</s>"
    source = f"Rent is due in #strike[30]#underline[45] days from the first of March #strike[{old}]"
    end = " and is paid at the mill."
    assert seen(printed(html + end, tmp_path)) == ([new], REPORTED)
    assert seen(typeset(source + end)) == ([new], REPORTED)


def test_struck_cells_leave_their_table_whole():
    rows = ["Month|Rent|Water", "March|320|18", "April|310|19", "May|300|20", "June|290|25"]
    strikes = stroke(200, 218, 100) + stroke(50, 312, 113)
    rules = stroke(45, 340, 93) + stroke(45, 340, 146)
    assert tables_of(drawn(grid(90, [50, 200, 300], *rows, font="C") + strikes + rules)) == [
        ["", "Month|Rent|Water", "March||18", "May|300|20", "June|290|25"]
    ]


def test_a_page_that_is_all_struck_is_no_scan():
    page = CLAUSE + stroke(50, 218, 87)
    assert seen(drawn(page, lines(90, "Signed."))) == (["Signed."], REPORTED)
    with pytest.raises(UnreadableError, match="struck-through"):
        read(drawn(page), "a.pdf")
