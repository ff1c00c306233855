"""One guarded GET, with its redirects, within a deadline and a size cap."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from time import monotonic

import httpx

from environment.retry_after import retry_after
from environment.variables import Variables
from models.errors import UnreadableError
from models.settings import Settings
from sources.web.connections import NO_CONNECTION, error_text, read_body
from sources.web.failures import PageDownError, RefusedError, UnreachableError
from sources.web.guard import checked_addresses
from sources.web.limits import Limiter
from sources.web.shared import SharedWeb
from sources.web.urls import parse_url

MIB = 2**20
LARGEST_PAGE = 10 * MIB
LARGEST_FILE = 100 * MIB  # PDF and Office files
MOST_REDIRECTS = 10
LONGEST_RETRY_WAIT = 3.0
_LONGEST_REFUSAL = 16_384
_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"


@dataclass
class Download:
    """`route` is every address visited, the last being the one that answered."""

    route: list[str] = field(default_factory=list)
    status: int = 0
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    body: bytes = b""


class TooManyRedirectsError(UnreadableError):
    """The redirects go round in a circle, or nearly."""


class _Deadline:
    """Counts time on the network, and not time spent waiting for a turn at a host."""

    def __init__(self, seconds: float) -> None:
        self._whole = self._left = seconds

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        started = monotonic()
        try:
            async with asyncio.timeout(self._left):
                yield
        except TimeoutError:
            raise PageDownError(f"no complete answer in {self._whole:g} seconds") from None
        finally:
            self._left -= monotonic() - started


class Downloader:
    def __init__(self, settings: Settings, variables: Variables, shared: SharedWeb) -> None:
        self._settings = settings
        self._variables = variables
        self._shared = shared
        self._limiters: dict[str, Limiter] = {}

    def limiter(self, url: httpx.URL) -> Limiter:
        host = url.netloc.decode()
        return self._limiters.setdefault(host, self._shared.host_limiter(host))

    async def addresses(self, url: httpx.URL) -> list[str]:
        return await checked_addresses(url, self._settings.allow_hosts, self._shared.resolver)

    async def get(self, address: str, permit: Callable[[httpx.URL], Awaitable[None]]) -> Download:
        """`permit` is asked before each request, and raises to forbid it."""
        deadline = _Deadline(self._settings.fetch_timeout)
        cookies = httpx.Cookies()  # some sites set one, and redirect to see it come back
        url, route = parse_url(address), []
        for _ in range(MOST_REDIRECTS + 1):
            await permit(url)
            route.append(str(url))
            answer = await self._ask(url, cookies, deadline)
            wait = retry_after(answer.headers) if answer.status in (429, 503) else None
            if wait is not None and wait <= LONGEST_RETRY_WAIT:
                self.limiter(url).pause(wait)
                answer = await self._ask(url, cookies, deadline)
            if not (httpx.codes.is_redirect(answer.status) and "location" in answer.headers):
                answer.route = route
                return answer
            url = _redirect_target(url, answer.headers["location"])
        raise TooManyRedirectsError(f"more than {MOST_REDIRECTS} redirects")

    async def _ask(self, url: httpx.URL, cookies: httpx.Cookies, deadline: _Deadline) -> Download:
        request = httpx.Request("GET", url, headers={"Accept": _ACCEPT}, cookies=cookies)
        limiter = self.limiter(url)
        async with limiter.slots:
            # The crawl delay is for pages. The file that states it must not use up the first turn.
            await (limiter.end_of_pause() if url.path == "/robots.txt" else limiter.turn())
            try:
                async with deadline.running():
                    addresses = await self.addresses(url)
                    opened = self._shared.connections.open(request, self._variables, addresses)
                    async with opened as response:
                        cookies.extract_cookies(response)
                        body = await (_body if response.is_success else _refusal)(response)
            except NO_CONNECTION as error:
                raise UnreachableError(
                    f"cannot connect to {url.host}: {error_text(error)}"
                ) from None
            except (httpx.HTTPError, OSError) as error:
                raise PageDownError(f"the transfer failed: {error_text(error)}") from None
        return Download(status=response.status_code, headers=response.headers, body=body)


def _redirect_target(url: httpx.URL, location: str) -> httpx.URL:
    try:
        return parse_url(str(url.join(location)))
    except (httpx.InvalidURL, ValueError):
        raise RefusedError("it redirects to an invalid address") from None


async def _refusal(response: httpx.Response) -> bytes:
    """The start of a 403, which may say what the site wants. No other failure's body is read."""
    if response.status_code != httpx.codes.FORBIDDEN:
        return b""
    return await read_body(response, lambda _: _LONGEST_REFUSAL)


async def _body(response: httpx.Response) -> bytes:
    media_type = response.headers.get("content-type", "").lower()
    if media_type.startswith(("image/", "audio/", "video/")):
        raise UnreadableError(f"not a document but {media_type[:40]}")
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > LARGEST_FILE:
        raise UnreadableError(f"larger than {LARGEST_FILE // MIB} MiB")
    body = await read_body(response, _cap)
    if len(body) > _cap(body):
        raise UnreadableError(f"larger than {_cap(body) // MIB} MiB")
    return body


def _cap(body: bytes | bytearray) -> int:
    return LARGEST_FILE if body.startswith((b"%PDF-", b"PK\x03\x04")) else LARGEST_PAGE
