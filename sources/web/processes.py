"""Parses and ranks pages in other processes, once there is enough of that work to pay for them."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import TypeVar

from documents.workers import NoWorkerError, WorkerPool, usable_cores

T = TypeVar("T")

WORTH_A_PROCESS = 400_000  # bytes in all; less is done sooner than a process starts
_LONG_WORK = 1_000_000  # bytes of one input, which must not keep the usual pages waiting
_MOST_PROCESSES = 4


class PageProcesses:
    """Until they are worth starting, or if none can be started, a thread does the work."""

    def __init__(self) -> None:
        size = min(usable_cores(), _MOST_PROCESSES)
        self._usual, self._long = WorkerPool(size), WorkerPool(size)
        self._bytes = 0

    async def run(self, work: "partial[T]", size: int, **in_a_thread: object) -> T:
        """`size` is that of the input. `in_a_thread` are arguments that cannot be pickled."""
        self._bytes += size
        if self._bytes > WORTH_A_PROCESS:
            with suppress(NoWorkerError):
                return await (self._long if size > _LONG_WORK else self._usual).call(work)
        return await asyncio.to_thread(work, **in_a_thread)

    async def aclose(self) -> None:
        for pool in (self._usual, self._long):
            await asyncio.to_thread(pool.close)
