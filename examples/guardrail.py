"""Check an answer by its chunks: python examples/guardrail.py "Staff get 30 days of leave." """

import asyncio
import sys

from langchain_core.documents import Document

from research_graph import verify_text

CHUNKS = [
    Document("Staff get 28 days of leave a year.", metadata={"source": "handbook.pdf", "page": 3}),
    Document("Train tickets are refunded within 30 days.", metadata={"source": "travel.pdf"}),
]


async def guarded(answer: str) -> str:
    checked = await verify_text(answer, sources=CHUNKS)
    failed = [each for each in checked.claims if each.verdict in ("unsupported", "unverifiable")]
    return "\n".join(f"Withheld: {each.text} ({each.reason})" for each in failed) or answer


if __name__ == "__main__":
    print(asyncio.run(guarded(sys.argv[1])))
