"""What makes the compiled graph a research graph: a scope for each run, and plain checkpoints."""

import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import date
from typing import Any, Protocol, Self

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Command, GraphOutput
from pydantic import BaseModel

from environment.blocking import iterate_blocking, run_blocking
from models.errors import RunError, SettingsError
from models.events import StageChanged
from models.state import AgentState, Query, ResearchOutput
from nodes.choices import GraphConfig, ResearchContext, research_context
from nodes.context import Run, RunScope
from nodes.joining import with_chunks_joined
from nodes.private_keys import CHECKPOINTER
from nodes.synthesis import write_brief
from nodes.unfinished import has_met_outage
from nodes.updating import note_file_versions, with_current_sources
from nodes.within_caps import EXTRA_PHASES
from sources.library import Resources

_INPUTS = ("query", "run_id", "today", "earlier")


class Node(Protocol):
    async def __call__(
        self, state: AgentState, *, runtime: Runtime[RunScope]
    ) -> dict[str, Any]: ...


def as_node(step: Callable[[AgentState, Run], Awaitable[AgentState]]) -> Node:
    """The step as a node that writes only what changed, as plain data."""

    async def node(state: AgentState, *, runtime: Runtime[RunScope]) -> dict[str, Any]:
        if state.status in ("completed", "failed"):
            return {}
        scope, before = runtime.context, state.model_dump(mode="json")
        if state.has_given_sources and not scope.has_given_sources:
            # Left without them, it would send a question about private documents to the web.
            raise SettingsError(
                "This run began with a retriever or with documents in memory. "
                "Resume it from Python, and give them again."
            )
        is_first_step = scope.run is None
        run = await scope.open(state.query, runtime.stream_writer)
        run.emit(StageChanged(status=state.status))
        try:
            if is_first_step:
                run.owes_retry = has_met_outage(state)
                await note_file_versions(state, run.library)
            state = await with_current_sources(state, run.journal, run.emit)
            if state.status == "synthesizing":
                state = await with_chunks_joined(state, run.journal)
            state = await step(state, run)
            state.failed_calls = state.failed_calls + run.take_failed_calls()
            await run.budget.record_time()
            state.usage = state.document.account.usage if state.document else run.budget.usage
        except RunError as error:
            if scope.resumable:
                raise  # stored as a result, it would leave a resume nothing to do
            state = await write_brief(state, run.settings, run.journal, error, str(error))
        if state.status in ("completed", "failed"):
            run.emit(StageChanged(status=state.status))
        after = state.model_dump(mode="json")
        return {name: value for name, value in after.items() if value != before[name]}

    return node


class ResearchInput(BaseModel):
    """A question to research."""

    query: Query


class ResearchResult(dict[str, Any]):
    """The final state, readable as `result.final_report` and `result["final_report"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class ResearchGraph(CompiledStateGraph[AgentState, RunScope, AgentState, ResearchOutput]):
    """A compiled graph that sets up and closes whatever each run needs."""

    def __init__(self, *, graph_config: GraphConfig, **parts: Any) -> None:
        super().__init__(**parts)
        self.graph_config = graph_config

    @classmethod
    def of(
        cls, compiled: CompiledStateGraph[Any, Any, Any, Any], graph_config: GraphConfig
    ) -> Self:
        parts = {name: part for name, part in vars(compiled).items() if name != "__orig_class__"}
        parts["context_schema"] = None  # a server's clients may not choose files or models
        return cls(graph_config=graph_config, **parts)

    def get_input_schema(self, config: RunnableConfig | None = None) -> type[BaseModel]:
        """Studio's form and `as_tool` would otherwise ask for the whole state."""
        return ResearchInput

    def get_input_jsonschema(self, config: RunnableConfig | None = None) -> dict[str, Any]:
        return ResearchInput.model_json_schema()

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        options["output_keys"] = options.get("output_keys") or self.output_channels
        context = options.pop("context", None)
        resources = context if isinstance(context, Resources) else Resources()
        chosen = _inherited_context() if context is None else research_context(context)
        inherited = ensure_config(config)["configurable"].get(CHECKPOINTER)
        resumable = bool(self.checkpointer or inherited) and self.checkpointer is not False
        graph_config = self.graph_config.for_call(chosen)
        async with RunScope(graph_config, resources, resumable=resumable) as scope:
            effort = scope.settings.effort
            rounds = effort.rounds + 1  # a retry may add one
            steps = rounds * (effort.phases + EXTRA_PHASES + 2) + 4
            config = {**(config or {}), "recursion_limit": steps}
            first = _first_state(input, scope)
            stream: Any = super().astream(first, config, context=scope, **options)
            async with aclosing(stream):
                async for chunk in stream:
                    yield chunk

    async def ainvoke(  # type: ignore[override]
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> ResearchResult:
        result: ResearchResult = _as_result(await super().ainvoke(input, config, **options))
        return result

    def stream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Iterator[Any]:
        return iterate_blocking(self.astream(input, config, **options))

    def invoke(  # type: ignore[override]
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> ResearchResult:
        return run_blocking(self.ainvoke(input, config, **options))


def _as_result(output: Any) -> Any:
    if isinstance(output, GraphOutput):  # version="v2"
        return replace(output, value=_as_result(output.value))
    if not isinstance(output, dict) or "query" not in output:
        return output  # the caller asked for another shape
    typed = dict(AgentState.model_validate(output))
    return ResearchResult({name: typed.get(name, value) for name, value in output.items()})


def _inherited_context() -> ResearchContext:
    """That of the graph in which ours runs. Any other class of context is that graph's own."""
    with suppress(RuntimeError):  # there is no such graph
        if isinstance(context := getattr(get_runtime(), "context", None), ResearchContext):
            return context
    return ResearchContext()


def _first_state(given: Any, scope: RunScope) -> Any:
    """A whole new state, so that nothing is left over from a thread's last question."""
    if given is None or isinstance(given, Command):
        return given
    values: Mapping[str, Any] = {"query": given} if isinstance(given, str) else dict(given)
    state = AgentState.model_validate({name: values[name] for name in _INPUTS if name in values})
    state.run_id = state.run_id or uuid.uuid4().hex[:12]
    state.today = state.today or date.today()
    state.has_given_sources = scope.has_given_sources
    if state.earlier:
        state.evidence = state.earlier.evidence
    return state.model_dump(mode="json")
