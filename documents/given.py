"""Documents that an application holds in memory: files as bytes, and texts that it has loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Event
from urllib.parse import quote

from documents.chunks import (
    HasContent,
    by_origin,
    document_from_chunk,
    joined_chunks,
    last_step,
    shown_address,
)
from documents.files import unread
from documents.identity import identified
from documents.options import ReadingOptions
from documents.reading import read_document
from models.errors import SettingsError, UnreadableError
from models.evidence import Document, Problem

GivenDocument = tuple[str, bytes] | HasContent


@dataclass(repr=False)
class GivenDocuments:
    documents: list[Document] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    data: dict[str, bytes] = field(default_factory=dict)  # of each file, by source id

    def add(self, document: Document) -> None:
        source = document.source
        if document.passages:
            source.path = last_step(source.url).strip(".") or "text"
            self.documents.append(document)
        reasons = document.unread or ([] if document.passages else ["no text"])
        self.problems += [unread(source.url, reason) for reason in reasons]


def read_given(
    given: Sequence[GivenDocument], options: ReadingOptions, stop: Event
) -> GivenDocuments:
    """Texts with one address and title become one source. It blocks, until `stop` is set."""
    read, chunks = GivenDocuments(), []
    for each in given:
        if stop.is_set():
            break
        if not isinstance(each, tuple):
            chunks.append(document_from_chunk(each, options))
            continue
        name, data = shown_address(each[0], options), bytes(each[1])
        try:
            # Readers tell a file from a web page, and its format, by its address.
            document = read_document(data, f"file:///{quote(last_step(name))}", options, stop=stop)
        except (UnreadableError, SettingsError) as error:  # the second, if an extra is missing
            read.problems.append(unread(name, str(error)))
        else:
            document.source.given = True
            read.add(identified(document, name))
            read.data[document.source.id] = data
    for parts in by_origin(chunks):
        read.add(joined_chunks(parts))
    return read
