"""An application's retrievers, providers and documents in memory."""

import asyncio
from pathlib import Path

import pytest
from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableLambda
from langchain_core.vectorstores import InMemoryVectorStore

from research_graph import (
    Rate,
    Reply,
    ResearchContext,
    Runs,
    SearchHit,
    Settings,
    SettingsError,
    create_research_graph,
    research_graph,
    verify_report,
    verify_text,
)
from tests.documents.samples import pdf
from tests.graph.test_tools import using
from tests.servers.analyst import Analyst, plan, task

ASKED = {"query": "How many days of leave?"}
YEARLY, CARRIED = "Staff get 28 days of leave a year.", "Up to 5 days of leave carry over."
HANDBOOK = {"source": "s3://hr/handbook.pdf", "title": "Handbook"}
CHUNKS = [
    Document(YEARLY, metadata=HANDBOOK | {"page": 2, "page_label": "3"}),
    Document(CARRIED, metadata=HANDBOOK | {"page": 8, "page_label": "9"}),
    Document("Parents get 90 days of leave.", metadata={"source": "/srv/hr/parents.docx"}),
    Document("Movers get 2 days of leave."),
]


class Listed(BaseRetriever):
    chunks: list = CHUNKS

    def _get_relevant_documents(self, query, *, run_manager):
        return self.chunks


class Provider:
    name = "own"

    def __init__(self, answer, **declared):
        self.answer, self.queries = answer, []
        vars(self).update(declared)

    async def search(self, request):
        self.queries.append(request.query)
        await asyncio.sleep(0)
        return self.answer(request.query)


def cited(report):
    """By quotation: the address, title and page."""
    sources = {each.id: each for each in report.sources}
    return {
        each.quote: (sources[each.source_id].url, sources[each.source_id].title, each.page)
        for claim in report.claims
        for each in claim.citations
    }


@pytest.mark.parametrize("model", [None, "none"])
async def test_each_chunk_is_cited_with_its_own_source_page_and_title(serve, model):
    services = serve(Analyst())
    store = InMemoryVectorStore.from_documents(CHUNKS, DeterministicFakeEmbedding(size=8))
    result = await create_research_graph(Settings(model=model), sources=store).ainvoke(ASKED)
    places = cited(result.document)
    assert places[YEARLY] == ("s3://hr/handbook.pdf", "Handbook", 3)
    assert places[CARRIED] == ("s3://hr/handbook.pdf", "Handbook", 9)
    assert "Handbook (pp. 3, 9) — s3://hr/handbook.pdf" in result.final_report
    assert "parents.docx" in result.final_report and "/srv" not in result.final_report
    assert "Movers get 2 days" in result.final_report
    assert result.document.account.sources_read == len(result.document.sources) == 3
    assert not result.errors and not services.web.queries
    checked = await verify_text(
        result.final_report, sources=CHUNKS, settings=Settings(model="none")
    )
    assert [each.verdict for each in checked.claims] == ["quoted"] * len(result.document.claims)


async def test_every_retriever_is_asked_beside_the_files_and_one_failure_costs_only_itself():
    def down(query):
        raise ConnectionError("no route to postgres://me:secret@db")

    class Tracer(AsyncCallbackHandler):
        async def on_retriever_start(self, serialized, query, *, tags, **_):
            traced.append("mine" in tags)

    traced = []
    await asyncio.to_thread(Path("notes.md").write_text, "Judges get 40 days of leave.")
    wrapped = Listed(chunks=CHUNKS[1:2]).with_config(tags=["mine"])
    wrong = RunnableLambda(lambda query: query, name="echo")
    sources = [RunnableLambda(down), wrong, Listed(chunks=CHUNKS[:1]), wrapped]
    graph = create_research_graph(Settings(docs="notes.md"), sources=sources)
    result = await graph.ainvoke(ASKED, {"callbacks": [Tracer()]})
    assert {YEARLY, CARRIED, "Judges get 40 days of leave."} <= cited(result.document).keys()
    assert {str(each) for each in result.document.account.problems} == {
        "down: ConnectionError: no route to postgres://db",
        "echo: it did not return a list of LangChain Documents",
    }
    assert {*traced} == {True, False}
    alone = await create_research_graph(sources=sources[:1]).ainvoke(ASKED)
    assert alone.status == "failed" and "no route" in alone.errors[0]


