"""The sources that one run holds: their text, and the original bytes of its PDFs."""

import asyncio
from collections.abc import Collection
from datetime import UTC, date, datetime

from sqlalchemy import Connection, delete, insert, literal, select, true

from models.evidence import Document, Evidence, Source, content_id
from store import blobs as blob_store
from store.blobs import Blob
from store.database import Database
from store.packing import Packed, unpack
from store.schema import blobs, documents, originals


class RunDocuments:
    """A method that takes a connection is part of its caller's transaction."""

    def __init__(self, database: Database, run_id: str) -> None:
        self._database = database
        self._run_id = run_id

    async def read(self, source_ids: Collection[str]) -> dict[str, Document]:
        query = select(documents.c.source_id, documents.c.description, blobs.c.content).join(blobs)
        query = query.where(documents.c.run_id == self._run_id)
        query = query.where(documents.c.source_id.in_(source_ids))
        rows = await self._database.read(lambda c: c.execute(query).all(), self._run_id)
        return await asyncio.to_thread(lambda: {key: unpack(*packed) for key, *packed in rows})

    async def stored_at(self, source_id: str) -> datetime | None:
        query = select(documents.c.stored_at).filter_by(run_id=self._run_id, source_id=source_id)
        moment = await self._database.read(lambda c: c.scalar(query), self._run_id)
        return moment.replace(tzinfo=UTC) if moment else None

    async def original(self, digest: str) -> bytes | None:
        query = select(blobs.c.content).join(originals)
        query = query.where(originals.c.run_id == self._run_id, originals.c.digest == digest)
        content = await self._database.read(lambda c: c.scalar(query), self._run_id)
        return await asyncio.to_thread(blob_store.uncompressed, content) if content else None

    def put(self, connection: Connection, source: Source, packed: Packed) -> None:
        blob_store.put(self._database.backend, connection, packed.text)
        self._refer(connection, source, packed.description, packed.text.digest)

    def share(self, connection: Connection, source: Source) -> bool:
        """Refers to the text that another run holds of the same source, if one does."""
        # In format 1 an id came from the address alone, so two texts could have the same.
        if source.id == content_id(source.url):
            return False
        query = select(*documents.c["description", "digest"]).filter_by(source_id=source.id)
        row = connection.execute(query.limit(1)).first()
        if row is None or not blob_store.hold(connection, row.digest):
            return False
        ours = Document.model_validate_json(row.description).model_copy(update={"source": source})
        self._refer(connection, source, ours.model_dump_json(), row.digest)
        return True

    def put_original(self, connection: Connection, blob: Blob) -> None:
        blob_store.put(self._database.backend, connection, blob)
        self._refer_to_original(connection, blob.digest)

    def share_original(self, connection: Connection, digest: str) -> bool:
        held = select(originals.c.digest).filter_by(digest=digest).limit(1)
        if not (connection.scalar(held) and blob_store.hold(connection, digest)):
            return False
        self._refer_to_original(connection, digest)
        return True

    def drop_uncited_originals(self, connection: Connection, evidence: Evidence) -> None:
        uncited = originals.c.run_id == self._run_id, originals.c.digest.not_in(_digests(evidence))
        statement = delete(originals).where(*uncited).returning(originals.c.digest)
        blob_store.free(connection, connection.scalars(statement).all())

    def inherit(self, connection: Connection, run_id: str, evidence: Evidence | None) -> None:
        """Refers to all that a locked run holds, or to what it holds of the evidence's sources."""
        cited = {
            documents: documents.c.source_id.in_(evidence.sources) if evidence else true(),
            originals: originals.c.digest.in_(_digests(evidence)) if evidence else true(),
        }
        for table, is_cited in cited.items():
            rows = select(literal(self._run_id), *list(table.c)[1:])
            rows = rows.where(table.c.run_id == run_id, is_cited)
            connection.execute(insert(table).from_select(table.c.keys(), rows))

    def _refer(self, connection: Connection, source: Source, description: str, digest: str) -> None:
        key = {"run_id": self._run_id, "source_id": source.id}
        removal = delete(documents).filter_by(**key).returning(documents.c.digest)
        replaced = connection.scalars(removal).all()
        row = {
            "url": source.url.replace("\0", ""),
            "read_on": source.read_on or date.today(),
            "stored_at": datetime.now(UTC).replace(tzinfo=None),
            "from_memory": source.read_on is not None,
            "description": description,
            "digest": digest,
        }
        connection.execute(insert(documents), key | row)
        blob_store.free(connection, set(replaced) - {digest})

    def _refer_to_original(self, connection: Connection, digest: str) -> None:
        statement = self._database.backend.insert(originals).on_conflict_do_nothing()
        connection.execute(statement, {"run_id": self._run_id, "digest": digest})


def _digests(evidence: Evidence) -> list[str]:
    return [source.digest for source in evidence.sources.values() if source.digest]
