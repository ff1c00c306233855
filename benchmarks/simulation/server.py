"""One loopback server that plays the model, Tavily and the pages, the same for every caller."""

import re
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from tests.servers.model import ModelServer
from tests.servers.web import WebServer

WITH_RAW_CONTENT = 0.8  # of pages; the engine has no text for the rest, as happens with Tavily


@dataclass(frozen=True)
class Latency:
    """In seconds. One page in twenty is slow."""

    first_token: float = 0.4
    per_token: float = 1 / 200
    search: float = 0.8
    raw_content: float = 0.3  # more, for a search that also returns the pages' text
    page: float = 0.3
    slow_page: float = 2.0

    def __str__(self):
        return (
            f"a model call takes {self.first_token:g} s and {1000 * self.per_token:g} ms for each"
            f" output token, a search {self.search:g} s ({self.search + self.raw_content:g} s with"
            f" the pages' text), and a page {self.page:g} s (one in twenty {self.slow_page:g} s)"
        )


USUAL = Latency()
INSTANT = Latency(0, 0, 0, 0, 0, 0)


def lot(*names):
    """A number from 0 to 1 that depends only on the names, and so not on who asks first."""
    return zlib.crc32(str(zlib.crc32(repr(names).encode())).encode()) / 2**32


class Simulation(WebServer):
    """`reply` answers the model's calls, as for a `ModelServer`."""

    def __init__(self, world, reply, latency=USUAL):
        super().__init__(
            {
                path: replace(page, delay=latency.slow_page if lot(path) < 0.05 else latency.page)
                for path, page in world.pages.items()
            }
        )
        self.world, self.latency = world, latency
        self.model = ModelServer(reply, delay=latency.first_token, per_token=latency.per_token)
        self.pages_given = set()
        self._titled = defaultdict(list)
        for path, page in world.pages.items():
            for word in _words(page.title):
                self._titled[word].append(path)

    def __enter__(self):
        super().__enter__()
        self.model._http = self._http
        return self

    @property
    def variables(self):
        return super().variables | self.model.variables

    def respond(self, request):
        if request.path.startswith("/v1/"):
            return self.model.respond(request)
        response, latency = super().respond(request), self.latency
        if request.path == "/search":
            with_text = bool(request.json.get("include_raw_content"))
            return replace(response, delay=latency.search + with_text * latency.raw_content)
        if request.path in self.world.pages:
            self.pages_given.add(request.path)
            return response
        return replace(response, delay=latency.page)

    def _ranked(self, query):
        """The pages about the query's place, by how many of its words their titles have."""
        words = _words(query)
        scores = Counter(path for word in words for path in self._titled.get(word, ()))
        about = (path for path in scores if path.split("/")[1] in words)
        return sorted(about, key=lambda path: (-scores[path], lot(query, path)))

    def _result(self, path, score, with_text):
        result = super()._result(path, score, with_text and lot("raw", path) < WITH_RAW_CONTENT)
        page = self.world.pages[path]
        result |= {"title": page.title, "content": page.text[:200]}  # also of a page that is down
        if result["raw_content"]:
            self.pages_given.add(path)
        return result


def _words(text):
    return set(re.findall(r"\w+", text.lower()))
