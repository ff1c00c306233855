"""arXiv. A paper is read by its abstract, and cited by the page that shows it."""

from xml.etree import ElementTree

import httpx

from models.search import SearchHit, SearchRequest
from sources.web.limits import Rate
from sources.web.provider import ProviderBusyError, SearchError
from sources.web.providers.engine import Engine
from sources.web.providers.queries import keywords
from sources.web.providers.replies import Json, authors, hit

_ATOM = {"": "http://www.w3.org/2005/Atom"}
_MOST_REQUIRED_WORDS = 4  # more would rarely all stand in one abstract


class Arxiv(Engine):
    name = "arxiv"
    kinds = ("papers",)
    url_variable = "ARXIV_BASE_URL"
    default_url = "https://export.arxiv.org"

    @property
    def rate(self) -> Rate:
        return Rate(at_once=1, per_seconds=3)

    def headers(self) -> dict[str, str]:
        return {"Accept": "application/atom+xml"}

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        words = keywords(request.query)
        joint = " AND " if len(words) <= _MOST_REQUIRED_WORDS else " OR "
        query = joint.join(f"all:{word}" for word in words)
        if request.since:
            query = f"({query}) AND submittedDate:[{request.since:%Y%m%d}0000 TO 299912312359]"
        params = {"search_query": query, "max_results": request.max_results, "sortBy": "relevance"}
        hits = [_hit(entry) for entry in _entries(await self.send("/api/query", params=params))]
        if len(hits) == 1 and hits[0].title == "Error":
            raise SearchError(f"the request was refused ({hits[0].snippet})")
        return hits

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        if response.status_code == 406:
            return ProviderBusyError("rate limited (HTTP 406)")
        return super().failure(response, reply)


def _entries(data: bytes) -> list[ElementTree.Element]:
    try:
        feed = ElementTree.fromstring(data)
    except ElementTree.ParseError:
        feed = None
    if feed is None or not feed.tag.endswith("}feed"):
        raise SearchError("the reply is not the Atom feed that was expected")
    return feed.findall("entry", _ATOM)


def _hit(entry: ElementTree.Element) -> SearchHit:
    def field(name: str) -> str:
        return " ".join(entry.findtext(name, "", _ATOM).split())

    return hit(
        field("id").replace("http://arxiv.org/", "https://arxiv.org/"),
        field("title"),
        field("summary")[:300],
        text=field("summary"),
        author=authors(name.text for name in entry.findall("author/name", _ATOM)),
        published=field("published"),
    )
