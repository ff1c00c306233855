"""Tavily, with a key or in its keyless mode."""

import httpx

from models.search import SearchHit, SearchRequest
from sources.web.limits import Rate
from sources.web.provider import NothingFoundError, OutOfCreditError, ProviderBusyError, SearchError
from sources.web.providers.engine import Engine, Extract, PageOptions
from sources.web.providers.replies import Json, dig, hit, items, summarise

CREDIT_USD = 0.008


class Tavily(Engine):
    name = "tavily"
    url_variable = "TAVILY_BASE_URL"
    default_url = "https://api.tavily.com"
    key_variables = ("TAVILY_API_KEY",)
    longest_query = 399

    @property
    def rate(self) -> Rate:
        production = self.key and not self.key.startswith("tvly-dev-")
        return Rate(at_once=32, requests=1000 if production else 100, per_seconds=60)

    @property
    def search_usd(self) -> float:
        return self._price(1)

    def headers(self) -> dict[str, str]:
        if self.key:
            return {"Authorization": f"Bearer {self.key}"}
        return {"X-Tavily-Access-Mode": "keyless"}

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        deep = request.search_type.startswith("deep")
        body = {
            "query": request.query,
            "search_depth": "advanced" if deep else "basic",
            "topic": "news" if request.kind == "news" else "general",
            "max_results": min(request.max_results, 20),
            "start_date": request.since and request.since.isoformat(),
            "include_domains": request.include_domains[:300],
            "exclude_domains": request.exclude_domains[:150],
            "include_raw_content": "markdown",
            "include_usage": True,
        }
        reply = await self.call("/search", body=body, usd=self._price(2 if deep else 1))
        return [_hit(result) for result in items(reply.get("results"))]

    async def extract(self, url: str, options: PageOptions) -> Extract:
        # Only the advanced depth runs a page's scripts.
        body = {"urls": [url], "extract_depth": "advanced", "include_usage": True}
        reply = await self.call("/extract", body=body, usd=self._price(2))
        for result in items(reply.get("results")):
            return Extract(page=_hit(result))
        raise NothingFoundError("it could not read the page")

    def cost(self, reply: Json, most_usd: float) -> float:
        credits = dig(reply, "usage", "credits")
        return credits * CREDIT_USD if isinstance(credits, int | float) else most_usd

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        wait = dig(reply, "error", "retry_after_seconds")
        if not self.key and response.is_client_error and isinstance(reply.get("error"), dict):
            reason = f"the keyless allowance is used up ({summarise(response, reply)})"
            reason += "; set TAVILY_API_KEY"
            if isinstance(wait, int | float):
                return ProviderBusyError(reason, retry_after=wait)
            return OutOfCreditError(reason)
        if response.status_code in (432, 433):
            return self.out_of_credit(summarise(response, reply))
        return super().failure(response, reply)

    def _price(self, credits: int) -> float:
        return credits * CREDIT_USD if self.key else 0


def _hit(result: Json) -> SearchHit:
    return hit(
        result.get("url"),
        result.get("title"),
        result.get("content"),
        text=result.get("raw_content"),
        published=result.get("published_date"),
    )
