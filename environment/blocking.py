"""Async work for callers that block."""

import asyncio
import contextvars
from collections.abc import AsyncIterator, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but also where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            context = contextvars.copy_context()
            return thread.submit(lambda: context.run(asyncio.run, work)).result()
    return asyncio.run(work)


def iterate_blocking(stream: AsyncIterator[T]) -> Iterator[T]:
    """The stream runs in a thread, so a slow reader stalls nothing. Closing early cancels it."""
    items: SimpleQueue[tuple[T] | None] = SimpleQueue()

    async def pump() -> None:
        async for item in stream:
            items.put((item,))

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    loop = asyncio.new_event_loop()
    task = loop.create_task(pump())
    task.add_done_callback(lambda _: items.put(None))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(run)
        try:
            while wrapped := items.get():
                yield wrapped[0]
        finally:
            with suppress(RuntimeError):  # the loop has closed already
                loop.call_soon_threadsafe(task.cancel)
    task.result()
