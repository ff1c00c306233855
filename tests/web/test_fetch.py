"""Fetching one page, and each way in which it can go wrong."""

import asyncio
import gzip
import itertools
import threading
import time
from datetime import date

import pytest

from models.errors import UnreadableError
from models.evidence import Document
from sources.web import download
from tests.servers.loopback import Response
from tests.servers.web import Page, WebServer
from tests.web.samples import TEXT, in_turn, page, redirect, stopped_server

GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture
def read(serve, open_web):
    async def read(pages, **settings):
        read.server = server = serve(WebServer(pages))
        web = await open_web(server.variables, search="wikipedia", **settings)
        return await web.read(f"{server.url}/page")

    return read


def trickle():
    while True:
        time.sleep(0.01)
        yield b"."


async def test_a_page_is_read_once_and_stored(serve, open_web):
    server = serve(WebServer({"/a": page(author="Ada Lovelace"), "/old": redirect("/a")}))
    web = await open_web(server.variables)
    spellings = ["/old", "/old?utm_source=x", "/old#top"]
    documents = await asyncio.gather(*(web.read(server.url + path) for path in spellings))
    document = await web.read(f"{server.url}/a")
    assert documents == [document] * 3
    assert (document.source.url, document.source.author) == (f"{server.url}/a", "Ada Lovelace")
    assert "sixteen metres" in document.text
    assert await web.journal.document(document.source.id) == document
    assert [request.target for request in server.requests] == ["/robots.txt", "/old", "/a"]


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (Response("No", 403), "HTTP 403 Forbidden"),
        (Response("No", 404), "HTTP 404 Not Found"),
        (Response(itertools.repeat(b"<p>More.</p>" * 9999)), "larger than 10 MiB"),
        (Response(gzip.compress(bytes(11 * 2**20)), headers=GZIP), "larger than 10 MiB"),
        (Response(iter([b"%PDF-"]), headers={"Content-Length": 2**32}), "larger than 100 MiB"),
        (Response(b"plain", headers=GZIP), "damaged"),
        (Response(iter([b"<p>Half"]), headers={"Content-Length": 99}), "transfer failed"),
        (Response(b"GIF89a", headers={"Content-Type": "image/gif"}), "not a document"),
        (redirect("/page"), "more than 10 redirects"),
        (redirect("http://[broken"), "valid address"),
    ],
)
async def test_faults(read, response, reason):
    with pytest.raises(UnreadableError, match=reason):
        await read({"/page": response})


@pytest.mark.parametrize("response", [Response(delay=60), Response(trickle())])
async def test_the_deadline_is_for_the_whole_page(read, response):
    with pytest.raises(UnreadableError, match=r"no complete answer in 0\.3 seconds"):
        await read({"/page": response}, fetch_timeout=0.3)


async def test_a_pdf_may_be_larger_than_a_page(read, monkeypatch):
    monkeypatch.setattr(download, "LARGEST_PAGE", 100)
    with pytest.raises(UnreadableError, match="PDF"):  # it reached the reader
        await read({"/page": Response(gzip.compress(b"%PDF-1.7" + bytes(999)), headers=GZIP)})


async def test_a_busy_site_that_compresses_and_sets_a_cookie(read):
    def needs_cookie(request):
        if request.headers.get("cookie") == "seen=1":
            return Response(gzip.compress(page().html.encode()), headers=GZIP)
        return first(request)

    first = in_turn(
        Response("", 429, {"Retry-After": 0}), redirect("/page", **{"Set-Cookie": "seen=1"})
    )
    assert "sixteen metres" in (await read({"/page": needs_cookie})).text


