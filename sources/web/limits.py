"""How often, and how many at once, a provider or host may be asked."""

import asyncio
from collections import deque
from dataclasses import dataclass
from math import inf
from time import monotonic

from models.errors import SettingsError


@dataclass(frozen=True)
class Rate:
    """At most `at_once` requests under way, and `requests` begun in any `per_seconds`."""

    at_once: int = 8
    requests: int = 1
    per_seconds: float = 0

    def __post_init__(self) -> None:
        are_counts = all(isinstance(n, int) and n > 0 for n in (self.at_once, self.requests))
        if not (are_counts and 0 <= self.per_seconds < inf):
            raise SettingsError(
                "A Rate takes whole numbers from 1 as `at_once` and `requests`, "
                "and `per_seconds` from 0."
            )


class Limiter:
    """Hold one of the `slots`, then wait for your `turn`."""

    def __init__(self, rate: Rate) -> None:
        self.slots = asyncio.Semaphore(rate.at_once)
        self.per_seconds = rate.per_seconds
        self._starts = deque([float("-inf")] * rate.requests, maxlen=rate.requests)
        self._paused_until = float("-inf")

    async def turn(self) -> None:
        # Each sleeper looks again on waking: another may have gone first, or been told to pause.
        while (wait := self._next_start() - monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(wait)
        self._starts.append(monotonic())

    async def end_of_pause(self) -> None:
        """For a request that takes no turn."""
        await asyncio.sleep(max(self._paused_until - monotonic(), 0))

    def pause(self, seconds: float) -> None:
        """Hold back everyone who shares this limiter."""
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    def _next_start(self) -> float:
        return max(self._paused_until, self._starts[0] + self.per_seconds)
