"""One file, read and made into the index's rows. This is the work that a worker process does."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from threading import Event

from documents.corruption import OUT_OF_MEMORY
from documents.files import reason_for
from documents.formats import extensions_of
from documents.options import ReadingOptions
from documents.reading import read_document
from models.errors import SettingsError, UnreadableError
from models.evidence import Document
from retrieval.file_search import indexed_terms
from retrieval.index_rows import FileRows, FileVersion, pack_passage


def read_rows(version: FileVersion, options: ReadingOptions, stop: Event | None = None) -> FileRows:
    try:
        document = read_document(version.path.read_bytes(), version.url, options, stop=stop)
        return index_rows_of(document, version.name)
    except OSError as error:
        return FileRows([reason_for(error)], lasting=False)
    except MemoryError:
        return FileRows([OUT_OF_MEMORY], lasting=False)
    except SettingsError as error:  # an extra is missing
        return FileRows([str(error)], lasting=False)
    except UnreadableError as error:
        # The user's own reader may have failed for want of a server or a model.
        by_chance = options.readers or isinstance(error.__cause__, MemoryError)
        return FileRows([str(error)], lasting=not by_chance)


def index_rows_of(document: Document, name: str) -> FileRows:
    source = document.source.model_copy(update={"path": name})
    terms = indexed_terms(document.model_copy(update={"source": source}))
    rows = [(*each, pack_passage(p)) for each, p in zip(terms, document.passages, strict=True)]
    return FileRows(document.unread, source.model_dump_json(exclude_defaults=True), rows)


def read_rows_in_worker(version: FileVersion, options: ReadingOptions) -> FileRows | None:
    """None if the file, or one attached to it, turns out to be for a reader of the user's."""
    try:
        return read_rows(version, options)
    except _NeedsUsersReader:
        return None


def for_workers(options: ReadingOptions) -> ReadingOptions:
    """The user's readers stay in the user's process: they may hold a model, or not be picklable."""
    return replace(options, readers=[_AbsentReader(extensions_of(r)) for r in options.readers])


class _NeedsUsersReader(BaseException):
    """Not an Exception, since the readers report any of those as a damaged file."""


@dataclass(frozen=True)
class _AbsentReader:
    extensions: Collection[str]

    def read(self, data: bytes, name: str) -> str:
        raise _NeedsUsersReader
