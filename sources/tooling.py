"""Makes LangChain tools that read from the current run's library, or work alone outside a run."""

import functools
import inspect
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig, ensure_config, patch_config
from langchain_core.tools import StructuredTool

from environment.blocking import run_blocking
from environment.variables import read_variables, resolve_settings
from llm.call_context import CallContext
from models.events import Emit
from models.evidence import Passage, Reading, Source
from models.settings import Settings
from sources.library import Library, Resources
from sources.opening import open_library
from sources.source_reading import SourceReading


class ToolContext(NamedTuple):
    """What a worker's tools work with."""

    library: Library
    emit: Emit
    sources: Mapping[str, Source] = {}  # by id: those that the worker has met
    passages: Mapping[str, Passage] = {}  # by the label that it saw


_CONTEXT_KEY = "research_tool_context"


def config_with(context: ToolContext) -> RunnableConfig:
    """For a call of a tool. The application's own `configurable` keys stay in it."""
    return patch_config(ensure_config(), configurable={_CONTEXT_KEY: context})


def context_in(config: RunnableConfig) -> ToolContext | None:
    """None outside a run."""
    context: ToolContext | None = config.get("configurable", {}).get(_CONTEXT_KEY)
    return context


class CallableTool(StructuredTool):
    """A tool that can also be called like the function it wraps."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        assert self.func
        names = inspect.signature(self.func).parameters
        return self.invoke(dict(zip(names, args, strict=False)) | kwargs)


def reading_tool(read: Callable[..., Coroutine[Any, Any, Reading]]) -> CallableTool:
    """The tool answers with text. A worker takes the `Reading` itself, which is its artifact."""

    @functools.wraps(read)
    async def run(*args: Any, **kwargs: Any) -> tuple[str, Reading]:
        reading = await read(*args, **kwargs)
        return _as_text(reading), reading

    @functools.wraps(read)
    def run_and_wait(*args: Any, **kwargs: Any) -> tuple[str, Reading]:
        return run_blocking(run(*args, **kwargs))

    return _callable(func=run_and_wait, coroutine=run, response_format="content_and_artifact")


def callable_tool(function: Callable[..., str]) -> CallableTool:
    return _callable(func=function)


@asynccontextmanager
async def library_of(config: RunnableConfig) -> AsyncIterator[Library]:
    """The library of the run that called the tool, or else one made from the environment."""
    if tool_context := context_in(config):
        yield tool_context.library
        return
    variables, resources = read_variables(), Resources()
    settings = resolve_settings(Settings(), variables)
    context = await CallContext.open(settings, variables, resources.journal)
    async with open_library(context, resources) as library:
        yield library


@asynccontextmanager
async def sources_of(config: RunnableConfig) -> AsyncIterator[SourceReading]:
    """The user's files, and the pages that the worker who called the tool has read."""
    context = context_in(config)
    sources, passages = (context.sources, context.passages) if context else ({}, {})
    async with library_of(config) as library:
        yield SourceReading(library, sources, passages)


def _callable(**parts: Any) -> CallableTool:
    tool = CallableTool.from_function(**parts)
    assert isinstance(tool, CallableTool)
    return tool


def _as_text(reading: Reading) -> str:
    pages = (
        f"# {each.source.title}\n{each.source.url}\n\n{each.text}" for each in reading.documents
    )
    return "\n\n".join([*pages, *reading.leads, *map(str, reading.problems)]) or "Nothing found."
