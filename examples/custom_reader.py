"""Your own reader, for subtitles: python examples/custom_reader.py "What was agreed?" FOLDER"""

import re
import sys

from research_graph import Settings, create_research_graph


class Subtitles:
    extensions = (".srt",)

    def read(self, data: bytes, name: str) -> str:
        """Markdown. A list of strings would be the pages of a document."""
        cues = re.findall(r"(\d\d:\d\d:\d\d),\d+ --> .*\n((?:.+\n?)+)", data.decode("utf-8-sig"))
        return "\n\n".join(f"## At {time}\n\n{words}" for time, words in cues)


if __name__ == "__main__":
    graph = create_research_graph(Settings(docs=sys.argv[2]), readers=[Subtitles()])
    print(graph.invoke({"query": sys.argv[1]}).final_report)
