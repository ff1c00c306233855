import pytest

from evidence.verify.from_blocks import pieces_of_markdown
from evidence.verify.statements import find_statements
from formats.markdown import blocks_to_markdown, to_markdown
from models.evidence import Problem
from models.report import Block, FieldValue, Sentence
from models.usage import Usage
from tests.formats.samples import COLD, SALES, block, chinese, cite, claim, report, rich, source


def test_a_simple_answer_stays_short():
    answer = report(block("paragraph", claim("They do.", cite(2, COLD, page=4))))
    assert to_markdown(answer) == (
        "# Heat pumps in cold climates\n\nThey do. [2, p. 4]\n\n## Sources\n\n"
        "[2] Field trial (p. 4, read on 2025-01-09) — field trial.pdf\n\n"
        "## About this report\n\n- Claims: supported 1\n- Claims resting on: a single source (1)\n"
        "- Sources: cited 1\n- Question: Do heat pumps work in the cold?\n- Date: 2025-03-01\n"
        "- Model: none\n"
    )


def test_the_account_counts_sentences_that_have_no_verdict():
    advice = block("paragraph", claim("They do.", cite(2, COLD)), Sentence(text="So buy one."))
    text = to_markdown(report(Block.heading("Advice"), advice))
    assert "- Claims: supported 1\n- Sentences with no citation or verdict: 1\n" in text


def test_prose_shows_only_numbers_and_failures():
    text = to_markdown(rich())
    assert "of 2.1. [1][2, p. 4] Buyers have noticed. Sales grew by 25% in 2024. [a] [1] " in text
    assert "## Notes on figures\n\n[a] (150 - 120) / 120 = 0.25\n" in text
    assert "They will double by 2026. [1] **[⚠ unsupported]**" in text
    assert "| Hybrid | €9,000 | 1.8 **[⚠ unverifiable]** |" in text
    assert "(Energy Agency, 2025-02-03)" in text
    assert "(slide 3, search excerpt only)" in text
    assert "independent sources (1), a single source (6)" in text


@pytest.mark.parametrize(
    "text",
    [
        "AT&T's snake_case_name costs $5 (x < 3, p<0.05) #1.",
        r"2 * 3 in C:\Users [sic]",
        "`a[0] <b>`",
    ],
)
def test_ordinary_text_is_not_escaped(text):
    assert blocks_to_markdown([block("paragraph", Sentence(text=text))], "en") == f"{text}\n"


def test_a_section_omits_citations_that_have_no_number_yet():
    section = block("paragraph", claim("One.", cite(0, COLD)), claim("Two.", cite(4, COLD)))
    assert blocks_to_markdown([section], "en") == "One. Two. [4]\n"


@pytest.mark.parametrize(
    ("reason", "cause"), [("complete", ""), ("model_failed", "model failed"), ("max_time", "time")]
)
def test_a_brief_says_what_it_is_and_why(reason, cause):
    top = to_markdown(report(kind="brief", account={"stop_reason": reason})).split("##")[0]
    assert "verbatim quotations" in top
    assert ("cut short" in top) == bool(cause)
    assert cause in top


def test_kinds_of_failure_are_told_apart_and_capped():
    problems = [Problem(kind="unread", subject=f"page {n}", reason="404") for n in range(40)]
    for kind in ("nothing_found", "provider_failed", "misconfigured"):
        problems.append(Problem(kind=kind, subject="search", reason=kind))
    text = to_markdown(report(account={"problems": problems, "errors": ["Task b: " + "x" * 9000]}))
    assert "- Nothing found: search: nothing_found" in text
    assert "- Failed searches: search: provider_failed" in text
    assert "- Misconfigured: search: misconfigured" in text
    assert "- Failed steps: Task b" in text
    assert "  - page 4: 404\n  - +35 more" in text
    assert len(text) < 1000


@pytest.mark.parametrize(("cost", "shown"), [(None, "unknown"), (0, "$0"), (0.0123, "$0.0123")])
def test_an_unknown_cost_is_not_zero(cost, shown):
    usage = Usage(model_calls=2, cost_usd=cost)
    assert to_markdown(report(account={"usage": usage})).endswith(f"cost {shown}\n")


def test_fields_are_a_table():
    fields = {
        "units": FieldValue(value=150000, verdict="supported", citations=[cite(1, SALES)]),
        "owner": FieldValue(reason="No source names one."),
    }
    text = to_markdown(report(fields=fields))
    assert "| units | 150000 [1] |\n| owner | not found: No source names one. |" in text
    assert "[1] Heat pump market review" in text


def test_a_verification_lists_failures_first_with_reason_and_passage():
    listed = to_markdown(rich(kind="verification")).split("## The text that was checked")[0]
    order = ["## Unsupported", "2026 is not in", SALES, "## Unverifiable", "## Supported"]
    assert sorted(order, key=listed.index) == order


def test_chinese_has_its_own_wording_and_no_spaces():
    text = to_markdown(chinese())
    assert "增长了25%。[1]明年将翻倍。 **[⚠ 缺乏依据]**" in text
    assert "## 来源" in text


def test_labels_from_a_model_are_text_and_cannot_hide_a_failure():
    text = to_markdown(
        rich(language="Finnish", labels={"sources": "Lähteet {0}", "unsupported": " "})
    )
    assert "## Lähteet {0}" in text
    assert "[⚠ unsupported]" in text


def test_a_point_found_in_many_sources_gets_one_marker():
    numbers = [*range(1, 19), 20, 21]
    sources = [source(n, f"https://example.org/{n}", "Title") for n in numbers]
    point = claim("They do.", *(cite(n, COLD, page=2) for n in numbers))
    text = to_markdown(report(block("paragraph", point), sources=sources))
    assert "They do. [1–18, 20, 21]\n" in text
    [statement] = find_statements(pieces_of_markdown(text))[1].statements
    assert [each.number for each in statement.entries] == numbers


def test_a_row_of_figures_from_one_page_is_cited_once():
    cited = cite(2, COLD, page=4, columns=[1, 2])
    table = block("table", claim("", cited, cells=["Air", "2.1", "3"]), columns=["", "A", "B"])
    assert "| Air [2, p. 4] | 2.1 | 3 |" in to_markdown(report(table))


def test_files_are_named_without_their_place_and_once_for_each_reason():
    sources = [source(n, f"file:///home/ana/docs/{n}/limits.html", "Limits") for n in (1, 2)]
    problems = [
        Problem(kind="unread", subject=f"/home/ana/docs/{n}.html", reason="hidden text")
        for n in range(20)
    ]
    both = block("paragraph", claim("They do.", cite(1, COLD), cite(2, COLD)))
    text = to_markdown(report(both, sources=sources, account={"problems": problems}))
    assert "[1] Limits — 1/limits.html\n\n[2] Limits — 2/limits.html" in text
    assert "- Could not be read: 0.html, 1.html, 2.html +17 more: hidden text\n" in text
