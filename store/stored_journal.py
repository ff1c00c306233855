"""A stored run's journal."""

import asyncio
from collections.abc import Callable
from datetime import date, datetime

from sqlalchemy import bindparam, select

from models.evidence import Document, Source, content_id
from store.blobs import Blob
from store.documents import RunDocuments
from store.journal import EntryKind, Journal
from store.lease import RunLease
from store.packing import pack
from store.schema import journal

_LONGEST_KEY = 200


class StoredJournal(Journal):
    """Nothing is kept in memory: an entry is committed before `put` returns."""

    is_stored = True

    def __init__(self, lease: RunLease) -> None:
        super().__init__()
        self._lease = lease
        self._stored = RunDocuments(lease.database, lease.run_id)
        # Built once, since building a statement takes longer than running it.
        self._all = select(journal.c.key, journal.c.entry).filter_by(
            run_id=lease.run_id, kind=bindparam("kind")
        )
        self._one = self._all.with_only_columns(journal.c.entry).filter_by(key=bindparam("key"))
        insert = lease.database.backend.insert(journal)
        self._upsert = insert.on_conflict_do_update(
            index_elements=journal.primary_key, set_={"entry": insert.excluded.entry}
        )

    async def document(self, source_id: str) -> Document | None:
        return (await self._stored.read([source_id])).get(source_id)

    async def keep(self, document: Document) -> None:
        packed = await asyncio.to_thread(pack, document)
        await self._lease.write(lambda c: self._stored.put(c, document.source, packed))

    async def keep_if_stored(self, source: Source) -> bool:
        if await self.stored_at(source.id):
            return True
        return await self._lease.write(lambda c: self._stored.share(c, source))

    async def stored_at(self, source_id: str) -> datetime | None:
        return await self._stored.stored_at(source_id)

    async def keep_original(self, digest: str, load: Callable[[], bytes | None]) -> None:
        if await self._lease.write(lambda c: self._stored.share_original(c, digest)):
            return
        if data := await asyncio.to_thread(load):
            blob = await asyncio.to_thread(Blob.of, data)
            if blob.digest == digest:  # a file may have changed since it was read
                await self._lease.write(lambda c: self._stored.put_original(c, blob))

    async def _read(self, kind: EntryKind, key: str) -> str | None:
        lease, wanted = self._lease, {"kind": kind, "key": _storable(key)}
        entry: str | None = await lease.database.read(
            lambda c: c.scalar(self._one, wanted), lease.run_id
        )
        return entry

    async def _read_all(self, kind: EntryKind) -> dict[str, str]:
        rows = await self._lease.database.read(
            lambda c: c.execute(self._all, {"kind": kind}).all(), self._lease.run_id
        )
        return dict(sorted((row.key, row.entry) for row in rows))

    async def _write(self, kind: EntryKind, key: str, text: str) -> None:
        row = {"run_id": self._lease.run_id, "kind": kind, "key": _storable(key), "entry": text}
        await self._lease.write(
            lambda c: c.execute(self._upsert, {**row, "written_on": date.today()}).close()
        )


def _storable(key: str) -> str:
    """PostgreSQL can index neither a very long address nor a NUL."""
    return key if len(key) <= _LONGEST_KEY and key.isprintable() else content_id(key)
