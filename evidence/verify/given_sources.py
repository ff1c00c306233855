"""The sources that a text is checked against when they are given: chunks, or indexed files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Self
from unicodedata import normalize
from urllib.parse import unquote

from documents.chunks import NO_ADDRESS, Chunk, document_from_chunk
from documents.limits import MB, check_size
from documents.options import ReadingOptions
from evidence.markup import ADDRESS
from evidence.verify.bibliography import SourceEntry
from evidence.verify.shared_terms import by_shared_terms, language_of
from models.errors import SettingsError, UnreadableError
from models.evidence import Document, Problem, Source
from retrieval.collection import PassageCollection, by_source
from retrieval.file_index import FileIndex
from retrieval.ranking import Queries, Ranker

MOST_CHUNKS = 5000
MOST_CHUNK_TEXT = 10 * MB
_FEW = 200  # passages, for which a ranker is not worth its time
_WEB = re.compile(r"https?://|www\.", re.IGNORECASE)


class _Chunks:
    """A `PassageCollection` in memory."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents = {each.source.id: each for each in documents}
        self._passages = [passage for each in self._documents.values() for passage in each.passages]
        self._language = language_of(self._passages)
        self._ranker = Ranker.of_passages(self._passages) if len(self._passages) > _FEW else None

    async def search(
        self, queries: Queries, limit: int, within: Iterable[str] | None = None
    ) -> list[Document]:
        wanted = self._documents.keys() if within is None else set(within)
        if self._ranker:
            ranked = [self._passages[at] for at in self._ranker.best(queries)]
        else:
            text = queries if isinstance(queries, str) else "\n".join(queries)
            ranked = by_shared_terms(text, self._passages, self._language)
        best = [each for each in ranked if each.source_id in wanted][:limit]
        return by_source(best, lambda source_id: self._documents[source_id].source)

    async def document(self, source_id: str) -> Document | None:
        return self._documents.get(source_id)


@dataclass
class GivenSources:
    """Chunks are `numbered`: a text may cite the first of them as [1]."""

    collection: PassageCollection
    sources: Sequence[Source]
    numbered: Mapping[int, Source] = field(default_factory=dict)
    links: Mapping[str, Sequence[str]] = field(default_factory=dict)  # in each source, by its id
    problems: Sequence[Problem] = ()

    @classmethod
    def of_chunks(cls, given: Iterable[Chunk], options: ReadingOptions) -> Self:
        """It blocks."""
        is_one = isinstance(given, str | Mapping) or hasattr(given, "page_content")
        if is_one or not isinstance(given, Iterable):
            raise SettingsError("`sources` takes a list of strings or LangChain Documents.")
        chunks = list(islice(given, MOST_CHUNKS + 1))
        if len(chunks) > MOST_CHUNKS:
            raise UnreadableError(f"too many sources: over the limit of {MOST_CHUNKS:,}")
        texts = (str(getattr(each, "page_content", each)) for each in chunks)
        check_size(sum(map(len, texts)), MOST_CHUNK_TEXT, "the text of its sources")
        documents = [document_from_chunk(each, options) for each in chunks]
        return cls(
            _Chunks(documents),
            list({each.source.id: each.source for each in documents if each.passages}.values()),
            {number: each.source for number, each in enumerate(documents, 1)},
            {each.source.id: [*each.links, *_addresses_in(each.text)] for each in documents},
        )

    @classmethod
    def of_files(cls, files: FileIndex, *, without: str = "") -> Self:
        """`without` is the address of the text itself, which must not be its own evidence."""
        sources = [each for url, each in files.sources.items() if url != without]
        if not sources:
            raise SettingsError("No file under --docs could be read, so nothing can be checked.")
        return cls(files, sources, problems=files.skipped)

    @cached_property
    def without_address(self) -> list[Source]:
        return [each for each in self.sources if each.url.startswith(NO_ADDRESS)]

    def named_by(self, entry: SourceEntry) -> list[Source]:
        """Those that a citation names, or else those in which its address stands."""
        if entry.address.startswith("#") and entry.number:
            return [self.numbered[entry.number]]
        # A list of sources is read for web addresses and file names, and any other ends its entry.
        listed = entry.title.rpartition(" — ")[2]
        found = self.at(listed) or self.at(entry.address) or self._linking.get(_key(entry.address))
        if found or _WEB.match(entry.address):
            return found or []
        return self.titled(entry.address) or self.titled(re.split(r" — | \(", entry.title)[0])

    def at(self, address: str) -> list[Source]:
        """Those with this address or, for a path, with the longest ending of it."""
        key = _key(address)
        keys = [key] if _WEB.match(address) else _endings(key)
        return next(filter(None, map(self._by_ending.get, keys)), [])

    def titled(self, title: str) -> list[Source]:
        return self._by_title.get(_folded(title).strip(' ."“”'), [])

    @cached_property
    def _by_ending(self) -> dict[str, list[Source]]:
        return _grouped((key, each) for each in self.sources for key in _endings(_key(each.url)))

    @cached_property
    def _by_title(self) -> dict[str, list[Source]]:
        return _grouped((_folded(each.title), each) for each in self.sources)

    @cached_property
    def _linking(self) -> dict[str, list[Source]]:
        return _grouped(
            (key, each)
            for each in self.sources
            for key in dict.fromkeys(map(_key, self.links.get(each.id, ())))
        )


def _grouped(pairs: Iterable[tuple[str, Source]]) -> dict[str, list[Source]]:
    groups: dict[str, list[Source]] = {}
    for key, source in pairs:
        if key:
            groups.setdefault(key, []).append(source)
    return groups


def _addresses_in(text: str) -> list[str]:
    return [each.strip("<>") for each in ADDRESS.findall(text)]


def _key(address: str) -> str:
    """Without the scheme, and without the place inside the page."""
    bare = re.sub(r"^(?:[a-z][\w+.-]*://|file:)?(?:www\.)?", "", _folded(address).partition("#")[0])
    return _folded(unquote(bare)).replace("\\", "/").strip("/")


def _endings(key: str) -> list[str]:
    steps = key.split("/")
    return ["/".join(steps[start:]) for start in range(len(steps))]


def _folded(text: str) -> str:
    return " ".join(normalize("NFC", text).casefold().split())
