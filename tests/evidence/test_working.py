"""Calculations, estimates and the user's figures, from the writer to the page and back."""

import asyncio
from functools import partial

import pytest

from evidence.checker import Checker
from evidence.references import number_sources
from evidence.repairs import loses_information
from evidence.verify.run import verify_report, verify_text
from formats.export import render
from models.evidence import Evidence
from models.report import Account, Assumption, Block, Report
from models.result import RunResult
from models.settings import Settings
from tests.evidence.helpers import TODAY, passage
from tests.evidence.test_cells import FILING, PASSAGES, read
from tests.evidence.test_checker import TUNNEL, check, citing, draft
from tests.servers.judge import answer
from tests.servers.model import MODEL, ModelServer

QUESTION = "What would our 300 GB cost at Harbour Tools in 2024?"
RESULTS, POSITION, STAFF = PASSAGES
GROWTH = [Assumption(name="yearly growth", value="5%")]


def checker(source=None):
    source = source or read(FILING).source
    evidence = Evidence(sources={RESULTS.source_id: source})
    return Checker(None, evidence, question=QUESTION, today=TODAY)


async def one(text, *cited, **fields):
    [claim] = await checker().check([draft(text, *cited, **fields)], PASSAGES)
    return claim


async def test_a_sentence_holds_several_calculations_that_build_on_each_other():
    calculations = ["39.1 - 33.6", "2024: (8410 - 5120) / 8410 = 39.1%", "(7925 - 5260) / 7925"]
    claim = await one(
        "The spread went from 33.6% to 39.1%, up 5.5 percentage points.",
        RESULTS,
        calculations=calculations,
    )
    assert claim.verdict == "unchecked"
    assert set(claim.calculations) == {"39.1 - 33.6", "(8410 - 5120) / 8410", calculations[2]}
    assert claim.calculation == claim.calculations[0]


@pytest.mark.parametrize(
    ("text", "calculation", "fails"),
    [
        ("It rose by $485 million.", "8410 - 7925", False),
        ("It fell by $485 million.", "8410 - 7925", True),
        ("It fell 2.7%.", "(5260 - 5120) / 5260", False),
        ("It rose 2.7%.", "(5260 - 5120) / 5260", True),
        ("It rose by $485 billion.", "8410 - 7925", True),
        ("It left $3.3 billion.", "8410 - 5120", False),
        ("Spending rose by $65 million.", "455 - 390", False),
    ],
)
async def test_a_result_agrees_in_direction_and_scale(text, calculation, fails):
    assert bool((await one(text, RESULTS, calculation=calculation)).reason) == fails


@pytest.mark.parametrize("order", [1, -1])
async def test_what_is_borrowed_does_not_depend_on_which_section_is_checked_first(order):
    sections = [
        draft("The spread was 39.1%.", RESULTS, calculation="(8410 - 5120) / 8410"),
        draft("The spread was 39.1%.", RESULTS, calculation="1 - 5120 / 8410"),
        repeats := draft("Absence was like the spread of 39.1%.", STAFF),
    ]
    report = checker()
    with report.at_once():
        checked = [
            await asyncio.create_task(report.check([e], PASSAGES)) for e in sections[::order]
        ]
    assert [each.verdict for [each] in checked[::order]] == ["unchecked"] * 2 + ["unsupported"]
    [summary] = await report.check([repeats], PASSAGES)
    assert summary.calculations == ["(8410 - 5120) / 8410"]


async def test_a_result_may_be_repeated_or_used_anywhere_in_the_report():
    body = draft("The spread was 39.1%.", RESULTS, calculation="(8410 - 5120) / 8410")
    summary, report = draft("A spread of 39.1% stands out.", RESULTS), checker()
    first, _ = await report.check([summary, body], PASSAGES)
    uses = draft("Half the spread is 19.55%.", STAFF, calculation="39.1 / 2")
    later, unrelated = await report.check([uses, draft("Absence was 39.1%.", STAFF)], PASSAGES)
    assert (first.verdict, first.calculations) == ("unchecked", [body.calculation])
    assert later.calculations == [body.calculation, "39.1 / 2"]
    assert RESULTS.id in [each.passage_id for each in later.citations]
    assert unrelated.verdict == "unsupported"


async def test_the_users_figures_are_evidence_and_show_as_theirs():
    cited = await one("Cork has 96 fitters for your 300 GB.", STAFF)
    uncited = await one("Two copies take 600 GB.", calculation="300 * 2")
    assert (cited.verdict, cited.from_question) == ("unchecked", ["300 GB"])
    assert (uncited.verdict, uncited.from_question) == ("unchecked", ["300 GB"])
    assert (await one("Cork has 300 fitters.", STAFF)).verdict == "unsupported"
    assert (await one("Cork had 96 fitters in 2024.", STAFF)).verdict == "unsupported"


async def test_an_estimate_is_recomputed_from_its_assumptions():
    estimate = partial(one, assumptions=GROWTH, calculation="8410 * 1.05 ^ 2")
    sound = await estimate("At 5% a year, sales would reach about $9.3 billion in 2026.", RESULTS)
    assert (sound.verdict, sound.assumptions) == ("unchecked", GROWTH)
    assert (await estimate("Sales would reach $9.9 billion.", RESULTS)).verdict == "unsupported"
    assert (await one("Staff turnover is 5%.", STAFF, assumptions=GROWTH)).verdict == "unsupported"


