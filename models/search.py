"""What is asked of a search provider, and what it answers."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from models.paper import Paper

SourceKind = Literal["any", "web", "news", "papers", "files"]


class SearchRequest(BaseModel):
    """One search. A provider applies what it can; domains and dates are enforced afterwards."""

    query: str
    kind: SourceKind = "any"
    max_results: int = 5
    include_domains: list[str] = []
    exclude_domains: list[str] = []
    since: date | None = None
    category: str | None = None
    search_type: str = "auto"


class SearchHit(BaseModel):
    """One result. With `text`, the page is not fetched again."""

    url: str
    title: str = ""
    snippet: str = ""
    text: str | None = None
    author: str | None = None
    published: date | None = None
    paper: Paper | None = None  # then `text` may be only its abstract
