import pytest

from documents.mirrors import are_mirrors
from documents.reading import document_from_text


def source(*sentences):
    return document_from_text(" ".join(sentences), f"https://example.org/{len(sentences)}").source


def story(length, subject="ferry"):
    return [f"The {subject} left pier {number} at dawn." for number in range(length)]


@pytest.mark.parametrize("length", [5, 30, 400])
def test_copies_are_mirrors_whatever_surrounds_them(length):
    original = source("Welcome to the Courier.", *story(length), "Subscribe today.")
    copy = source("Reprinted by the Herald.", *story(length), "All rights reserved.", "Share it.")
    assert are_mirrors(original, copy)
    assert are_mirrors(copy, original)


def test_typography_makes_no_difference():
    assert are_mirrors(source("It's “done”, they said."), source('It’s "done" they said'))


@pytest.mark.parametrize("length", [1, 4, 10])
def test_pages_from_one_template_are_not(length):
    before, after = story(length, "bus"), story(length, "tram")
    pages = [source(*before, f"Sales were {sales} million.", *after) for sales in (3, 8)]
    assert not are_mirrors(*pages)


def test_a_page_that_quotes_part_of_another_is_not():
    assert not are_mirrors(source(*story(6)), source(*story(6), *story(30, "barge")))


def test_sources_without_text_are_not():
    assert not are_mirrors(source(""), source(""))
