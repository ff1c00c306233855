"""Reads a cited source again. Whatever keeps it from being compared is an UnreadableError."""

from datetime import datetime

from documents.files import read_bytes
from documents.options import ReadingOptions
from documents.reading import read_document
from models.errors import UnreadableError
from models.evidence import Document, Source, digest_of
from sources.versions import path_of, touched_at
from sources.web.client import Web
from text.addresses import is_web_address
from text.terms import terms

PAGES_AT_ONCE = 16
NO_TIME = "--max-time left no time to read it"
_SHORT_NOTICE = 1000  # characters
_LEAST_SHARED = 0.3  # of a short page's terms, for it to be a new version of the old text


async def reread_page(web: Web | None, source: Source, old: Document | None) -> Document:
    if source.given:
        raise UnreadableError("an application gave its text, so its address is not opened")
    if not is_web_address(source.url):
        raise UnreadableError("it came from a tool, and has no address to read again")
    if web is None:
        raise UnreadableError("the web is not among this run's sources")
    new = await web.read(source.url, live=True)
    if new.source.abstract_only and not (source.abstract_only or source.teaser):
        raise UnreadableError("only its abstract could be read this time")
    if old and not source.teaser and _is_a_notice(new, old):
        raise UnreadableError(f"a short notice is shown in its place: {new.text[:80]}")
    return new


def reread_file(
    source: Source, stored_at: datetime | None, options: ReadingOptions
) -> Document | None:
    """None if the file is as it was. It blocks."""
    if source.query:  # its result is void once a file has changed
        files = (Source(title="", **each.model_dump()) for each in source.query.files)
        changed = [each for each in files if reread_file(each, stored_at, options)]
        return Document(source=source, passages=[]) if changed else None
    path = path_of(source.url)
    data = read_bytes(path)
    if source.digest == digest_of(data):
        return None
    touched = touched_at(path)
    if not source.digest and stored_at and touched and touched < stored_at:
        return None
    return read_document(data, source.url, options)


def _is_a_notice(new: Document, old: Document) -> bool:
    """A site that is down may say so with status 200, in any words."""
    if len(new.text) > min(_SHORT_NOTICE, len(old.text)):
        return False
    said = set(terms(new.text))
    return len(said.intersection(terms(old.text))) < _LEAST_SHARED * len(said)
