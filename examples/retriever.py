"""Research in your own vector store: python examples/retriever.py "How much leave?" """

import sys

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore

from research_graph import create_research_graph

HANDBOOK = {"source": "s3://hr/handbook.pdf", "title": "Staff handbook"}
CHUNKS = [
    Document("Staff get 28 days of leave a year.", metadata=HANDBOOK | {"page_number": 3}),
    Document("Up to 5 days of leave carry over.", metadata=HANDBOOK | {"page_number": 9}),
]

# Put your own store and embeddings here. These need numpy, and no key.
store = InMemoryVectorStore.from_documents(CHUNKS, DeterministicFakeEmbedding(size=16))
graph = create_research_graph(sources=[store])

if __name__ == "__main__":
    print(graph.invoke({"query": sys.argv[1]}).final_report)
