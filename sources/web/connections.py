"""HTTP for pages and providers: kept connections, proxies and bodies of bounded size."""

import asyncio
import os
import re
import ssl
import zlib
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from functools import lru_cache
from urllib import request as urllib_request

import httpx

from environment.variables import Variables
from models.errors import SettingsError

KEPT_HOSTS = 64
CONNECT_SECONDS = 5.0
AGENT_NAME = "research-graph"
HOW_TO_ADD_A_CONTACT = "set RESEARCH_CONTACT to your e-mail address or site"
NO_CONNECTION = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_Route = tuple[str, str | None]  # a host name and the proxy to it


class Connections:
    """Bare transports, so no cookie passes between runs and no address with a key is logged.

    Each host name has a pool of its own. In a common one, a connection pinned to an address
    would be reused for another name there, whose certificate nobody had checked.
    """

    def __init__(self) -> None:
        self._pools: dict[_Route, httpx.AsyncHTTPTransport] = {}
        self._busy: Counter[_Route] = Counter()
        self._tls: asyncio.Task[ssl.SSLContext] | None = None

    @asynccontextmanager
    async def open(
        self, request: httpx.Request, variables: Variables, addresses: Sequence[str] = ()
    ) -> AsyncIterator[httpx.Response]:
        """The response, with its body unread. `addresses` are used in place of the host's name."""
        proxy = proxy_for(request.url, variables)
        request.headers.update({"User-Agent": user_agent(variables), "Accept-Encoding": "gzip"})
        request.extensions["timeout"] = {"connect": CONNECT_SECONDS}
        async with self._pool((request.url.host, proxy)) as pool:
            response = await _send(pool, request, () if proxy else addresses)
            response.request = request
            async with aclosing(response):
                yield response

    async def aclose(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    @asynccontextmanager
    async def _pool(self, route: _Route) -> AsyncIterator[httpx.AsyncHTTPTransport]:
        self._tls = self._tls or asyncio.create_task(asyncio.to_thread(_tls_context))
        tls = await asyncio.shield(self._tls)
        pool = self._pools.pop(route, None) or _new_pool(tls, route[1])
        self._pools[route] = pool  # last, as the most recently used
        self._busy[route] += 1
        try:
            idle = [other for other in self._pools if other not in self._busy]
            if len(idle) > KEPT_HOSTS:
                await self._pools.pop(idle[0]).aclose()
            yield pool
        finally:
            self._busy -= Counter([route])


def _tls_context() -> ssl.SSLContext:
    return _trusting(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@lru_cache(maxsize=1)
def _trusting(*_places: str | None) -> ssl.SSLContext:
    """Loading certificates is slow, so it is done again only when httpx would look elsewhere."""
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        raise SettingsError(f"Cannot load the certificates in SSL_CERT_FILE: {error}") from None


def _new_pool(tls: ssl.SSLContext, proxy: str | None) -> httpx.AsyncHTTPTransport:
    try:
        return httpx.AsyncHTTPTransport(verify=tls, proxy=proxy)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise httpx.ProxyError(f"the proxy variable cannot be used: {error}") from None


async def _send(
    pool: httpx.AsyncHTTPTransport, request: httpx.Request, addresses: Sequence[str]
) -> httpx.Response:
    if not addresses:
        return await pool.handle_async_request(request)
    pinned = httpx.Request(
        request.method,
        request.url.copy_with(host=addresses[0]),
        headers=request.headers,
        extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
    )
    try:
        return await pool.handle_async_request(pinned)
    except NO_CONNECTION:
        if not addresses[1:]:
            raise
        return await _send(pool, request, addresses[1:])


def user_agent(variables: Variables) -> str:
    contact = " ".join(variables.get("RESEARCH_CONTACT", "").split())
    return (
        f"{AGENT_NAME}/0.1 ({contact.encode('ascii', 'ignore').decode() or 'research assistant'})"
    )


def has_contact(variables: Variables) -> bool:
    """Whether our User-Agent holds an e-mail address or a site, as Wikimedia and sec.gov ask."""
    return bool(re.search(r"\w\.[a-z]{2}", variables.get("RESEARCH_CONTACT", ""), re.IGNORECASE))


def proxy_for(url: httpx.URL, variables: Variables) -> str | None:
    def variable(prefix: str) -> str:
        return variables.get(f"{prefix}_proxy") or variables.get(f"{prefix.upper()}_PROXY", "")

    proxy = variable(url.scheme) or variable("all")
    bypasses = urllib_request.proxy_bypass_environment  # type: ignore[attr-defined]
    if not proxy or bypasses(url.netloc.decode(), {"no": variable("no")}):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def read_body(response: httpx.Response, cap: Callable[[bytearray], int]) -> bytes:
    """The unpacked body, cut one byte past the cap, which may depend on how the body starts.

    httpx would unpack each chunk whole, and a small chunk can hold a very large body.
    """
    packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    async for chunk in response.aiter_raw():
        while chunk and len(body) <= cap(body):
            room = cap(body) + 1 - len(body)
            try:
                body += unpacker.decompress(chunk, room) if packed else chunk[:room]
            except zlib.error:
                raise httpx.DecodingError("the compressed body is damaged") from None
            chunk = unpacker.unconsumed_tail if packed else chunk[room:]
        if len(body) > cap(body) or unpacker.unused_data:
            break
    return bytes(body)


def error_text(error: Exception) -> str:
    return str(error) or type(error).__name__
