"""The tools a worker may call. Add any LangChain `@tool` to `get_all_tools`; its output is citable.

A tool's docstring is what the worker's model reads about it. LangChain passes `config`, which
holds the run's sources, and shows it to no model.
"""

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool

from models.events import Todo, TodosUpdated
from models.evidence import Reading
from models.search import SourceKind
from sources.tooling import (
    callable_tool,
    context_in,
    library_of,
    reading_tool,
    sources_of,
)
from store.plan_file import update_plan_file


def get_all_tools() -> list[BaseTool]:
    return [
        search_and_fetch,
        search,
        fetch,
        search_in,
        outline,
        open_part,
        read_on,
        read_whole,
        query_tables,
    ]


@reading_tool
async def search_and_fetch(
    query: str, source: SourceKind = "any", *, config: RunnableConfig
) -> Reading:
    """Search, and read the top results. The usual choice."""
    async with library_of(config) as library:
        return await library.search_and_read(library.request(query, source))


@reading_tool
async def search(query: str, source: SourceKind = "any", *, config: RunnableConfig) -> Reading:
    """List results without reading them, to choose what to fetch."""
    async with library_of(config) as library:
        return await library.search(library.request(query, source))


@reading_tool
async def fetch(url: str, query: str = "", *, config: RunnableConfig) -> Reading:
    """Read one web page or PDF. The query says which parts of it you need."""
    async with library_of(config) as library:
        return await library.read(url)


@reading_tool
async def search_in(name: str, query: str, *, config: RunnableConfig) -> Reading:
    """Search only one file, folder or page already read. Its name is a passage's `source`."""
    async with sources_of(config) as sources:
        return await sources.search(name, query)


@reading_tool
async def outline(name: str, section: str = "", *, config: RunnableConfig) -> Reading:
    """List the headings of a source, or of one section of it, with their pages."""
    async with sources_of(config) as sources:
        return await sources.outline(name, section)


@reading_tool
async def open_part(
    name: str, section: str = "", page: int = 0, *, config: RunnableConfig
) -> Reading:
    """Read one page of a source, or the section with this heading or number."""
    async with sources_of(config) as sources:
        return await sources.open(name, section, page)


@reading_tool
async def read_on(passage: str, back: bool = False, *, config: RunnableConfig) -> Reading:
    """Read what follows a passage such as "P3", or with `back` what comes before it."""
    async with sources_of(config) as sources:
        return await sources.read_on(passage, back=back)


@reading_tool
async def read_whole(name: str, *, config: RunnableConfig) -> Reading:
    """Read all of a source. For one that is short, or that the task is wholly about."""
    async with sources_of(config) as sources:
        return await sources.whole(name)


@reading_tool
async def query_tables(sql: str, *, config: RunnableConfig) -> Reading:
    """Put one SQLite SELECT to the <table>s. Use it for any total, count, average or ranking."""
    async with library_of(config) as library:
        return await library.query(sql)


@reading_tool
async def web_search_tool(
    query: str,
    category: str | None = None,
    search_type: str = "auto",
    include_domains: list[str] | None = None,
    *,
    config: RunnableConfig,
) -> Reading:
    """Search the web and read the results.

    Categories: company, news, people, publication, personal site, financial report.
    Search types: auto, neural, deep.
    """
    options = {
        "category": category,
        "search_type": search_type,
        "include_domains": include_domains or [],
    }
    async with library_of(config) as library:
        return await library.search_and_read(library.request(query).model_copy(update=options))


@reading_tool
async def get_webpage_content(
    urls: list[str],
    live: bool = False,
    summary: str | None = None,
    links: int = 0,
    subpages: int = 0,
    *,
    config: RunnableConfig,
) -> Reading:
    """Read web pages.

    `live` skips the engine's cache, and `summary` is a question to summarise each page for.
    `links` and `subpages` say how many of each to add.
    """
    async with library_of(config) as library:
        contents = await library.online().contents(
            urls, live=live, summary=summary, links=links, subpages=subpages
        )
    summaries = [
        f"Summary of {url}, not quotable: {text}" for url, text in contents.summaries.items()
    ]
    linked = [link for page in contents.reading.documents for link in page.links[:links]]
    return contents.reading.model_copy(update={"leads": summaries + linked})


@callable_tool
def update_research_plan(
    todos: list[Todo], explanation: str = "", *, config: RunnableConfig
) -> str:
    """Update the to-do list that the user watches. Entries merge by id."""
    if tool_context := context_in(config):
        tool_context.emit(TodosUpdated(todos=todos, explanation=explanation))
    else:
        update_plan_file(todos, explanation)
    return "The plan is updated."
