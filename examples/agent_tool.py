"""Research as a tool of your own agent: python examples/agent_tool.py "QUESTION" """

import asyncio
import sys

from langchain.agents import create_agent
from langchain.tools import tool

from research_graph import Settings, create_research_graph

graph = create_research_graph(Settings(depth="quick"))


@tool
async def research(question: str) -> str:
    """Research a question on the web. Returns a report with checked citations."""
    result = await graph.ainvoke({"query": question})
    return result.final_report or f"The research failed: {' '.join(result.errors)}"


if __name__ == "__main__":
    agent = create_agent("openai:gpt-5.4-mini", tools=[research])
    answer = asyncio.run(agent.ainvoke({"messages": [{"role": "user", "content": sys.argv[1]}]}))
    print(answer["messages"][-1].text)
