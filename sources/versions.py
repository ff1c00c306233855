"""Which text stands at an address now, for a run that holds evidence from another."""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pydantic import BaseModel

from documents.files import read_bytes
from documents.formats import is_pdf
from models.errors import UnreadableError
from models.evidence import Source, TableQuery, digest_of
from retrieval.file_index import FileIndex
from store.journal import Journal
from text.addresses import is_file_address

_ALWAYS = datetime.min.replace(tzinfo=UTC)


class SourceVersion(BaseModel):
    """What this run found at an address. With no `source`, earlier evidence from it is void."""

    url: str
    source: Source | None = None
    is_missing: bool = False  # it was not read again, and its stored text still counts
    why_missing: str = ""
    untouched_since: datetime | None = None


@dataclass(frozen=True)
class CurrentFiles:
    """The files as they were read when the run last started or resumed. `uploads` are addresses."""

    index: FileIndex | None
    uploads: Collection[str] = ()

    def version_of(self, source: Source) -> Source | None:
        """The same file, also where it was renamed, or is an upload that was put elsewhere."""
        sources = self.index.sources if self.index else {}
        if now := sources.get(self._upload_for(source.url) or source.url):
            return now
        same_bytes = (each for each in sources.values() if each.digest == source.digest)
        return next(same_bytes, None) if source.digest and is_file(source) else None

    def pdf_bytes(self, source: Source) -> bytes | None:
        """None for anything but a PDF among these files. It blocks."""
        if self.index and source.url in self.index.sources:
            with suppress(OSError, UnreadableError), path_of(source.url).open("rb") as file:
                return read_bytes(path_of(source.url)) if is_pdf(file.read(1024)) else None
        return None

    async def versions(self, sources: Iterable[Source], journal: Journal) -> list[SourceVersion]:
        """One for each address of a file among the sources."""
        files = {source.url: source for source in sources if is_file(source)}
        return [
            await asyncio.to_thread(self._version, source, await journal.stored_at(source.id))
            for source in files.values()
        ]

    def _version(self, source: Source, stored_at: datetime | None) -> SourceVersion:
        if source.query:
            return self._version_of_result(source, source.query, stored_at)
        path, now = path_of(source.url), self.version_of(source)
        touched = _ALWAYS if self._upload_for(source.url) else touched_at(path)
        version = SourceVersion(url=source.url, source=now, untouched_since=touched)
        if now is None:
            skipped = self.index.skipped if self.index else []
            is_unreadable = any(problem.subject == str(path) for problem in skipped)
            was_touched = stored_at and touched and touched > stored_at
            is_edited = was_touched and not _has_digest(path, source.digest)
            version.is_missing = not (is_unreadable or is_edited)
        return version

    def _version_of_result(
        self, source: Source, query: TableQuery, stored_at: datetime | None
    ) -> SourceVersion:
        """A query's result is void once any of its files has changed."""
        is_missing = False
        for file in query.files:
            version = self._version(Source(title="", **file.model_dump()), stored_at)
            now = version.source
            is_same = now and (now.id == file.id or (now.digest and now.digest == file.digest))
            if not (is_same or version.is_missing):
                return SourceVersion(url=source.url)
            is_missing |= version.is_missing
        return SourceVersion(
            url=source.url, source=None if is_missing else source, is_missing=is_missing
        )

    def _upload_for(self, url: str) -> str | None:
        name = upload_name(url)
        return next((each for each in self.uploads if name and each.endswith(f"/{name}")), None)


def upload_name(url: str) -> str:
    """Each run has its uploads in uploads/RUN_ID/files, on whichever machine carries it out."""
    match url.split("/"):
        case ["file:", *_, "uploads", _, "files", name]:
            return name
    return ""


def is_file(source: Source) -> bool:
    return is_file_address(source.url)


def path_of(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))


def touched_at(path: Path) -> datetime | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return datetime.fromtimestamp(max(status.st_mtime, status.st_ctime), UTC)


def _has_digest(path: Path, digest: str | None) -> bool:
    try:
        return digest_of(read_bytes(path)) == digest
    except UnreadableError:
        return False
