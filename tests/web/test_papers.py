"""Papers: their full text, their abstract where that fails, and what is known of them."""

import asyncio
import threading
from datetime import date

import pytest

from models.search import SearchHit
from sources.web import loading
from sources.web.providers.engine import Engine
from tests.documents.samples import pdf
from tests.servers.loopback import Response
from tests.servers.papers import (
    ABS,
    ABSTRACT,
    ARXIV_API,
    ARXIV_PDF,
    DOI,
    DOI_URL,
    FINDING,
    LANDING,
    OPEN_PDF,
    PDF,
    TITLE,
    Sites,
    arxiv_feed,
    landing_page,
    openalex,
    work,
)
from tests.web.samples import TIDES, OwnProvider, redirect


@pytest.fixture
def sites(serve, monkeypatch):
    return lambda pages: serve(Sites(pages)).take_over(monkeypatch)


async def only_document(web):
    [document] = (await web.search_and_read(TIDES)).documents
    return document


async def test_an_arxiv_result_is_read_in_full_and_once(sites, open_web):
    server = sites({ARXIV_API: arxiv_feed(), ARXIV_PDF: PDF})
    web = await open_web({}, search="arxiv")
    document = await only_document(web)
    source, paper = document.source, document.source.paper
    assert FINDING in document.text
    assert (source.url, source.title, source.abstract_only) == (ARXIV_PDF, TITLE, False)
    assert (paper.authors, paper.year) == (["Ada Lovelace", "Jan van Dam"], 2024)
    assert (paper.venue, paper.doi) == ("arXiv", "10.48550/arxiv.2403.01234")
    resumed = await open_web({}, search="arxiv", journal=web.journal)
    assert await only_document(resumed) == await resumed.read(ABS) == document
    assert server.asked == [ARXIV_API, ARXIV_PDF]


@pytest.mark.parametrize(
    ("pages", "copy"),
    [
        ({OPEN_PDF: PDF}, OPEN_PDF),
        ({LANDING: landing_page(pdf_url=OPEN_PDF), OPEN_PDF: PDF}, LANDING),
        ({DOI_URL: redirect(LANDING), LANDING: landing_page(f"{FINDING} " * 200)}, DOI_URL),
    ],
)
async def test_openalex_leads_to_the_open_copy(sites, open_web, pages, copy):
    sites(openalex(work(copy, is_retracted=True)) | pages)
    document = await only_document(await open_web({}, search="openalex"))
    paper = document.source.paper
    assert FINDING in document.text
    assert (paper.venue, paper.volume, paper.pages) == ("Ocean Letters", "12", "45-67")
    assert (paper.doi, paper.retracted, document.source.abstract_only) == (DOI, True, False)


ROBOTS = {"https://repository.example/robots.txt": Response("User-agent: *\nDisallow: /")}
OTHER_PAPER = Response(pdf(["Terms of the licence. " * 4, "Grazing of sheep on chalk. " * 3]))


@pytest.mark.parametrize(
    ("copy", "pages", "limits", "reason"),
    [
        (OPEN_PDF, {OPEN_PDF: Response(status=403)}, {}, "HTTP 403"),
        (OPEN_PDF, {OPEN_PDF: Response("<h1>Just a moment...</h1><p>Wait.</p>")}, {}, "bot check"),
        (OPEN_PDF, {OPEN_PDF: landing_page("Buy this article. " * 30)}, {}, "not the paper's"),
        (OPEN_PDF, {OPEN_PDF: OTHER_PAPER}, {}, "not the paper's"),
        (OPEN_PDF, ROBOTS, {}, "robots.txt"),
        (OPEN_PDF, {}, {"exclude_domains": "repository.example"}, "--exclude-domain"),
        ("https://files.internal/a.pdf", {}, {}, "not a public address"),
        ("ftp://repository.example/a.pdf", {}, {}, "only http"),
    ],
)
async def test_the_abstract_remains(sites, open_web, copy, pages, limits, reason):
    server = sites(openalex(work(copy)) | pages)
    document = await only_document(await open_web({}, search="openalex", **limits))
    assert (document.text, document.source.url) == (ABSTRACT, DOI_URL)
    assert document.source.abstract_only
    assert reason in document.unread[0]
    assert (copy in server.asked) == (copy in pages)


async def test_a_paper_with_no_abstract_is_read_past_its_publishers_wall(sites, open_web):
    found = work(abstract_inverted_index=None)
    sites(openalex(found) | {DOI_URL: Response(status=403), OPEN_PDF: PDF})
    assert FINDING in (await only_document(await open_web({}, search="openalex"))).text


