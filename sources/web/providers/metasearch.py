"""The ddgs package, which asks public search sites and needs no key."""

import asyncio

import httpx

from models.search import SearchHit, SearchRequest
from sources.web.connections import proxy_for
from sources.web.limits import Rate
from sources.web.provider import NothingFoundError, ProviderBusyError, ProviderDownError
from sources.web.providers.engine import Engine
from sources.web.providers.queries import how_many, period, with_sites
from sources.web.providers.replies import Json, hit, items

# The package's default, "auto", puts encyclopedias above every other result.
_TEXT_BACKENDS = "duckduckgo,brave,mojeek,startpage,yahoo"


class Ddgs(Engine):
    name = "ddgs"

    @property
    def rate(self) -> Rate:
        return Rate(at_once=3, requests=3, per_seconds=3)

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        return [
            hit(
                r.get("href") or r.get("url"),
                r.get("title"),
                r.get("body"),
                published=r.get("date"),
            )
            for r in items(await asyncio.to_thread(self._search, request))
        ]

    def _search(self, request: SearchRequest) -> list[Json]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException, RatelimitException

        client = DDGS(proxy=proxy_for(httpx.URL("https://duckduckgo.com"), self.variables))
        news = request.kind == "news"
        recent = period(request.since)
        try:
            return (client.news if news else client.text)(
                with_sites(request, self.longest_query),
                max_results=how_many(request, 20),
                timelimit=recent and recent[0],
                backend="auto" if news else _TEXT_BACKENDS,
            )
        except RatelimitException:
            raise ProviderBusyError("rate limited") from None
        except DDGSException as error:
            if "No results found" in str(error):  # it says the same when every site refuses
                raise NothingFoundError("nothing found, or blocked") from None
            cause = "timed out" if "timed out" in str(error) else "no connection"
            raise ProviderDownError(
                f"no search site answered ({cause}); check the network"
            ) from error
