"""Shorthands for running the graph."""

from models import AgentState, Settings
from nodes.research_agent import create_research_graph
from tests.servers.islands import QUESTION
from tests.servers.loopback import Response

WHOLE_STATE = list(AgentState.model_fields)  # with the bookkeeping, which a result leaves out
REFUSAL = Response({"error": {"message": "This request was refused."}}, status=400)
NO_CREDIT = Response({"error": {"message": "Insufficient credits.", "code": 402}}, status=402)


async def research(query=QUESTION, *, tools=(), **settings):
    graph = create_research_graph(Settings(**settings), tools=tools)
    return await graph.ainvoke({"query": query}, output_keys=WHOLE_STATE)


def answering(schema, reply):
    """An `override` for the calls with one schema."""
    return lambda call: reply if call.schema == schema else None
