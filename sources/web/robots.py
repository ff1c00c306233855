"""robots.txt, by RFC 9309: a missing file allows everything, a failing server nothing."""

import asyncio
from typing import TYPE_CHECKING

import httpx
from pydantic import BaseModel

from models.errors import UnreadableError
from sources.web.connections import AGENT_NAME
from sources.web.download import Downloader, TooManyRedirectsError
from sources.web.failures import PageDownError, RefusedError, UnreachableError
from sources.web.shared import PageCache
from sources.web.urls import Scope
from store.journal import Journal

if TYPE_CHECKING:
    from protego import Protego

LONGEST_FILE = 512_000
LONGEST_CRAWL_DELAY = 5.0
_UNREAD = "the site's robots.txt could not be read"


class _RobotsFile(BaseModel):
    text: str = ""
    failure: str = ""


class Robots:
    def __init__(
        self, downloader: Downloader, journal: Journal, cache: PageCache, scope: Scope
    ) -> None:
        self._downloader = downloader
        self._journal = journal
        self._cache = cache
        # A run limited to one folder of a site must still read that site's rules.
        self._scope = Scope(exclude=scope.exclude)
        self._rules: dict[str, Protego] = {}
        self._down: dict[str, PageDownError] = {}

    async def check(self, url: httpx.URL) -> None:
        address = str(url.copy_with(raw_path=b"/robots.txt"))
        if address not in self._rules:
            file = await self._journal.once(
                "page", f"robots {address}", _RobotsFile, lambda: self._file(address)
            )
            if file.failure:
                raise UnreadableError(file.failure)
            self._rules[address] = await asyncio.to_thread(_parse, file.text)
        rules = self._rules[address]
        if not rules.can_fetch(str(url), AGENT_NAME):
            raise RefusedError("the site's robots.txt does not allow reading it")
        delay = rules.crawl_delay(AGENT_NAME) or 0
        self._downloader.limiter(url).per_seconds = min(delay, LONGEST_CRAWL_DELAY)

    async def _file(self, address: str) -> _RobotsFile:
        if address in self._down:
            raise self._down[address].with_traceback(None)
        try:
            return await self._cache.once(
                f"robots {address}", _RobotsFile, lambda: self._download(address)
            )
        except UnreachableError as error:
            self._down[address] = error
            raise
        except PageDownError as error:
            self._down[address] = PageDownError(f"{_UNREAD}: {error}")
            raise self._down[address] from None
        except (RefusedError, TooManyRedirectsError):
            await self._downloader.addresses(httpx.URL(address))  # raises if the site is refused
            return _RobotsFile()  # only the file's redirects lead nowhere
        except UnreadableError as error:
            return _RobotsFile(failure=f"{_UNREAD}: {error}")

    async def _download(self, address: str) -> _RobotsFile:
        async def permit(url: httpx.URL) -> None:
            self._scope.check(str(url))

        download = await self._downloader.get(address, permit)
        if httpx.codes.is_server_error(download.status):
            raise PageDownError(f"HTTP {download.status}")
        return _RobotsFile(text=download.body[:LONGEST_FILE].decode("utf-8-sig", "replace"))


def _parse(text: str) -> "Protego":
    from protego import Protego

    return Protego.parse(text)
