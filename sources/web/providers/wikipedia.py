"""Wikipedia's search. The articles are then fetched as pages, since its extracts omit tables."""

from urllib.parse import quote

import httpx

from models.search import SearchHit, SearchRequest
from sources.web.connections import HOW_TO_ADD_A_CONTACT, has_contact
from sources.web.limits import Rate
from sources.web.provider import MisconfiguredError, ProviderBusyError, SearchError
from sources.web.providers.engine import Engine
from sources.web.providers.queries import keywords
from sources.web.providers.replies import Json, as_text, dig, hit, items, without_markup


class Wikipedia(Engine):
    name = "wikipedia"
    kinds = ("web",)
    url_variable = "WIKIPEDIA_BASE_URL"
    default_url = "https://en.wikipedia.org"
    longest_query = 300

    @property
    def rate(self) -> Rate:
        return Rate(at_once=3, requests=200, per_seconds=60)

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        params = {
            "action": "query",
            "format": "json",
            "list": "search",
            "srsearch": " ".join(keywords(request.query)),
            "srlimit": min(request.max_results, 500),
        }
        reply = await self.call("/w/api.php", params=params)
        if "error" in reply:
            code = as_text(dig(reply, "error", "code"))
            failure = ProviderBusyError if "busy" in code or "ratelimit" in code else SearchError
            raise failure(f"the search failed ({dig(reply, 'error', 'info') or code})")
        return [
            hit(self._address(title), title, without_markup(result.get("snippet")))
            for result in items(dig(reply, "query", "search"))
            if (title := as_text(result.get("title")))
        ]

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        failure, is_anonymous = super().failure(response, reply), not has_contact(self.variables)
        if response.status_code == 403:
            remedy = HOW_TO_ADD_A_CONTACT if is_anonymous else "check RESEARCH_CONTACT"
            return MisconfiguredError(f"it refuses our User-Agent (HTTP 403); {remedy}")
        if response.status_code == 429 and is_anonymous and isinstance(failure, ProviderBusyError):
            reason = f"{failure}; for a higher limit, {HOW_TO_ADD_A_CONTACT}"
            return ProviderBusyError(reason, retry_after=failure.retry_after)
        return failure

    def _address(self, title: str) -> str:
        return f"{self.base_url}/wiki/{quote(title.replace(' ', '_'), safe='/:,()')}"
