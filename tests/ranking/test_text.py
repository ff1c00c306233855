import sqlite3
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from text.sentences import split_sentences
from text.terms import terms
from text.words import count_words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café", "cafes"),
        ("Agüero", unicodedata.normalize("NFD", "AGÜERO")),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("batteries", "battery"),
        ("boxes", "box"),
        ("classes", "class"),
        ("cancelled", "cancellation"),
        ("fails", "failed"),
        ("uses", "used"),
        ("Ｐｙｔｈｏｎ", "python"),
        ("U.S.", "US"),
        ("1,000", "1000"),
        ("create_task", "createTask"),
        ("Wesson's", "Wesson"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("one", "other"), [("3.11", "3.1"), ("3.11", "311"), ("bus", "bu"), ("ガス", "カス")]
)
def test_different_words_stay_apart(one, other):
    assert not set(terms(one)) & set(terms(other))


def test_an_identifier_is_found_whole_and_by_its_parts():
    found = set(terms("asyncio.TaskGroup"))
    assert found == {*terms("asyncio"), *terms("taskgroup"), *terms("task groups")}


def test_stop_words_go_but_acronyms_that_look_like_them_stay():
    assert terms("Who told us what it is?") == terms("told us")
    assert terms("the WHO") == ["who"]


def test_unspaced_scripts_give_pairs_of_characters():
    assert terms("长江大桥的长度是多少？") == ["长江", "江大", "大桥", "长度"]
    assert terms("用Python写") == ["用", "python", "写"]


@given(st.text())
def test_each_term_is_one_token_of_a_full_text_index(text):
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table words using fts5(text, tokenize='ascii')")
    database.execute("create virtual table seen using fts5vocab(words, instance)")
    database.execute("insert into words values (?)", [" ".join(terms(text))])
    tokens = database.execute("select term from seen order by offset").fetchall()
    database.close()
    assert [token for (token,) in tokens] == terms(text)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. R. Smith paid $3.50, e.g. Tuesday.", "It failed!", "Why?"],
        ["The U.S. Senate met on Jan. 5.", "No. 7 was absent."],
        ["Call asyncio.gather() first.", "Then wait."],
        ["It returns a list.", "asyncio.wait() returns two sets."],
        ['He said "Stop."', "They stopped.[12]", "Smith et al. (2020) agree."],
        ["Die Mauer fiel am 9. November.", "Der 3. Senat tagte im 20. Jahrhundert."],
        ["Die Zahl stieg auf 12.", "Danach sank sie."],
        ["Berlin, 3. Oktober 1990.", "Festen er den 17. Mai."],
        ["The count rose to 9.", "November was calm.", "It fell to 4.", "In 1990 it rose."],
        ["It was measured twice.¹²", "Both agreed."],
        ["北京很大。", "他说：“上海也是！”", "对吗？"],
        ["A line that is wrapped to the width of an editor, as Anna and\nBob write it.", "Next."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_headings_list_items_and_table_rows_stand_alone():
    lines = ["# Title", "1. One", "2. Two", "- three", "| Inc. Tax | 4 |", "| b | 5 |"]
    assert split_sentences("\r\n".join(lines)) == lines


@given(st.text(alphabet='aB1 .!?。"\n|#-'))
def test_sentences_are_verbatim_and_lose_nothing(text):
    sentences = split_sentences(text)
    assert all(sentence and sentence in text for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", [".", "a.", "A. ", "1,", "1", " ", "\n", "aB", "中"])
def test_a_long_run_of_one_thing_is_handled(unit):
    text = unit * 50_000
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
    assert all(len(term) <= 64 for term in terms(text))


def test_words_are_counted_with_and_without_spaces():
    assert count_words("It costs 3.50 today.") == 4
    assert count_words("北京人口很多") == 3
