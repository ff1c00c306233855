"""Exa: search by type and category, and page contents with summaries, links and subpages."""

import logging

from models.search import SearchHit, SearchRequest
from sources.web.limits import Rate
from sources.web.provider import NothingFoundError, ProviderBusyError
from sources.web.providers.engine import Engine, Extract, PageOptions
from sources.web.providers.replies import Json, as_text, dig, hit, items, present

logger = logging.getLogger(__name__)

_TEXT = {"maxCharacters": 100_000}
_ITEM_USD = 0.001  # a result past the tenth, or one kind of content for one page
_TYPES = ("auto", "deep", "lite", "deep-lite", "fast", "instant", "deep-reasoning")
_CATEGORY_OF_KIND = {"news": "news", "papers": "publication"}
_RENAMED = {"linkedin profile": "people", "research paper": "publication", "pdf": None}
_PASSING_FAULTS = ("CRAWL_TIMEOUT", "CRAWL_LIVECRAWL_TIMEOUT", "CRAWL_UNKNOWN_ERROR")


class Exa(Engine):
    name = "exa"
    kinds = ("web", "news", "papers")
    url_variable = "EXA_BASE_URL"
    default_url = "https://api.exa.ai"
    key_variables = ("EXAAI_API_KEY", "EXA_API_KEY")
    needs_key = True
    longest_query = 2000

    @property
    def rate(self) -> Rate:
        return Rate(at_once=16, requests=10, per_seconds=1)

    @property
    def search_usd(self) -> float:
        return 0.007

    def headers(self) -> dict[str, str]:
        return {"x-api-key": self.key}

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        asked = request.category or _CATEGORY_OF_KIND.get(request.kind, "")
        category = _RENAMED.get(asked, asked)
        search_type = request.search_type if request.search_type in _TYPES else "auto"
        count = min(request.max_results, 100)
        body = {
            "query": request.query,
            "type": search_type,
            "category": category,
            "numResults": count,
            "contents": {"text": _TEXT},
            **_filters(request, category),
        }
        usd = 0.015 if "deep" in search_type else self.search_usd
        usd += max(count - 10, 0) * _ITEM_USD
        reply = await self.call("/search", body=body, usd=usd)
        for note in ("warnings", "notices"):
            if reply.get(note):
                logger.info("Exa %s: %r", note, reply[note])
        return [_hit(result) for result in items(reply.get("results"))]

    async def extract(self, url: str, options: PageOptions) -> Extract:
        body = {
            "urls": [url],
            "text": _TEXT,
            "maxAgeHours": 0 if options.live else None,
            "summary": None if options.summary is None else present({"query": options.summary}),
            "extras": {"links": options.links} if options.links else None,
            "subpages": options.subpages or None,
        }
        usd = (1 + options.subpages) * (1 if options.summary is None else 2) * _ITEM_USD
        reply = await self.call("/contents", body=body, usd=usd)
        for status in items(reply.get("statuses") or []):
            if status.get("id") == url and status.get("status") == "error":
                tag = dig(status, "error", "tag")
                failure = ProviderBusyError if tag in _PASSING_FAULTS else NothingFoundError
                raise failure(f"it could not read the page ({tag})")
        for result in items(reply.get("results")):
            links = dig(result, "extras", "links")
            return Extract(
                page=_hit(result),
                summary=as_text(result.get("summary")),
                links=list(filter(None, map(as_text, links))) if isinstance(links, list) else [],
                subpages=[_hit(subpage) for subpage in items(result.get("subpages") or [])],
            )
        raise NothingFoundError("it could not read the page")

    def cost(self, reply: Json, most_usd: float) -> float:
        total = dig(reply, "costDollars", "total")
        return total if isinstance(total, int | float) else most_usd


def _filters(request: SearchRequest, category: str | None) -> Json:
    """Only the filters that Exa accepts with this category."""
    include = request.include_domains[:1200]
    if category == "people":
        include = [domain for domain in include if "linkedin.com" in domain]
    if category in ("people", "company"):
        return {"includeDomains": include}
    return {
        "includeDomains": include,
        "excludeDomains": None if include else request.exclude_domains[:1200],
        "startPublishedDate": request.since and f"{request.since}T00:00:00.000Z",
    }


def _hit(result: Json) -> SearchHit:
    text = as_text(result.get("text"))
    return hit(
        result.get("url"),
        result.get("title"),
        text[:300],
        text=text,
        author=result.get("author"),
        published=result.get("publishedDate"),
    )
