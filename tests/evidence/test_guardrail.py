import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_openai import ChatOpenAI

from research_graph import SearchHit, Settings, SettingsError, create_research_graph, verify_text
from tests.servers.judge import answer
from tests.servers.loopback import Response, Server
from tests.servers.model import API_KEY, ModelServer

LEAVE = "Staff get 28 days of leave a year. Five of them may be carried into the next."
TRAVEL = "Train tickets are refunded within 30 days. Apply at https://hr.example.org/refunds today."
BRIDGE = 'The bridge opened on 19 March 1932. The mayor called it "a triumph of patient work".'
TUNNEL = "The tunnel opened in 1992 and cost $554 million."
CHUNKS = [LEAVE, TRAVEL, BRIDGE, TUNNEL]
DOCUMENTS = [
    Document(LEAVE, metadata={"source": "/srv/hr/handbook.pdf", "page": 3, "title": "Staff rules"}),
    Document(TRAVEL, metadata={"source": "/srv/hr/handbook.pdf", "page": 9}),
    Document(BRIDGE, metadata={"source": "s3://city/works/bridge"}),
    Document(TUNNEL, metadata={"source": "https://city.example.org/tunnel"}),
]


async def outcome(text, sources=CHUNKS, **options):
    result = await verify_text(text, sources=sources, **options)
    return [(each.verdict, sorted({c.source for c in each.citations})) for each in result.claims]


@pytest.mark.parametrize(
    ("text", "verdict", "cited"),
    [
        ("Staff get 28 days of leave a year.", "quoted", [1]),
        ("Employees are entitled to 28 days off annually.", "unchecked", [1]),
        ("You get your money back for rail tickets.", "unchecked", [1, 2]),
        ("The bridge dates from 1932, and the tunnel from 1992.", "unchecked", [3, 4]),
        ("Send the form to https://hr.example.org/refunds within 30 days.", "unchecked", [2]),
        ("| Work | Cost |\n|---|---|\n| Tunnel | $554 million |", "unchecked", [4]),
        ("Staff get 4 weeks of leave a year.", "unchecked", [1]),
        ("The tunnel cost $554 million [3][0].", "unchecked", [1, 4]),
        ("28 days", "unchecked", [1]),
        ("Staff get 28 days of leave a year【4:0†source】.", "quoted", [1]),
        ("29 days", "unsupported", [1, 2]),
        ("Staff get 6 weeks of leave a year.", "unsupported", [1]),
        ("Staff get 26 days of leave a year.", "unsupported", [1]),
        ("The bridge opened on 19 May 1932.", "unsupported", [3]),
        ('The mayor called it "a triumph of hasty work".', "unsupported", [3]),
        ("The firm was founded by Ada Lindqvist in Lisbon.", "unsupported", []),
        # Another chunk has the wrong figure, about something else.
        ("Staff get 30 days of leave a year.", "unsupported", [1]),
        ("The bridge opened in 1992.", "unsupported", [3]),
    ],
)
async def test_an_uncited_sentence_is_matched_to_the_chunks_that_bear_on_it(text, verdict, cited):
    assert await outcome(text) == [(verdict, cited)]


@pytest.mark.parametrize(
    ("text", "chunks"),
    [
        ("Staff get 28 days of paid leave.", ["Staff ask for paid leave.", "Allowance: 28 days."]),
        (
            "Sales rose from $5 million in 2022 to $6 million in 2023.",
            ["Sales in 2022 were $5 million.", "Sales rose to $6 million in 2023."],
        ),
        ("Die Belegschaft hat jährlich 28 Tage Urlaub. Ein Teil davon ist übertragbar.", CHUNKS),
    ],
)
async def test_a_true_sentence_is_not_failed_for_the_chunk_that_it_resembles_most(text, chunks):
    assert {verdict for verdict, _ in await outcome(text, chunks)} == {"unchecked"}


async def test_talk_and_refusals_get_no_verdict():
    text = (
        "Here is what I found. The provided context does not mention the tunnel's toll in 2025. "
        "I'm sorry, but I don't know who designed the Harbour Crossing. Anything else on leave?"
    )
    assert await outcome(text) == []
    hedged = "The documents do not say why, but the tunnel cost $654 million."
    assert await outcome(hedged) == [("unsupported", [4])]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("[2]", "[1]"),
        ("[doc2]", "[Document 4]"),
        ("(chunk 2)", "[7]"),
        ("[handbook.pdf]", "[s3://city/works/bridge]"),
        ("(source: hr/handbook.pdf, p. 9)", "[Staff rules]"),
        ("([rules](handbook.pdf#page=9))", "([city](http://www.city.example.org/tunnel/))"),
    ],
)
async def test_a_citation_binds_its_sentence_to_the_chunk_that_it_names(right, wrong):
    text = "Train tickets are refunded within 30 days {}."
    assert await outcome(text.format(right), DOCUMENTS) == [("quoted", [2])]
    [(verdict, _)] = await outcome(text.format(wrong), DOCUMENTS)
    assert verdict == "unsupported"


