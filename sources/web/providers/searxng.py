"""A SearXNG instance of the user's own."""

import httpx

from models.search import SearchHit, SearchRequest
from sources.web.provider import MisconfiguredError, ProviderBusyError, SearchError
from sources.web.providers.engine import Engine
from sources.web.providers.queries import period, with_sites
from sources.web.providers.replies import Json, hit, items

_CATEGORIES = {"news": "news", "papers": "science"}


class SearXNG(Engine):
    name = "searxng"
    kinds = ("web", "news", "papers")
    url_variable = "SEARXNG_URL"

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        params = {
            "q": with_sites(request, self.longest_query),
            "format": "json",
            "categories": _CATEGORIES.get(request.kind),
            # It skips the engines that take no range, as those for papers do. We filter afterwards.
            "time_range": None if request.kind == "papers" else period(request.since),
        }
        path = "" if self.base_url.endswith("/search") else "/search"
        reply = await self.call(path, params=params)
        results = items(reply.get("results"))
        if not results and (silent := reply.get("unresponsive_engines")):
            # They stay suspended for minutes, so a retry would not help.
            engines = "; ".join(": ".join(map(str, engine)) for engine in silent)
            raise SearchError(f"its engines did not answer ({engines})")
        return [
            hit(r.get("url"), r.get("title"), r.get("content"), published=r.get("publishedDate"))
            for r in results
        ]

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        if response.status_code == 403:
            return MisconfiguredError(
                "JSON is switched off (HTTP 403); add json to search.formats in its settings.yml"
            )
        failure = super().failure(response, reply)
        if response.status_code == 429 and isinstance(failure, ProviderBusyError):
            remedy = "set server.limiter to false in its settings.yml"
            return ProviderBusyError(f"{failure}; {remedy}", retry_after=failure.retry_after)
        return failure
