"""The researcher as the stand-in for a model, and where searches cost requests."""

from datetime import date
from types import SimpleNamespace

from agents.extractive.researcher import ExtractiveResearcher
from models.evidence import Evidence, Finding, Passage, Source
from models.plan import WorkerTask
from models.report import Account, Report
from models.settings import Settings
from models.state import AgentState, EarlierRun
from models.worker import Assignment, WorkerState

TODAY = date(2030, 1, 2)
SOURCES = {"s": Source(id="s", url="https://example.org/", title="Notizen")}
WEB = SimpleNamespace(uses_web=True, files=None, meaning=None)


def passage(text):
    return Passage(id="p", source_id="s", text=text)


def worker(question, task_name, text):
    task = WorkerTask(task_id="t1", name=task_name)
    assignment = Assignment(question=question, today=TODAY, task=task, allowance=9)
    return WorkerState(
        assignment=assignment, passages=[passage(text)], sources=SOURCES, steps=1, actions_left=3
    )


async def write(state):
    blank = Report(title=state.query, account=Account(question=state.query, written_on=TODAY))
    return await ExtractiveResearcher(Settings(), None).write(state, blank)


async def test_a_models_evidence_is_quoted_from_its_passages_even_in_another_language():
    text = "Die Brücke wurde 1931 eröffnet."
    finding = Finding(task_id="t1", statement="It opened in 1931.", passage_ids=["p"])
    evidence = Evidence(findings=[finding], passages={"p": passage(text)}, sources=SOURCES)
    state = AgentState(query="When did the bridge open?", evidence=evidence)
    assert [claim.text for claim in (await write(state)).claims] == [text]

    state.earlier = EarlierRun(query="Something else?", evidence=evidence)
    assert not (await write(state)).blocks


async def test_a_task_named_by_a_mere_label_is_reviewed_against_the_question():
    state = worker(
        "When did the Orla Bridge open?", "Background", "The Orla Bridge opened in 1931."
    )
    review = await ExtractiveResearcher(Settings(), None).review(state)
    assert [each.statement for each in review.findings] == ["The Orla Bridge opened in 1931."]


async def test_the_web_is_searched_again_only_for_what_is_missing():
    researcher = ExtractiveResearcher(Settings(), WEB)
    text = "The Orla Bridge was designed by Maren Tolvik."
    answered, unanswered = "Who designed the Orla Bridge?", "Where was Orla Bridge's designer born?"
    assert not (await researcher.review(worker(answered, answered, text))).actions
    (action,) = (await researcher.review(worker(unanswered, unanswered, text))).actions
    assert action.arguments["query"].startswith("Maren Tolvik")


async def test_a_long_request_is_sent_as_short_searches():
    query = " ".join(f"Look into subject{n} and its supplier{n} with care." for n in range(300))
    plan = await ExtractiveResearcher(Settings(), WEB).plan(AgentState(query=query), 5)
    assert len(plan.tasks) == 5
    assert all(0 < len(each) <= 400 for task in plan.tasks for each in task.queries)


async def test_a_table_from_the_first_release_is_read_from_its_text():
    table = Passage(id="p", source_id="s", kind="table", text="part | price\nnut | 2\nbolt | 3")
    finding = Finding(task_id="t1", statement="bolt | 3", passage_ids=["p"], score=1)
    evidence = Evidence(findings=[finding], passages={"p": table}, sources=SOURCES)
    block = (await write(AgentState(query="What is the bolt's price?", evidence=evidence))).blocks[
        -1
    ]
    assert (block.columns, block.sentences[0].cells) == (["part", "price"], ["bolt", "3"])
