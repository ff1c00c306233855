"""Opens the sources that a run's settings and its caller name, as one library."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import replace

from documents.given import GivenDocument
from documents.options import Reader, ReadingOptions
from documents.problems import by_reason
from llm.call_context import CallContext
from models.errors import SettingsError
from models.events import Notice, ProblemMet
from models.settings import MEMORY, NO_SEARCH
from retrieval.file_index import FileIndex
from sources.library import SKIPS_ANNOUNCED, Library, Resources
from sources.retrievers import Retriever, RetrieverSearch
from sources.tables.queries import Tables
from sources.web.client import Web
from sources.web.provider import SearchProvider, ignored_declarations


@asynccontextmanager
async def open_library(
    context: CallContext,
    resources: Resources,
    *,
    providers: Sequence[SearchProvider] = (),
    retrievers: Sequence[Retriever] = (),
    documents: Sequence[GivenDocument] = (),
    has_given_sources: bool = False,  # also if both of those are empty
    readers: Sequence[Reader] = (),
) -> AsyncIterator[Library]:
    settings, variables, journal = context.settings, context.variables, context.journal
    budget, emit = context.budget, context.emit
    if MEMORY in settings.search and resources.memory is None:
        raise SettingsError("Searching memory needs stored runs: use the command line or `Runs`.")
    for message in (each for provider in providers for each in ignored_declarations(provider)):
        emit(Notice(message=message))
    has_files = bool(settings.docs or has_given_sources)
    named_engines = set(settings.search) - {MEMORY}
    uses_web = bool(named_engines or providers) or not (has_files or settings.search)
    uses_web = uses_web and NO_SEARCH not in settings.search
    options = ReadingOptions.of(settings, variables, readers)
    web = files = tables = None
    async with AsyncExitStack() as stack:
        if uses_web or settings.urls:
            web = Web(
                context,
                providers=providers,
                shared=resources.shared_web,
                readers=readers,
                has_files=has_files,
            )
            await stack.enter_async_context(aclosing(web))
            budget.check_search_price(web.search_usd)
        if settings.docs or documents:
            options = replace(
                options, already_read=resources.already_read, readings=resources.readings
            )
            paths = [e for e in settings.docs if not resources.only_writing_left or e.exists()]
            with budget.off_the_clock():
                files = await FileIndex.open(
                    paths,
                    folder=resources.index_folder,
                    options=options,
                    emit=emit,
                    given=documents,
                )
            await stack.enter_async_context(aclosing(files))
            tables = await stack.enter_async_context(
                aclosing(Tables(files.sources.values(), options, files.given_data))
            )
            for problem in by_reason(files.problems)[:SKIPS_ANNOUNCED]:
                emit(ProblemMet(problem=problem))
        yield Library(
            settings,
            journal,
            web,
            uses_web,
            files,
            resources.memory,
            resources.uploads,
            tables if tables and tables.files else None,
            retrievers=[
                RetrieverSearch(each, settings, variables, journal, options) for each in retrievers
            ],
        )
