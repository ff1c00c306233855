"""OpenAlex. A result holds the work's abstract, and the addresses of its open copies."""

from urllib.parse import quote

import httpx

from models.paper import MOST_AUTHORS, Paper, VenueKind
from models.search import SearchHit, SearchRequest
from sources.web.limits import Rate
from sources.web.provider import NothingFoundError, ProviderBusyError, SearchError
from sources.web.providers.engine import Engine
from sources.web.providers.queries import keywords
from sources.web.providers.replies import Json, as_text, dig, hit, items, texts, without_markup
from text.identifiers import doi_in

_FIELDS = (
    "id,doi,title,publication_date,publication_year,authorships,primary_location,biblio,"
    "best_oa_location,open_access,locations,is_retracted,abstract_inverted_index"
)
_VENUE_KINDS: dict[str, VenueKind] = {"journal": "journal", "conference": "conference"}
_MOST_COPIES = 3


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

    async def look_up(self, doi: str) -> SearchHit:
        params = {"select": _FIELDS, "api_key": self.key}
        # The slashes stay as the service's examples have them, but none may climb out of the path.
        path = quote(doi).replace("/.", "/%2E")
        return _hit(await self.call(f"/works/doi:{path}", params=params))

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        if response.status_code in (301, 404) and "/works/doi:" in response.request.url.path:
            return NothingFoundError("no work has that DOI")
        if response.status_code == 429 and response.headers.get("x-ratelimit-remaining") == "0":
            return self.out_of_credit("the day's budget is spent until midnight UTC")
        if response.status_code == 403:
            return ProviderBusyError("rate limited (HTTP 403)")
        return super().failure(response, reply)


def _hit(work: Json) -> SearchHit:
    abstract = _abstract(work.get("abstract_inverted_index"))
    return hit(
        work.get("doi") or dig(work, "primary_location", "landing_page_url") or work.get("id"),
        without_markup(work.get("title") or work.get("display_name")),
        abstract[:300],
        _paper(work),
        text=abstract,
        published=work.get("publication_date"),
    )


def _paper(work: Json) -> Paper:
    venue, year = dig(work, "primary_location", "source"), work.get("publication_year")
    names = texts(dig(each, "author", "display_name") for each in _listed(work, "authorships"))
    pages = texts(dig(work, "biblio", name) for name in ("first_page", "last_page"))
    open_places = [each for each in _listed(work, "locations") if dig(each, "is_oa")]
    copies = [
        dig(work, "best_oa_location", "pdf_url"),
        dig(work, "open_access", "oa_url"),
        *(dig(each, "pdf_url") or dig(each, "landing_page_url") for each in open_places),
    ]
    return Paper(
        authors=names[:MOST_AUTHORS],
        year=year if isinstance(year, int) else None,
        venue=without_markup(dig(venue, "display_name")),
        venue_kind=_VENUE_KINDS.get(as_text(dig(venue, "type")), ""),
        volume=as_text(dig(work, "biblio", "volume")),
        issue=as_text(dig(work, "biblio", "issue")),
        pages="-".join(dict.fromkeys(pages)),
        doi=doi_in(as_text(work.get("doi"))),
        retracted=work.get("is_retracted") is True,
        copies=[*dict.fromkeys(texts(copies))][:_MOST_COPIES],
    )


def _listed(work: Json, name: str) -> list[object]:
    return values if isinstance(values := work.get(name), list) else []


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
