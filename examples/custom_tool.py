"""A tool of your own for the workers: python examples/custom_tool.py "QUESTION"

What it returns is cited and checked like a web page. Choosing a tool takes a model.
"""

import sys

from langchain.tools import tool

from research_graph import create_research_graph

OUTAGES = {"Veldra": 3, "Norvik": 11}


@tool
def outages(island: str) -> str:
    """How many power cuts an island had last year, from our own records."""
    return f"{island} had {OUTAGES[island]} power cuts last year."


graph = create_research_graph(tools=[outages])

if __name__ == "__main__":
    print(graph.invoke({"query": sys.argv[1]}).final_report)
