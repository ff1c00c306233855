"""Says in a query's words what an engine has no parameter for."""

import re
from datetime import date

from models.search import SearchRequest
from text.language import latin_language
from text.terms import terms
from text.words import without_lone_letters

_PERIODS = {"day": 1, "week": 7, "month": 28, "year": 365}
_MOST_SITES = 5


def shorten(query: str, characters: int, words: int | None = None) -> str:
    """One line within the limits, cut between words where there are any."""
    line = " ".join(query.split()[:words])
    return (
        line if len(line) <= characters else line[: characters + 1].rsplit(" ", 1)[0][:characters]
    )


def with_sites(request: SearchRequest, characters: int, words: int = 400) -> str:
    """The query with `site:` terms. Not every engine obeys them, so results are filtered too."""
    sites = " OR ".join(f"site:{domain}" for domain in request.include_domains)
    if len(request.include_domains) > _MOST_SITES or len(sites) > characters / 2:
        sites = ""
    query = shorten(request.query, characters - len(sites) - 1, words - len(sites.split()))
    return f"{query} {sites}".strip()


def keywords(query: str) -> list[str]:
    """For an engine that wants every word to match, and reads punctuation as syntax."""
    language = latin_language(query) or "en"
    words = re.findall(r"\w+(?:[.-]\w+)*", without_lone_letters(query, language))
    return [word for word in words if terms(word, language)] or words


def period(since: date | None) -> str | None:
    """The shortest of an engine's usual periods that reaches back to `since`."""
    if since is None:
        return None
    age = (date.today() - since).days
    return next((name for name, days in _PERIODS.items() if age < days), None)


def how_many(request: SearchRequest, most: int) -> int:
    """More than was asked for, when some results will be filtered out afterwards."""
    filtered = request.include_domains or request.exclude_domains or request.since
    return min(request.max_results * (3 if filtered else 1), most)