async def test_a_slow_pdf_leaves_the_abstract_and_arrives_later(sites, open_web, monkeypatch):
    monkeypatch.setattr(loading, "GRACE_SECONDS", 0.05)
    released = threading.Event()
    pages = {ARXIV_API: arxiv_feed("2403.00001v1", "2403.01234v2")}
    pages |= {ARXIV_PDF: lambda request: released.wait(60) and PDF}
    sites(pages | {"https://arxiv.org/pdf/2403.00001v1": PDF})
    web = await open_web({}, search="arxiv")
    reading = await web.search_and_read(TIDES)
    assert [each.source.abstract_only for each in reading.documents] == [False, True]
    assert (reading.late, web.has_arrived(ABS)) == ([ABS], False)
    released.set()
    assert FINDING in (await web.read(ABS)).text
    assert web.has_arrived(ABS)
    resumed = await open_web({}, search="arxiv", journal=web.journal)
    assert await resumed.search_and_read(TIDES) == reading


async def test_a_crawl_delay_spares_the_first_page_and_the_rest_leave_teasers(
    sites, open_web, monkeypatch
):
    monkeypatch.setattr(loading, "GRACE_SECONDS", 0)
    hits = [SearchHit(url=f"https://slow.example/{n}", snippet=ABSTRACT) for n in range(2)]
    robots = {"https://slow.example/robots.txt": Response("User-agent: *\nCrawl-delay: 600")}
    monkeypatch.setattr("sources.web.robots.LONGEST_CRAWL_DELAY", 600)
    server = sites(robots | {hit.url: Response(f"<p>{FINDING}</p>") for hit in hits})
    web = await open_web({}, providers=[OwnProvider(hits)])
    reading = await asyncio.wait_for(web.search_and_read(TIDES), 60)
    assert sorted(each.source.teaser for each in reading.documents) == [False, True]
    assert len(server.asked) == len(reading.late) == 1


class BuiltInProvider(OwnProvider, Engine):
    """Its texts are taken for whole pages, as an engine's are."""


@pytest.mark.parametrize("engine_text", [None, f"{TITLE}. {ABSTRACT}"])
@pytest.mark.parametrize("address", [ABS, DOI_URL])
async def test_another_engines_result_is_described_by_its_page(
    sites, open_web, address, engine_text
):
    pages = {ABS: landing_page(arxiv_id="2403.01234", pdf_url=ARXIV_PDF), ARXIV_PDF: PDF}
    pages |= {DOI_URL: redirect(LANDING), "https://press.example/article/7.pdf": PDF}
    server = sites(pages | {LANDING: landing_page(journal_title="Ocean Letters", pdf_url="7.pdf")})
    web = await open_web(
        {}, providers=[BuiltInProvider([SearchHit(url=address, text=engine_text)])]
    )
    source = (document := await only_document(web)).source
    assert FINDING in document.text
    assert (source.author, source.published) == ("Lovelace, Ada; van Dam, Jan", date(2024, 3, 5))
    assert (source.paper.venue, source.paper.doi) == (
        ("arXiv", "10.48550/arxiv.2403.01234") if address == ABS else ("Ocean Letters", DOI)
    )
    assert not any("api" in each for each in server.asked)  # they are not this run's providers


@pytest.mark.parametrize("address", [ABS, ARXIV_PDF, DOI_URL, LANDING])
async def test_a_named_paper_is_looked_up_for_a_retraction(sites, open_web, address):
    pages = {ARXIV_API: arxiv_feed(extra=f"<arxiv:doi>{DOI}</arxiv:doi>"), ARXIV_PDF: PDF}
    sites(
        pages | openalex(work(is_retracted=True)) | {LANDING: landing_page(doi=DOI), OPEN_PDF: PDF}
    )
    document = await (await open_web({}, search="arxiv,openalex")).read(address)
    assert FINDING in document.text
    assert (document.source.title, document.source.is_retracted) == (TITLE, True)


async def test_an_unknown_doi_does_not_end_the_look_ups(sites, open_web):
    unknown = "https://doi.org/10.5555/unknown"
    sites(openalex(work(None)) | {unknown: landing_page(journal_title="Ocean Letters")})
    web = await open_web({}, search="openalex")
    assert (await web.read(unknown)).source.abstract_only
    assert (await web.read(DOI_URL)).source.paper.volume == "12"


@pytest.mark.parametrize(
    ("title", "comment", "is_retracted"),
    [
        (TITLE, "This paper has been withdrawn by the author due to an error", True),
        (f"RETRACTED ARTICLE: {TITLE}", "", True),
        ("Retracted papers and who cites them", "Replaces a claim that was withdrawn", False),
    ],
)
async def test_other_signs_of_a_retraction(sites, open_web, title, comment, is_retracted):
    feed = arxiv_feed(extra=f"<arxiv:comment>{comment}</arxiv:comment>").body
    sites({ARXIV_API: Response(feed.replace(TITLE, title))})
    document = await only_document(await open_web({}, search="arxiv"))
    assert document.source.is_retracted == is_retracted
