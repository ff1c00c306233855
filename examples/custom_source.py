"""Your own search in place of the web: python examples/custom_source.py "How much leave?" """

import sys

from research_graph import Rate, SearchHit, SearchRequest, create_research_graph

ARTICLES = {
    "leave": "Staff get 28 days of leave a year, and may carry 5 days into the next.",
    "travel": "Travel by train is refunded in full within 30 days.",
}


class Handbook:
    name = "handbook"
    kinds = ("web",)  # and not "news" or "papers". This and the rate are optional
    rate = Rate(at_once=2, requests=10, per_seconds=1)

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        return [
            # A hit with `text` is not fetched, so any address will do.
            SearchHit(url=f"https://handbook.example.org/{topic}", title=topic.title(), text=text)
            for topic, text in ARTICLES.items()
            if topic in request.query.lower()
        ]


graph = create_research_graph(sources=[Handbook()])

if __name__ == "__main__":
    print(graph.invoke({"query": sys.argv[1]}).final_report)
