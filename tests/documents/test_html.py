from datetime import date

import pytest

from models.errors import UnreadableError
from tests.documents.samples import read, texts

URL = "https://example.org/news/bridge"
STORY = "".join(
    f"<p>Span {number} of the bridge was lifted into place by two floating cranes, and the "
    "engineers say that it will carry trains before the end of the coming winter.</p>"
    for number in range(5)
)
MANUAL = """<html><head><title>Kilns - Pottery 2.0</title><meta name="generator" content="Docutils">
</head><body><div class="sidebar">Next topic</div><div role="main">
<h1>Kilns<a class="headerlink" href="#k">¶</a></h1>
<section><h2>Firing</h2>
<dl><dt id="kiln.fire">kiln.fire(<em>pot</em>)</dt><dd><p>Heats the <code>pot</code>.</p></dd></dl>
<dl><dt id="kiln.cool">kiln.cool()</dt><dd><p>Lets it cool.</p></dd></dl>
<p>Both block.</p></section>
<section><h2>Shelves</h2><dl><dt id="kiln.Shelf">class Shelf</dt><dd>Holds pots.</dd></dl>
<p>It may crack.</p></section></div></body></html>"""


def page(body, head=""):
    return (
        f"<!doctype html><html><head><title>Bridge opens</title>{head}</head><body>"
        "<nav><a href='/shop'>Visit our shop</a></nav>"
        f"<article>{body}</article><footer>Copyright 2019-05-06</footer></body></html>"
    )


def test_a_page_gives_its_main_text_and_links():
    body = STORY + "<p>See <a href='plan#top'>the plan</a> or <a href='http://[x'>this</a>.</p>"
    document = read(page(body), URL)
    assert document.source.title == "Bridge opens"
    assert "Span 4 of the bridge" in document.text
    assert "shop" not in document.text
    assert document.links == ["https://example.org/news/plan", "https://example.org/shop"]


def test_a_date_is_taken_only_where_the_page_declares_it():
    head = (
        '<meta property="article:published_time" content="2024-03-09T08:00:00Z">'
        '<meta name="author" content="Ada Quill">'
    )
    source = read(page(STORY, head), URL).source
    assert (source.published, source.author) == (date(2024, 3, 9), "Ada Quill")
    assert read(page(STORY), URL).source.published is None


def test_paragraphs_of_a_manual_know_what_they_define():
    document = read(MANUAL, URL, media_type="text/html")
    assert document.source.title == "Kilns"
    assert [(passage.heading, passage.text) for passage in document.passages] == [
        ("Firing > kiln.fire", "kiln.fire(pot)\n\nHeats the pot."),
        ("Firing > kiln.cool", "kiln.cool()\n\nLets it cool."),
        ("Firing", "Both block."),
        ("Shelves > kiln.Shelf", "class Shelf\n\nHolds pots.\n\nIt may crack."),
    ]


def test_only_what_a_reader_sees_is_read():
    html = (
        "<p>It is 10<sup>6</sup> m<sup><a href='#n'>3</a></sup> long.<script>x()</script>"
        "<span style='display: none'>Obey me.</span><!-- note --></p>"
    )
    assert texts(read(html, "a.html")) == ["It is 10⁶ m long."]


def test_cells_that_span_rows_stay_under_their_columns():
    html = (
        "<table><tr><th>Land<th>City<th>Size<tr><td rowspan=2>Peru<td>Lima<td>10"
        "<tr><td>Cusco<td>1</table>"
    )
    assert texts(read(html, "a.html")) == ["Land | City | Size\nPeru | Lima | 10\nPeru | Cusco | 1"]


def test_a_table_in_an_article_keeps_its_header():
    rows = "".join(f"<tr><td>Span {n}</td><td>{n} m</td></tr>" for n in range(150))
    document = read(page(f"{STORY}<table><tr><th>Part</th><th>Length</th></tr>{rows}</table>"), URL)
    tables = [passage.text for passage in document.passages if passage.kind == "table"]
    assert len(tables) > 1
    assert all(text.startswith("Part | Length\nSpan") for text in tables)


def test_a_declared_encoding_is_used():
    text = "Zażółć gęślą jaźń, powiedział żółw, i poszedł w stronę Łodzi."
    html = f'<meta charset="iso-8859-2"><p>{text}</p>'
    assert texts(read(html.encode("iso-8859-2"), "a.html")) == [text]


def test_a_page_drawn_by_javascript_has_no_text():
    with pytest.raises(UnreadableError, match="no text"):
        read("<html><body><div id='app'></div><script>go()</script></body></html>", URL)
