"""Which format some bytes are in, and whether they are fit to be parsed."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from documents.limits import MAX_OFFICE_XML_BYTES, MAX_UNPACKED_BYTES, check_size
from models.errors import ResearchError, UnreadableError

EXTENSIONS = {
    **{".pdf": "PDF", ".docx": "DOCX", ".pptx": "PPTX", ".xlsx": "XLSX", ".xlsm": "XLSX"},
    **{".csv": "CSV", ".tsv": "CSV", ".html": "HTML", ".htm": "HTML", ".xhtml": "HTML"},
    **{".md": "Markdown", ".markdown": "Markdown", ".mdx": "Markdown"},
    **{".rst": "reStructuredText", ".txt": "text", ".text": "text"},
}
# Documents that users expect to be read, and so must be told about.
OTHER_DOCUMENTS = {
    *(".doc", ".xls", ".ppt", ".odt", ".ods", ".odp", ".rtf", ".epub", ".pages", ".numbers"),
}
PDF_SIGNATURE = b"%PDF-"
_ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_OFFICE_FOLDERS = {"word": "DOCX", "ppt": "PPTX", "xl": "XLSX"}
_MEDIA_TYPES = {
    "application/pdf": "PDF",
    "text/html": "HTML",
    "application/xhtml+xml": "HTML",
    "text/markdown": "Markdown",
    "text/x-rst": "reStructuredText",
    "text/csv": "CSV",
    "text/tab-separated-values": "CSV",
}
_HTML_START = re.compile(rb"\W*(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body)", re.IGNORECASE)
_UNSUPPORTED = "not a format that can be read; save it as PDF, DOCX, PPTX, XLSX or text"


def format_of(data: bytes, name: str, media_type: str) -> str:
    """By signature, which does not lie, then by media type, then by extension."""
    if data[:1024].lstrip().startswith(PDF_SIGNATURE):
        return "PDF"
    if data.startswith(_ZIP_SIGNATURE):
        return _office_format(data)
    if data.startswith(_OLE_SIGNATURE):
        locked = "EncryptedPackage".encode("utf-16-le") in data
        raise UnreadableError("encrypted; save a copy with no password" if locked else _UNSUPPORTED)
    media_type = media_type.partition(";")[0].strip().lower()
    extension = "." + name.lower().removesuffix(".txt" * name.endswith(".rst.txt")).split(".")[-1]
    if known := _MEDIA_TYPES.get(media_type) or EXTENSIONS.get(extension):
        return known
    if _HTML_START.match(data[:1024]):
        return "HTML"
    binary = b"\0" in data[:1024] and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if binary or extension in OTHER_DOCUMENTS or media_type.startswith(("image", "audio", "video")):
        raise UnreadableError(_UNSUPPORTED)
    return "text"


def _office_format(data: bytes) -> str:
    with refusing_corrupt("Office"), zipfile.ZipFile(io.BytesIO(data)) as package:
        for name in package.namelist():
            if known := _OFFICE_FOLDERS.get(name.partition("/")[0]):
                return known
    raise UnreadableError(_UNSUPPORTED)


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
