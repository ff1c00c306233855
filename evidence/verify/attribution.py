"""Gives each statement of a text the given sources that it cites, or else those that bear on it."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from evidence.conversation import addresses_the_reader, gives_no_answer
from evidence.verify.bibliography import SourceEntry
from evidence.verify.citations import Statement
from evidence.verify.cited_sources import source_address
from evidence.verify.given_sources import GivenSources
from evidence.verify.matching import SourceMatch, match_sources
from evidence.verify.pieces import Piece, linked
from evidence.verify.shared_terms import language_of
from evidence.verify.statements import StatementBlock, find_statements
from formats.inline import PAGES
from formats.working import read_working
from models.evidence import Document, Source
from models.report import Block
from text.language import guess_language, main_language

NOT_GIVEN = "it is not among the given sources"

_PASSAGES_COMPARED = 20
_LEAST_SHARE = 0.15  # of a sentence's words; with fewer, what sources have of it is chance
_SURE_SHARE = 0.5  # with fewer, a judge is shown more sources
_MOST_SHOWN = 10
_LAST_NUMBER = 999
_UNNAMED = SourceEntry("")
_CHUNK_WORD = r"(?:doc(?:ument)?|chunk|context|passage|source)[ _#-]?"
_CHUNK_NUMBERS = re.compile(rf"{_CHUNK_WORD}\d{{1,3}}(?:, ?(?:{_CHUNK_WORD})?\d{{1,3}})*", re.I)
_ASIDE = re.compile(
    r"\ue000[^\ue002]*\ue002|`[^`]*`"  # links and code, which stay as they are
    r"|[\[(](?P<lead>(?i:sources?|see):? )?(?P<name>[^\[\]()\ue000]{1,300})[\])]"
)
_FILE_SEARCH_MARK = re.compile(r" ?【\d+:\d+†([^】]{0,300})】")  # as OpenAI's file search cites
_BARE = re.compile(r"\[\d{1,3}(?:, ?\d{1,3})*\]")
_ZERO = re.compile(rf"\[(?:{_CHUNK_WORD})?0\]", re.I)  # which shows that it counts from 0
_INDEXED = re.compile(r"(?<=\w)(?:\[\d+\])+")  # as in rows[1][0]
_ENDS_IN_PAGES = re.compile(rf"{PAGES}$")


def statements_citing(pieces: Sequence[Piece], given: GivenSources) -> list[StatementBlock]:
    """In a text with no list of sources, [1] is the first chunk. Among files it names none."""
    asides = (aside[0] for each in pieces for aside in _ASIDE.finditer(_INDEXED.sub("", each.text)))
    first = 0 if any(map(_ZERO.fullmatch, asides)) else 1

    def as_citation(aside: re.Match[str]) -> str:
        if not aside["name"]:
            return aside[0]
        if _CHUNK_NUMBERS.fullmatch(aside[0][1:-1]) or (first == 0 and _BARE.fullmatch(aside[0])):
            return str([int(each) + 1 - first for each in re.findall(r"\d+", aside[0])])
        name = _ENDS_IN_PAGES.sub("", aside["name"])
        is_address = re.search(r"[./:]\w", name) and given.at(name)
        is_titled = (aside["lead"] or aside[0][0] == "[") and given.titled(name)
        if is_address or (is_titled and not name.isdecimal()):
            return f"({linked('source', name)})"
        return aside[0]

    def with_citations(text: str) -> str:
        text = _FILE_SEARCH_MARK.sub(lambda mark: f" [{mark[1]}]" * bool(given.at(mark[1])), text)
        return _ASIDE.sub(as_citation, text)

    numbers = given.numbered or range(1, _LAST_NUMBER + 1)
    entries = {
        str(n): [SourceEntry("", f"#{n}", n) if given.numbered else _UNNAMED] for n in numbers
    }
    marked = [replace(each, text=with_citations(each.text)) for each in pieces]
    paragraphs = find_statements(marked, entries)
    # A few words with nothing under them are no heading, but the answer: "45 days".
    if paragraphs and (last := paragraphs[-1]).block.kind == "heading":
        statements = last.statements or [Statement(last.block.sentences[0].text)]
        paragraphs[-1] = StatementBlock(Block(kind="paragraph", sentences=[]), statements)
    return paragraphs


class Attribution:
    """Rewrites the entries of statements, so that each is a key of `read` or names nothing."""

    def __init__(self, given: GivenSources, *, has_judge: bool) -> None:
        self.read: dict[str, Document | str] = {}
        self._given, self._has_judge = given, has_judge
        self._numbers = {each.id: number for number, each in reversed([*given.numbered.items()])}
        self._language, self._is_translated = "en", False

    async def attribute(self, paragraphs: Sequence[StatementBlock]) -> None:
        said = " ".join(each.text for part in paragraphs[:20] for each in part.statements)
        own = guess_language(said)
        other = await self._other_language(own)
        self._language, self._is_translated = other or own, bool(other)
        for paragraph in paragraphs:
            for statement in paragraph.statements:
                if statement.cites or paragraph.block.kind != "code":
                    await self._attribute(statement, is_code=paragraph.block.kind == "code")
                    await asyncio.sleep(0)  # a long text must not hold up the event loop

    async def _attribute(self, statement: Statement, *, is_code: bool) -> None:
        text, given = read_working(statement.text).text, self._given
        named = {entry: given.named_by(entry) for entry in statement.entries}
        unknown = [entry for entry, sources in named.items() if entry.address and not sources]
        chosen: dict[SourceEntry, list[Source]] = {}
        for entry, sources in named.items():
            # Several chunks of one document have one address.
            if len(sources) > 1 and not is_code:
                sources = await self._bearing_on(text, sources) or sources[:1]
            chosen[entry] = sources
        if statement.inherited or not (any(named.values()) or statement.dangling):
            if unknown and not statement.inherited:
                # The address may be that of a chunk which came without one.
                sources, share, _ = await self._match(text, given.without_address)
                chosen[_UNNAMED] = sources if share > _SURE_SHARE else []
            elif not (addresses_the_reader(text) or gives_no_answer(text)):
                if bearing := await self._bearing_on(text, given.sources):
                    chosen = {**{entry: [] for entry in chosen}, _UNNAMED: bearing}
                statement.inherited |= not statement.cites  # so a judge may find no fact in it
        entries = {
            entry: [own for source in sources if (own := await self._entry(source, entry))]
            for entry, sources in chosen.items()
        }
        self.read |= {source_address(entry.address): NOT_GIVEN for entry in unknown}
        statement.entries = [*dict.fromkeys(e for own in entries.values() for e in own), *unknown]
        statement.pages = [(e, page) for old, page in statement.pages for e in entries[old]]
        statement.columns = [(e, at) for old, at in statement.columns for e in entries[old]]

    async def _match(self, text: str, among: Sequence[Source]) -> SourceMatch:
        within = [each.id for each in among]
        found = await self._given.collection.search(text, _PASSAGES_COMPARED, within)
        return match_sources(text, found, self._language)

    async def _bearing_on(self, text: str, among: Sequence[Source]) -> list[Source]:
        sources, share, others = await self._match(text, among)
        if share < _SURE_SHARE and (self._has_judge or self._is_translated):
            # Words say too little of which source it is from, or of whether it is from any.
            rest = among if len(among) <= _MOST_SHOWN else []
            shown = {each.id: each for each in [*sources, *others, *rest]}
            return list(shown.values())[:_MOST_SHOWN]
        return sources if share >= _LEAST_SHARE else []

    async def _entry(self, source: Source, cited: SourceEntry) -> SourceEntry | None:
        if source.id not in self.read and (
            found := await self._given.collection.document(source.id)
        ):
            self.read[source.id] = found
        number = cited.number or self._numbers.get(source.id)
        return SourceEntry(source.title, source.id, number) if source.id in self.read else None

    async def _other_language(self, own: str) -> str | None:
        """That of the first sources, unless one of them is in the text's own."""
        languages = []
        for source in self._given.sources[:_MOST_SHOWN]:
            if document := await self._given.collection.document(source.id):
                languages.append(language_of(document.passages))
            if own in languages:
                return None
        return main_language(languages)
