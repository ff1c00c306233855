"""What the runs of a batch or a server share."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import TypeVar
from weakref import WeakValueDictionary

from pydantic import BaseModel

from sources.web.connections import Connections
from sources.web.guard import Resolver, resolve
from sources.web.limits import Limiter, Rate
from sources.web.processes import PageProcesses

CACHE_CHARACTERS = 32_000_000
CACHE_SECONDS = 3600.0
HOST_RATE = Rate(at_once=6)
Cached = TypeVar("Cached", bound=BaseModel)


class PageCache:
    """Recent pages as JSON, so that no two runs hold the same object. The oldest go first."""

    def __init__(self, characters: int) -> None:
        self._room = characters
        self._entries: dict[str, tuple[float, str]] = {}
        self._under_way: dict[str, asyncio.Event] = {}

    async def once(
        self, key: str, shape: type[Cached], work: Callable[[], Awaitable[Cached]]
    ) -> Cached:
        """Waits for another run's attempt. If that fails, each waiter tries by its own rules."""
        if key in self._under_way:
            await self._under_way[key].wait()
        self._trim()
        if key in self._entries:
            return shape.model_validate_json(self._entries[key][1])
        done = self._under_way.setdefault(key, asyncio.Event())
        try:
            entry = await work()
            if self._room and key not in self._entries:
                text = entry.model_dump_json()
                self._entries[key] = monotonic() + CACHE_SECONDS, text
                self._room -= len(text)
                self._trim()
            return entry
        finally:
            done.set()
            if self._under_way.get(key) is done:
                del self._under_way[key]

    def _trim(self) -> None:
        while self._entries:
            key, (expires, text) = next(iter(self._entries.items()))
            if self._room > 0 and expires > monotonic():
                return
            del self._entries[key]
            self._room += len(text)


class SharedWeb:
    """Rate limits, connections, processes and recent pages, for the runs of one event loop."""

    def __init__(
        self, *, cache_characters: int = CACHE_CHARACTERS, resolver: Resolver = resolve
    ) -> None:
        self.connections = Connections()
        self.cache = PageCache(cache_characters)
        self.processes = PageProcesses()
        self.resolver = resolver
        self._providers: dict[str, Limiter] = {}
        self._hosts: WeakValueDictionary[str, Limiter] = WeakValueDictionary()

    def provider_limiter(self, name: str, rate: Rate) -> Limiter:
        return self._providers.setdefault(name, Limiter(rate))

    def host_limiter(self, host: str) -> Limiter:
        """It lives as long as some run holds it, so a server does not collect hosts for ever."""
        return self._hosts.setdefault(host, Limiter(HOST_RATE))

    async def aclose(self) -> None:
        await self.connections.aclose()
        await self.processes.aclose()
