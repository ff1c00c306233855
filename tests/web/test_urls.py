from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.settings import Settings
from sources.web.failures import RefusedError
from sources.web.urls import Scope, clean_url, page_key


def test_a_clean_address_still_opens_the_same_page():
    messy = " HTTPS://me:pw@WWW.Example.org:443/a%2Fb/?utm_source=x&q=a+b%26c&fbclid=1&flag#top "
    assert clean_url(messy) == "https://www.example.org/a%2Fb/?q=a+b%26c&flag"


def test_spellings_of_one_page_have_one_key():
    same = ["https://example.org/a?x=1&y=2", "http://www.example.org/a/?y=2&gclid=5&x=1#z"]
    others = ["https://example.org/A?x=1&y=2", "https://example.org/a?x=2&y=2"]
    assert len(set(map(page_key, same))) == 1
    assert len(set(map(page_key, same + others))) == 3


@given(st.text("ab.:/?#@[]%&=\\ 09é\n-xn") | st.text())
def test_any_text_is_cleaned_for_good_or_refused(text):
    with suppress(RefusedError):
        url = clean_url(f"http://{text}")
        assert clean_url(url) == url
        assert page_key(url)
        assert Scope().allows(url)


@pytest.mark.parametrize(
    ("domain", "url", "covered"),
    [
        ("example.org", "https://docs.Example.org./a", True),
        ("example.org", "https://notexample.org/", False),
        ("example.org", "https://example.org.other.test/", False),
        ("example.org", "https://example.org@other.test/", False),
        ("https://www.example.org/", "http://example.org/a", True),
        ("*.example.org", "https://a.example.org", True),
        (".gov", "https://data.example.gov", True),
        ("example.org/docs", "https://example.org/docs/a", True),
        ("example.org/docs", "https://example.org/docs-old", False),
        ("example.org/docs", "https://example.org/docs/../a", False),
        ("example.org:8000", "http://example.org/", False),
        ("bücher.test", "https://xn--bcher-kva.test/", True),
    ],
)
def test_domains(domain, url, covered):
    assert Scope.of(Settings(include_domains=domain)).allows(url) == covered
    assert Scope.of(Settings(exclude_domains=domain)).allows(url) != covered
