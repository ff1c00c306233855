"""A small web on loopback: its pages, and a Tavily that searches them."""

import re
from dataclasses import dataclass, replace
from datetime import date
from html import escape

from tests.servers.loopback import Response, Server

API_KEY = "tvly-loopback-key"
_LONGER_SUFFIXES = ("nhs.uk", "gov.uk", "co.uk", "com.au")
_LAYOUT = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>{meta}</head>
<body><header><nav><a href="/">Home</a> <a href="/about">About us</a></nav></header>
<main><article><h1>{title}</h1>
{body}
</article></main>
<footer><p>All rights reserved. <a href="/privacy">Privacy</a></p></footer></body></html>"""


@dataclass
class Page:
    """Blank lines part the paragraphs of `text`, and one that starts with "## " is a heading.

    With `response`, the search engine knows the text but a visitor gets that response.
    """

    title: str
    text: str
    author: str | None = None
    published: date | None = None
    links: tuple = ()
    delay: float = 0
    response: Response | None = None

    @property
    def html(self):
        meta = {"author": self.author, "article:published_time": self.published}
        blocks = [
            f"<h2>{escape(block[3:])}</h2>"
            if block.startswith("## ")
            else f"<p>{escape(block)}</p>"
            for block in self.text.split("\n\n")
        ]
        blocks += [f'<p>See <a href="{escape(link)}">this page</a>.</p>' for link in self.links]
        return _LAYOUT.format(
            title=escape(self.title),
            meta="".join(
                f'<meta {"property" if ":" in name else "name"}="{name}" '
                f'content="{escape(str(value))}">'
                for name, value in meta.items()
                if value
            ),
            body="\n".join(blocks),
        )


class WebServer(Server):
    """`pages` maps a path to a Page, a Response, or a function from request to Response.

    A Response is found by the words of its path. One at "/search" or "/extract" replaces the
    engine's answer, unless its function returns None. With `raw_content=False` results come
    without their text, so the pages must be fetched.
    """

    def __init__(self, pages, *, raw_content=True, search_delay=0, page_delay=0):
        super().__init__()
        self.pages = dict(pages)
        self.raw_content = raw_content
        self.search_delay = search_delay
        self.page_delay = page_delay
        self._words = {}

    @property
    def variables(self):
        return {
            "TAVILY_API_KEY": API_KEY,
            "TAVILY_BASE_URL": self.url,
            "RESEARCH_ALLOW_HOSTS": self.url.removeprefix("http://"),
        }

    @property
    def queries(self):
        return [request.json["query"] for request in self.requests if request.path == "/search"]

    @property
    def fetched(self):
        """The path of each request for a page."""
        return [request.path for request in self.requests if _is_page(request.path)]

    def respond(self, request):
        page = self.pages.get(request.path)
        if callable(page):
            page = page(request)
        if isinstance(page, Page):
            response = page.response or Response(page.html)
            return replace(response, delay=response.delay + page.delay + self.page_delay)
        if page:
            return page
        if request.path == "/search" and (refusal := _refusal_of_domains(request.json)):
            return refusal
        if request.path == "/search":
            return Response(self._search(request.json), delay=self.search_delay)
        if request.path == "/extract":
            return Response(self._extract(request.json["urls"]), delay=self.page_delay)
        return Response("<h1>Not Found</h1>", status=404)

    def _search(self, asked):
        paths = self._ranked(asked["query"])[: asked.get("max_results", 5)]
        with_text = self.raw_content and asked.get("include_raw_content")
        results = [self._result(path, 1 / place, with_text) for place, path in enumerate(paths, 1)]
        return {"query": asked["query"], "results": results, "usage": {"credits": 1}}

    def _ranked(self, query):
        """Pages by the words they share with the query; a rare word counts for more."""
        scores = dict.fromkeys(filter(_is_page, self.pages), 0)
        for word in sorted(_words(query)):
            holders = [path for path in scores if word in self._words_at(path)]
            for path in holders:
                scores[path] += 1 / len(holders)
        return sorted(filter(scores.get, scores), key=scores.get, reverse=True)

    def _words_at(self, path):
        page = self.pages[path]
        text = f"{page.title} {page.text}" if isinstance(page, Page) else path
        if text not in self._words:
            self._words[text] = _words(text)
        return self._words[text]

    def _result(self, path, score, with_text):
        page = self.pages[path]
        if not isinstance(page, Page):
            page, with_text = Page(path.strip("/"), ""), False
        result = {
            "url": self.url + path,
            "title": page.title,
            "content": page.text[:200],
            "score": score,
            "raw_content": page.text if with_text and not page.response else None,
        }
        if page.published:
            result["published_date"] = f"{page.published:%a, %d %b %Y} 00:00:00 GMT"
        return result

    def _extract(self, urls):
        reply = {"results": [], "failed_results": [], "usage": {"credits": 1}}
        for url in [urls] if isinstance(urls, str) else urls:
            page = self.pages.get(url.removeprefix(self.url))
            if isinstance(page, Page):
                reply["results"].append({"url": url, "title": page.title, "raw_content": page.text})
            else:
                reply["failed_results"].append({"url": url, "error": "Failed to fetch url"})
        return reply


def _refusal_of_domains(asked):
    """Tavily takes no public suffix for a domain, and fails if a list holds nothing else."""
    for name in ("include_domains", "exclude_domains"):
        domains = asked.get(name)
        if domains and all("." not in each or each in _LONGER_SUFFIXES for each in domains):
            error = f"All domains in {name} are invalid: {domains}."
            return Response({"detail": {"error": error}}, 400)
    return None


def _is_page(path):
    return path not in ("/search", "/extract", "/robots.txt")


def _words(text):
    """Words of three letters or more without a plural s, numbers, and single Chinese characters."""
    found = re.findall(r"[一-鿿]|\d+|[^\W\d_一-鿿]{3,}", text.lower())
    return {word.removesuffix("s") for word in found} - {"the", "and", "for", "what", "how", "doe"}
