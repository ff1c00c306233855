"""Choosing providers, falling back, giving up and resuming."""

import asyncio

import pytest

from models.errors import CapReachedError, RunError, SettingsError
from models.search import SearchHit, SearchRequest
from sources.web.limits import Limiter, Rate
from sources.web.provider import OutOfCreditError, ProviderDownError
from sources.web.shared import SharedWeb
from tests.servers.loopback import Response, Server
from tests.servers.web import WebServer
from tests.web.samples import TEXT, TIDES, OwnProvider, in_turn, kinds, page

HIT = SearchHit(url="https://example.org/tides", title="Tides", text=TEXT)
KEYLESS = ["tavily", "ddgs", "wikipedia", "openalex", "arxiv"]


@pytest.mark.parametrize(
    ("variables", "chosen", "names"),
    [
        ({}, {}, KEYLESS),
        ({"OPENALEX_API_KEY": "k"}, {}, KEYLESS),
        ({"TAVILY_API_KEY": "k", "EXA_API_KEY": "k"}, {}, ["exa", "tavily"]),
        ({"TAVILY_API_KEY": "k"}, {"search": "arXiv, memory, ddgs"}, ["arxiv", "ddgs"]),
        ({"TAVILY_API_KEY": "k"}, {"docs": "notes"}, []),
        ({}, {"providers": [OwnProvider([])]}, ["own"]),
        ({"BRAVE_API_KEY": "k"}, {"providers": [OwnProvider([])]}, ["own", "brave"]),
        ({}, {"providers": [OwnProvider([])], "search": "ddgs,own"}, ["ddgs", "own"]),
    ],
)
async def test_choice(open_web, variables, chosen, names):
    web = await open_web(variables, **chosen)
    assert [provider.name for provider in web._searcher._providers] == names


@pytest.mark.parametrize(
    ("variables", "chosen", "message"),
    [
        ({}, {"search": "gogle"}, "Choose from exa, tavily"),
        ({}, {"search": "brave"}, "BRAVE_API_KEY"),
        ({}, {"search": "searxng"}, "SEARXNG_URL"),
        ({"SEARXNG_URL": "localhost:8080"}, {}, "starts with http://"),
        ({"TAVILY_API_KEY": "“key”"}, {}, "stray character"),
        ({}, {"include_domains": "two words"}, "must be a domain"),
    ],
)
async def test_wrong_settings(open_web, variables, chosen, message):
    with pytest.raises(SettingsError, match=message):
        await open_web(variables, **chosen)


async def test_a_search_goes_first_to_those_that_serve_its_kind(serve, open_web):
    server = serve(Server(in_turn(Response({"results": []}))))
    variables = {"TAVILY_BASE_URL": server.url, "OPENALEX_BASE_URL": server.url}
    web = await open_web(variables)
    assert web.kinds == ["web", "news", "papers"]
    for kind, asked in {"papers": ["openalex", "tavily"], "any": ["tavily"]}.items():
        outcome = await web.search(SearchRequest(query="tides", kind=kind))
        assert [problem.subject for problem in outcome.problems] == asked


async def test_fallback_keeps_each_cause(open_web):
    answers = {"empty": [], "broken": KeyError("x"), "odd": None, "good": [HIT], "spare": [HIT]}
    providers = [OwnProvider(answer, name) for name, answer in answers.items()]
    reading = await (await open_web({}, providers=providers)).search_and_read(TIDES)
    assert [document.source.url for document in reading.documents] == [HIT.url]
    failed = [("broken", "provider_failed"), ("odd", "provider_failed")]
    assert kinds(reading) == [("empty", "nothing_found"), *failed]
    assert providers[-1].requests == []


async def test_a_failure_of_the_run_is_not_a_provider_s_failure(open_web):
    web = await open_web({}, providers=[OwnProvider(RunError("The disk is full."))])
    with pytest.raises(RunError):
        await web.search(TIDES)


async def test_a_search_past_the_cost_cap_is_not_sent(serve, open_web):
    server = serve(WebServer({"/tides": page()}))
    with pytest.raises(CapReachedError):
        await (await open_web(server.variables, max_cost=0.001)).search(TIDES)
    assert server.requests == []


@pytest.mark.parametrize(("error", "calls"), [(ProviderDownError("down"), 2), (KeyError(), 3)])
async def test_a_failing_provider_is_left_alone(open_web, error, calls):
    provider = OwnProvider(error)
    web = await open_web({}, providers=[provider])
    for number in range(10):
        outcome = await web.search(SearchRequest(query=f"tides {number}"))
        assert kinds(outcome) == [("own", "provider_failed")]
    assert len(provider.requests) == calls


async def test_an_outage_is_not_found_again_by_every_worker(open_web):
    provider = OwnProvider(ProviderDownError("down"))
    web = await open_web({}, providers=[provider])
    await asyncio.gather(*(web.search(SearchRequest(query=f"tides {n}")) for n in range(50)))
    assert len(provider.requests) <= 2 * 8


async def test_a_resume_repeats_only_the_search_that_failed(open_web):
    empty, spent = OwnProvider([], "empty"), OwnProvider(OutOfCreditError("no credit"))
    first = await open_web({}, providers=[empty, spent])
    assert not (await first.search(TIDES)).hits
    spent.answer = [HIT]
    for _ in range(2):
        resumed = await open_web({}, providers=[empty, spent], journal=first.journal)
        assert (await resumed.search(TIDES)).hits == [HIT]
    assert (len(empty.requests), len(spent.requests)) == (1, 2)


async def test_a_request_can_narrow_the_run_s_domains_but_not_widen_them(open_web):
    provider = OwnProvider([HIT])
    web = await open_web({}, providers=[provider], include_domains="example.org")
    await web.search(SearchRequest(query="tides", include_domains=["a.example.org", "b.test"]))
    outside = await web.search(SearchRequest(query="tides", include_domains=["b.test"]))
    assert [request.include_domains for request in provider.requests] == [["a.example.org"]]
    assert "outside --include-domain" in outside.problems[0].reason


async def test_runs_that_share_the_web_share_a_provider_s_limit(open_web):
    class Counting:
        name, now, most = "counting", 0, 0

        async def search(self, request):
            self.now += 1
            self.most = max(self.most, self.now)
            await asyncio.sleep(0.01)
            self.now -= 1
            return [HIT]

    provider, shared = Counting(), SharedWeb()
    webs = [await open_web({}, providers=[provider], shared=shared) for _ in range(20)]
    await asyncio.gather(*(web.search(TIDES) for web in webs))
    assert provider.most == 8


async def test_the_limiter_spaces_requests():
    limiter, clock = Limiter(Rate(9, requests=2, per_seconds=0.05)), asyncio.get_running_loop()
    started = clock.time()
    await asyncio.gather(*(limiter.turn() for _ in range(5)))
    assert clock.time() - started >= 0.1
