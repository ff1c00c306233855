"""One application for two tenants, with a guardrail: python examples/tenants.py "How much leave?"

Each tenant's question is researched in its own chunks, and a drafted reply is checked against them.
"""

import asyncio
import sys
from typing import TypedDict

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from research_graph import ResearchContext, Settings, create_research_graph, verify_text

# Put your own store and embeddings here. These need numpy, and no key.
store = InMemoryVectorStore.from_documents(
    [
        Document(text, metadata={"tenant": name, "source": f"s3://{name}/staff.pdf", "page": 3})
        for name, text in [
            ("acme", "Staff get 28 days of leave a year."),
            ("birch", "Staff get 35 days of leave a year."),
        ]
    ],
    DeterministicFakeEmbedding(size=16),
)


class Ticket(TypedDict, total=False):
    query: str
    draft: str  # a reply from any model of yours
    final_report: str
    refused: list[str]


async def guard(state: Ticket, runtime: Runtime[ResearchContext]) -> Ticket:
    [retriever] = runtime.context.sources
    chunks = await retriever.ainvoke(state["query"])
    checked = await verify_text(state["draft"], sources=chunks)
    failed = ("unsupported", "unverifiable")
    return {"refused": [claim.text for claim in checked.claims if claim.verdict in failed]}


builder = StateGraph(Ticket, context_schema=ResearchContext)
builder.add_node("research", create_research_graph(Settings(depth="quick")))
builder.add_node(guard)
builder.add_edge(START, "research")
builder.add_edge("research", "guard")
app = builder.compile()


async def answer(tenant: str, question: str) -> str:
    own = store.as_retriever(search_kwargs={"filter": lambda d: d.metadata["tenant"] == tenant})
    ticket = Ticket(query=question, draft="Staff get 28 days of leave a year.")
    done = await app.ainvoke(ticket, context=ResearchContext(sources=[own]))
    return f"== {tenant}: draft {'refused' if done['refused'] else 'sent'}\n{done['final_report']}"


async def main(question: str) -> None:
    print(*await asyncio.gather(answer("acme", question), answer("birch", question)), sep="\n")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
