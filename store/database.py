"""Transactions, run in threads of their own so that the event loop never waits for the disk."""

import asyncio
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from store.backend import Backend
from store.errors import StoreError
from store.migrations import advance, is_current

T = TypeVar("T")
_RETRY_SECONDS = 0.25


class Database:
    """Work for one run is done in the order it was handed in, even if its caller is cancelled.

    A transaction may be tried again after a lost connection, so each must be idempotent.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._threads = [ThreadPoolExecutor(1, "store") for _ in range(backend.threads)]
        self._errors: tuple[type[Exception], ...] = (DBAPIError, *backend.errors)
        self._set_up: set[Callable[[], None]] = set()

    async def open(self) -> None:
        while not await self.read(is_current):
            await self.call(self._migrate_a_step)

    async def close(self) -> None:
        def finish_and_close() -> None:
            for thread in self._threads[1:]:
                thread.shutdown()
            self.backend.close()

        closed = self.call(finish_and_close)
        self._threads[0].shutdown(wait=False)
        await closed

    async def set_up(self, create: Callable[[], None]) -> None:
        """Calls `create` once, while no other process creates tables."""

        def create_once() -> None:
            if create not in self._set_up:
                with self.backend.setting_up():
                    create()
                self._set_up.add(create)

        await self.call(create_once)

    def read(self, work: Callable[[Connection], T], run_id: str = "") -> asyncio.Future[T]:
        def transaction() -> T:
            with self.backend.engine.connect() as connection:
                return work(connection)

        return self.call(transaction, run_id)

    def write(self, work: Callable[[Connection], T], run_id: str = "") -> asyncio.Future[T]:
        return self.call(lambda: self._transact(work), run_id)

    def remove(self, work: Callable[[Connection], None], run_id: str = "") -> asyncio.Future[None]:
        """A write that deletes. It may use the room that is held back for a full disk."""
        return self.call(lambda: self.backend.remove(lambda: self._transact(work)), run_id)

    def call(self, work: Callable[[], T], run_id: str = "") -> asyncio.Future[T]:
        thread = self._threads[zlib.crc32(run_id.encode()) % len(self._threads)]
        return asyncio.shield(asyncio.wrap_future(thread.submit(self._with_retries, work)))

    def _with_retries(self, work: Callable[[], T]) -> T:
        started = time.monotonic()
        while True:
            try:
                return work()
            except self._errors as error:
                cause = getattr(error, "orig", error)
                if not self.backend.worth_retrying(cause, time.monotonic() - started):
                    raise StoreError(self.backend.explain(cause)) from None
            time.sleep(_RETRY_SECONDS)

    def _transact(self, work: Callable[[Connection], T]) -> T:
        with self.backend.engine.begin() as connection:
            self.backend.begin_writing(connection)
            return work(connection)

    def _migrate_a_step(self) -> None:
        with self.backend.setting_up():
            self._transact(advance)