@pytest.mark.parametrize("address", ["https://hr.test/handbook.pdf", "handbook.pdf"])
async def test_hits_at_one_address_are_all_kept_in_one_search_or_in_two(serve, address):
    def answer(query):
        texts = {3: YEARLY, 9: CARRIED} if query == "leave" else {9: "Leave lapses after 2 years."}
        return [SearchHit(url=f"{address}#page={n}", title="H", text=t) for n, t in texts.items()]

    serve(Analyst(plan([task("leave"), task("lapsing")])))
    result = await create_research_graph(sources=[Provider(answer)]).ainvoke(ASKED)
    assert cited(result.document) == {
        YEARLY: (address, "H", 3),
        CARRIED: (address, "H", 9),
        "Leave lapses after 2 years.": (address, "H", 9),
    }


async def test_a_provider_declares_its_kinds_and_rate(serve):
    class Counting(Provider):
        async def search(self, request):
            under_way.append(len(self.queries) - len(done))
            hits = await super().search(request)
            await asyncio.sleep(0.02)
            done.append(request)
            return hits

    under_way, done = [], []
    tasks = [task(f"study {n}", source="papers") for n in range(3)]
    serve(Analyst(plan([*tasks, task("rule")])))
    hits = [SearchHit(url="a", text=YEARLY)]
    papers = Counting(lambda _: hits, name="papers", kinds=["papers"], rate=Rate(at_once=1))
    other = Provider(lambda _: hits, kinds=("web",), rate=0.5)
    graph = create_research_graph(Settings(depth="quick"), sources=[papers, other])
    events = [each async for each in graph.astream(ASKED, stream_mode="custom")]
    assert other.queries == ["rule"] and under_way == [0, 0, 0]
    [notice] = [each.message for each in events if each.type == "notice"]
    assert "`rate` of own is ignored" in notice
    with pytest.raises(SettingsError, match="Rate"):
        Rate(requests=0)


async def test_documents_in_memory_are_read_like_files_and_leave_none(serve):
    services = serve(Analyst())
    documents = [
        ("hr/rules.pdf", pdf(["Welcome.", "Nurses get 31 days of leave."])),
        *CHUNKS[:2],
    ]
    documents.append(("broken.docx", b"PK\x03\x04 cut off"))
    result = await research_graph.ainvoke(ASKED, context={"documents": documents})
    places = cited(result.document)
    assert places["Nurses get 31 days of leave."] == ("hr/rules.pdf", "rules.pdf", 2)
    assert [places[YEARLY][2], places[CARRIED][2], len(result.document.sources)] == [3, 9, 2]
    assert [each.subject for each in result.document.account.problems] == ["broken.docx"]
    assert not services.web.queries and not await asyncio.to_thread(lambda: [*Path().iterdir()])


async def test_a_table_in_memory_is_queried_and_one_named_by_a_chunk_is_not_opened(serve):
    await asyncio.to_thread(Path("pay.csv").write_text, "name,salary\nAda,77123\nBo,5\n")
    sql = ["SELECT sum(days) AS days FROM leave", "SELECT * FROM pay"]
    services = serve(Analyst(plan([task("Days in all", sql=sql)])))
    row = Document("name: Bo", metadata={"source": "pay.csv"})
    documents = [("leave.csv", b"name,days\nAda,28\nBo,19\n"), row]
    result = await research_graph.ainvoke(ASKED, context=ResearchContext(documents=documents))
    assert any(each.query and each.given for each in result.document.sources)
    assert "47" in result.final_report
    assert not any("77123" in call.user for call in services.model.calls)


