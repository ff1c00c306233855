"""The terms of every stored source, by which a later run finds it again."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Subquery, exists, func, or_, select

from models.evidence import Document
from store.blobs import hold
from store.database import Database
from store.packing import unpack
from store.schema import blobs, documents, memory, runs

_DOCUMENTS_PER_TRANSACTION = 20


class TermMatch(NamedTuple):
    source_id: str
    has_term: Sequence[bool]


class MemoryIndex:
    """The sources of the runs that were created before this one, as each was read last."""

    def __init__(self, database: Database, run_id: str) -> None:
        self._database = database
        created = select(runs.c.created_at).where(runs.c.run_id == run_id).scalar_subquery()
        own = documents.alias()
        self._earlier = (
            select(documents)
            .where(documents.c.run_id.in_(select(runs.c.run_id).where(runs.c.created_at < created)))
            .where(~documents.c.from_memory)  # so a source goes with the run that read it
            .where(  # in format 1, different texts of an address had the same id
                ~exists().where(
                    own.c.run_id == run_id,
                    own.c.source_id == documents.c.source_id,
                    own.c.digest != documents.c.digest,
                )
            )
            .subquery()
        )
        # An upload has another address in each run, and is known by its text.
        self._latest = _latest_of_each("digest", _latest_of_each("url", self._earlier))

    async def unindexed(self) -> dict[str, Document]:
        """A few documents that `add` has not seen, by the digest of their text."""
        latest = self._latest
        query = (
            select(latest.c.digest, latest.c.description, blobs.c.content)
            .join_from(latest, blobs, blobs.c.digest == latest.c.digest)
            .where(~exists().where(memory.c.digest == latest.c.digest))
            .limit(_DOCUMENTS_PER_TRANSACTION)
        )
        rows = await self._database.read(lambda c: c.execute(query).all())
        return await asyncio.to_thread(lambda: {key: unpack(*packed) for key, *packed in rows})

    async def add(self, terms: dict[str, list[str]]) -> None:
        def add(connection: Connection) -> None:
            insert = self._database.backend.insert(memory).on_conflict_do_nothing()
            for digest, words in sorted(terms.items()):
                if hold(connection, digest):
                    connection.execute(insert, {"digest": digest, "terms": f" {' '.join(words)} "})

        await self._database.write(add)

    async def matches(self, terms: Sequence[str]) -> list[TermMatch]:
        """Every source that has one of the terms."""
        latest = self._latest
        tests = [memory.c.terms.contains(f" {term} ", autoescape=True) for term in terms]
        query = select(latest.c.source_id, *tests).where(or_(*tests))
        query = query.join_from(latest, memory, memory.c.digest == latest.c.digest)
        rows = await self._database.read(lambda c: c.execute(query).all())
        return [TermMatch(source_id, found) for source_id, *found in rows]

    async def document(self, source_id: str) -> Document | None:
        """With the day it was read."""
        earlier = self._earlier
        last = select(earlier).filter_by(source_id=source_id).order_by(*_newest_first(earlier))
        copy = last.limit(1).subquery()
        query = select(copy.c.description, copy.c.read_on, blobs.c.content)
        query = query.join_from(copy, blobs, blobs.c.digest == copy.c.digest)
        row = await self._database.read(lambda c: c.execute(query).first())
        if row is None:
            return None
        document = await asyncio.to_thread(unpack, row.description, row.content)
        document.source.read_on = row.read_on
        return document


def _latest_of_each(column: str, rows: Subquery) -> Subquery:
    place = func.row_number().over(partition_by=rows.c[column], order_by=_newest_first(rows))
    numbered = select(rows, place.label("place")).subquery()
    return select(*list(numbered.c)[:-1]).where(numbered.c.place == 1).subquery()


def _newest_first(rows: Subquery) -> list[Any]:
    return [rows.c.read_on.desc(), rows.c.stored_at.desc()]
