"""OpenAlex. A work is read by its abstract, and cited by its DOI."""

import httpx

from models.search import SearchHit, SearchRequest
from sources.web.limits import Rate
from sources.web.provider import ProviderBusyError, SearchError
from sources.web.providers.engine import Engine
from sources.web.providers.queries import keywords
from sources.web.providers.replies import Json, authors, dig, hit, items, without_markup

_FIELDS = "id,doi,title,publication_date,authorships,primary_location,abstract_inverted_index"


class OpenAlex(Engine):
    name = "openalex"
    kinds = ("papers",)
    url_variable = "OPENALEX_BASE_URL"
    default_url = "https://api.openalex.org"
    key_variables = ("OPENALEX_API_KEY",)

    @property
    def rate(self) -> Rate:
        return Rate(at_once=8, requests=50, per_seconds=1)

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        params = {
            "search": " ".join(keywords(request.query)),
            "filter": request.since and f"from_publication_date:{request.since}",
            "per_page": min(request.max_results, 100),
            "select": _FIELDS,
            "api_key": self.key,
        }
        reply = await self.call("/works", params=params)
        return [_hit(work) for work in items(reply.get("results"))]

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        if response.status_code == 429 and response.headers.get("x-ratelimit-remaining") == "0":
            return self.out_of_credit("the day's budget is spent until midnight UTC")
        if response.status_code == 403:
            return ProviderBusyError("rate limited (HTTP 403)")
        return super().failure(response, reply)


def _hit(work: Json) -> SearchHit:
    abstract = _abstract(work.get("abstract_inverted_index"))
    people = work.get("authorships")
    people = people if isinstance(people, list) else []
    return hit(
        work.get("doi") or dig(work, "primary_location", "landing_page_url") or work.get("id"),
        without_markup(work.get("title") or work.get("display_name")),
        abstract[:300],
        text=abstract,
        author=authors(dig(person, "author", "display_name") for person in people),
        published=work.get("publication_date"),
    )


def _abstract(places_by_word: object) -> str:
    if not isinstance(places_by_word, dict):
        return ""
    placed = [
        (place, word)
        for word, places in places_by_word.items()
        if isinstance(places, list)
        for place in places
        if isinstance(place, int)
    ]
    return " ".join(word for _, word in sorted(placed))
