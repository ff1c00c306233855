from pathlib import Path

import pytest

from tests.cli.conftest import FACT


@pytest.fixture
def report(notes):
    def write(claim):
        source = (notes / "zephyr.md").resolve().as_uri()
        text = f"# Lights\n\n{claim} [1]\n\n## Sources\n\n1. [Zephyr]({source})\n"
        Path("report.md").write_text(text, encoding="utf-8")
        return "report.md"

    return write


def test_a_true_report_passes(research, report, notes):
    code, out, _ = research("verify", report(FACT), "--docs", notes, "-o", "checked.html")
    assert code == 0 and "1 claim: 1 quoted" in out
    assert "48 metres" in Path("checked.html").read_text(encoding="utf-8")


def test_a_changed_figure_is_listed_beside_what_the_source_says(research, report, notes):
    code, out, _ = research("verify", report(FACT.replace("48", "84")), "--docs", notes)
    assert code == 1 and "UNSUPPORTED" in out
    assert "84 metres" in out and "48 metres" in out and "zephyr.md" in out


def test_a_file_outside_docs_is_unverifiable(research, report):
    outcome = research("verify", report(FACT), "--json")
    assert outcome.code == 1
    assert [claim["verdict"] for claim in outcome.json["claims"]] == ["unverifiable"]


def test_the_report_itself_is_never_overwritten(research, report):
    assert research("verify", report(FACT), "-o", "./report.md").code == 2


def test_an_answer_with_no_citations_is_checked_against_the_docs_only_when_asked(research, notes):
    answer = notes / "answer.md"  # in the folder, where it must not be its own evidence
    answer.write_text(f"{FACT} [3]\n\n{FACT.replace('48', '84')}", encoding="utf-8")
    checked = research("verify", answer, "--docs", notes, "--against-docs", "--json")
    assert checked.code == 1
    assert [claim["verdict"] for claim in checked.json["claims"]] == ["quoted", "unsupported"]
    assert [source["path"] for source in checked.json["sources"]] == [f"{notes.name}/zephyr.md"]
    answer.write_text(FACT, encoding="utf-8")
    assert research("verify", answer, "--docs", notes, "--against-docs").code == 0
    assert "no citation" in research("verify", answer, "--docs", notes).out
    assert "needs --docs" in research("verify", answer, "--against-docs").err
