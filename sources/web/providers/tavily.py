"""Tavily, with a key or in its keyless mode."""

import httpx

from environment.variables import Variables
from llm.budget import Budget
from models.search import SearchHit, SearchRequest
from sources.web.connections import Connections
from sources.web.limits import Rate
from sources.web.provider import NothingFoundError, OutOfCreditError, ProviderBusyError, SearchError
from sources.web.providers.engine import Engine, Extract, PageOptions
from sources.web.providers.queries import shorten
from sources.web.providers.replies import Json, dig, hit, items, summarise

CREDIT_USD = 0.008
_MOST_RESULTS = 20
_MOST_DOMAINS_IN_QUERY = 5


class _InvalidDomainsError(SearchError):
    """Tavily takes no public suffix, and only it knows that one such as nhs.uk is."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the request was refused ({reason})")
        self.is_about_exclusion = "exclude_domains" in reason


class Tavily(Engine):
    name = "tavily"
    url_variable = "TAVILY_BASE_URL"
    default_url = "https://api.tavily.com"
    key_variables = ("TAVILY_API_KEY",)
    longest_query = 399

    def __init__(self, variables: Variables, connections: Connections, budget: Budget) -> None:
        super().__init__(variables, connections, budget)
        self._refused_domains: set[str] = set()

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
        for _ in range(2):  # once for each list of domains
            try:
                return await self._search(request)
            except _InvalidDomainsError as error:
                excluded = error.is_about_exclusion
                refused = request.exclude_domains if excluded else request.include_domains
                self._refused_domains.update(refused)
        return await self._search(request)

    async def _search(self, request: SearchRequest) -> list[SearchHit]:
        """A limit that Tavily cannot take is left to our own filter, with more to choose from."""
        query, include = request.query, request.include_domains
        exclude = list(filter(self._takes, request.exclude_domains))
        if not all(map(self._takes, include)):  # it would search only those that it takes
            hint = shorten(" ".join(f".{each}" for each in include), 100, _MOST_DOMAINS_IN_QUERY)
            query, include = f"{shorten(query, self.longest_query - len(hint) - 1)} {hint}", []
        is_whole = (include, exclude) == (request.include_domains, request.exclude_domains)
        deep = request.search_type.startswith("deep")
        body = {
            "query": query,
            "search_depth": "advanced" if deep else "basic",
            "topic": "news" if request.kind == "news" else "general",
            "max_results": min(request.max_results, _MOST_RESULTS) if is_whole else _MOST_RESULTS,
            "start_date": request.since and request.since.isoformat(),
            "include_domains": include[:300],
            "exclude_domains": exclude[:150],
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
        reason = summarise(response, reply)
        if response.status_code == 400 and "clude_domains" in reason:
            return _InvalidDomainsError(reason)
        return super().failure(response, reply)

    def _takes(self, domain: str) -> bool:
        return "." in domain.partition("/")[0] and domain not in self._refused_domains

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
