"""Documents from memory, for one call: python examples/in_memory.py "What is the fee?" """

import sys

from langchain_core.documents import Document

from research_graph import ResearchContext, research_graph

upload = b"<h1>Contract</h1><p>The fee is 4,200 euros a month.</p>"
note = Document("The fee is due within 14 days.", metadata={"source": "crm://notes/7"})

if __name__ == "__main__":
    context = ResearchContext(documents=[("contract.html", upload), note])
    print(research_graph.invoke({"query": sys.argv[1]}, context=context).final_report)
