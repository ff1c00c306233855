"""Every provider, against a server that speaks as the real service does."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from urllib.parse import unquote_plus

import ddgs
import pytest
from ddgs.exceptions import DDGSException, RatelimitException, TimeoutException

from models.search import SearchRequest
from sources.web.limits import Rate
from sources.web.providers.arxiv import Arxiv
from sources.web.providers.choice import ENGINES
from sources.web.providers.metasearch import Ddgs
from tests.servers.loopback import Response, Server
from tests.web.samples import TIDES, in_turn, kinds, stopped_server

KEY = "secret-key-12345"
URL = "https://example.org/wiki/Tides"
DAY = "2024-03-05"


@dataclass
class Service:
    name: str
    reply: Callable  # from a list of results
    result: dict | str
    spent: Response
    key_variable: str = ""
    refusal: Response | None = None
    dated: bool = True

    def variables(self, url):
        key = {self.key_variable: KEY} if self.key_variable else {}
        return {ENGINES[self.name].url_variable: url, **key}

    @property
    def good(self):
        return Response(self.reply([self.result]))


def results(found):
    return {"results": found}


def feed(entries):
    entries = "".join(entry if isinstance(entry, str) else "<entry/>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'


TAVILY_RESULT = {"url": URL, "title": "Tides", "published_date": "Tue, 05 Mar 2024 10:00:00 GMT"}
FOR_AN_HOUR = Response("<html>Slow down</html>", 429, {"Retry-After": 3600})
SERVICES = {
    "exa": Service(
        "exa",
        results,
        {"id": URL, "url": URL, "title": "Tides", "publishedDate": f"{DAY}T00:00:00.000Z"},
        Response({"error": "No credits", "tag": "NO_MORE_CREDITS"}, 402),
        "EXAAI_API_KEY",
    ),
    "tavily": Service(
        "tavily",
        results,
        TAVILY_RESULT,
        Response({"detail": {"error": "Plan limit"}}, 432),
        "TAVILY_API_KEY",
    ),
    "tavily keyless": Service(
        "tavily",
        results,
        TAVILY_RESULT,
        Response({"error": {"code": "limit", "window": "day", "retry_after_seconds": 9000}}, 429),
    ),
    "searxng": Service(
        "searxng",
        results,
        {"url": URL, "title": "Tides", "content": "High", "publishedDate": f"{DAY}T00:00:00"},
        FOR_AN_HOUR,
        refusal=Response("Forbidden", 403),
    ),
    "brave": Service(
        "brave",
        lambda found: {"query": {}, **({"web": results(found)} if found else {})},
        {"url": URL, "title": "<strong>Tides</strong>", "page_age": f"{DAY}T00:00:00"},
        Response({"error": {"code": "QUOTA_LIMITED"}}, 429),
        "BRAVE_API_KEY",
        Response({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422),
    ),
    "wikipedia": Service(
        "wikipedia",
        lambda found: {"query": {"search": found}},
        {"title": "Tides", "pageid": 1, "snippet": '<span class="searchmatch">Tides</span>'},
        FOR_AN_HOUR,
        dated=False,
    ),
    "arxiv": Service(
        "arxiv",
        feed,
        f"<entry><id>{URL}</id><title>\n Tides</title><published>{DAY}T01:00:00Z</published>"
        "<summary>Tides are high.</summary></entry>",
        FOR_AN_HOUR,
    ),
    "openalex": Service(
        "openalex",
        results,
        {"doi": URL, "title": "Tides", "publication_date": DAY, "abstract_inverted_index": None},
        Response({"error": "Budget spent"}, 429, {"X-RateLimit-Remaining": 0}),
        "OPENALEX_API_KEY",
    ),
}


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    for engine in (Arxiv, Ddgs):
        monkeypatch.setattr(engine, "rate", Rate(at_once=1))


@pytest.fixture(params=SERVICES)
def service(request):
    return SERVICES[request.param]


@pytest.fixture
def answering(service, serve, open_web):
    async def answering(*responses, **settings):
        server = serve(Server(in_turn(*responses)))
        return await open_web(
            service.variables(server.url), search=service.name, **settings
        ), server

    return answering


def test_every_provider_is_under_contract():
    assert {service.name for service in SERVICES.values()} | {"ddgs"} == set(ENGINES)


async def test_good(service, answering):
    web, server = await answering(service.good)
    outcome = await web.search(TIDES)
    [hit], [request] = outcome.hits, server.requests
    assert hit.url.endswith("/wiki/Tides")
    assert (hit.title, outcome.problems) == ("Tides", [])
    assert hit.published == (date.fromisoformat(DAY) if service.dated else None)
    assert request.headers["user-agent"].startswith("research-graph/")
    assert (KEY in f"{request.headers} {request.target}") == bool(service.key_variable)


async def test_empty(service, answering):
    web, _ = await answering(Response(service.reply([])))
    assert kinds(await web.search(TIDES)) == [(service.name, "nothing_found")]


@pytest.mark.parametrize("body", ["<html>Welcome</html>", '{"results": [{"url', {"ok": 1}, [1]])
async def test_malformed(service, answering, body):
    web, _ = await answering(Response(body))
    assert kinds(await web.search(TIDES)) == [(service.name, "provider_failed")]


async def test_bad_items_are_skipped(service, answering):
    bad = [None, {}, {"url": 7, "title": None}, {"url": "javascript:alert(1)"}]
    web, _ = await answering(Response(service.reply([*bad, service.result])))
    assert [hit.title for hit in (await web.search(TIDES)).hits] == ["Tides"]


@pytest.mark.parametrize("status", [429, 503])
async def test_a_passing_fault_is_retried_after_the_wait_asked_for(service, answering, status):
    web, server = await answering(Response("", status, {"Retry-After": "0.05"}), service.good)
    assert (await web.search(TIDES)).hits
    first, second = server.requests
    assert second.started - first.started >= 0.05


async def test_throttled_is_not_empty(service, answering):
    web, _ = await answering(Response("", 429))
    [problem] = (await web.search(TIDES)).problems
    assert problem.kind == "provider_failed"
    assert "rate limited" in problem.reason


async def test_slow(service, answering):
    web, _ = await answering(Response(delay=60), fetch_timeout=0.05)
    [problem] = (await web.search(TIDES)).problems
    assert (problem.kind, problem.reason) == ("provider_failed", "no answer in 0.05 seconds")


async def test_out_of_credit_is_asked_once(service, answering):
    web, server = await answering(service.spent)
    for query in ("tides", "moon"):
        outcome = await web.search(SearchRequest(query=query))
        assert kinds(outcome) == [(service.name, "provider_failed")]
    assert len(server.requests) == 1
    assert web.budget.usage.search_cost_usd == 0


async def test_misconfigured_names_the_remedy_and_not_the_key(service, answering):
    echo = f"Bad key {KEY}" if service.key_variable else "No"
    web, _ = await answering(service.refusal or Response({"detail": {"error": echo}}, 401))
    [problem] = (await web.search(TIDES)).problems
    assert problem.kind == "misconfigured"
    assert KEY not in problem.reason
    assert any(word in problem.reason for word in ("_API_KEY", "_URL", "search.formats"))


async def test_down(service, open_web):
    web = await open_web(service.variables(stopped_server()), search=service.name)
    [problem] = (await web.search(TIDES)).problems
    assert problem.kind == "provider_failed"
    assert "cannot connect to 127.0.0.1" in problem.reason


async def test_a_long_query_is_cut(service, answering):
    web, server = await answering(service.good)
    await web.search(SearchRequest(query="estuary\n" * 5000))
    [request] = server.requests
    sent = unquote_plus(request.target) + request.body.decode()
    assert 10 < sent.count("estuary") <= (ENGINES[service.name].longest_query + 1) // 8


async def test_limits_hold_whatever_the_engine_returns(service, answering):
    limits = [{"include_domains": "example.com"}, {"exclude_domains": "example.org, 127.0.0.1"}]
    for limit in limits + [{"since": date(2025, 1, 1)}] * service.dated:
        web, _ = await answering(service.good, **limit)
        [problem] = (await web.search(TIDES)).problems
        assert "within the domain and date limits" in problem.reason


@pytest.fixture
def fake_ddgs(monkeypatch):
    class Client:
        def __init__(self, **options):
            pass

        def text(self, query, **options):
            Client.asked = query, options
            if isinstance(Client.answer, Exception):
                raise Client.answer
            return Client.answer

        def news(self, query, **options):
            return [{"url": URL, "title": "News", "date": f"{DAY}T00:00:00+00:00"}]

    monkeypatch.setattr(ddgs, "DDGS", Client)
    return Client


async def test_ddgs_good(fake_ddgs, open_web):
    fake_ddgs.answer = [
        None,
        {"title": "No address"},
        {"href": URL, "title": "Tides", "body": "Up"},
    ]
    web = await open_web({}, search="ddgs", include_domains="example.org")
    [hit] = (await web.search(TIDES)).hits
    assert (hit.url, hit.snippet, fake_ddgs.asked[0]) == (URL, "Up", "tides site:example.org")
    [news] = (await web.search(SearchRequest(query="tides", kind="news"))).hits
    assert (news.title, str(news.published)) == ("News", DAY)


@pytest.mark.parametrize(
    ("answer", "kind", "reason"),
    [
        (DDGSException("No results found."), "nothing_found", "nothing found, or blocked"),
        (DDGSException("ConnectError: dns error"), "provider_failed", "check the network"),
        (TimeoutException("timed out"), "provider_failed", "timed out"),
        (RatelimitException("202"), "provider_failed", "rate limited"),
        ("nonsense", "provider_failed", "no list of results"),
    ],
)
async def test_ddgs_faults(fake_ddgs, open_web, answer, kind, reason):
    fake_ddgs.answer = answer
    [problem] = (await (await open_web({}, search="ddgs")).search(TIDES)).problems
    assert problem.kind == kind
    assert reason in problem.reason
