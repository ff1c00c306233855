"""Bytes to text."""

from collections.abc import Sequence

from charset_normalizer import from_bytes

from models.errors import UnreadableError
from models.settings import DEFAULT_ENCODINGS


def decode(data: bytes, encodings: Sequence[str] = DEFAULT_ENCODINGS) -> str:
    return decode_naming_encoding(data, encodings)[0]


def decode_naming_encoding(data: bytes, encodings: Sequence[str]) -> tuple[str, str]:
    matches = from_bytes(data, cp_isolation=list(encodings), threshold=0.5)
    # The best match comes first, but other text is almost never valid UTF-8 by chance.
    match = max(matches, key=lambda each: "utf_8" in each.could_be_from_charset, default=None)
    if match is None:
        raise UnreadableError(
            f"not text in any of {', '.join(encodings)}; add its encoding to RESEARCH_ENCODINGS"
        )
    return str(match), "utf_8" if "utf_8" in match.could_be_from_charset else match.encoding
