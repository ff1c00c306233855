import pytest

from models.settings import Settings
from nodes.research_agent import create_research_graph
from tests.graph.running import WHOLE_STATE

FILLER = {
    "garden.md": "# Garden\n\nTomatoes need sun. The effects of frost show in spring.",
    "style.md": "# Style\n\nBegin each sentence with a capital. Keep the lines short.",
    "trains.md": "# Trains\n\nThe night train leaves at ten. It reaches the coast by morning.",
    "bread.md": "# Bread\n\nLet the dough rest for an hour. Bake it until the crust is dark.",
}


@pytest.fixture
def ask(tmp_path):
    """Runs the whole graph with no model, over the given files and a few on other subjects."""

    async def run(question, files, *, earlier=None, **settings):
        for name, text in (FILLER | files).items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        graph = create_research_graph(Settings(model="none", docs=[tmp_path], **settings))
        return await graph.ainvoke({"query": question, "earlier": earlier}, output_keys=WHOLE_STATE)

    return run