async def test_a_stored_run_opens_no_chunks_address_and_resumes_only_with_its_retriever(serve):
    services = serve(analyst := Analyst())
    address = f"{services.web.url}/tariff"
    chunks = [Document(text, metadata={"source": address}) for text in (YEARLY, CARRIED)]
    analyst.override = using("fetch", url=address).override
    settings = Settings(search="tavily", allow_hosts="127.0.0.1", approve=True)
    async with Runs(sources=[Listed(chunks=chunks)]) as runs:
        run_id = await runs.create(ASKED["query"], settings=settings)
        assert (await runs.run(run_id)).status == "waiting"
    async with Runs() as runs:
        with pytest.raises(SettingsError, match="give them again"):
            await runs.run(run_id, reply=Reply())
    async with Runs(sources=[Listed(chunks=chunks)]) as runs:
        record = await runs.run(run_id)
        assert {YEARLY, CARRIED} <= cited(record.result.document).keys()
        unread = (await runs.check_sources(run_id)).unread
        assert [each.subject for each in unread] == [address]
        refreshed = await runs.run(await runs.refresh(run_id))
        assert {YEARLY, CARRIED} <= cited(refreshed.result.document).keys()
        await runs.export(run_id, "report.zip")
    verified = await verify_report("report.zip", settings=Settings(model="none"))
    assert {each.verdict for each in verified.claims} == {"quoted"}
    assert not services.web.fetched


@pytest.mark.parametrize(
    "context", [{"documents": []}, {"sources": []}, {"settings": Settings(docs=[])}]
)
async def test_a_tenant_with_no_data_yet_is_not_sent_to_the_web(serve, context):
    services = serve(Analyst())
    result = await research_graph.ainvoke(ASKED, context=context)
    assert result.status == "failed" and "no documents" in result.errors[0]
    assert not (services.web.queries or services.model.calls)


async def test_unreadable_documents_are_named_without_a_word_of_the_command_line():
    result = await research_graph.ainvoke(ASKED, context={"documents": {"a.docx": b"PK\x03\x04"}})
    assert "a.docx" in result.errors[0] and "--docs" not in result.errors[0]


@pytest.mark.parametrize("providers", [[], [Provider(lambda _: [])]])
async def test_what_follows_a_retrievers_run_stays_off_the_web_without_it(serve, providers):
    services = serve(Analyst())
    async with Runs() as runs:
        run_id = await runs.create(ASKED["query"], settings=Settings(depth="quick", model="none"))
    async with Runs(sources=[Listed(), *providers]) as runs:
        await runs.run(run_id)
        not_started = await runs.create(ASKED["query"])
    async with Runs() as runs:
        assert (await runs.get(not_started)).settings.search == ["own" if providers else "none"]
        of_a_server = Settings(search=[])
        follow_up = await runs.follow_up(run_id, "Does leave carry over?", settings=of_a_server)
        assert CARRIED in (await runs.run(follow_up)).result.report
        version = await runs.refresh(run_id, settings=of_a_server)
        assert (await runs.run(version)).status == "completed"
    assert not services.web.queries


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ({"documents": ["notes.md"]}, "Give paths in Settings"),
        ({"documents": [b"text"]}, "pairs"),
        ({"documents": {"a.txt": "text"}}, "pairs"),
        ({"documents": [("a.txt", b"1"), ("a.txt", b"2")]}, "named a.txt"),
        ({"sources": CHUNKS}, "documents="),
        ({"document": []}, "but not document"),
        ({"depth": "quick"}, "but not depth"),
        ({"settings": {"docs": "/"}}, "takes a Settings"),
        ({"models": "openai:gpt-5"}, "chat models"),
        (Settings(), "ResearchContext"),
    ],
)
async def test_a_wrong_context_is_refused(context, message):
    with pytest.raises(SettingsError, match=message):
        await research_graph.ainvoke(ASKED, context=context)
