import lxml.html
import pytest

from formats.highlights import highlight
from formats.html import report_fragment
from models.report import CitedCell
from tests.formats.samples import block, cite, claim, report

TABLE = (
    "Model | Price | Warranty\nPolaris 2012 | 8,400 | 24\nCryotherm | 9,650 | 12\nIcex | 12 | 9,650"
)


def marked(sentence):
    """The passage, with «» around what is marked."""
    [citation] = sentence.citations
    text = citation.quote
    for start, end in reversed(highlight(sentence, citation).words):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("said", "passage"),
    [
        ("Pets are allowed.", "It is untrue that pets are allowed. «Pets are allowed.»"),
        ("It **rose**. It fell", "So it goes. «It rose.\nIt fell.» It rose."),
        ("The rate was 1.5.", "The rate was 15. «The rate was 1.5.»"),
        ("A fee of 12 euros applies.", "In 2012 it was free. The «fee is 12 euros» now."),
        (
            "Staff numbered 1200 after closures.",
            "Staff were told. The «closure» left a «staff of 1,200» in place.",
        ),
        (
            "Sales rose 5%, and costs 7%.",
            "«Sales rose by 5»%. It rained in the north. «Costs» grew «7»%.",
        ),
        ("Die Mieten stiegen um 3,5 %.", "Es ist ein Jahr der Ruhe. Die «Miete» wuchs um «3,5» %."),
        ("东京有42座桥", "大阪很热。«东京»共«有42座桥»。"),
        ("Nothing alike.", "Ganz andere Worte."),
    ],
)
def test_the_deciding_words_are_marked(said, passage):
    quote = passage.replace("«", "").replace("»", "")
    assert marked(claim(said, cite(1, quote))) == passage


@pytest.mark.parametrize(
    ("cells", "row"),
    [
        (["Cryotherm", "9,650", "12"], "«Cryotherm | 9,650 | 12»"),
        (["Cryotherm", "12 months"], "«Cryotherm» | 9,650 | «12»"),
    ],
)
def test_a_row_is_marked_in_its_own_line(cells, row):
    sentence = claim("; ".join(cells), cite(1, TABLE), cells=cells)
    assert marked(sentence) == TABLE.replace("Cryotherm | 9,650 | 12", row)


def test_a_checked_cell_is_marked_where_the_check_found_it():
    cell = CitedCell(row="Icex", column="Warranty", start=len(TABLE) - 5, end=len(TABLE))
    sentence = claim("It comes to about 9.7 thousand.", cite(1, TABLE, cells=[cell]))
    assert marked(sentence) == TABLE[:-5] + "«9,650»"


def test_the_export_counts_places_in_the_text_that_it_shows():
    citation = cite(1, "In 2012\x07 it was free.\r\nThe fee is 12 euros.", lead_in="Terms:")
    document = report(block("paragraph", claim("A fee of 12 euros.", citation)))
    [exact] = lxml.html.fromstring(report_fragment(document)).find_class("exact")
    start, end = map(int, exact.get("data-marks").split())
    assert exact.text[start:end] == "fee is 12 euros"
