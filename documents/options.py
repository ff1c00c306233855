"""How documents are to be read, and the protocol for a reader of the user's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self

from environment.secrets import secrets_in
from environment.variables import Variables
from models.evidence import content_id
from models.settings import DEFAULT_ENCODINGS, Settings


class Reader(Protocol):
    """Reads some kinds of file, in place of our own reader if we have one."""

    @property
    def extensions(self) -> Collection[str]:
        """Such as ".pdf"."""

    def read(self, data: bytes, name: str) -> str | Sequence[str]:
        """The file as Markdown: one string, or one for each page. It is called in a thread."""


@dataclass(frozen=True)
class ReadingOptions:
    encodings: Sequence[str] = DEFAULT_ENCODINGS
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)  # by variable
    readers: Sequence[Reader] = ()
    doc_types: Sequence[str] = ()  # extensions that are read in a folder besides the usual
    already_read: Collection[str] = ()  # addresses of files that hold a `Document` as JSON
    readings: Path | None = None  # a folder of earlier readings, which stand in for new ones

    @classmethod
    def of(cls, settings: Settings, variables: Variables, readers: Sequence[Reader] = ()) -> Self:
        return cls(settings.encodings, secrets_in(variables), readers, doc_types=settings.doc_types)


DEFAULT_OPTIONS = ReadingOptions()


def reading_file(readings: Path, url: str) -> Path:
    """Where the `Document` of the file at this address is, as JSON, if it was read earlier."""
    return readings / content_id(url)
