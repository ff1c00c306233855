"""Compares a stored report with what its sources say now. It asks no model and makes no search."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path

from environment.secrets import hide_tokens, redact
from evidence.carrying import carry_over, compared_page
from evidence.comparison import TextComparison
from formats.layout import readable
from llm.call_context import CallContext
from models.errors import UnreadableError
from models.evidence import Problem, Source
from models.run import RunRecord
from models.settings import MEMORY, Settings
from models.versions import SourceCheck, StaleClaim
from runs.host import Host
from runs.versions import finished_report, inherited_settings
from sources.rereading import PAGES_AT_ONCE, reread_file
from sources.versions import is_file, path_of, upload_name
from sources.web.client import Web
from sources.web.providers.choice import chosen_names
from store.documents import RunDocuments
from store.runs import RunStore

_CATALOGUES = ("openalex", "arxiv")  # which lead from a paper's address to its text, for free


async def check_sources(
    record: RunRecord, changed: Settings | None, store: RunStore, host: Host
) -> SourceCheck:
    report = finished_report(record)
    settings = await asyncio.to_thread(inherited_settings, record.settings, changed, without=())
    stored = RunDocuments(store.database, record.run_id)
    check = SourceCheck(run_id=record.run_id, sources=len(report.sources))
    documents = await stored.read([source.id for source in report.sources])
    web, turns = await _web_without_search(settings, host), asyncio.Semaphore(PAGES_AT_ONCE)
    options = host.reading_options(settings)

    async def compare(source: Source) -> TextComparison | Problem | None:
        old = documents.get(source.id)
        try:
            async with turns:
                if upload_name(source.url):  # which cannot change
                    return None
                if not is_file(source):
                    return await compared_page(web, source, old, report)
                if changed and "docs" in changed.model_fields_set:
                    await asyncio.to_thread(_require_within, source, settings.docs)
                stored_at = await stored.stored_at(source.id)
                new = await asyncio.to_thread(reread_file, source, stored_at, options)
                return TextComparison(old, new) if new else None
        except UnreadableError as error:
            reason = hide_tokens(redact(str(error), host.variables))
            return Problem(kind="unread", subject=source.url, reason=reason)

    async with aclosing(web):
        outcomes = await asyncio.gather(*map(compare, report.sources))
    check.unread = [each for each in outcomes if isinstance(each, Problem)]
    texts = {
        source.id: outcome
        for source, outcome in zip(report.sources, outcomes, strict=True)
        if isinstance(outcome, TextComparison)
    }
    carried = await asyncio.to_thread(carry_over, report, texts)
    said = {each.id: each.text for each in report.sentences}
    said |= {name: f"{name}: {readable(each.value)}" for name, each in report.fields.items()}
    check.stale = [
        StaleClaim(id=key, text=said[key], passages=passages)
        for key, passages in (carried.stale | carried.stale_fields).items()
    ]
    return check


def _require_within(source: Source, docs: Sequence[Path]) -> None:
    """A server opens only its own documents, whoever made the run."""
    for url in [each.url for each in source.query.files] if source.query else [source.url]:
        path = path_of(url).resolve()
        if not any(path.is_relative_to(each.expanduser().resolve()) for each in docs):
            raise UnreadableError("it is not under --docs")


async def _web_without_search(settings: Settings, host: Host) -> Web:
    """No engine is opened, so none needs its key, and none is paid to extract a page."""
    catalogues = [name for name in chosen_names(settings, host.variables) if name in _CATALOGUES]
    settings = settings.model_copy(update={"search": [MEMORY, *catalogues], "since": None})
    return Web(await CallContext.open(settings, host.variables), readers=host.readers)