async def test_a_citation_does_not_bind_the_sentence_before_it():
    text = "Staff get 28 days of leave a year. The tunnel opened in 1992 and cost $554 million [4]."
    assert await outcome(text) == [("quoted", [1]), ("quoted", [4])]


async def test_a_later_citation_excuses_no_figure_and_an_index_shifts_no_number():
    text = "Staff get 30 days of leave. Train tickets are refunded within 30 days [2]."
    code = "The counter starts as `x = [0]`."
    found = await outcome(f"{text}\n\n{code}", [*CHUNKS, code])
    assert found == [("unsupported", [1]), ("quoted", [2]), ("quoted", [5])]


async def test_nothing_is_fetched_or_opened():
    Path("notes.md").write_text("The ferry costs $9.", "utf-8")
    settings, asked = Settings(allow_hosts=["127.0.0.1"], docs="."), []
    with Server(lambda request: asked.append(request) or Response("The ferry costs $9.")) as site:
        text = f"The ferry costs $9 ({site.url}/ferry).\n\nThe ferry costs $9 ([notes](notes.md))."
        for sources in (CHUNKS, DOCUMENTS, []):
            found = await outcome(text, sources, settings=settings)
            assert [verdict for verdict, _ in found] == ["unverifiable"] * 2
    assert not asked


@pytest.mark.parametrize("address", ["https://hr.example.org/leave", "s3://hr/leave", "hr/a b.pdf"])
async def test_our_own_report_verifies_against_the_texts_of_its_custom_source(address):
    class Handbook:
        name = "handbook"

        async def search(self, request):
            return [SearchHit(url=address, title="Leave", text=LEAVE)]

    state = await create_research_graph(sources=[Handbook()]).ainvoke({"query": "Days of leave?"})
    report = state.final_report
    for chunk in (LEAVE, Document(LEAVE, metadata={"source": address})):
        result = await verify_text(report, sources=[TRAVEL, chunk])
        assert {each.verdict for each in result.claims} == {"quoted"}
        changed = await verify_text(report.replace("28", "38"), sources=[TRAVEL, chunk])
        assert changed.claims[0].verdict == "unsupported"


async def test_your_own_model_judges_and_is_shown_every_chunk_when_words_do_not_match():
    text = "The tunnel never opened. In 1932 the bridge opened. Holidays can be saved up."
    with ModelServer(answer) as server:
        model = ChatOpenAI(model="judge", base_url=f"{server.url}/v1", api_key=API_KEY)
        found = await outcome(text, models={"judge": model})
    assert found == [("unsupported", [4]), ("supported", [3]), ("unsupported", [1, 2, 3, 4])]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"sources": LEAVE}, "takes a list"),
        ({"sources": [{"text": LEAVE}]}, "not dict"),
        ({"sources": [""] * 5001}, "too many sources"),
        ({"sources": ["word " * 3_000_000]}, "too large"),
        ({"sources": CHUNKS, "models": "gpt"}, "chat models"),
    ],
)
async def test_bad_input_is_told_why(arguments, cause):
    with pytest.raises(SettingsError, match=cause):
        await verify_text("Staff get leave.", **arguments)


async def test_empty_and_repeated_chunks_keep_the_numbers_of_the_others():
    text = "The tunnel opened in 1992 and cost $554 million [4].\n\nThe ferry costs $9 [1]."
    assert await outcome(text, ["", LEAVE, LEAVE, TUNNEL]) == [("quoted", [4]), ("unsupported", [])]


def test_with_no_model_it_loads_no_langgraph():
    program = (
        "import asyncio, sys; from research_graph import verify_text\n"
        "result = asyncio.run(verify_text('It cost $5.', sources=['It cost $6.']))\n"
        "print(result.claims[0].verdict, any(name.startswith('langgraph') for name in sys.modules))"
    )
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert done.stdout.split() == ["unsupported", "False"], done.stderr


async def test_a_file_searchs_mark_cites_the_file_that_it_names():
    text = (
        "Staff get 28 days of leave a year【4:0†handbook.pdf】. It cost $554 million【4:1†bridge】."
    )
    assert await outcome(text, DOCUMENTS) == [("quoted", [1]), ("unsupported", [3])]
