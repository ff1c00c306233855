"""Books, notebooks, JSON, source code and reStructuredText."""

import io
import json
import zipfile
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.formats import readable_extensions
from documents.options import ReadingOptions
from documents.reading import raw_file, read_content
from models.errors import UnreadableError
from tests.documents.samples import read, texts

BOOK = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
<metadata><dc:title>Tides</dc:title><dc:creator>Ada Quill</dc:creator></metadata><manifest>
<item id="n" href="nav.xhtml" properties="nav"/><item id="a" href="last%20one.xhtml"/>
<item id="b" href="z.xhtml"/><item id="c" href="lost.xhtml"/></manifest>
<spine><itemref idref="n"/><itemref idref="b"/><itemref idref="c"/><itemref idref="a"/></spine>
</package>"""


def epub(extra=()):
    chapter = (
        '<?xml version="1.0" encoding="UTF-8"?><html><head><title/></head><body>{}</body></html>'
    )
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
        "b/book.opf": BOOK,
        "b/nav.xhtml": chapter.format("<p>Contents</p>"),
        "b/last one.xhtml": chapter.format("<p>Thanks to René.</p>"),
        "b/z.xhtml": chapter.format("<h1>Ebb</h1><p>It falls <del>not </del>at noon.</p>"),
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in (parts | dict(extra)).items():
            archive.writestr(name, text)
    return data.getvalue()


def test_a_book_is_read_in_the_order_of_its_spine():
    document = read(epub(), "a.epub")
    assert (document.source.title, document.source.author) == ("Tides", "Ada Quill")
    assert [(p.heading, p.text) for p in document.passages] == [
        ("Ebb", "It falls at noon."),
        ("", "Thanks to René."),
    ]
    assert document.unread == ["struck-out text was left out", "its part b/lost.xhtml is missing"]


def test_a_locked_book_is_refused():
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="b/z.xhtml"/></e>'}
    with pytest.raises(UnreadableError, match="DRM"):
        read(epub(lock), "a.epub")


def test_a_notebook_gives_its_text_code_and_output():
    frame = "<table><tr><th><th>kg<tr><th>cod<td>4</table>"
    outputs = [
        {"text": ["10%\r100%\n", "\x1b[31mdone\n"]},
        {"data": {"text/html": [frame], "text/plain": "kg cod 4"}},
        {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Catch\n", "We **weigh** it."]},
        {"cell_type": "code", "source": "if fish:\n    weigh()", "outputs": outputs},
    ]
    document = read(json.dumps({"cells": cells}), "a.ipynb", media_type="application/json")
    assert document.source.title == "Catch"
    assert texts(document)[0] == "We weigh it.\n\nif fish:\n    weigh()\n\n100%\ndone"
    assert document.passages[1].table.rows == [["cod", "4"]]
    assert document.unread == ["the pictures in its output were not read"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (
            '{"a": {"fee": 1.50, "on": true}, "b": ["x", null]}',
            ["a.fee: 1.50\n\na.on: true\n\nb: x, null"],
        ),
        ('{"id": 1, "at": "Vik"}\n{"id": 2}\n', ["id | at\n1 | Vik\n2"]),
        ('[{"a": {"b": 1}}, {"a": {"b": 2}}]', ["a.b: 1", "a.b: 2"]),
        ('{"a": 1, "a": 2}', ["a: 1\n\na: 2"]),
        ('{\n  // why\n  "a": 1,\n}', ['{\n  // why\n  "a": 1,\n}']),
    ],
)
def test_json_keeps_each_value_with_its_keys(written, shown):
    assert texts(read(written, "a.json")) == shown


def test_code_keeps_its_lines_and_is_read_only_on_request():
    code = "# Not a heading\ndef area(r):\n    return pi * r**2  # [1]"
    assert texts(read(code, "a.py")) == [code]
    assert {".py", ".json"} <= {*readable_extensions(named=True)} - {
        *readable_extensions(named=False)
    }


def test_a_page_at_a_scripts_address_is_a_page():
    assert texts(read("<html><p>Open <b>now</b>.", "https://example.org/a.php")) == ["Open now."]


def test_restructuredtext_keeps_numbers_powers_and_listed_tables():
    document = read(
        "3. Add 10\\ :sup:`5` grains.\n#. Stir::\n\n      stir(a)\n\n      rest()\n\n"
        "   Then wait.\n\n.. a comment\n\n   that goes on\n\n"
        ".. list-table:: Heats\n   :header-rows: 1\n\n"
        "   * - Clay\n     - Heat\n   * - Red\n     - 900\n",
        "a.rst",
    )
    assert texts(document) == [
        "3. Add 10⁵ grains.\n\n4. Stir:\n\nstir(a)\n\nrest()\n\nThen wait.",
        "Heats\nClay | Heat\nRed | 900",
    ]


@pytest.mark.parametrize(
    ("name", "unit"),
    [("a.html", "<b>a</b>"), ("a.md", "| a | b |\n"), ("a.txt", "A.\n\n"), ("a.rst", "A.\n\n")],
)
def test_reading_can_be_stopped(name, unit):
    stop = Event()
    file = raw_file((unit * 5000).encode(), f"file:///{name}", ReadingOptions(), stop=stop)
    stop.set()
    with pytest.raises(UnreadableError, match="stopped"):
        list(read_content(file).blocks)


PIECES = [
    *'<>#*`[]()|-=+:$%~\n a1\t\x0c{}",',
    *("\n\n", "---\n", "| a | 1 |\n", "|-|-|\n", "::\n\n  ", ".. list-table::\n\n  ", "+--+\n"),
    *("<table>", "<tr>", "<td colspan=2 rowspan=2>", "<th>", "<ol type=a>", "<li>", "<dl>", "<dt>"),
    *("<dd>", "<math>", "<msup>", "<sup>", "<a href=#>", "<pre>", "<h2>", "<nav>", "</table>"),
]


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.txt", "a.rst", "a.json"])
@given(text=st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_text_is_taken_for_corrupt(name, text):
    try:
        assert read(text, name).passages
    except UnreadableError as error:
        assert "corrupt" not in str(error)
