"""The writer's code blocks, charts, citations of cells, and points with many sources."""

from pathlib import Path

import pytest

from tests.graph.running import research
from tests.servers import judge
from tests.servers.analyst import Analyst, elements, paragraph, plan, task

CODE = "for url in urls[1:]:\n    fetch(urls[1],  retries=3)  # see [2]\n\nprint(`done`)"
FILES = {
    "kestrel.md": f"# Kestrel\n\nThe Kestrel crawler has 4 threads.\n\n```python\n{CODE}\n```\n",
    "osprey.md": "# Osprey\n\nThe Osprey crawler has 16 threads.\n",
}


def labels(call, word):
    return [attributes["id"] for attributes, text in elements(call, "passage") if word in text]


async def written(serve, blocks_of, files=FILES):
    """The result of a short answer that ends with these blocks, from every passage of `files`."""

    def reply(call):
        if call.schema.startswith("Findings"):
            return {"findings": [{"statement": "Crawlers differ.", "passages": labels(call, "")}]}
        if call.schema == "ShortAnswer":
            opening = paragraph(Analyst().facts(call)[:1])
            return {"title": "Crawlers", "blocks": [*opening, *blocks_of(call)]}
        return None

    Path("docs").mkdir()
    for name, text in files.items():
        Path("docs", name).write_text(text)
    whole = task("Crawler threads", read_whole=True, needs_web_search=False)
    services = serve(Analyst(plan([whole], short_answer=True), override=reply))
    return await research("How many threads has each crawler?", docs=["docs"]), services


@pytest.mark.parametrize(
    ("code", "is_quoted"),
    [
        (CODE, True),
        ("fetch(urls[1],  retries=3)  # see [2]", True),
        ("fetch(urls[1],", False),
        (CODE.replace("3", "5"), False),
        (CODE.replace("    fetch", "fetch"), False),
        ("\tget('https://example.com/[7]')  ", False),
    ],
)
async def test_code_is_kept_and_is_quoted_only_if_a_cited_passage_has_it(serve, code, is_quoted):
    def blocks(call):
        cited = labels(call, "urls")
        return [{"kind": "code", "language": "Python", "code": code, "passages": cited}]

    result, _ = await written(serve, blocks)
    block = result.document.blocks[-1]
    [sentence] = block.sentences
    assert (block.kind, block.language, sentence.text) == ("code", "python", code)
    assert (sentence.verdict, bool(sentence.citations)) == (
        "quoted" if is_quoted else None,
        is_quoted,
    )


@pytest.mark.parametrize(("order", "columns"), [(1, [[1], [2]]), (-1, [[], []])])
async def test_a_cell_cites_its_own_passages_unless_they_lack_its_figure(serve, order, columns):
    def blocks(call):
        [first], [second] = [labels(call, "4 threads"), labels(call, "16 threads")][::order]
        row = {"text": f"Threads `a|b` | 4 [{first}] | 16 [{second}]", "passages": []}
        names = ["Crawler", "Kestrel", "Osprey"]
        return [{"kind": "bar_chart", "columns": names, "lines": [row]}]

    result, _ = await written(serve, blocks)
    table = result.document.blocks[-1]
    [row] = table.sentences
    assert (row.cells, row.verdict) == (["Threads `a|b`", "4", "16"], "supported")
    assert [each.columns for each in row.citations] == columns
    assert table.chart.kind == "bar" and not result.errors


async def test_a_point_cites_all_its_sources_and_the_writer_reads_a_few(serve):
    point = "Reviewers say that the crawler is slow."
    files = {
        f"{n}.md": f"# Review {n}\n\nReviewers at {n} say the crawler is slow on {n * 7} pages."
        for n in range(1, 21)
    }

    def blocks(call):
        [(finding, _)] = elements(call, "finding")
        invented = {"text": "The crawler is slow.", "passages": ["F9"]}
        return paragraph([{"text": point, "passages": [finding["id"]]}, invented])

    result, services = await written(serve, blocks, files)
    *_, claim, invented = result.document.claims
    assert (claim.verdict, len({each.source for each in claim.citations})) == ("supported", 20)
    assert invented.verdict == "unsupported"
    assert len(elements(services.calls("ShortAnswer")[0], "passage")) == 4
    cases = judge.cases(services.calls("Judgements")[0].user)
    assert [len(case.passages) for case in cases if case.text == point] == [20]


async def test_a_bold_opening_and_code_stay_in_their_sentence(serve):
    def bullets(call):
        text = "**Count threads.** Osprey has 16 threads, as `SHOW ... THREADS` tells."
        return [{"kind": "bullets", "lines": [{"text": text, "passages": labels(call, "Osprey")}]}]

    result, _ = await written(serve, bullets)
    assert [each.text for each in result.document.blocks[-1].sentences] == [
        "**Count threads:** Osprey has 16 threads, as `SHOW ... THREADS` tells."
    ]


async def test_an_empty_cell_claims_nothing_of_its_column(serve):
    def table(call):
        row = {"text": "Threads | — | 16", "passages": labels(call, "Osprey")}
        return [{"kind": "table", "columns": ["Measure", "1999", "Osprey"], "lines": [row]}]

    result, _ = await written(serve, table)
    [row] = result.document.blocks[-1].sentences
    assert (row.cells, row.reason) == (["Threads", "—", "16"], "")
