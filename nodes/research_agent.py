"""The wiring.

planning → execution (once per phase) → evaluation → synthesis → END
    ↑__________________ gaps _______________|
"""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from langchain_core.embeddings import Embeddings
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from documents.options import Reader
from llm.endpoint import ChatModel
from models.errors import SettingsError
from models.settings import Settings
from models.state import AgentState, ResearchOutput
from models.usage import Role
from nodes.compiled import ResearchGraph, as_node
from nodes.context import GraphConfig, RunScope
from nodes.evaluation import evaluation
from nodes.execution import execution
from nodes.planning import planning
from nodes.synthesis import synthesis
from sources.web.provider import SearchProvider


def after_execution(state: AgentState) -> Literal["execution", "evaluation"]:
    return "execution" if state.status == "executing" else "evaluation"


def after_evaluation(state: AgentState) -> Literal["planning", "synthesis"]:
    return "planning" if state.status == "planning" else "synthesis"


def create_research_graph(
    settings: Settings | None = None,
    *,
    models: ChatModel | Mapping[Role, ChatModel] | None = None,
    tools: Sequence[BaseTool] = (),
    sources: Sequence[SearchProvider] = (),
    readers: Sequence[Reader] = (),
    embeddings: Embeddings | None = None,
    checkpointer: Checkpointer = None,
) -> ResearchGraph:
    """A research graph with your own settings, chat models, tools, providers and readers."""
    builder = StateGraph(AgentState, context_schema=RunScope, output_schema=ResearchOutput)
    for step in (planning, execution, evaluation, synthesis):
        builder.add_node(step.__name__, as_node(step))
    builder.add_edge(START, "planning")
    builder.add_edge("planning", "execution")
    builder.add_conditional_edges("execution", after_execution)
    builder.add_conditional_edges("evaluation", after_evaluation)
    builder.add_edge("synthesis", END)

    graph_config = GraphConfig(
        settings or Settings(), _by_role(models), tools, sources, readers, embeddings
    )
    _check_kinds(graph_config)
    return ResearchGraph.of(builder.compile(checkpointer, name="research"), graph_config)


def _by_role(
    models: ChatModel | Mapping[Role, ChatModel] | None,
) -> Mapping[Role, ChatModel]:
    roles = get_args(Role)
    if models is None:
        return {}
    if not isinstance(models, Mapping):
        return dict.fromkeys(roles, models)
    if unknown := models.keys() - roles:
        raise SettingsError(f"Unknown roles: {', '.join(unknown)}. Use {', '.join(roles)}.")
    return models


def _check_kinds(given: GraphConfig) -> None:
    """These slips would otherwise show only in mid-run, as some missing attribute."""
    if not isinstance(given.settings, Settings):
        raise SettingsError('`settings` takes a Settings, as in Settings(depth="quick").')
    if not all(isinstance(model, Runnable) for model in given.models.values()):
        raise SettingsError(
            "`models` takes LangChain chat models. Name one in Settings(model=...)."
        )
    if not all(isinstance(tool, BaseTool) for tool in given.tools):
        raise SettingsError("`tools` takes LangChain tools. Put @tool on a plain function.")
    if not all(_has(source, "name", "search") for source in given.sources):
        raise SettingsError(
            "`sources` takes instances with a `name` and an async `search`. "
            "Name a built-in provider in Settings(search=...)."
        )
    if not isinstance(given.embeddings, Embeddings | None):
        raise SettingsError("`embeddings` takes LangChain embeddings, not a model's name.")
    if not all(_has(reader, "extensions", "read") for reader in given.readers):
        raise SettingsError("`readers` takes instances with `extensions` and a `read` method.")
    if any(isinstance(reader.extensions, str) for reader in given.readers):
        raise SettingsError("""A reader's `extensions` is a list, as in [".pdf"].""")


def _has(instance: object, *attributes: str) -> bool:
    return not isinstance(instance, type) and all(hasattr(instance, each) for each in attributes)


research_graph = create_research_graph()
