"""Refuses files that are damaged, encrypted or too large to parse."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager

from models.errors import ResearchError, UnreadableError

ENCRYPTED = "encrypted; save a copy with no password"
OUT_OF_MEMORY = "too large for the memory that is free"


@contextmanager
def refusing_corrupt(format_name: str) -> Iterator[None]:
    """Parsers answer damaged input with every kind of exception."""
    try:
        yield
    except ResearchError:
        raise
    except csv.Error as error:
        raise UnreadableError(f"corrupt: {error}; look for a quotation mark left open") from error
    except MemoryError as error:
        raise UnreadableError(OUT_OF_MEMORY) from error
    except Exception as error:
        raise UnreadableError(f"corrupt: not a valid {format_name} file") from error
