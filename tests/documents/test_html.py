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


def lines(html, name="a.html"):
    return [line for text in texts(read(html, name)) for line in text.split("\n") if line]


HANDBOOK = """<html><head><title>GLAZE</title>{head}</head><body>
<div><div>Pots since 1890</div><ul><li><a href="a.html">Home</a><li><a href="b.html">Downloads</a>
<li><a href="c.html">Support</a></ul></div>
<div>Next: <a href="d.html" rel="next">Firing</a></div>
<h2>GLAZE</h2><p>Contents</p><ul><li><a href="#a">Mixing</a><li><a href="#b">Menus</a></ul>
<h2 id="a">Mixing</h2>{story}<div class="note"><h3>Note</h3><p>Wear a mask.</p></div>
<p>These clays take it:</p>
<ul><li><a href="e">Ball</a><li><a href="f">Fire</a><li><a href="g">Red</a></ul>
<div id="menus"><h2>Menus</h2><pre>glaze --mix\n  --slowly</pre></div>
<div class="page-footer">Made by the guild</div></body></html>"""


@pytest.mark.parametrize("head", ["", '<meta property="og:type" content="article">'])
@pytest.mark.parametrize("name", ["glaze.html", "https://example.org/glaze.html"])
def test_a_manual_keeps_its_sections_and_loses_its_navigation(name, head):
    document = read(HANDBOOK.format(head=head, story=STORY), name)
    assert document.source.title == "GLAZE"
    assert document.passages[0].text.startswith("Span 0")
    assert [(p.heading, p.text) for p in document.passages if "Span" not in p.text] == [
        ("Mixing > Note", "Wear a mask."),
        ("Mixing", "These clays take it:\n\nBall\n\nFire\n\nRed"),
        ("Menus", "glaze --mix\n  --slowly"),
    ]


def test_an_article_keeps_its_structure_and_loses_the_comments():
    body = (
        f"<h1>Bridge opens</h1>{STORY}<h2>Tolls</h2><ol start=4><li>Cars pay 3 crowns.</ol>{STORY}"
    )
    comments = f"<div id='comments'><p>{'What a waste of our money, I say. ' * 5}</p></div>"
    html = page(body, '<meta property="og:site_name" content="Post">')
    document = read(html.replace("<footer>", f"{comments}<footer>"), URL)
    assert "waste" not in document.text
    assert next(p.heading for p in document.passages if "4. Cars pay" in p.text) == "Tolls"


@pytest.mark.parametrize(
    ("head", "title"),
    [
        ("<title>Kilns | Pottery</title>", "Kilns"),
        ("<title>Untitled Document</title>", "Kilns"),
        ("<title>Kilns: a history</title>", "Kilns: a history"),
        ("<title>Pottery - Ovens</title><meta property=og:site_name content=Pottery>", "Ovens"),
    ],
)
def test_the_title(head, title):
    assert read(f"{head}<h1>Kilns</h1><p>They are hot.", "a.html").source.title == title


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("<ol start=3><li>A<li value=9>B<li><p>C<p>D</ol>", ["3. A", "9. B", "10. C", "D"]),
        ("<ol reversed><li>A<li>B</ol>", ["2. A", "1. B"]),
        ("<ol type=I start=4><li>A<ol type=a><li>B</ol><li>C</ol>", ["IV. A", "a. B", "V. C"]),
        ("<ol style='list-style: none'><li>(a) A</ol>", ["(a) A"]),
        ("<ol><li hidden>A<li>B</ol>", ["1. B"]),
        ("<table><tr><td>(b)<td>Pay the rent.</table>", ["(b) Pay the rent."]),
        ("<dl><dt>Slip<dd>Wet clay.<dt>Grog<dd>Grit.</dl>", ["Slip", "Wet clay.", "Grog", "Grit."]),
        ("<pre><span class=linenos>1</span>if a:<br>  <b>b</b>()</pre>", ["if a:", "  b()"]),
        ("CO<sub>2</sub> at 10<span style='vertical-align:super'>-3</span>", ["CO₂ at 10⁻³"]),
        ("It sank.<a href='#n1'><sup>1</sup></a>", ["It sank."]),
        (
            "<p>So <math><msup><mi>x</mi><mn>2</mn></msup><mo>=</mo><mfrac><mn>1</mn><mrow><mi>a"
            "</mi><mo>+</mo><mi>b</mi></mrow></mfrac><annotation>tex</annotation></math>.",
            ["So x² = 1/(a+b)."],
        ),
        ("<strike>One.<p>Two.</p></strike><p>Three.", ["Three."]),
        ("<div class=linenos><pre>run()</pre></div>", ["run()"]),
        ("<p>One.</p></body></html><p>Two.", ["One.", "Two."]),
        ("<table><tr><td>A<td>B</tr><tr><td>C<td>D</tr><p>Stray.</p>", [*"ABCD", "Stray."]),
    ],
)
def test_markup_is_read_as_it_is_shown(html, shown):
    assert lines(html) == shown


