"""Large values, compressed and stored once under their hash for as long as a row refers to them.

A row refers to a blob by a foreign key. Call `put` or `hold` in the transaction that writes the
row, and `free` in the one that deletes it.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import zstandard
from sqlalchemy import Connection, delete, exists, select

from models.evidence import digest_of
from store.backend import Backend
from store.schema import blobs, metadata

# The columns that keep a blob. A row with ON DELETE CASCADE is only derived from it, and does not.
_REFERENCES = [
    key.parent
    for table in metadata.tables.values()
    for key in table.foreign_keys
    if key.references(blobs) and key.ondelete is None
]


class Blob(NamedTuple):
    digest: str  # SHA-256, before compression
    content: bytes

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(digest_of(data), zstandard.compress(data))


def uncompressed(content: bytes) -> bytes:
    return zstandard.decompress(content)


def hold(connection: Connection, digest: str) -> bool:
    """Whether the blob is there. If so, nobody can free it before this transaction ends."""
    query = select(blobs.c.digest).filter_by(digest=digest).with_for_update(read=True)
    return connection.scalar(query) is not None


def put(backend: Backend, connection: Connection, blob: Blob) -> None:
    """In a loop, since another transaction may add the same blob and free it again meanwhile."""
    while not hold(connection, blob.digest):
        connection.execute(backend.insert(blobs).on_conflict_do_nothing(), blob._asdict())


def free(connection: Connection, digests: Iterable[str]) -> None:
    """Deletes those that nothing refers to."""
    unused = [~exists().where(column == blobs.c.digest) for column in _REFERENCES]
    for digest in sorted(set(digests)):
        # Two statements, so that the second sees the rows of whoever held the blob.
        connection.execute(select(blobs.c.digest).filter_by(digest=digest).with_for_update())
        connection.execute(delete(blobs).where(blobs.c.digest == digest, *unused))


def referred_to_by(connection: Connection, run_id: str) -> list[str]:
    return [
        digest
        for column in _REFERENCES
        if "run_id" in column.table.c
        for digest in connection.scalars(select(column).where(column.table.c.run_id == run_id))
    ]
