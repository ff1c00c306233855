"""What a run works with, outside its state: models, sources, tools and secrets."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

from langgraph.runtime import get_runtime

from agents.extractive.researcher import ExtractiveResearcher
from agents.instructions import standing_instructions
from agents.model_researcher import ModelResearcher
from agents.researcher import Researcher
from agents.toolbox import Toolbox
from environment.secrets import redact
from environment.variables import Variables, read_variables, resolve_settings
from llm.budget import Budget
from llm.call_context import CallContext
from llm.client import Models
from llm.opening import open_models
from models.errors import CapReachedError, ModelCallError, SettingsError
from models.events import Emit, Event, Notice, RunStarted
from models.report import StopReason
from models.settings import NO_MODEL, Settings
from models.usage import FailedCall
from nodes.choices import GraphConfig
from retrieval.meaning import open_meaning
from sources.library import Library, Resources
from sources.mcp_tools import open_mcp_tools, read_mcp_servers, secrets_of
from sources.opening import open_library
from store.journal import Journal

T = TypeVar("T")


class Decision(NamedTuple, Generic[T]):
    """What was decided, and why ranking had to stand in for the model, if it did."""

    value: T
    error: str = ""
    stop_reason: StopReason = ""


@dataclass(repr=False)
class Run:
    settings: Settings
    variables: Variables
    journal: Journal
    budget: Budget
    library: Library
    toolbox: Toolbox
    researcher: Researcher
    model_name: str
    emit: Emit
    models: Models | None
    owes_retry: bool = False  # it was resumed, and what had failed before is yet to be tried again

    def take_failed_calls(self) -> list[FailedCall]:
        """Those since this was last asked, in an order that does not depend on timing."""
        if not self.models:
            return []
        failed, self.models.failed_calls = self.models.failed_calls, []
        return sorted(failed, key=lambda call: call.key)

    async def decide(self, what: str, step: Callable[[Researcher], Awaitable[T]]) -> Decision[T]:
        """Take a step with the run's researcher, or without a model if the model can't."""
        try:
            return Decision(await step(self.researcher))
        except CapReachedError as cap:
            return Decision(await step(self._stand_in()), stop_reason=cap.reason)
        except ModelCallError as failure:
            error = f"{what} went on without the model. {failure}"
            self.emit(Notice(message=error))
            return Decision(await step(self._stand_in()), error=error)

    def _stand_in(self) -> Researcher:
        return ExtractiveResearcher(self.settings, self.library)


@dataclass(repr=False, eq=False)
class RunScope(AsyncExitStack):
    """The graph's runtime context. It opens the run at the first step, and closes it on exit."""

    _graph_config: GraphConfig
    _resources: Resources
    resumable: bool
    run: Run | None = None

    def __post_init__(self) -> None:
        super().__init__()
        self._variables = read_variables()
        self.settings = resolve_settings(self._graph_config.settings, self._variables)
        if self.settings.approve and not self.resumable:
            raise SettingsError("A run can wait for approval only in a graph with a checkpointer.")

    @property
    def opened(self) -> Run:
        assert self.run, "only the research graph's own steps have a run"
        return self.run

    @property
    def has_given_sources(self) -> bool:
        return self._graph_config.has_given_sources

    async def open(self, query: str, emit: Emit) -> Run:
        """`emit` is the parent graph's writer: a subgraph's own would not reach the caller."""
        self.run = self.run or await self._open(query, emit)
        return self.run

    async def _open(self, query: str, emit: Emit) -> Run:
        graph_config, settings, journal = self._graph_config, self.settings, self._resources.journal
        instructions = standing_instructions(settings)  # refuses a wrong template before any cost
        servers = read_mcp_servers(settings.mcp_config) if settings.mcp_config else {}
        variables = secrets_of(servers) | self._variables
        context = await CallContext.open(settings, variables, journal, emit)
        models, library = await self._open_models_and_library(context, query)
        if models:
            models.standing_instructions = redact(instructions, self._variables)
        else:
            library = replace(
                library, meaning=await open_meaning(settings, graph_config.embeddings)
            )
        from tools import get_all_tools  # late, so that an application can replace it

        tools = [*get_all_tools(), *graph_config.tools]
        if servers:
            tools += await self.enter_async_context(open_mcp_tools(servers, variables))
        toolbox = await self.enter_async_context(aclosing(Toolbox(tools, variables)))
        researcher = (
            ModelResearcher(models, library, toolbox, emit)
            if models
            else ExtractiveResearcher(settings, library)
        )
        name, budget = models.name if models else NO_MODEL, context.budget
        return Run(
            settings, variables, journal, budget, library, toolbox, researcher, name, emit, models
        )

    async def _open_models_and_library(
        self, context: CallContext, query: str
    ) -> tuple[Models | None, Library]:
        """At once, so that files are indexed while the model's client is imported."""
        graph_config = self._graph_config
        held_back: list[Event] = []
        tell: Emit = held_back.append  # a run's first event is its start, which names the model
        opening = open_library(
            replace(context, emit=lambda event: tell(event)),
            self._resources,
            providers=graph_config.providers,
            retrievers=graph_config.retrievers,
            documents=graph_config.documents,
            has_given_sources=graph_config.has_given_sources,
            readers=graph_config.readers,
        )
        library = asyncio.create_task(self.enter_async_context(opening))
        try:
            models = await self.enter_async_context(open_models(context, graph_config.models))
            if self.settings.output_schema and not models:
                raise SettingsError(
                    "Typed fields need a model. Set a key or --model, or drop --schema."
                )
            context.emit(RunStarted(query=query, model=models.name if models else NO_MODEL))
            tell = context.emit
            for event in held_back:
                tell(event)
            return models, await library
        finally:
            library.cancel()
            await asyncio.gather(library, return_exceptions=True)


def current_run() -> Run:
    """The open run, for a `@task`, whose arguments are traced."""
    return get_runtime(RunScope).context.opened
