"""Reads the sources that a report cites: pages through the guarded fetch, files under --docs."""

import asyncio
import os
import re
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from documents.files import FoundFiles, read_bytes
from documents.options import ReadingOptions
from documents.reading import read_document
from models.errors import UnreadableError
from models.events import Emit, ProblemMet, SourceRead
from models.evidence import Document, Problem
from models.settings import Settings
from sources.tables.results import is_result
from sources.web.client import Web
from text.addresses import is_file_address

_AT_ONCE = 16


def source_address(address: str) -> str:
    """The address without the place inside the page, so that each source is read once."""
    if is_result(address):
        return address
    address = address.partition("#")[0]
    return f"https://{address}" if address.lower().startswith("www.") else address


class SourceReader:
    """`folder` is the report's own, from which its relative links start."""

    def __init__(self, web: Web, settings: Settings, options: ReadingOptions, folder: Path) -> None:
        self._options = options
        self._web, self._settings, self._folder = web, settings, folder
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._files: dict[Path, str] = {}  # with their names

    async def read_all(self, addresses: Sequence[str], emit: Emit) -> dict[str, Document | str]:
        """Each address's document, or why there is none."""
        found = await asyncio.to_thread(FoundFiles, self._settings.docs, self._options)
        self._files = found.files

        async def read(address: str) -> tuple[str, Document | str]:
            outcome = await self._read(address)
            if isinstance(outcome, Document):
                emit(SourceRead(task_id="", url=outcome.source.url, title=outcome.source.title))
            else:
                emit(ProblemMet(problem=Problem(kind="unread", subject=address, reason=outcome)))
            return address, outcome

        return dict(await asyncio.gather(*map(read, addresses)))

    async def _read(self, address: str) -> Document | str:
        if is_result(address):
            return "the result of a query, which only the report's bundle holds"
        try:
            async with self._turns:
                if re.match(r"(?!file:)[a-z][\w+.-]+:", address, re.IGNORECASE):
                    return await self._web.read(address)
                return await asyncio.to_thread(self._read_file, address)
        except UnreadableError as error:
            return str(error)

    def _read_file(self, address: str) -> Document:
        path = self._find(address)
        document = read_document(read_bytes(path), path.as_uri(), self._options)
        document.source.path = self._files[path]
        return document

    def _find(self, address: str) -> Path:
        """Only ever one of the files under --docs. A moved one is known by the end of its path."""
        is_uri = is_file_address(address.lower())
        try:
            named = Path(url2pathname(urlsplit(address).path) if is_uri else unquote(address))
            exact = Path(os.path.abspath(self._folder / named))  # noqa: PTH100  # touches no disk
        except ValueError:
            raise UnreadableError("not a valid address") from None
        listed = [file for file, name in self._files.items() if name == named.as_posix()]
        if len(listed) == 1 or exact in self._files:
            return listed[0] if len(listed) == 1 else exact
        forms: list[Callable[[Sequence[str]], tuple[str, ...]]] = [tuple, _letters]
        for start, form in product(range(len(named.parts)), forms):
            ending = named.parts[start:]
            wanted = form(ending)
            matches = [file for file in self._files if form(file.parts[-len(ending) :]) == wanted]
            if len(matches) == 1:
                return matches[0]
            if matches:
                raise UnreadableError("several files under --docs have this name")
        raise UnreadableError("a local file that is not under --docs")


def _letters(parts: Sequence[str]) -> tuple[str, ...]:
    """A name that was broken over two lines may have gained a space or lost a hyphen."""
    return tuple(re.sub(r"[\s\[\]⟦⟧—-]", "", normalize("NFC", part)) for part in parts)
