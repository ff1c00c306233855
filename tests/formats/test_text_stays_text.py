"""Whatever a page or a model puts in any field, every format shows it as text."""

import io
import json
import re

import docx
import lxml.html
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from formats.export import render
from formats.html import report_fragment
from formats.inline import plain, safe_address
from formats.markdown import blocks_to_markdown, to_markdown
from models.report import Sentence
from tests.formats.samples import block, cite, claim, filled_with, report, result_of, source

PIECES = [
    *"\\`*_[]()<>!#|&~-+=:\"'{}$%@ \n\ta1。",
    *["<script>x()</script>", "<img src=x onerror=y>", "<!--", "<1@example.org>", "&#91;7]"],
    *["![a](https://example.net/a.png)", "[a](javascript:x)", "[1]: https://example.net", "```"],
    *[
        "[7]",
        "[7, p. 2]",
        "[**7**]",
        "`[7]`",
        "[\u200b7]",
        "[\x007]",
        "1. ",
        "%E2%80%AE",
        "---",
        "**",
        '#read("report.typ")',
    ],
    *["\x1b[2J", "\x1b]0;title\x07", "\x9b", "\u202e", "\u2066", "\r", "\x00", "\ud800", "\uffff"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
kinds = st.sampled_from(["report", "brief", "verification"])
EVERYTHING = " ".join(PIECES)
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
OUR_TAGS = re.compile(
    r"article|div|span|h\d|p|ul|li|a|strong|em|code|blockquote|pre|fig(ure|caption)|t(able|head|body|[rhd])"
)
reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])
reader.validateLink = lambda url: True


def page(html):
    return lxml.html.fragment_fromstring(html, create_parent="div")


def assert_harmless(html):
    assert not CONTROLS.search(html)
    root = page(html)
    for element in root.iter():
        assert OUR_TAGS.fullmatch(element.tag)
        if element.get("style") == "text-align:right":  # as Markdown aligns numbers
            del element.attrib["style"]
        assert not [name for name in element.attrib if re.match("on|style|src", name)]
    for address in root.xpath("//@href"):
        assert address.startswith(("https://example.org/", "#source-1"))
    # An exact passage keeps its own brackets, and code its subscripts.
    shown = "".join(root.xpath("//text()[not(parent::code or parent::*[@class='exact'])]"))
    assert not re.search(r"\[7(, p. 2)?\]", shown)


@given(texts, kinds)
@example(EVERYTHING, "verification")
@settings(max_examples=120)
def test_markdown_and_html(text, kind):
    document = filled_with(text, kind)
    assert_harmless(reader.render(to_markdown(document)))
    assert_harmless(report_fragment(document))


@given(texts, texts, st.sampled_from(["paragraph", "bullet", "quote", "heading", "table", "code"]))
@example("。", "(javascript:x)", "paragraph")
@example("", ": https://example.net", "paragraph")
@settings(max_examples=400)
def test_no_neighbour_swallows_a_citation_or_a_mark(first, second, kind):
    sentences = claim(first, cite(1, "q")), claim(second, verdict="unsupported")
    html = reader.render(blocks_to_markdown([block(kind, *sentences)], "en"))
    assert_harmless(html)
    assert "[1]" in page(html).text_content()
    assert "[⚠ unsupported]" in page(html).text_content()


@given(st.text("\\_[]()<>!#|&~-+=:;. ab", min_size=1, max_size=12))
@settings(max_examples=400)
def test_escaping_loses_no_character(text):
    markdown = blocks_to_markdown([block("paragraph", Sentence(text=text))], "en")
    assert page(reader.render(markdown)).text_content().split() == text.split()


@given(texts, kinds)
@example(EVERYTHING, "verification")
@settings(max_examples=5)
def test_docx(text, kind):
    file = docx.Document(io.BytesIO(render(result_of(filled_with(text, kind)), ".docx")))
    assert not CONTROLS.search("".join(file.element.xpath("//w:t/text()")))
    outside = [each.target_ref for each in file.part.rels.values() if each.is_external]
    assert [address[:20] for address in outside] == ["https://example.org/"]


@given(texts)
@example(EVERYTHING)
@settings(max_examples=40)
def test_bibtex_and_json(text):
    result = result_of(filled_with(text))
    bibtex, data = (render(result, extension).decode() for extension in (".bib", ".json"))
    assert not CONTROLS.search(bibtex + data)
    assert json.loads(data)["query"] == text
    for line in bibtex.splitlines()[1:-1]:
        assert line.count("{") == line.count("}")
        assert not re.search(r"\\(?!text[a-z]+\{\}|[&%$#_])", line)


@given(st.lists(st.lists(st.integers(0, 6), max_size=3), max_size=5), st.sets(st.integers(1, 6)))
def test_markers_and_sources_match_both_ways(cited, listed):
    claims = [claim("See [5].", *(cite(n, "q") for n in numbers)) for numbers in cited]
    sources = [source(n, f"https://example.org/{n}", "Title [6]") for n in listed]
    document = report(block("paragraph", *claims), sources=sources)
    expected = {str(n) for numbers in cited for n in numbers if n in listed}
    prose, _, entries = to_markdown(document).partition("## Sources")
    assert set(re.findall(r"\[(\d+)\]", prose)) == expected
    assert re.findall(r"\[(\d+)\]", entries) == sorted(expected)
    html = page(report_fragment(document))
    assert {
        href.removeprefix("#source-") for href in html.xpath("//a[@class='marker']/@href")
    } == expected
    assert html.xpath("//li/@id") == [f"source-{n}" for n in sorted(expected)]


@pytest.mark.parametrize(
    "url", ["javascript:x", " JaVa\nscript:x", "data:text/html,x", "//host/x", "file:///a/x"]
)
def test_only_web_pages_are_linked(url):
    assert safe_address(url) == ""
    document = report(block("paragraph", claim("A.", cite(1, "q"))), sources=[source(1, url, "T")])
    assert page(report_fragment(document)).xpath("//@href") == ["#source-1"]
    assert page(reader.render(to_markdown(document))).xpath("//@href") == []


def test_plain_keeps_the_words():
    assert plain("\x1b[31mred\x1b[0m\r\n\u202eمی\u200cشود\t👩‍🔬") == "red\nمی\u200cشود\t👩‍🔬"


def test_a_subscript_keeps_its_brackets_and_a_footnote_does_not():
    sentence = Sentence(text="Pass lists[0] or sys.argv[1], as Smith[2] says.")
    markdown = blocks_to_markdown([block("paragraph", sentence)], "en")
    assert markdown == "Pass lists[0] or sys.argv[1], as Smith⟦2⟧ says.\n"
