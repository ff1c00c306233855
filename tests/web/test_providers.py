"""What is particular to each service."""

from datetime import date

import pytest

from models.search import SearchRequest
from models.settings import Settings
from sources.web.provider_check import try_provider
from tests.servers.loopback import Response, Server
from tests.servers.web import Page, WebServer
from tests.web.samples import TEXT, TIDES, in_turn, page
from tests.web.test_contract import SERVICES, feed

SINCE = date(2020, 1, 2)


@pytest.fixture
def ask(serve, open_web):
    """One search: the request that the service got, the outcome and its cost."""

    async def ask(name, reply=None, query="tides", **fields):
        service = SERVICES[name]
        server = serve(Server(in_turn(Response(reply) if reply else service.good)))
        web = await open_web(service.variables(server.url), search=service.name)
        outcome = await web.search(SearchRequest(query=query, **fields))
        return server.requests[0], outcome, web.budget.usage.search_cost_usd

    return ask


@pytest.mark.parametrize(
    ("asked", "search_type", "category"),
    [
        ({"search_type": "neural", "category": "company"}, "auto", "company"),
        ({"search_type": "deep", "category": "LinkedIn Profile"}, "deep", "people"),
        ({"category": "pdf"}, "auto", None),
        ({"category": "research paper"}, "auto", "publication"),
        ({"kind": "papers"}, "auto", "publication"),
        ({"kind": "news"}, "auto", "news"),
    ],
)
async def test_exa_types_and_categories(ask, asked, search_type, category):
    request, *_ = await ask("exa", **asked)
    assert (request.json["type"], request.json.get("category")) == (search_type, category)
    assert request.json["contents"]["text"]


@pytest.mark.parametrize(
    ("category", "sent"),
    [
        (None, {"includeDomains", "startPublishedDate"}),
        ("company", {"includeDomains"}),
        ("people", set()),
    ],
)
async def test_exa_gets_no_filter_that_it_would_refuse(ask, category, sent):
    limits = {"include_domains": ["example.org"], "exclude_domains": ["a.test"], "since": SINCE}
    request, *_ = await ask("exa", category=category, **limits)
    assert {name for name in request.json if name.endswith(("Domains", "Date"))} == sent


@pytest.mark.parametrize(
    ("name", "reply", "usd"),
    [
        ("exa", {"results": [], "costDollars": {"total": 0.004}}, 0.004),
        ("tavily", {"results": [], "usage": {"credits": 2}}, 0.016),
        ("tavily keyless", {"results": [], "usage": {"credits": 2}}, 0),
        ("brave", None, 0.005),
    ],
)
async def test_cost(ask, name, reply, usd):
    *_, cost = await ask(name, reply)
    assert cost == pytest.approx(usd)


async def test_exa_options_degrade_on_tavily(ask):
    request, *_ = await ask("tavily keyless", category="news", search_type="deep", since=SINCE)
    sent = [request.json[name] for name in ("query", "topic", "search_depth", "start_date")]
    assert sent == ["tides", "news", "advanced", "2020-01-02"]
    assert request.headers["x-tavily-access-mode"] == "keyless"
    request, *_ = await ask("tavily", category="financial report")
    assert request.json["query"] == "tides financial report"


