"""The wiring.

planning → execution (once per phase) → evaluation → synthesis → END
    ↑__________________ gaps _______________|
"""

from collections.abc import Sequence
from typing import Literal

from langchain_core.embeddings import Embeddings
from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from documents.options import Reader
from llm.roles import ChatModels
from models.settings import Settings
from models.state import AgentState, ResearchOutput
from nodes.choices import GraphConfig, OwnSources, ResearchContext
from nodes.compiled import ResearchGraph, as_node
from nodes.context import RunScope
from nodes.evaluation import evaluation
from nodes.execution import execution
from nodes.planning import planning
from nodes.synthesis import synthesis


def after_execution(state: AgentState) -> Literal["execution", "evaluation"]:
    return "execution" if state.status == "executing" else "evaluation"


def after_evaluation(state: AgentState) -> Literal["planning", "synthesis"]:
    return "planning" if state.status == "planning" else "synthesis"


def create_research_graph(
    settings: Settings | None = None,
    *,
    models: ChatModels | None = None,
    tools: Sequence[BaseTool] = (),
    sources: OwnSources = (),
    readers: Sequence[Reader] = (),
    embeddings: Embeddings | None = None,
    checkpointer: Checkpointer = None,
) -> ResearchGraph:
    """A research graph with your own settings, chat models, tools, sources and readers."""
    builder = StateGraph(AgentState, context_schema=RunScope, output_schema=ResearchOutput)
    for step in (planning, execution, evaluation, synthesis):
        builder.add_node(step.__name__, as_node(step))
    builder.add_edge(START, "planning")
    builder.add_edge("planning", "execution")
    builder.add_conditional_edges("execution", after_execution)
    builder.add_conditional_edges("evaluation", after_evaluation)
    builder.add_edge("synthesis", END)

    chosen = ResearchContext(settings=settings, models=models, tools=tools, sources=sources)
    graph_config = GraphConfig(readers=readers, embeddings=embeddings).changed_by(chosen)
    return ResearchGraph.of(builder.compile(checkpointer, name="research"), graph_config)


research_graph = create_research_graph()
