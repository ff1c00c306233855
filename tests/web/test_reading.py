"""A search with the reading of its results, within a run and between runs."""

import asyncio
import threading
from contextlib import aclosing

import pytest

from models.errors import RunError, UnreadableError
from models.evidence import Problem
from models.search import SearchHit
from sources.web import loading
from sources.web.shared import PageCache, SharedWeb
from store.journal import Journal
from tests.servers.loopback import Response
from tests.servers.web import WebServer
from tests.web.samples import TIDES, OwnProvider, page, redirect

SCRIPTED = Response('<html><body><div id="root"></div><script src="a.js"></script></body></html>')


def paths(server):
    return [request.path for request in server.requests]


def read_paths(reading):
    return [document.source.url.rpartition("/")[2] for document in reading.documents]


async def test_the_engine_s_text_saves_a_fetch(serve, open_web):
    server = serve(WebServer({"/a": page()}))
    web = await open_web(server.variables)
    assert (await web.search_and_read(TIDES)).documents == [await web.read(f"{server.url}/a")]
    assert paths(server) == ["/search"]


async def test_a_wall_that_the_engine_met_is_not_evidence(serve, open_web):
    server = serve(WebServer({"/a": page()}))
    hit = SearchHit(url=f"{server.url}/a", text="Verifying you are human.")
    web = await open_web(server.variables, providers=[OwnProvider([hit])])
    assert "sixteen metres" in (await web.search_and_read(TIDES)).documents[0].text


async def test_a_page_without_text_goes_to_the_extractor(serve, open_web):
    server = serve(WebServer({"/a": page(response=SCRIPTED)}))
    [document] = (await (await open_web(server.variables)).search_and_read(TIDES)).documents
    assert "the one before it" in document.text
    assert not document.source.teaser
    assert paths(server) == ["/search", "/robots.txt", "/a", "/extract"]


async def test_what_stands_in_for_an_unread_page(serve, open_web):
    pages = {
        "/scripted": page(response=SCRIPTED),
        "/forbidden": page(response=Response(status=403)),
        "/gone": page(response=Response(status=404)),
        "/disallowed": page(),
        "/robots.txt": Response("User-agent: *\nDisallow: /disallowed"),
        "/extract": Response({"results": []}),
    }
    server = serve(WebServer(pages, raw_content=False))
    reading = await (await open_web(server.variables)).search_and_read(TIDES)
    assert read_paths(reading) == ["scripted", "forbidden"]
    assert all(document.source.teaser for document in reading.documents)
    assert [problem.subject for problem in reading.problems] == reading.found
    extracted = [request.json["urls"] for request in server.requests if request.path == "/extract"]
    assert extracted == [[f"{server.url}/scripted"]]


async def test_a_resume_repeats_only_the_request_that_met_a_server_error(serve, open_web):
    pages = {"/a": page(), "/b": page(response=SCRIPTED), "/tides": Response(status=500)}
    pages["/tides/closed"] = Response(status=403)
    server = serve(WebServer(pages, raw_content=False))
    web = await open_web(server.variables)
    reading = await web.search_and_read(TIDES)
    server.requests.clear()
    server.pages["/new"] = page()
    resumed = await open_web(server.variables, journal=web.journal)
    assert await resumed.search_and_read(TIDES) == reading
    await resumed.read(f"{server.url}/new")
    assert paths(server) == ["/tides", "/new"]


async def test_a_slow_page_is_left_behind_but_not_lost(serve, open_web, monkeypatch):
    def slow(request):
        released.wait(60)
        return page()

    released = threading.Event()
    monkeypatch.setattr(loading, "GRACE_SECONDS", 0.05)
    server = serve(WebServer({"/a": page(), "/b": page(), "/tides": slow}))
    web = await open_web(server.variables)
    reading = await web.search_and_read(TIDES)
    assert read_paths(reading) == ["a", "b"]
    assert "slower" in reading.problems[0].reason
    released.set()
    assert await web.read(f"{server.url}/tides")
    assert server.fetched == ["/tides"]
    resumed = await open_web(server.variables, journal=web.journal)
    assert await resumed.search_and_read(TIDES) == reading


async def test_quick_failures_do_not_hurry_the_only_good_page(serve, open_web, monkeypatch):
    monkeypatch.setattr(loading, "GRACE_SECONDS", 0)
    gone = page(response=Response(status=404))
    server = serve(WebServer({"/a": gone, "/b": gone, "/c": page(delay=0.2)}, raw_content=False))
    assert read_paths(await (await open_web(server.variables)).search_and_read(TIDES)) == ["c"]


async def test_cancelling_stops_every_read(serve, open_web):
    server = serve(WebServer({"/a": page(delay=60)}, raw_content=False))
    web = await open_web(server.variables)
    before = asyncio.all_tasks()
    action = asyncio.create_task(web.search_and_read(TIDES))
    while not server.fetched:
        await asyncio.sleep(0.01)
    started = asyncio.all_tasks() - before
    action.cancel()
    await asyncio.wait(started, timeout=10)
    assert [task.cancelled() for task in started] == [True, True]


async def test_a_full_disk_is_not_an_unread_page(serve, open_web):
    class Full(Journal):
        async def keep(self, document):
            raise RunError("The disk is full.")

    web = await open_web(serve(WebServer({"/a": page()})).variables, journal=Full())
    with pytest.raises(RunError):
        await web.search_and_read(TIDES)


async def test_runs_share_pages_but_keep_their_own_rules(serve, open_web):
    server = serve(WebServer({"/old": redirect("/a"), "/a": page()}))
    url = f"{server.url}/old"
    async with aclosing(SharedWeb()) as shared:
        webs = [await open_web(server.variables, shared=shared) for _ in range(5)]
        assert all(await asyncio.gather(*(web.read(url) for web in webs)))
        limited = await open_web(server.variables, shared=shared, exclude_domains="127.0.0.1/a")
        with pytest.raises(UnreadableError, match="--exclude-domain"):
            await limited.read(url)
        with pytest.raises(UnreadableError, match="not a public address"):
            await (await open_web({}, shared=shared)).read(url)
        assert paths(server) == ["/robots.txt", "/old", "/a"]
        await (await open_web(server.variables, shared=shared)).contents([url], live=True)
        assert server.fetched == ["/old", "/a"] * 2


async def test_the_cache_drops_its_oldest_pages():
    cache, made = PageCache(characters=500), []

    async def make():
        made.append(key)
        return Problem(kind="unread", subject=key, reason="x" * 150)

    for key in "abcbca":
        await cache.once(key, Problem, make)
    assert made == list("abca")