async def test_searxng_with_silent_engines_is_an_outage(ask):
    reply = {"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}
    request, outcome, _ = await ask("searxng", reply, kind="papers")
    assert request.query == {"q": "tides", "format": "json", "categories": "science"}
    assert outcome.problems[0].kind == "provider_failed"
    assert "google: CAPTCHA" in outcome.problems[0].reason


async def test_brave_keeps_to_fifty_words_with_its_site_terms(ask):
    request, *_ = await ask("brave", query="a " * 99, include_domains=["example.org"])
    assert request.query["q"] == "a " * 49 + "site:example.org"


async def test_wikipedia_error_with_status_200(ask):
    _, outcome, _ = await ask("wikipedia", {"error": {"code": "toolong", "info": "Too long"}})
    assert str(outcome.problems[0]) == "wikipedia: the search failed (Too long)"


async def test_arxiv_query_syntax_and_error_feed(ask):
    error = feed(["<entry><id>x</id><title>Error</title><summary>bad id</summary></entry>"])
    request, outcome, _ = await ask("arxiv", error, query='What is "tidal" power?', since=SINCE)
    assert request.query["search_query"].startswith("(all:tidal AND all:power) AND submittedDate")
    assert str(outcome.problems[0]) == "arxiv: the request was refused (bad id)"


async def test_openalex_abstract_is_put_back_in_order(ask):
    work = {
        "id": "https://example.org/W1",
        "abstract_inverted_index": {"rise": [1, 4], "Tides": [0], "and": [2], "seas": [3]},
        "authorships": [{"author": {"display_name": "Ada Lovelace"}}, {"author": None}],
    }
    _, outcome, _ = await ask("openalex", {"results": [work]})
    assert (outcome.hits[0].text, outcome.hits[0].author) == (
        "Tides rise and seas rise",
        "Ada Lovelace",
    )


async def test_a_password_in_the_address_is_sent_as_basic_authorisation(serve, open_web):
    server = serve(Server(in_turn(SERVICES["searxng"].good)))
    web = await open_web({"SEARXNG_URL": server.url.replace("//", "//me:pw@") + "/"})
    assert (await web.search(TIDES)).hits
    assert server.requests[0].headers["authorization"] == "Basic bWU6cHc="


def with_exa(server):
    hosts = server.variables["RESEARCH_ALLOW_HOSTS"]
    return {"EXA_API_KEY": "key", "EXA_BASE_URL": server.url, "RESEARCH_ALLOW_HOSTS": hosts}


async def test_exa_contents(serve, open_web):
    server = serve(WebServer({}))
    url = f"{server.url}/tides"
    result = {
        "url": url,
        "text": TEXT,
        "summary": "Invented by a model.",
        "extras": {"links": ["https://example.org/a"]},
        "subpages": [{"url": f"{url}/more", "text": "More on the moon."}],
    }
    timed_out = {"id": url, "status": "error", "error": {"tag": "CRAWL_TIMEOUT"}}
    server.pages["/contents"] = in_turn(
        Response({"results": [], "statuses": [timed_out]}), Response({"results": [result]})
    )
    web = await open_web(with_exa(server))
    contents = await web.contents([url], live=True, summary="height", links=3, subpages=1)
    options = ("maxAgeHours", "summary", "extras", "subpages")
    sent = [server.requests[-1].json[name] for name in options]
    assert sent == [0, {"query": "height"}, {"links": 3}, 1]
    main, subpage = contents.reading.documents
    assert (main.links, subpage.text) == (["https://example.org/a"], "More on the moon.")
    assert contents.summaries == {url: "Invented by a model."}
    assert "Invented" not in main.model_dump_json()
    await web.contents([url])
    assert server.fetched == ["/contents"] * 2


async def test_exa_is_not_handed_what_we_may_not_fetch(serve, open_web):
    server = serve(WebServer({"/robots.txt": Response("User-agent: *\nDisallow: /")}))
    private = serve(WebServer({}))
    web = await open_web(with_exa(server))
    contents = await web.contents([f"{server.url}/a", f"{private.url}/a", "file:///a"], live=True)
    assert len(contents.reading.problems) == 3
    assert server.fetched == private.requests == []


async def test_contents_work_without_exa(serve, open_web):
    pages = {"/tides": page(links=["/tides/moon"]), "/tides/moon": Page("Moon", "It pulls. " * 40)}
    server = serve(WebServer(pages))
    web = await open_web(server.variables)
    url = f"{server.url}/tides"
    contents = await web.contents([url, f"{server.url}/x"], summary="Fundy", links=1, subpages=1)
    assert [each.source.title for each in contents.reading.documents] == ["Tides", "Moon"]
    assert len(contents.reading.documents[0].links) == 1
    assert "sixteen metres" in contents.summaries[url]
    assert contents.reading.problems[0].reason == "HTTP 404 Not Found"


async def test_trying_a_provider(serve):
    server = serve(WebServer({"/sun": Page("Solar energy", TEXT)}))
    limited = Settings(include_domains="example.org")
    assert await try_provider("tavily", limited, server.variables) is None
    problem = await try_provider("exa", Settings(), {})
    assert problem.kind == "misconfigured"
    assert "EXAAI_API_KEY" in problem.reason
