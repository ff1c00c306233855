"""Web addresses: one spelling for each page, and the domains a run is limited to."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import NamedTuple, Self

import httpx

from environment.secrets import hide_tokens
from models.errors import SettingsError
from models.search import SearchRequest
from models.settings import Settings
from sources.web.failures import RefusedError

LONGEST_URL = 8000
_TRACKING = re.compile(
    rb"(utm_\w+|(fb|g|d|ms|y|tw|tt)cl[k]?id|[gw]braid|gad_source|mc_[ce]id|igshid|_ga|_gl|_hs(enc|mi)"
    rb"|mkt_tok|ref_src|srsltid|s_cid|vero_id|oly_(anon|enc)_id|(pk|mtm)_(campaign|source|medium))"
    rb"(=|$)",
    re.IGNORECASE,
)


@lru_cache(maxsize=512)  # a page's address is parsed at each step of its reading
def parse_url(text: str) -> httpx.URL:
    """An http(s) address without its user name, password and fragment."""
    if len(text) > LONGEST_URL:
        raise RefusedError(f"the address is longer than {LONGEST_URL:,} characters")
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text.strip())
        if url.scheme not in ("http", "https"):
            raise RefusedError("only http and https addresses are read")
        if url.host and "%" not in url.host and 0 <= (url.port or 0) < 2**16:
            return url.copy_with(userinfo=b"", fragment=None, raw_path=url.raw_path)
    raise RefusedError("not a valid address")


def check_urls(texts: Iterable[str]) -> None:
    """Refuse a mistyped --url before anything is spent."""
    for text in texts:
        try:
            parse_url(text)
        except RefusedError as error:
            raise SettingsError(
                f"--url {hide_tokens(text)[:200]}: {error}. Write it as https://example.org/page, "
                "or give a file with --docs."
            ) from None


def clean_url(text: str) -> str:
    """The address to fetch and to cite: the same page, without tracking parameters."""
    url = parse_url(text)
    kept = [part for part in url.query.split(b"&") if part and not _TRACKING.match(part)]
    return str(url.copy_with(query=b"&".join(kept) or None))


def page_key(text: str) -> str:
    """What all spellings of one page's address have in common. It is not itself an address."""
    url = httpx.URL(clean_url(text))
    path, _, query = url.raw_path.decode().partition("?")
    host = url.netloc.decode().removeprefix("www.")
    return f"{host}{path.rstrip('/')}?{'&'.join(sorted(query.split('&')))}"


def host_of(url: httpx.URL) -> str:
    return url.raw_host.decode().lower().rstrip(".")


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


class Domain(NamedTuple):
    """A host with its subdomains, or only one port or folder of it."""

    host: str
    port: int | None
    path: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """From "example.org", "*.example.org", ".gov" or a pasted address."""
        url = parse_url("http://" + text.strip().split("://")[-1].lstrip("*."))
        return cls(host_of(url).removeprefix("www."), url.port, url.path.rstrip("/"))

    def covers(self, other: Self) -> bool:
        return (
            f".{other.host}".endswith(f".{self.host}")
            and self.port in (None, other.port)
            and f"{other.path}/".startswith(f"{self.path}/")
        )

    def __str__(self) -> str:
        return f"{self.host}{f':{self.port}' if self.port else ''}{self.path}"


@dataclass(frozen=True)
class Scope:
    """The domains and dates that sources must keep to. A page with no date passes."""

    include: tuple[Domain, ...] = ()
    exclude: tuple[Domain, ...] = ()
    since: date | None = None

    @classmethod
    def of(cls, limits: Settings | SearchRequest) -> Self:
        return cls(_domains(limits.include_domains), _domains(limits.exclude_domains), limits.since)

    def narrowed(self, other: Self) -> Self | None:
        """What both allow, or None if they have no domain in common."""
        include = self.include or other.include
        if self.include and other.include:
            include = _within(other.include, self.include) + _within(self.include, other.include)
            if not include:
                return None
        since = max(filter(None, (self.since, other.since)), default=None)
        exclude = self.exclude + other.exclude
        return type(self)(tuple(dict.fromkeys(include)), tuple(dict.fromkeys(exclude)), since)

    def allows(self, address: str, published: date | None = None) -> bool:
        try:
            self.check(address, published)
        except RefusedError:
            return False
        return True

    def check(self, address: str, published: date | None = None) -> None:
        url = parse_url(address)
        place = [Domain(host_of(url), port_of(url), url.path)]
        if _within(place, self.exclude):
            raise RefusedError(f"{url.host} is left out by --exclude-domain")
        if self.include and not _within(place, self.include):
            raise RefusedError(f"{url.host} is outside --include-domain")
        if self.since and published and published < self.since:
            raise RefusedError(f"published on {published}, before --since {self.since}")


def _within(domains: Iterable[Domain], wider: tuple[Domain, ...]) -> tuple[Domain, ...]:
    return tuple(domain for domain in domains if any(other.covers(domain) for other in wider))


def _domains(texts: list[str]) -> tuple[Domain, ...]:
    try:
        return tuple(Domain.parse(text) for text in texts)
    except RefusedError:
        raise SettingsError(
            f"Each of {', '.join(map(repr, texts))} must be a domain, such as example.org."
        ) from None
