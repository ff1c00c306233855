"""Bytes to text."""

from collections.abc import Sequence

from charset_normalizer import from_bytes

from models.errors import UnreadableError
from models.settings import DEFAULT_ENCODINGS


def decode(data: bytes, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> str:
    match = from_bytes(data, cp_isolation=list(encodings)).best()
    if match is None:
        raise UnreadableError(
            f"not text in any of {', '.join(encodings)}; add its encoding to RESEARCH_ENCODINGS"
        )
    return str(match)
