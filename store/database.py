"""Transactions, run in threads of their own so that the event loop never waits for the disk."""

import asyncio
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from sqlalchemy import Connection, insert, inspect, select
from sqlalchemy.exc import DBAPIError

from models.errors import SettingsError
from store.backend import Backend
from store.errors import StoreError
from store.schema import FORMAT_VERSION, metadata, store_format

T = TypeVar("T")
_RETRY_SECONDS = 0.25


class Database:
    """Work for one run is done in the order it was handed in, even if its caller is cancelled.

    A transaction may be tried again after a lost connection, so each must be idempotent.
    """

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._lanes = [ThreadPoolExecutor(1, "store") for _ in range(backend.threads)]
        self._errors: tuple[type[Exception], ...] = (DBAPIError, *backend.errors)
        self._set_up: set[Callable[[], None]] = set()

    async def open(self) -> None:
        if not await self.read(_has_our_format):
            await self.set_up(self._create_tables)

    async def close(self) -> None:
        def drain() -> None:
            for lane in self._lanes[1:]:
                lane.shutdown()
            self.backend.close()

        closed = self.call(drain)
        self._lanes[0].shutdown(wait=False)
        await closed

    async def set_up(self, create: Callable[[], None]) -> None:
        """Calls `create` once, while no other process creates tables."""

        def alone() -> None:
            if create not in self._set_up:
                with self.backend.setting_up():
                    create()
                self._set_up.add(create)

        await self.call(alone)

    def read(self, work: Callable[[Connection], T], run_id: str = "") -> asyncio.Future[T]:
        def transaction() -> T:
            with self.backend.engine.connect() as connection:
                return work(connection)

        return self.call(transaction, run_id)

    def write(self, work: Callable[[Connection], T], run_id: str = "") -> asyncio.Future[T]:
        return self.call(lambda: self._transact(work), run_id)

    def call(self, work: Callable[[], T], run_id: str = "") -> asyncio.Future[T]:
        lane = self._lanes[zlib.crc32(run_id.encode()) % len(self._lanes)]
        return asyncio.shield(asyncio.wrap_future(lane.submit(self._persist, work)))

    def _persist(self, work: Callable[[], T]) -> T:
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

    def _create_tables(self) -> None:
        def create(connection: Connection) -> None:
            if not _has_our_format(connection):
                metadata.create_all(connection)
                connection.execute(insert(store_format).values(version=FORMAT_VERSION))

        self._transact(create)


def _has_our_format(connection: Connection) -> bool:
    """False for an empty database."""
    if not inspect(connection).has_table(store_format.name):
        return False
    version = connection.scalars(select(store_format.c.version)).one()
    if version > FORMAT_VERSION:
        raise SettingsError(
            f"The stored runs have format {version}, and this version of research-graph reads "
            f"format {FORMAT_VERSION}. Upgrade it, or point RESEARCH_HOME or "
            "RESEARCH_DATABASE_URL elsewhere. Nothing was changed."
        )
    return True
