"""Research as one node of your own graph: python examples/subgraph.py "QUESTION" """

import asyncio
import sys
from typing import TypedDict

from langgraph.graph import START, StateGraph

from research_graph import research_graph


class Newsletter(TypedDict, total=False):
    topic: str
    query: str  # the research graph reads this key
    final_report: str  # and writes this one
    issue: str


def choose_question(state: Newsletter) -> Newsletter:
    return {"query": state["topic"]}


def lay_out(state: Newsletter) -> Newsletter:
    return {"issue": f"This week: {state['topic']}\n\n{state['final_report']}"}


builder = StateGraph(Newsletter)
builder.add_node(choose_question)
builder.add_node("research", research_graph)
builder.add_node(lay_out)
builder.add_edge(START, "choose_question")
builder.add_edge("choose_question", "research")
builder.add_edge("research", "lay_out")

if __name__ == "__main__":
    result = asyncio.run(builder.compile().ainvoke({"topic": sys.argv[1]}))
    print(result["issue"])