@pytest.mark.parametrize(
    ("title", "text", "reason"),
    [
        ("Just a moment...", "This may take a few seconds.", "bot check"),
        ("example.org", "Please verify you are human to go on.", "bot check"),
        ("Your privacy", "We and our partners use cookies to store information.", "cookie wall"),
        ("App", "You need to enable JavaScript to run this app.", "JavaScript"),
        ("Page not found | Example", "Try the search box, or go home.", "does not exist"),
        ("503 Service Unavailable", "Try again later.", "error page"),
    ],
)
async def test_a_wall_is_not_the_page(read, title, text, reason):
    with pytest.raises(UnreadableError, match=reason):
        await read({"/page": Page(title, text)})


@pytest.mark.parametrize(
    "article",
    [
        Page("404 Not Found", " ".join(f"Cause {n} is a link that broke." for n in range(60))),
        Page("404 ships lost", TEXT),
        Page("Forbidden City", TEXT),
        Page("Tides", f"{TEXT} {'The flood comes twice a day. ' * 5}\n\nWe use cookies."),
    ],
)
async def test_an_article_with_a_wall_s_words_is_read(read, article):
    assert (await read({"/page": article})).source.title == article.title


@pytest.mark.parametrize(
    "robots",
    [
        Response("User-agent: *\nDisallow: /pa"),
        Response("\ufeffUser-agent: research-graph\r\nDisallow: /\r\nUser-agent: *\r\nAllow: /"),
        Response(status=503),
    ],
)
async def test_robots_forbid(read, robots):
    with pytest.raises(UnreadableError, match=r"robots\.txt"):
        await read({"/robots.txt": robots, "/page": page()})
    assert read.server.fetched == []


async def test_robots_hold_after_a_redirect(read):
    robots = Response("User-agent: *\nDisallow: /private")
    with pytest.raises(UnreadableError, match=r"robots\.txt"):
        await read({"/robots.txt": robots, "/page": redirect("/private")})
    assert read.server.fetched == ["/page"]


@pytest.mark.parametrize("robots", [Response(status=403), redirect("/robots.txt"), page()])
async def test_without_robots_everything_is_allowed(read, robots):
    assert await read({"/robots.txt": robots, "/page": page()})


async def test_crawl_delay(serve, open_web):
    robots = Response("User-agent: *\nCrawl-delay: 0.2")
    server = serve(WebServer({"/robots.txt": robots, "/a": page(), "/b": page()}))
    web, started = await open_web(server.variables), time.monotonic()
    await web.read(f"{server.url}/a")
    await web.read(f"{server.url}/b")
    assert server.requests[-1].started - started >= 0.2


@pytest.mark.parametrize(
    "limit", [{"include_domains": "127.0.0.1/page"}, {"exclude_domains": "127.0.0.1/other"}]
)
async def test_domain_limits_hold_for_redirects(read, limit):
    with pytest.raises(UnreadableError, match="clude-domain"):
        await read({"/page": redirect("/other"), "/other": page()}, **limit)
    assert read.server.fetched == ["/page"]


async def test_the_date_limit_holds_for_fetch(read):
    since = date(2024, 1, 1)
    assert await read({"/page": page(published=since)}, since=since)
    with pytest.raises(UnreadableError, match="before --since"):
        await read({"/page": page(published=date(2023, 5, 6))}, since=since)


async def test_a_host_gets_six_requests_at_once(serve, open_web):
    six_are_in = threading.Barrier(6, timeout=20)

    def held(request):
        six_are_in.wait()
        return Response(status=404, delay=0.05)

    server = serve(WebServer({f"/{number}": held for number in range(12)}))
    await (await open_web(server.variables)).contents([server.url + path for path in server.pages])
    pages = server.requests[1:]
    assert len(pages) == 12
    assert pages[6].started >= max(request.started for request in pages[:6]) + 0.05


async def test_a_site_that_was_never_reached_is_tried_again_on_resume(open_web):
    web = await open_web({}, allow_hosts="127.0.0.1")
    with pytest.raises(UnreadableError, match="cannot connect"):
        await web.read(stopped_server())
    assert await web.journal.all("page", Document) == {}
