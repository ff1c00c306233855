"""Progress while a run goes on: python examples/streaming.py "QUESTION" """

import asyncio
import sys

from research_graph import events, research_graph


def show(event: events.Event) -> None:
    match event:
        case events.PlanMade(plan=plan):
            print("Plan:", "; ".join(task.name for task in plan.tasks))
        case events.SourceRead(title=title):
            print("Read:", title)
        case events.SectionChecked(heading=heading):
            print("Checked:", heading)


async def main(question: str) -> None:
    stream = research_graph.astream({"query": question}, stream_mode=["custom", "values"])
    async for mode, chunk in stream:
        if mode == "custom":
            show(chunk)
        elif chunk["final_report"]:
            print(chunk["final_report"])


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
