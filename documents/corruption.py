"""Refuses files that are damaged, or that would unpack to too much."""

import csv
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from documents.limits import MAX_OFFICE_XML_BYTES, MAX_UNPACKED_BYTES, check_size
from models.errors import ResearchError, UnreadableError


def check_package(data: bytes, *, parsed_whole: bool) -> None:
    """Refuse an Office file by its stated sizes, past which zipfile never unpacks."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = package.infolist()
    check_size(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "its unpacked size")
    if parsed_whole:
        xml = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
        check_size(xml, MAX_OFFICE_XML_BYTES, "its unpacked XML")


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
        raise UnreadableError("too large for the memory that is free") from error
    except Exception as error:
        raise UnreadableError(f"corrupt: not a valid {format_name} file") from error
