import io
import zipfile
from functools import partial

import pytest

from evidence.checker import Checker
from evidence.references import number_sources
from formats.export import render
from llm.call_context import CallContext
from llm.opening import open_models
from models.errors import ModelUnavailableError
from models.evidence import Evidence
from models.report import Account, Block, Draft, Report
from models.result import RunResult
from models.settings import Settings
from tests.evidence.helpers import TODAY, passage, source
from tests.servers.judge import answer, cases
from tests.servers.loopback import Response
from tests.servers.model import MODEL, ModelServer

PAGE = source()
BRIDGE = passage("The bridge opened in 1932. It carries 160,000 vehicles a day.")
TUNNEL = passage("The tunnel opened in 1992 and cost $554 million.")
POOL = [BRIDGE, TUNNEL]
EVIDENCE = Evidence(passages={each.id: each for each in POOL}, sources={PAGE.id: PAGE})
TRUE = "Each day the bridge carries 160,000 vehicles."
FALSE = "Each day the bridge carries 190,000 vehicles."


def draft(text, *cited, **fields):
    return Draft(text=text, passage_ids=[each.id for each in cited], **fields)


async def check(drafts, reply=answer, pool=POOL, **chosen):
    """The sentences, and the calls that were made."""
    with ModelServer(reply) as server:
        settings = Settings(model=f"openai:{MODEL}", **chosen)
        async with open_models(await CallContext.open(settings, server.variables)) as models:
            checker = Checker(models, EVIDENCE, question="How is Sydney crossed?", today=TODAY)
            return await checker.check(drafts, pool), server.calls


def verdicts(sentences):
    return [each.verdict for each in sentences]


def citing(word, **fields):
    """A repair that cites the shown passages with this word in them."""
    return lambda case: fields | {"passages": [k for k, text in case.shown.items() if word in text]}


async def test_one_call_judges_all_and_sees_each_passage_once():
    drafts = [draft(TRUE, BRIDGE), draft("In 1932 the bridge opened.", BRIDGE)]
    sentences, (call,) = await check(drafts)
    assert verdicts(sentences) == ["supported", "supported"]
    assert sentences[0].citations[0].quote == BRIDGE.text
    assert call.text.count(BRIDGE.text) == 1
    assert TUNNEL.text not in call.text
    assert str(TODAY) in call.user


async def test_a_verbatim_sentence_needs_no_judge():
    sentences, calls = await check([draft("The bridge opened in 1932 [4].", BRIDGE)])
    assert (verdicts(sentences), calls) == (["quoted"], [])
    assert sentences[0].text == "The bridge opened in 1932."


LIES = [
    draft("The bridge opened in 1932, see https://invented.test/x.", BRIDGE),
    Draft(text="The bridge is painted grey.", passage_ids=["P99"]),
    draft(FALSE, BRIDGE),
    draft("The bridge was never opened.", BRIDGE),
    draft("The ferry carries 40,000 people."),
    draft("The ferry is slow [7]."),
]


async def test_lies_stay_marked_with_their_real_citations():
    sentences, calls = await check(LIES)
    assert verdicts(sentences) == ["unsupported"] * len(LIES)
    assert [len(each.citations) for each in sentences] == [1, 0, 1, 1, 0, 0]
    assert all(each.reason for each in sentences)
    assert [call.schema for call in calls] == ["Judgements", "Repairs"]


@pytest.mark.parametrize("extension", [".md", ".html", ".docx", ".json", ".pdf"])
async def test_lies_reach_no_format_unmarked(extension):
    sentences, _ = await check(LIES)
    account = Account(question="Q", written_on=TODAY)
    blocks = [Block(kind="paragraph", sentences=sentences)]
    report = number_sources(Report(title="T", blocks=blocks, account=account), EVIDENCE.sources)
    if extension == ".pdf":
        pytest.importorskip("typst", reason="needs the pdf extra")
    data = render(RunResult(query="Q", status="completed", document=report), extension)
    if extension == ".docx":
        data = zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml")
    if extension == ".pdf":
        from pypdfium2 import PdfDocument

        data = PdfDocument(data)[0].get_textpage().get_text_range().encode()
    text = " ".join(data.decode().split())
    assert text.count('"unsupported"' if extension == ".json" else "unsupported]") == len(LIES)
    assert "invented.test" not in text
    assert "[7]" not in text


async def test_a_judges_reason_holds_no_link():
    def reply(call):
        gap = "No, see https://invented.test/a and [this](https://invented.test/b) [2]."
        return {"judgements": [{"claim": 1, "gap": gap, "verdict": "unsupported"}], "repairs": []}

    (sentence,), _ = await check([draft(TRUE, BRIDGE)], reply)
    assert sentence.reason == "No, see [link removed] and this."


async def test_failing_claims_are_rewritten_or_cited_again_in_one_call():
    def repair(case):
        wrong_figure = "190,000" in case.attributes["fault"]
        fix = citing("bridge", text=TRUE) if wrong_figure else citing("tunnel", text=case.text)
        return fix(case)

    drafts = [draft(FALSE, BRIDGE), draft("In 1992 the tunnel opened.", BRIDGE)]
    sentences, calls = await check(drafts, partial(answer, repair=repair))
    assert verdicts(sentences) == ["supported", "supported"]
    assert sentences[0].text == TRUE
    assert [each.passage_id for each in sentences[1].citations] == [TUNNEL.id]
    assert [call.schema for call in calls] == ["Repairs", "Judgements"]


