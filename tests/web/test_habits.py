"""What real engines and sites do that a plain stand-in would not."""

import random
from datetime import date, timedelta

import pytest

from agents.toolbox import Toolbox
from models.errors import UnreadableError
from models.search import SearchHit, SearchRequest
from models.worker import Action
from retrieval.condensing import condense
from tests.servers.loopback import Response, Server
from tests.servers.search_services import searxng, wikipedia
from tests.servers.web import Page, WebServer
from tests.web.samples import TEXT, TIDES, OwnProvider, page
from tools import get_all_tools

UNKNOWN_WORDING = "<title>Hetki</title><p>Selaimesi tarkistetaan, ja sivu avautuu pian.</p>"


@pytest.fixture
def tavily(serve):
    """Its index has a page of each domain, and the one at .com comes first."""
    server = serve(WebServer({"/a": page()}))
    hosts = [f"site{n}.com" for n in range(10)] + ["noaa.gov", "www.nhs.uk", "example.org"]
    found = [{"url": f"https://{host}/tides"} for host in hosts]
    server._search = lambda asked: {"results": found[: asked["max_results"]]}
    return server


@pytest.mark.parametrize(
    ("limits", "hosts", "requests"),
    [
        ({"include_domains": ".gov"}, ["noaa.gov"], 2),
        ({"include_domains": ".gov,example.org"}, ["noaa.gov", "example.org"], 2),
        ({"include_domains": "nhs.uk"}, ["www.nhs.uk"], 3),
        ({"exclude_domains": ".com,nhs.uk"}, ["noaa.gov", "example.org"], 3),
    ],
)
async def test_tavily_takes_no_suffix_for_a_domain(tavily, open_web, limits, hosts, requests):
    web = await open_web(tavily.variables, **limits)
    for query in ("tides", "moon"):
        outcome = await web.search(SearchRequest(query=query))
        assert [hit.url for hit in outcome.hits] == [f"https://{host}/tides" for host in hosts]
    assert len(tavily.requests) == requests
    assert web.budget.usage.search_cost_usd == pytest.approx(0.016)


async def test_searxng_finds_papers_since_a_date(serve, open_web):
    since = date.today() - timedelta(days=100)
    web = await open_web({"SEARXNG_URL": serve(Server(searxng)).url}, since=since)
    outcome = await web.search(SearchRequest(query="tides", kind="papers"))
    assert [hit.url for hit in outcome.hits] == ["https://example.org/new"]


async def test_a_site_that_wants_a_contact(serve, open_web):
    url = serve(Server(wikipedia)).url
    variables = {"WIKIPEDIA_BASE_URL": url, "RESEARCH_ALLOW_HOSTS": url.removeprefix("http://")}
    web = await open_web(variables, search="wikipedia")
    assert "set RESEARCH_CONTACT" in (await web.search(TIDES)).problems[0].reason
    with pytest.raises(UnreadableError, match="set RESEARCH_CONTACT"):
        await web.read(f"{url}/wiki/Tides")
    web = await open_web(variables | {"RESEARCH_CONTACT": "me@example.org"}, search="wikipedia")
    assert "twice a day" in (await web.search_and_read(TIDES)).documents[0].text


@pytest.mark.parametrize(
    "wall",
    [
        Response("<p>Cookies must be enabled. Enable cookies for this site, and reload.</p>"),
        Response("<p>A required part of this site couldn’t load. Check your connection.</p>"),
        Response(UNKNOWN_WORDING, 203),
        Response(UNKNOWN_WORDING, headers={"x-amzn-waf-action": "challenge"}),
        Response(f'{UNKNOWN_WORDING}<script src="/check.js"></script>'),
        Response(f'<meta http-equiv="refresh" content="5">{UNKNOWN_WORDING}'),
        Response(f'{UNKNOWN_WORDING}<a href="/">Koti</a><input type="password">'),
    ],
)
async def test_a_wall_is_known_by_its_words_or_by_how_it_is_served(serve, open_web, wall):
    server = serve(WebServer({"/a": wall}))
    with pytest.raises(UnreadableError, match="in place of the page"):
        await (await open_web(server.variables, search="wikipedia")).read(f"{server.url}/a")


@pytest.mark.parametrize(
    "response",
    [
        Response(f"{page().html}<script>count()</script>"),
        Response(Page("Tides", " ".join(f"Tide {n} rose." for n in range(150))).html, 203),
    ],
)
async def test_a_page_with_one_sign_of_a_wall_is_read(serve, open_web, response):
    server = serve(WebServer({"/a": response}))
    web = await open_web(server.variables, search="wikipedia")
    assert (await web.read(f"{server.url}/a")).source.title == "Tides"


async def test_a_few_lines_that_are_not_what_the_engine_saw_leave_its_teaser(serve, open_web):
    server = serve(WebServer({"/a": Response(UNKNOWN_WORDING)}))
    engine = OwnProvider([SearchHit(url=f"{server.url}/a", title="Tides", snippet=TEXT)])
    web = await open_web(server.variables, providers=[engine], search="own")
    [document] = (await web.search_and_read(TIDES)).documents
    assert document.source.teaser and "sixteen metres" in document.text


@pytest.mark.parametrize("separator", ["\n", " ", ", ", " 4711\n"])
async def test_a_word_list_gets_one_passage_at_most(serve, open_web, separator):
    chance, query = random.Random(1), "tides Fundy metres bay moon"
    words = ["".join(chance.choices("abcdeiklmnorstu", k=7)) for _ in range(3000)]
    words += query.split() * 8
    chance.shuffle(words)
    server = serve(WebServer({"/a": page(), "/words": Page("Words", separator.join(words))}))
    reading = await (await open_web(server.variables)).search_and_read(SearchRequest(query=query))
    kept = condense(reading, query, 12, whole_up_to=3000, links=False).documents
    texts = {each.source.title: each for each in kept}
    assert len(texts["Words"].passages) == 1 and "sixteen metres" in texts["Tides"].text


async def test_a_worker_that_gives_wrong_arguments_is_told_in_plain_words():
    action = Action(tool="search_and_fetch", arguments={"query": {"text": "tides"}})
    reading = await Toolbox(get_all_tools(), {}).use(action, None)
    assert str(reading.problems[0]) == "search_and_fetch: it was called without a valid query"
    assert "search_and_fetch(query: string" in reading.leads[0]
