"""Sources, the passages they are split into, and what the passages establish."""

import hashlib
from collections.abc import Iterable
from datetime import date
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, Self
from urllib.parse import unquote

from pydantic import BaseModel

from models.paper import Paper

PassageKind = Literal["prose", "code", "table"]
PASSAGE_SEPARATOR = "\n\n"
CELL_SEPARATOR = " | "
HEADING_SEPARATOR = " > "


def content_id(*parts: str) -> str:
    """An id that is the same whenever and wherever the same content is met again."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def digest_of(data: bytes) -> str:
    """The `digest` of a source or an upload with these bytes."""
    return hashlib.sha256(data).hexdigest()


def passage_id(source_id: str, position: int, text: str) -> str:
    """Stored passages get their ids from this when they are loaded, so it must not change."""
    return content_id(source_id, str(position), text)


class QueriedFile(BaseModel):
    id: str
    url: str
    digest: str | None = None


class TableQuery(BaseModel):
    """How a source was computed from the user's tables."""

    sql: str
    files: list[QueriedFile]
    notes: list[str] = []  # what was guessed or left out in reading them


class Source(BaseModel):
    """A page, file or tool result that was read."""

    id: str
    url: str
    title: str
    author: str | None = None
    published: date | None = None
    read_on: date | None = None  # set when the text comes from an earlier run
    teaser: bool = False  # known only by a search engine's excerpt
    sketch: list[int] = []  # a few hashes of the text, by which mirrored copies are recognised
    linked_files: list[int] = []  # hashes of their addresses, by which chapters are recognised
    characters: int = 0  # of its text
    digest: str | None = None  # SHA-256 of its bytes, unless they hold a key and may not be kept
    path: str | None = None  # of a file: from the given folder down, that folder's name included
    paper: Paper | None = None
    abstract_only: bool = False  # of a paper whose full text was not read
    query: TableQuery | None = None  # the query whose result this source is
    given: bool = False  # an application handed over its text, so `url` is never opened

    @property
    def is_retracted(self) -> bool:
        return bool(self.paper and self.paper.retracted)

    @property
    def names(self) -> str:
        """What a search can know it by: its title, its folders and its file name."""
        return (
            f"{self.title}\n{PurePosixPath(self.path).with_suffix('')}" if self.path else self.title
        )

    @property
    def name(self) -> str:
        """What a model calls it: a file's path below --docs, or an address without its scheme."""
        scheme, _, rest = self.url.partition("://")
        if scheme == "file":
            return self.path or unquote(rest.rpartition("/")[2])
        return rest.rstrip("/") if scheme in ("http", "https") else self.url


class Box(NamedTuple):
    """A rectangle on a page as it is shown, in shares of its size from the top left corner."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


class TextBox(NamedTuple):
    """The line or cell in which a stretch of a passage's text stands."""

    start: int
    end: int
    box: Box


class TableCells(BaseModel):
    """The part of a table that a passage holds. Its `rows` are the passage's last lines."""

    caption: str = ""  # with the line that gives the units, if there is one
    columns: list[str] = []  # their names, if the table has a header
    rows: list[list[str]] = []


class Passage(BaseModel):
    """A stretch of a source, verbatim, short enough to quote."""

    id: str
    source_id: str
    text: str
    kind: PassageKind = "prose"
    position: int = 0  # its place among the source's passages
    heading: str = ""
    page: int | None = None
    place: str | None = None  # "slide 3" or "sheet Sales", where there are no pages
    page_label: str | None = None  # the number printed on the page, where that is another
    ocr: bool = False
    lead_in: str = ""  # the earlier words that its list, quotation or sentence depends on
    unit_line: str = ""  # such as "(Dollars in millions)", said once for the pages that follow
    set_off: list[int] = []  # which of its paragraphs are list items or block quotations
    listings: list[tuple[int, int]] = []  # where each stretch of code starts and ends in `text`
    offset: int = 0  # where it starts in its document's text
    boxes: list[TextBox] = []
    table: TableCells | None = None  # a table that an earlier release stored has none


class Document(BaseModel):
    """A source with its passages: all of them, or those that a search matched."""

    source: Source
    passages: list[Passage]
    links: list[str] = []
    unread: list[str] = []  # what was left out, and why

    @property
    def text(self) -> str:
        return PASSAGE_SEPARATOR.join(passage.text for passage in self.passages)


class Problem(BaseModel):
    """A search, page or file that gave nothing, and why."""

    kind: Literal["nothing_found", "provider_failed", "misconfigured", "unread"]
    subject: str  # the provider, address or file
    reason: str
    may_pass: bool = False  # the fault may be temporary, so a retry does it again

    def __str__(self) -> str:
        return f"{self.subject}: {self.reason}"


class Reading(BaseModel):
    """What one research action brought back, best first."""

    documents: list[Document] = []
    found: list[str] = []  # every address that was found, read or not
    problems: list[Problem] = []
    leads: list[str] = []  # excerpts and summaries: they guide a worker, but are never evidence
    late: list[str] = []  # addresses of pages that are still loading
    as_asked: bool = False  # the very passages that were asked for, to be shown without ranking


class Finding(BaseModel):
    """One thing that passages establish."""

    task_id: str
    statement: str
    passage_ids: list[str]
    score: float = 0  # how well it answers the question, where ranking chose it


class Evidence(BaseModel):
    """Findings with the passages they cite. Whole pages stay in the run's journal."""

    findings: list[Finding] = []
    passages: dict[str, Passage] = {}
    sources: dict[str, Source] = {}

    @classmethod
    def of(
        cls, findings: list[Finding], passages: dict[str, Passage], sources: dict[str, Source]
    ) -> Self:
        """The findings, with only those passages and sources that they cite."""
        cited = {each: passages[each] for finding in findings for each in finding.passage_ids}
        origins = {passage.source_id: sources[passage.source_id] for passage in cited.values()}
        return cls(findings=findings, passages=cited, sources=origins)

    @classmethod
    def merged(cls, parts: Iterable[Self]) -> Self:
        """All the parts in order, with each finding once."""
        whole = cls()
        findings: dict[tuple[str, ...], Finding] = {}
        for part in parts:
            whole.passages |= part.passages
            whole.sources |= part.sources
            for finding in part.findings:
                findings.setdefault((finding.statement, *finding.passage_ids), finding)
        whole.findings = list(findings.values())
        return whole