@pytest.mark.parametrize(
    "repair",
    [
        citing("bridge", text="It carries 170,000 vehicles."),
        citing("bridge", text="The bridge never carries vehicles."),
        citing("bridge", text="The bridge carries vehicles: https://invented.test"),
        citing("bridge", text=""),
        lambda case: {"text": "It is busy.", "passages": []},
        lambda case: {"text": TRUE, "passages": ["P77"]},
    ],
)
async def test_a_bad_repair_leaves_the_claim_marked(repair):
    (sentence,), calls = await check([draft(FALSE, BRIDGE)], partial(answer, repair=repair))
    assert (sentence.text, sentence.verdict) == (FALSE, "unsupported")
    assert [each.passage_id for each in sentence.citations] == [BRIDGE.id]
    assert [call.schema for call in calls].count("Repairs") == 1


@pytest.mark.parametrize(
    ("cells", "text", "verdict"),
    [
        (["bridge", "", "1932"], "Way: bridge; Toll: ; Opened: 1932", "supported"),
        (["bridge", "1932"], "Way: bridge; Toll: ; Opened: 1923", "unsupported"),
    ],
)
async def test_a_row_keeps_its_cells_through_a_repair(cells, text, verdict):
    row = draft("Way: bridge; Toll: ; Opened: 1923", BRIDGE, cells=["bridge", "", "1923"])
    (sentence,), _ = await check([row], partial(answer, repair=citing("bridge", cells=cells)))
    assert (sentence.text, sentence.verdict) == (text, verdict)
    assert sentence.cells == ["bridge", "", text[-4:]]


@pytest.mark.parametrize("judge_model", [None, "none"])
async def test_only_facts_need_a_citation(judge_model):
    drafts = [
        draft(TRUE, BRIDGE),
        draft("Two things follow."),
        draft("The sources do not say what the toll is."),
        draft("This suggests that the crossing matters a great deal to commuters."),
        draft("The bridge was designed by John Bradfield."),
        draft("It carries 160,000 vehicles."),
    ]
    sentences, _ = await check(drafts, judge_model=judge_model)
    first = "unchecked" if judge_model else "supported"
    assert verdicts(sentences) == [first, None, None, None, "unsupported", "unsupported"]


async def test_a_lenient_judge_cannot_clear_a_claim_of_its_verdict():
    drafts = [draft(TRUE, BRIDGE), draft("The ferry carries 40,000 people.")]
    sentences, _ = await check(drafts, partial(answer, judge=lambda case: "no_fact"))
    assert verdicts(sentences) == ["unchecked", "unsupported"]


async def test_missing_and_malformed_verdicts_are_unchecked():
    judgements = [
        {"claim": 1, "verdict": "Supported", "gap": None},
        {"claim": 2, "verdict": "maybe"},
        {"claim": 9, "verdict": "unsupported"},
    ]
    sentences, calls = await check([draft(TRUE, BRIDGE)] * 3, lambda _: {"judgements": judgements})
    assert (verdicts(sentences), len(calls)) == (["supported", "unchecked", "unchecked"], 1)


async def test_a_useless_judge_leaves_claims_unchecked_and_clears_no_mark():
    def reply(call):
        repairs = answer(call, repair=citing("bridge", text=TRUE))
        return repairs if call.schema == "Repairs" else "I cannot say."

    sentences, _ = await check([draft(TRUE, BRIDGE), draft(FALSE, BRIDGE)], reply)
    assert verdicts(sentences) == ["unchecked", "unsupported"]


async def test_claims_past_a_cap_are_unchecked():
    pool = [passage(f"The bridge is long. {'Word after word. ' * 300}{n}") for n in range(75)]
    drafts = [draft("A long bridge it is.", each) for each in pool]
    sentences, _ = await check(drafts, pool=pool, max_tokens=10_000)
    assert "unchecked" in verdicts(sentences)
    assert "unsupported" not in verdicts(sentences)


async def test_a_model_that_is_gone_stops_the_run():
    refusal = Response({"error": {"message": "Insufficient credits"}}, status=402)
    with pytest.raises(ModelUnavailableError):
        await check([draft(TRUE, BRIDGE)], lambda _: refusal)


async def test_a_small_window_gets_more_calls_and_no_claim_without_its_passage():
    pool = [passage(f"The bridge is long. {'Word after word. ' * 50}{n}") for n in range(12)]
    drafts = [draft("The long bridge.", each) for each in pool]
    sentences, calls = await check(drafts, pool=pool, context_window=4096)
    assert verdicts(sentences) == ["supported"] * 12
    assert len(calls) > 1
    assert all(case.passages for call in calls for case in cases(call.user))


async def test_with_no_model_code_alone_checks_and_counts_what_it_removed():
    checker = Checker(None, EVIDENCE, question="Q", today=TODAY)
    known = draft(f"The bridge's page is {PAGE.url}.", BRIDGE)
    sentences = await checker.check([known, *LIES], POOL)
    assert verdicts(sentences).count("unchecked") == 2
    assert sentences[0].text == known.text
    assert checker.removed == 3
