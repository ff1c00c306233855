"""A passage as the file index stores it."""

import zlib

from models.evidence import Passage


def pack_passage(passage: Passage) -> bytes:
    """Compressed, since a table's cells repeat its text and page boxes are mostly digits."""
    return zlib.compress(passage.model_dump_json(exclude_defaults=True).encode(), 1)


def unpack_passage(packed: bytes) -> Passage:
    return Passage.model_validate_json(zlib.decompress(packed))
