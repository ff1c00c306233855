"""A lenient reading of what a search service replies."""

import html
import json
import re
from collections.abc import Iterable, Mapping
from datetime import date
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from models.paper import Paper
from models.search import SearchHit
from sources.web.provider import SearchError

Json = dict[str, Any]


def parse_json(data: bytes) -> Json:
    try:
        reply = json.loads(data)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise SearchError("the reply is not the JSON that was expected")
    return reply


def error_reply(data: bytes) -> Json:
    """A gateway's error page is HTML, and says no more than its status."""
    try:
        return parse_json(data)
    except SearchError:
        return {}


def summarise(response: httpx.Response, reply: Json) -> str:
    """The status with the words of an error reply, wherever the service keeps them."""
    detail = " ".join(_words(reply))
    return f"HTTP {response.status_code}: {detail}".rstrip(": ")


def _words(value: object) -> list[str]:
    if isinstance(value, dict):
        return [
            word
            for name in ("detail", "error", "code", "tag", "message", "msg", "info")
            for word in _words(value.get(name))
        ]
    if isinstance(value, list):
        return [word for item in value for word in _words(item)]
    return [value] if isinstance(value, str) else []


def present(fields: Mapping[str, Any]) -> Json:
    return {name: value for name, value in fields.items() if value not in (None, [], "")}


def dig(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def items(value: object) -> list[Json]:
    """The objects of a list that the reply must hold."""
    if not isinstance(value, list):
        raise SearchError("the reply has no list of results")
    return [item for item in value if isinstance(item, dict)]


def hit(
    url: object, title: object, snippet: object, paper: Paper | None = None, **more: object
) -> SearchHit:
    """A result from fields of any type. One without an address is dropped later."""
    return SearchHit(
        url=as_text(url),
        title=as_text(title),
        snippet=as_text(snippet),
        text=as_text(more.get("text")) or None,
        author=(paper.byline if paper else as_text(more.get("author"))) or None,
        published=_as_date(as_text(more.get("published"))),
        paper=paper,
    )


def as_text(value: object) -> str:
    """JSON can spell half of a surrogate pair, which could not be stored."""
    return value.encode(errors="ignore").decode().strip() if isinstance(value, str) else ""


def without_markup(value: object) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", as_text(value)))


def texts(values: Iterable[object]) -> list[str]:
    return list(filter(None, map(as_text, values)))


def _as_date(text: str) -> date | None:
    try:
        is_iso = text[:4].isdecimal()
        return date.fromisoformat(text[:10]) if is_iso else parsedate_to_datetime(text).date()
    except (ValueError, OverflowError):
        return None
