"""arXiv. A result holds the paper's abstract, and the address of its PDF."""

import re
from xml.etree import ElementTree

import httpx

from models.paper import MOST_AUTHORS, Paper
from models.search import SearchHit, SearchRequest
from sources.web.limits import Rate
from sources.web.provider import NothingFoundError, ProviderBusyError, SearchError
from sources.web.providers.engine import Engine
from sources.web.providers.queries import keywords
from sources.web.providers.replies import Json, hit, texts
from text.identifiers import ARXIV_DOI, arxiv_id_at, doi_in

_ATOM = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
# The feed has no field for a withdrawal; it is announced in the comment or the abstract.
_WITHDRAWN = re.compile(
    r"^withdrawn\b|\b(paper|article|manuscript|submission|preprint) (has been|is|was) withdrawn",
    re.IGNORECASE,
)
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

    async def look_up(self, arxiv_id: str) -> SearchHit:
        entries = _entries(await self.send("/api/query", params={"id_list": arxiv_id}))
        if found := next((each for each in map(_hit, entries) if arxiv_id_at(each.url)), None):
            return found
        raise NothingFoundError(f"no paper has the id {arxiv_id}")

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        if response.status_code == 406:
            return ProviderBusyError("rate limited (HTTP 406)")
        return super().failure(response, reply)


def arxiv_paper(arxiv_id: str) -> Paper:
    """What the id alone tells."""
    doi = ARXIV_DOI + re.sub(r"v\d+$", "", arxiv_id).lower()
    return Paper(venue="arXiv", doi=doi, copies=[f"https://arxiv.org/pdf/{arxiv_id}"])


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

    def secure(url: str) -> str:
        return url.replace("http://arxiv.org/", "https://arxiv.org/")

    url, year, journal = secure(field("id")), field("published")[:4], field("arxiv:journal_ref")
    files = entry.findall("link[@title='pdf']", _ATOM)
    paper = Paper(
        authors=texts(name.text for name in entry.findall("author/name", _ATOM))[:MOST_AUTHORS],
        year=int(year) if year.isdecimal() else None,
        venue=journal,
        doi=doi_in(field("arxiv:doi")),
        retracted=bool(
            _WITHDRAWN.search(field("arxiv:comment")) or _WITHDRAWN.search(field("summary")[:60])
        ),
        copies=texts(secure(each.get("href", "")) for each in files),
    )
    if arxiv_id := arxiv_id_at(url):
        paper = paper.completed_by(arxiv_paper(arxiv_id))
    summary, published = field("summary"), field("published")
    return hit(url, field("title"), summary[:300], paper, text=summary, published=published)