@pytest.mark.parametrize("extension", [".md", ".html", ".docx", ".pdf", ".zip"])
async def test_the_working_is_shown_and_read_back(tmp_path, extension):
    (file := tmp_path / "filing.md").write_text(FILING, encoding="utf-8")
    document = read(FILING)
    source = document.source.model_copy(update={"url": file.as_uri()})
    drafts = [
        draft("The spread was 39.1% in 2024.", RESULTS, calculation="(8410 - 5120) / 8410 * 100"),
        draft(
            "Sales may reach $8.83 billion.", RESULTS, calculation="8410 * 1.05", assumptions=GROWTH
        ),
        draft("Cork has 96 fitters for your 300 GB.", STAFF),
    ]
    claims = await checker(source).check(drafts, PASSAGES)
    account, blocks = (
        Account(question=QUESTION, written_on=TODAY),
        [Block(kind="paragraph", sentences=claims)],
    )
    report = number_sources(
        Report(title="Tools", blocks=blocks, account=account), {source.id: source}
    )
    result = RunResult(query=QUESTION, status="completed", document=report, sources=report.sources)
    (path := tmp_path / f"report{extension}").write_bytes(
        render(result, extension, {source.id: document})
    )
    again = await verify_report(path, settings=Settings(model="none", docs=[str(file)]))
    assert [each.verdict for each in again.claims] == ["unchecked"] * 3
    assert [each.text for each in again.claims] == [each.text for each in claims]
    assert again.claims[0].calculations
    assert (again.claims[1].assumptions, again.claims[2].from_question) == (GROWTH, ["300 GB"])
    assert "[estimate: yearly growth = 5%]" in again.report
    assert "Cork: Fitters" in again.report


@pytest.mark.parametrize(
    ("proposed", "verdict"),
    [
        (["(8410 - 5120 - 612) / 8410"], "supported"),
        (["612 / 8410"], "unsupported"),
        ([], "unsupported"),
    ],
)
async def test_a_judge_proposes_arithmetic_and_code_redoes_it(
    tmp_path, monkeypatch, proposed, verdict
):
    (file := tmp_path / "filing.md").write_text(FILING, encoding="utf-8")
    judgement = {"claim": 1, "verdict": "supported", "calculations": proposed}
    with ModelServer(lambda _: {"judgements": [judgement]}) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        text = f"After its costs, 31.8% of net sales was left in 2024 [1].\n\n[1] {file.as_uri()}"
        result = await verify_text(
            text, settings=Settings(model=f"openai:{MODEL}", docs=[str(file)])
        )
    assert 'computed="31.8%"' in server.calls[0].text
    assert [(each.verdict, each.calculations) for each in result.claims] == [
        (verdict, proposed * (verdict == "supported"))
    ]


@pytest.mark.parametrize(
    ("repair", "harms"),
    [
        ("Rent rose to $739 in 2024.", True),
        ("Rent rose to 739 million in 2024.", True),
        ("Rent rose in 2024.", True),
        ("The firm has $739 million.", True),
        ("Rent rose to $745 million in 2024.", False),
        ("Rent rose to $739,000 in 2024.", False),
    ],
)
def test_a_repair_keeps_unit_scale_and_point(repair, harms):
    assert loses_information("Rent rose to $739 million in 2024.", repair) == harms


async def test_a_repair_that_drops_the_figure_leaves_the_original_marked():
    wrong = draft("The tunnel cost $545 million.", TUNNEL)
    repair = citing("tunnel", text="The tunnel cost money.")
    [claim], _ = await check([wrong], partial(answer, repair=repair))
    assert (claim.text, claim.verdict) == (wrong.text, "unsupported")


async def test_a_repeated_result_keeps_its_working_over_one_that_fits_by_chance():
    said = "Tern owes $720 million and has $199 million in cash. Skua owes $201 million."
    owed, report = passage(said, read(FILING).source), checker()
    body = draft("Tern owes 3.6 times what Skua owes.", owed, calculation="720 / 201")
    await report.check([body], [owed])
    again = "Tern owes $720 million, 3.6 times what Skua owes, and has $199 million in cash."
    [summary] = await report.check([draft(again, owed)], [owed])
    assert summary.calculations == ["720 / 201"]


async def test_an_assumption_borrows_nothing_from_an_equal_result():
    report = checker()
    await report.check(
        [draft("Leith has 163 more fitters.", STAFF, calculation="377 - 214")], PASSAGES
    )
    pace = [Assumption(name="seconds a fitter", value="163")]
    text = "Briefing the Leith fitters would take about 0.71 days."
    estimate = draft(text, STAFF, calculation="377 * 163 / 86400", assumptions=pace)
    wrong = estimate.model_copy(update={"text": text.replace("0.71", "9.5")})
    sound, failed = await report.check([estimate, wrong], PASSAGES)
    assert sound.verdict == "unchecked" and failed.calculations == ["377 * 163 / 86400"]


async def test_a_small_number_is_not_taken_for_an_equal_result():
    report = checker()
    await report.check(
        [draft("Cork has 62 more engineers.", STAFF, calculation="158 - 96")], PASSAGES
    )
    [other] = await report.check([draft("Send engineers on bus 62.", RESULTS)], PASSAGES)
    assert not other.calculations
