"""The terms of every stored source, by which a later run finds it again."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, and_, exists, or_, select

from models.evidence import Document
from store.database import Database
from store.schema import journal, memory, runs

_DOCUMENTS_PER_TRANSACTION = 20
_ITS_DOCUMENT = and_(
    journal.c.run_id == memory.c.run_id,
    journal.c.kind == "document",
    journal.c.key == memory.c.source_id,
)


class Match(NamedTuple):
    source_id: str
    has_term: Sequence[bool]


class MemoryIndex:
    """The sources of the runs that were created before this one."""

    def __init__(self, database: Database, run_id: str) -> None:
        self._database = database
        self._run_id = run_id
        created = select(runs.c.created_at).where(runs.c.run_id == run_id).scalar_subquery()
        self._earlier = select(runs.c.run_id).where(runs.c.created_at < created)

    async def unindexed(self) -> dict[tuple[str, str], Document]:
        """A few documents that `add` has not seen, by run and source id."""
        keys = (
            select(*journal.c["run_id", "key", "entry"])
            .where(journal.c.kind == "document", journal.c.run_id.in_(self._earlier))
            .where(~exists().where(_ITS_DOCUMENT))
            .limit(_DOCUMENTS_PER_TRANSACTION)
        )
        return await self._database.read(
            lambda c: {
                (run_id, key): Document.model_validate_json(entry)
                for run_id, key, entry in c.execute(keys)
            }
        )

    async def add(self, terms: dict[tuple[str, str], list[str]]) -> None:
        def add(connection: Connection) -> None:
            insert = self._database.backend.insert(memory).on_conflict_do_nothing()
            for (run_id, source_id), words in terms.items():
                kept = select(runs.c.run_id).filter_by(run_id=run_id).with_for_update(read=True)
                if connection.scalar(kept):
                    row = {"run_id": run_id, "source_id": source_id}
                    connection.execute(insert, {**row, "terms": f" {' '.join(words)} "})

        await self._database.write(add)

    async def matches(self, terms: Sequence[str]) -> list[Match]:
        """Every source that has one of the terms."""
        tests = [memory.c.terms.contains(f" {term} ", autoescape=True) for term in terms]
        query = select(memory.c.source_id, *tests).distinct()
        query = query.where(memory.c.run_id.in_(self._earlier), or_(*tests))
        rows = await self._database.read(lambda c: c.execute(query).all())
        return [Match(source_id, found) for source_id, *found in rows]

    async def document(self, source_id: str) -> Document | None:
        """The copy that was read last, with the day it was read."""
        query = (
            select(*journal.c["entry", "written_on"])
            .join(memory, _ITS_DOCUMENT)
            .join(runs, runs.c.run_id == memory.c.run_id)
            .where(memory.c.source_id == source_id, memory.c.run_id.in_(self._earlier))
            .where(memory.c.terms != "  ")
            .order_by(journal.c.written_on.desc(), runs.c.created_at.desc())
            .limit(1)
        )
        row = await self._database.read(lambda c: c.execute(query).first())
        if row is None:
            return None
        document = Document.model_validate_json(row.entry)
        document.source.read_on = row.written_on
        return document
