"""Where else an uploaded file, or its text, is stored."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, Select, select, union

from models.evidence import Document
from store.database import Database
from store.schema import collection_files, documents, originals, uploads


class Copies(NamedTuple):
    run_ids: set[str]
    in_collections: dict[str, list[str]]  # the files' names, by the collection's id


async def copies_of(database: Database, digests: Collection[str]) -> Copies:
    """Every holder of these files, and the runs that took their text from one through memory."""
    holders = union(
        *(select(t.c.run_id).where(t.c.digest.in_(digests)) for t in (uploads, originals))
    )
    files = select(*collection_files.c["collection_id", "name"])
    files = files.where(collection_files.c.digest.in_(digests))

    def read(connection: Connection) -> Copies:
        texts = _texts(connection, digests, select(holders.subquery()))
        quoting = select(documents.c.run_id).where(documents.c.digest.in_(texts))
        copies = Copies({*connection.scalars(holders), *connection.scalars(quoting)}, {})
        for collection_id, name in connection.execute(files):
            copies.in_collections.setdefault(collection_id, []).append(name)
        return copies

    return await database.read(read)


def _texts(connection: Connection, digests: Collection[str], runs: Select[str]) -> set[str]:
    """The digests of the passages that these runs have of the files."""
    query = select(*documents.c["digest", "description"])
    query = query.where(documents.c.run_id.in_(runs), documents.c.url.startswith("file:"))
    return {
        text
        for text, description in connection.execute(query)
        if Document.model_validate_json(description).source.digest in digests
    }
