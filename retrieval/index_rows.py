"""A file and its passages as the file index stores them."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from models.evidence import Passage


class FileVersion(NamedTuple):
    """All that decides what reading a file gives."""

    path: Path
    name: str  # its `Source.path`
    stamp: str  # changes with the file and with how it is read
    keys: str  # changes with the API keys that are masked in its text

    @property
    def url(self) -> str:
        return self.path.as_uri()


class FileRows(NamedTuple):
    """What reading gave, ready to be written."""

    unread: list[str]
    source: str | None = None  # as JSON, if it was readable
    rows: Sequence[
        tuple[str | bytes, ...]
    ] = ()  # for each passage: its terms, then its packed form
    lasting: bool = True  # false if it failed by chance, so that the next run tries again


def pack_passage(passage: Passage) -> bytes:
    """Compressed, since a table's cells repeat its text and page boxes are mostly digits."""
    return zlib.compress(passage.model_dump_json(exclude_defaults=True).encode(), 1)


def unpack_passage(packed: bytes) -> Passage:
    return Passage.model_validate_json(passage_json(packed))


def passage_json(packed: bytes) -> str:
    return zlib.decompress(packed).decode()
