import re

from hypothesis import given
from hypothesis import strategies as st

from evidence.references import cite, count_independent, number_sources
from formats.markdown import to_markdown
from models.report import Account, Block, CitedCell, FieldValue, Report, Sentence
from tests.evidence.helpers import TODAY, passage, source

SOURCES = [
    source("https://a.test/1", sketch=[1, 2, 3]),
    source("https://mirror.test/1", sketch=[1, 2, 3]),
    source("https://news.a.test/2"),
    source("https://b.co.uk/"),
    source("https://c.co.uk/"),
    source("file:///notes.pdf"),
]
A, MIRROR, SAME_SITE, B, C, FILE = SOURCES


def numbered(*cited, fields=None):
    sentences = [
        Sentence(text="A fact [9].", verdict="supported", citations=list(map(cite, passages)))
        for passages in cited
    ]
    report = Report(
        title="T",
        blocks=[Block(kind="paragraph", sentences=sentences)],
        fields=fields or {},
        account=Account(question="Q", written_on=TODAY),
    )
    return number_sources(report, {each.id: each for each in SOURCES})


def test_sources_are_numbered_by_first_citation_with_fields_last():
    field = FieldValue(value=1, citations=[cite(passage("f", FILE, page=4))])
    report = numbered([passage("b", B)], [passage("a", A), passage("b", B)], fields={"f": field})
    assert [(each.number, each.url) for each in report.sources] == [
        (1, B.url),
        (2, A.url),
        (3, FILE.url),
    ]
    assert [each.independent_sources for each in report.claims] == [1, 2]
    assert [(each.source, each.page) for each in report.fields["f"].citations] == [(3, 4)]


def test_a_mirror_is_listed_only_for_words_of_its_own():
    report = numbered([passage("same", A), passage("same", MIRROR)], [passage("same", MIRROR)])
    assert [each.url for each in report.sources] == [A.url]
    assert [len(each.citations) for each in report.claims] == [1, 1]
    report = numbered([passage("same", A), passage("its own", MIRROR)])
    assert (len(report.sources), report.claims[0].independent_sources) == (2, 1)


def test_a_claim_that_cites_a_mirror_keeps_its_own_cells():
    report = numbered([passage("1 | 2", A)], [passage("1 | 2", A)])
    report.claims[1].citations = [cite(passage("1 | 2", MIRROR))]
    for claim, start in zip(report.claims, (0, 4), strict=True):
        claim.citations[0].cells = [CitedCell(row="", column="", start=start, end=start + 1)]
    report = number_sources(report, {each.id: each for each in SOURCES})
    cited = [claim.citations[0] for claim in report.claims]
    assert [(each.source_id, each.cells[0].start) for each in cited] == [(A.id, 0), (A.id, 4)]


def test_mirrors_and_pages_of_one_site_count_once():
    assert count_independent([MIRROR, SAME_SITE, A]) == 1
    assert count_independent([B, C, FILE]) == 3


PASSAGES = st.builds(passage, st.sampled_from("xyz"), st.sampled_from(SOURCES))


@given(st.lists(st.lists(PASSAGES, max_size=4), max_size=8))
def test_markers_and_the_list_match_both_ways(cited):
    report = numbered(*cited)
    prose, _, listing = to_markdown(report).partition("## Sources")
    markers = list(dict.fromkeys(re.findall(r"\[(\d+)\]", prose)))
    assert markers == re.findall(r"^\[(\d+)\]", listing, re.MULTILINE)
    assert markers == [str(number) for number in range(1, len(report.sources) + 1)]
    ids = {each.number: each.id for each in report.sources}
    for claim, passages in zip(report.claims, cited, strict=True):
        assert {each.quote for each in claim.citations} == {each.text for each in passages}
        assert all(ids[each.source] == each.source_id for each in claim.citations)
