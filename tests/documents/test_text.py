from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.reading import document_from_text
from tests.documents.samples import read, texts

NOTES = "# Café prices\n\nThe crème brûlée at Müller's costs 7 € — “too much”, said René.\n"


def test_front_matter_may_end_its_lines_in_spaces():
    document = read("--- \nauthor: Ada Quill \t\n---  \nThe tide turns at noon.\n", "tides.md")
    assert document.source.author == "Ada Quill"
    assert texts(document) == ["author: Ada Quill", "The tide turns at noon."]


def test_markdown_is_read_as_it_is_shown():
    document = read(
        "---\ntitle: 'Tides'\nauthor: Ada Quill\ndate: 2024-03-09\n---\n"
        "## Causes\n\nThe **Moon** [pulls](https://example.org) the\nsea as a `List<T>` or "
        "Map<Key>.![a chart](c.png)\n\n```\nif high:\n    sail()\n```\n",
        "tides.md",
    )
    assert texts(document) == [
        "title: Tides\n\nauthor: Ada Quill\n\ndate: 2024-03-09",
        "The Moon pulls the sea as a List<T> or Map<Key>.\n\nif high:\n    sail()",
    ]
    assert document.passages[1].heading == "Causes"
    source = document.source
    assert (source.title, source.author, source.published) == (
        "Tides",
        "Ada Quill",
        date(2024, 3, 9),
    )


def test_passages_stop_at_headings_and_know_their_section():
    document = read("# Book\n\nIntro.\n\n## A\n\n### A1\n\nOne.\n\n## B\n\nTwo.\n", "b.md")
    assert [(p.position, p.heading, p.text) for p in document.passages] == [
        (0, "", "Intro."),
        (1, "A > A1", "One."),
        (2, "B", "Two."),
    ]


def test_a_long_listing_is_a_passage_of_its_own():
    listing = "\n".join(f"    step({number})" for number in range(20))
    document = read(f"Run all of these steps in order.\n\n```\n{listing}\n```\n\nDone.", "a.md")
    assert [passage.kind for passage in document.passages] == ["prose", "code", "prose"]
    assert document.passages[1].text == listing


def test_a_heading_with_nothing_under_it_is_kept():
    assert texts(read("# Launch is on Monday", "a.md")) == ["Launch is on Monday"]


@pytest.mark.parametrize(
    "sentence", ["Gauge {} rose by a metre overnight. ", "第{}号站的水位上升了。"]
)
def test_a_long_paragraph_is_cut_between_sentences(sentence):
    paragraph = "".join(sentence.format(number) for number in range(200)).strip()
    pieces = texts(read(paragraph, "a.txt"))
    assert all(400 <= len(piece) <= 1000 and piece[-1] in ".。" for piece in pieces)
    assert all(piece in paragraph for piece in pieces)


@given(st.lists(st.lists(st.text("abc.", min_size=1, max_size=300), min_size=1), min_size=1))
def test_splitting_loses_and_repeats_nothing(paragraphs):
    text = "\n\n".join("W " + " ".join(words) for words in paragraphs)
    pieces = texts(read(text, "a.txt"))
    assert "".join(filter(str.isalpha, "".join(pieces))) == "".join(filter(str.isalpha, text))
    assert max(map(len, pieces)) <= 1200


def test_wrapped_lines_are_joined_but_lists_are_not():
    text = (
        "The harbour was dredged last spring, and ships now reach the quay at\n"
        "Port Ellen at any tide.\n\nMonday\nTuesday\n"
    )
    assert texts(read(text, "a.txt")) == [
        "The harbour was dredged last spring, and ships now reach the quay at Port Ellen at any "
        "tide.\n\nMonday\n\nTuesday"
    ]


def test_wrapped_chinese_gains_no_spaces():
    assert texts(read("长江是中国最长的\n河流。", "a.md")) == ["长江是中国最长的河流。"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("It sank in 1912.[1][2] It was found.[3]", "It sank in 1912. It was found."),
        ("It was found [4]. It rusts.[^note]", "It was found. It rusts."),
        ("It sank[[7]](#cite) fast.", "It sank fast."),
        ("Read sys.argv[1].", "Read sys.argv[1]."),
        ("It gives [1, 2, 3].", "It gives [1, 2, 3]."),
    ],
)
def test_a_sources_own_citation_marks_are_dropped(written, shown):
    assert texts(document_from_text(written, "https://example.org")) == [shown]


def test_text_from_an_engine_is_cleaned():
    document = document_from_text(
        "A\x00 ﬁne\ud800 \x1b[31mday\u202e.", "tool:x", "T\x07", teaser=True
    )
    assert (texts(document), document.source.title) == (["A fine day."], "T")
    assert document.source.teaser


@given(
    st.lists(st.sampled_from([*"<>#*`[]()|-\n a1\x00\ud800&;", "<div>", "</body>", "<td>"])).map(
        "".join
    )
)
def test_any_text_gives_a_document_that_can_be_stored(text):
    assert "\\u0000" not in document_from_text(text, "tool:x").model_dump_json()


@pytest.mark.parametrize("tag", ["<script>", "<title>", "</body>"])
def test_a_tag_that_is_only_mentioned_hides_nothing(tag):
    text = f"Mind the {tag} tag.\n\nIt matters."
    assert texts(document_from_text(text, "tool:x")) == [text]


def test_utf_8_with_many_accents_is_not_taken_for_japanese():
    text = "city,note\nZürich,Nië Tânâ-Muçvüsü\nLima,café"
    assert texts(read(text, "a.csv")) == [text.replace(",", " | ")]


def test_restructuredtext():
    document = read(
        "=====\nKilns\n=====\n\n.. index:: kiln\n\nFiring\n------\n\n"
        ".. function:: fire(pot)\n   :noindex:\n\n   Heats a :class:`Pot` to ``1200``\n"
        "   *degrees*, see `the guide <https://example.org>`_::\n\n      fire(*pots)\n\n"
        "=====  ====\nClay   Heat\n=====  ====\nStone  1200\n=====  ====\n\n"
        "+------+------+\n| Ash  | Hue  |\n+======+======+\n| Oak  | Grey |\n+------+------+\n",
        "kilns.rst",
    )
    assert document.source.title == "Kilns"
    assert [(passage.heading, passage.text) for passage in document.passages] == [
        (
            "Firing > fire",
            "fire(pot)\n\nHeats a Pot to 1200 degrees, see the guide:\n\nfire(*pots)",
        ),
        ("Firing", "Clay | Heat\nStone | 1200"),
        ("Firing", "Ash | Hue\nOak | Grey"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_as_people_save_it(encoding, line_end):
    document = read(NOTES.replace("\n", line_end).encode(encoding), "NOTES.MD")
    assert (document.source.title, texts(document)) == ("Café prices", NOTES.splitlines()[2:])


def test_a_huge_paragraph_loses_nothing():
    text = " ".join(f"Gauge {number} rose." for number in range(15_000))
    assert read(text, "a.txt").text.split() == text.split()
