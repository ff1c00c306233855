from concurrent.futures import ThreadPoolExecutor
from threading import Event

import docx
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from models.errors import UnreadableError
from tests.documents.samples import LOCK, SCAN, pdf, read, saved, texts, zipped

OLE = b"\xd0\xcf\x11\xe0" + bytes(100)


def test_pdfs_can_be_read_from_many_threads():
    files = [pdf([f"File {number}."] * 20) for number in range(24)]
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda data: texts(read(data, "a.pdf")), files))
    assert found == [[f"File {number}."] * 20 for number in range(24)]


def test_reading_can_be_stopped():
    stop = Event()
    stop.set()
    with pytest.raises(UnreadableError, match="stopped"):
        read(pdf(["Words."]), "a.pdf", stop=stop)


def test_docx():
    word = docx.Document()
    word.add_heading("Orchard report", 0)
    word.add_heading("Yield", 1)
    run = word.add_paragraph("Pears did ").add_run("well.").element
    insertion = docx.oxml.OxmlElement("w:ins")
    run.addprevious(insertion)
    insertion.append(run)
    table = word.add_table(2, 2)
    for index, text in enumerate(["Fruit", "Tonnes", "Pear", "12"]):
        table.cell(*divmod(index, 2)).text = text
    document = read(saved(word), "REPORT.DOCX")
    assert (document.source.title, document.source.author) == ("Orchard report", None)
    assert texts(document) == ["Pears did well.", "Fruit | Tonnes\nPear | 12"]
    assert {passage.heading for passage in document.passages} == {"Yield"}


def test_pptx():
    deck = pptx.Presentation()
    first, _, third = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(3))
    first.shapes.title.text = "Orchard"
    first.placeholders[1].text = "Pears did well."
    third.shapes.title.text = "Risks"
    third.notes_slide.notes_text_frame.text = "Frost in May."
    chart = CategoryChartData()
    chart.categories = ["May"]
    chart.add_series("Frosts", [2])
    third.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, chart)
    document = read(saved(deck), "https://example.org/download")
    assert document.source.title == "Orchard"
    assert [(p.place, p.heading, p.text) for p in document.passages] == [
        ("slide 1", "", "Pears did well."),
        ("slide 3", "Risks", "| Frosts\nMay | 2"),
        ("slide 3", "Risks", "Frost in May."),
    ]


BAD_FILES = {
    "empty.md": (b"", "empty"),
    "blank.txt": (b" \r\n", "empty"),
    "cut.pdf": (pdf(["Words."])[:60], "corrupt"),
    "locked.pdf": (pdf(["Words."], LOCK), "encrypted"),
    "scan.pdf": (pdf([SCAN]), "OCR"),
    "words.docx": (b"just words", "corrupt"),
    "hollow.xlsx": (zipped("xl/workbook.xml", "<"), "corrupt"),
    "locked.docx": (OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "old.doc": (OLE, "save it as"),
    "photo": (b"\x89PNG\r\n\x1a\n\0\0", "not a format"),
    "noise.txt": (bytes(range(256)) * 9, "not text"),
    "quote.csv": (b'a,b\n1,"' + b"word " * 30_000, "quotation mark left open"),
    "zeros.txt": (bytes(999), "text"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_the_reason(name, coarse_ocr):
    data, reason = BAD_FILES[name]
    with pytest.raises(UnreadableError, match=reason):
        read(data, name)


@pytest.mark.parametrize(
    ("name", "make", "limit"),
    [
        ("a.docx", lambda: zipped("word/document.xml", bytes(81_000_000)), "80 MB"),
        ("a.html", lambda: b"x" * 20_000_001, "20 MB"),
        ("a.pdf", lambda: pdf(["x"]).replace(b"/Count 1", b"/Count 10001"), "10,000 pages"),
    ],
)
def test_a_file_past_a_limit_is_refused(name, make, limit):
    with pytest.raises(UnreadableError, match=f"too large.*{limit}"):
        read(make(), name)
