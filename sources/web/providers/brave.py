"""Brave Search."""

from datetime import date

import httpx

from models.search import SearchHit, SearchRequest
from sources.web.provider import MisconfiguredError, SearchError
from sources.web.providers.engine import Engine
from sources.web.providers.queries import how_many, with_sites
from sources.web.providers.replies import Json, dig, hit, items, summarise, without_markup

SEARCH_USD = 0.005


class Brave(Engine):
    name = "brave"
    url_variable = "BRAVE_BASE_URL"
    default_url = "https://api.search.brave.com"
    key_variables = ("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY")
    needs_key = True

    @property
    def search_usd(self) -> float:
        return SEARCH_USD

    def headers(self) -> dict[str, str]:
        return {"X-Subscription-Token": self.key}

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        params = {
            "q": with_sites(request, self.longest_query, words=50),
            "count": how_many(request, 20),
            "freshness": request.since and f"{request.since}to{date.today()}",
            "text_decorations": False,
        }
        reply = await self.call("/res/v1/web/search", params=params, usd=SEARCH_USD)
        # With nothing found, the reply echoes the query and has no "web" at all.
        found = [] if "query" in reply and "web" not in reply else dig(reply, "web", "results")
        news = dig(reply, "news", "results") if request.kind == "news" else None
        return [
            hit(
                result.get("url"),
                without_markup(result.get("title")),
                without_markup(result.get("description")),
                published=result.get("page_age"),
            )
            for result in items(news or []) + items(found)
        ]

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        code, reason = dig(reply, "error", "code"), summarise(response, reply)
        if code == "SUBSCRIPTION_TOKEN_INVALID":
            return MisconfiguredError(f"the key was refused ({reason}); check BRAVE_API_KEY")
        if code == "QUOTA_LIMITED":
            return self.out_of_credit(reason)
        return super().failure(response, reply)
