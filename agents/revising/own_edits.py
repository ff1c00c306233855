"""Finds the passages for what a user wrote into their report. Their words are never changed."""

import asyncio
from collections.abc import Sequence
from urllib.parse import unquote

from agents.revising.differences import most_alike
from agents.revising.edited_markdown import EditedReport, EditedSentence
from evidence.facts import ClaimFacts
from evidence.references import cite
from evidence.verify.cited_sources import source_address
from evidence.verify.relevant_passages import SourceIndex, claim_with_passages
from evidence.verify.verification import MOST_SOURCES
from models.errors import UnreadableError
from models.evidence import Document, Evidence, Passage
from models.report import Report, Sentence
from sources.library import Library
from sources.rereading import NO_TIME, PAGES_AT_ONCE
from text.addresses import is_web_address


async def cite_edits(
    edits: EditedReport, report: Report, evidence: Evidence, library: Library, seconds: float | None
) -> list[Sentence]:
    """Gives each edited sentence its citations, and returns those that are ready for a check.

    One that cites nothing rests on the sources of the sentence that it was made from, if any.
    Else, if it gives a figure or quotation, it shares the marker of the sentence after it.
    """
    kept = {each.id for block in edits.blocks for each in block.sentences}
    replaced = {each.id: each for each in report.claims if each.id not in kept}
    texts = {key: each.text for key, each in replaced.items()}
    addresses = [
        *dict.fromkeys(source_address(url) for each in edits.edited for url in each.addresses)
    ]
    read = await _read_all(addresses[:MOST_SOURCES], library, seconds)
    indexes = {
        each.source.id: SourceIndex(each) for each in read.values() if not isinstance(each, str)
    }
    pending = []
    for edit in edits.edited:
        sentence = edit.sentence
        outcomes = {
            url: read.get(source_address(url), "too many new sources") for url in edit.addresses
        }
        cited = list(edit.source_ids)
        cited += (each.source.id for each in outcomes.values() if not isinstance(each, str))
        key = await asyncio.to_thread(most_alike, sentence.text, texts)
        earlier = (
            [evidence.passages[each.passage_id] for each in replaced[key].citations] if key else []
        )
        if not (cited or outcomes):
            shared = edit.shared_ids if ClaimFacts.of(sentence.text) else []
            cited = [each.source_id for each in earlier] or shared
        for source_id in cited:
            if source_id not in indexes:
                indexes[source_id] = SourceIndex(
                    await _stored_document(source_id, evidence, library)
                )
        own = [indexes[each] for each in dict.fromkeys(cited)]
        passages = await asyncio.to_thread(_passages, sentence, own, earlier)
        sentence.citations = [*map(cite, passages)]
        evidence.passages |= {each.id: each for each in passages}
        for index in own:
            evidence.sources.setdefault(index.document.source.id, index.document.source)
        if not _fails_already(edit, outcomes):
            pending.append(sentence)
    return pending


def _passages(
    sentence: Sentence, indexes: Sequence[SourceIndex], earlier: Sequence[Passage]
) -> list[Passage]:
    """What the sentence rested on before the edit still counts."""
    if not indexes:
        return []
    found = claim_with_passages(sentence.text, indexes, sentence.calculations).passages
    sources = {each.document.source.id for each in indexes}
    still_cited = [each for each in earlier if each.source_id in sources]
    return [*{each.id: each for each in [*still_cited, *found]}.values()]


def _fails_already(edit: EditedSentence, outcomes: dict[str, Document | str]) -> bool:
    sentence = edit.sentence
    unread = [f"{url}: {why}" for url, why in outcomes.items() if isinstance(why, str)]
    if unread and not sentence.citations:
        sentence.verdict = "unverifiable"
        sentence.reason = f"its source could not be read: {unread[0]}"
    elif edit.dangling and not sentence.citations:
        sentence.verdict = "unsupported"
        sentence.reason = f"reference {edit.dangling[0]} is not in the list of sources"
    return bool(sentence.verdict)


async def _stored_document(source_id: str, evidence: Evidence, library: Library) -> Document:
    """If its whole text was not kept, the passages that the run has of it."""
    held = [each for each in evidence.passages.values() if each.source_id == source_id]
    whole = await library.document(source_id)
    return whole or Document(source=evidence.sources[source_id], passages=held)


async def _read_all(
    addresses: Sequence[str], library: Library, seconds: float | None
) -> dict[str, Document | str]:
    turns = asyncio.Semaphore(PAGES_AT_ONCE)

    async def in_time(address: str) -> Document | str:
        try:
            async with asyncio.timeout(seconds), turns:
                return await _read(address, library)
        except TimeoutError:
            return NO_TIME

    return dict(zip(addresses, await asyncio.gather(*map(in_time, addresses)), strict=True))


async def _read(address: str, library: Library) -> Document | str:
    """A page through the guarded fetch, or one of the run's own files. Else why there is none."""
    if is_web_address(address):
        try:
            return await library.online().read(address)
        except UnreadableError as error:
            return str(error)
    path = f"/{unquote(address).removeprefix('./')}"
    files = [each for each in library.files_named(".") if f"/{unquote(each.url)}".endswith(path)]
    if len(files) != 1 or not (document := await library.document(files[0].id)):
        return "it is not one file among the run's documents"
    await library.keep(files[0])
    return document
