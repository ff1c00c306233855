"""Keeps a run's evidence to one text of each source: the one that it has now."""

import asyncio
from collections.abc import Iterator
from datetime import date

from documents.raw_file import file_name
from models.events import Emit, Notice
from models.evidence import Evidence, Reading, Source
from models.state import AgentState
from sources.library import Library
from sources.successors import NewText, moved_evidence
from sources.versions import SourceVersion, is_file
from store.journal import Journal


async def note_file_versions(state: AgentState, library: Library) -> None:
    """Once in each stretch of a run: files may have changed since it, or the one before, ran.

    They are noted in the journal, since a brief may be written when the files are closed again.
    """
    readings = (await library.journal.all("action", Reading)).values()
    read = [document.source for reading in readings for document in reading.documents]
    held = [*read, *state.evidence.sources.values()]
    for version in await library.current_files.versions(held, library.journal):
        if version.source and any(_is_replaced(each, version) for each in held):
            await library.keep(version.source)
        await library.journal.put("version", version.url, version)


async def with_current_sources(state: AgentState, journal: Journal, emit: Emit) -> AgentState:
    """The state with no evidence from a text that another has replaced."""
    if not state.evidence.sources:
        return state
    replaced: dict[str, NewText | None] = {}
    noted = {each.url: each for each in (await journal.all("version", SourceVersion)).values()}
    for old, version in _outdated(state, noted):
        name = file_name(old.url) if is_file(old) else old.url
        if version.is_missing:
            if name not in state.missing_sources and not old.read_on:
                state.missing_sources.append(name)
                emit(Notice(message=f"{name} was not read again, and is quoted as it was before."))
            continue
        new = replaced[old.id] = await _text_of(version, journal)
        if name in state.changed_sources or await is_untouched(old, version, journal):
            continue
        if await asyncio.to_thread(_has_changed, old, new, state.evidence):
            state.changed_sources.append(name)
            emit(Notice(message=f"{name} has changed. Only what it says now is quoted."))
    if replaced:
        state.evidence = await asyncio.to_thread(moved_evidence, state.evidence, replaced)
        if state.earlier:
            earlier = await asyncio.to_thread(moved_evidence, state.earlier.evidence, replaced)
            state.earlier = state.earlier.model_copy(update={"evidence": earlier})
        new_ids = {old_id: new.source.id for old_id, new in replaced.items() if new}
        state.read = [*dict.fromkeys(new_ids.get(each, each) for each in state.read)]
    return state


def _outdated(
    state: AgentState, noted: dict[str, SourceVersion]
) -> Iterator[tuple[Source, SourceVersion]]:
    """A whole text comes before an excerpt, and what this run found before what it inherited."""
    inherited = state.earlier.evidence.sources if state.earlier else {}

    def merit(source: Source) -> tuple[bool, bool, date]:
        return not source.teaser, source.id not in inherited, source.read_on or date.max

    for source in state.evidence.sources.values():
        if source.given:  # another text at its address is another part of it
            continue
        version = noted.get(source.url)
        if version is None or version.is_missing or (version.source and version.source.teaser):
            rivals = (
                each
                for each in state.evidence.sources.values()
                if each.url == source.url and not each.given
            )
            best = max([source, *rivals], key=merit)
            if best is not source:
                version = SourceVersion(url=source.url, source=best)
        if version and _is_replaced(source, version):
            yield source, version


def _is_replaced(source: Source, version: SourceVersion) -> bool:
    return source.url == version.url and not (version.source and version.source.id == source.id)


async def _text_of(version: SourceVersion, journal: Journal) -> NewText | None:
    if version.source and (document := await journal.document(version.source.id)):
        return await asyncio.to_thread(NewText, version.source, document.passages)
    return None


async def is_untouched(old: Source, version: SourceVersion, journal: Journal) -> bool:
    """Such a file reads differently only because this version, or its settings, do."""
    stored_at, since = await journal.stored_at(old.id), version.untouched_since
    return bool(stored_at and since and since < stored_at)


def _has_changed(old: Source, new: NewText | None, evidence: Evidence) -> bool:
    """A page's bytes differ at every visit, and the first format kept no digest of a file's."""
    if new is None:
        return True
    before, now = old.digest, new.source.digest
    if before and now and (before == now or is_file(old)):
        return before != now
    cited = (each for each in evidence.passages.values() if each.source_id == old.id)
    return not (old.teaser or all(map(new.has_words_of, cited)))