def test_a_long_definition_stands_under_its_term():
    document = read(f"<dl><dt>Slip<dd>{STORY * 3}<dt>Grog<dd>Grit.</dl>", "a.html")
    *long, short = document.passages
    assert len(long) > 1
    assert ({p.heading for p in long}, short.heading) == ({"Slip"}, "")


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("<del>not </del>", "struck"),
        ("<s>not </s>", "struck"),
        ("<span style='text-decoration: underline line-through'>not </span>", "struck"),
        ("<span class=old>not </span>", "struck"),
        ("<span hidden=hidden>not </span>", "hidden"),
        ("<span style='font-size:0'>not </span>", "hidden"),
        ("<span class='a gone'>not </span>", "hidden"),
    ],
)
def test_struck_and_hidden_text_is_left_out_and_reported(markup, reason):
    sheet = (
        ".old { text-decoration: line-through } p.x, .gone { display: none }"
        "@media print { .wide { display: none } }"
    )
    document = read(f"<style>{sheet}</style><p class=wide>You may {markup}smoke.", "a.html")
    assert texts(document) == ["You may smoke."]
    assert [reason in each for each in document.unread] == [True]


def test_a_table_keeps_its_caption_and_a_header_of_two_rows():
    html = (
        "<table><caption>Catch in tonnes</caption><thead><tr><th rowspan=2>Port<th colspan=2>2030"
        "<tr><th>Cod<th>Ling<tbody><tr><th>Vik<td><td>7</table>"
    )
    table = read(html, "a.html").passages[0].table
    assert (table.caption, table.columns) == ("Catch in tonnes", ["Port", "2030 Cod", "2030 Ling"])
    assert table.rows == [["Vik", "", "7"]]


def test_a_filings_table_has_one_cell_for_each_figure():
    html = """<table><tr><td><td><td><td><td><td><td><td><td>
    <tr><td><td>&nbsp;<td colspan=7>Year ended May 31,
    <tr><td>(In millions)<td><td colspan=2>2031<td><td><td colspan=2>2030<td>
    <tr><td colspan=9>Income:
    <tr><td>Sales<td><td>$<td>1,204<td><td><td>$<td>(98<td>)
    <tr><td>Grants<td><td colspan=2><td><td><td colspan=2>12<td>
    <tr><td>Margin<td><td><td>4.5<td>%<td><td><td>—<td></table>"""
    table = read(html, "a.html").passages[0].table
    assert table.columns == ["(In millions)", "Year ended May 31, 2031", "Year ended May 31, 2030"]
    assert [[*row, "", ""][:3] for row in table.rows] == [
        ["Income:", "", ""],
        ["Sales", "$1,204", "$(98)"],
        ["Grants", "", "12"],
        ["Margin", "4.5%", "—"],
    ]


@pytest.mark.parametrize("tag", ["<div>", "<font><p>", "<ul><li>", "<table><tr><td>", "<b><br>"])
def test_unclosed_tags_lose_nothing(tag):
    html = "".join(f"{tag}Entry {number}." for number in range(3000))
    assert lines(html) == [f"Entry {number}." for number in range(3000)]


@pytest.mark.parametrize("opening", ["<!-- ", "<script>"])
def test_what_swallows_the_rest_of_a_page_is_reported(opening):
    document = read(f"<p>One.</p>{opening}<p>Two.</p>", "a.html")
    assert ["never closed" in each for each in document.unread] == [True]


def test_a_document_with_no_site_around_it_keeps_its_header_and_footer():
    html = "<header>In force from 1 May</header><p>Dogs are leashed.</p><footer>Rev. 4</footer>"
    assert lines(html) == ["In force from 1 May", "Dogs are leashed.", "Rev. 4"]
