import re
from pathlib import Path

import pytest

from agents.templates import BUILT_IN, load_template, template_parts
from formats.labels import labels_for
from models import Settings
from models.errors import SettingsError
from tests.graph.running import answering, research
from tests.servers.analyst import Analyst, elements, paragraph, plan, task
from tests.servers.islands import ISLANDS, TWO_PHASES

OUTLINE = "# Memo\n\n## Résumé\nTwo lines.\n\n## Café prices\nIn €.\n\n## Risks\n"


def headings(result):
    return re.findall(r"^#{2,} (.*)", result.final_report, re.MULTILINE)


def one_answer(*blocks, title="Wind"):
    return Analyst(override=answering("ShortAnswer", {"title": title, "blocks": blocks}))


async def test_sections_see_only_their_evidence_and_the_summary_comes_last(serve):
    services = serve()
    await research()
    sections, [summary] = services.calls("Section"), services.calls("Conclusions")
    assert len(sections) == 3 and all(len(elements(call, "passage")) < 4 for call in sections)
    assert elements(summary, "claim") and not elements(summary, "passage")


async def test_a_fact_that_two_tasks_find_is_written_once(serve):
    serve(Analyst(plan([task("Veldra wind"), task("Veldra turbines")])))
    result = await research()
    assert len(result.evidence.findings) == 2 and len(result.document.sources) == 1


async def test_a_table_row_is_a_claim(serve):
    rows = [{"text": text, "passages": ["P1"]} for text in ("| Veldra | 42 |", "Veldra | 99")]
    serve(one_answer({"kind": "table", "columns": ["Island", "Wind turbines"], "lines": rows}))
    result = await research("Veldra wind turbines?")
    assert [each.verdict for each in result.document.claims] == ["supported", "unsupported"]
    assert re.search(r"^\| Veldra +\| 42 ?\[1\]", result.final_report, re.MULTILINE)


@pytest.mark.parametrize(("calculation", "holds"), [("42 / 12", True), ("42 / 6", False)])
async def test_a_writers_calculation_is_redone(serve, calculation, holds):
    line = {"text": "Veldra has 3.5 dozen wind turbines.", "passages": ["P1"]}
    plain = {"text": "Veldra has 42 wind turbines.", "passages": ["P1"]}
    serve(one_answer(*paragraph([line | {"calculation": calculation}, plain])))
    claim = (await research("Veldra wind turbines?")).document.claims[0]
    assert (claim.calculation == calculation and claim.verdict != "unsupported") == holds


async def test_a_lying_writer_is_marked_sentence_by_sentence(serve):
    lies = [
        {"text": "Veldra has 42 wind turbines. Veldra has 47 wind turbines.", "passages": ["P1"]},
        {"text": "The Veldra wind farm is profitable.", "passages": ["P99"]},
        {"text": "Veldra lists its turbines at https://made.up/list.", "passages": ["P1"]},
        {"text": "The Veldra wind farm never opened.", "passages": ["P1"]},
    ]
    serve(one_answer(*paragraph(lies), title="Veldra's 900 turbines"))
    result = await research("Veldra wind turbines?")
    assert [each.verdict for each in result.document.claims] == ["quoted", *["unsupported"] * 4]
    assert (
        "https://made.up" not in result.final_report and "900 turbines" not in result.final_report
    )


async def test_a_writer_that_cites_nothing_real_leaves_the_brief(serve):
    serve(one_answer(*paragraph([{"text": "It is windy.", "passages": ["P99"]}])))
    result = await research("Veldra wind turbines?")
    assert result.document.kind == "brief" and "42 wind turbines" in result.final_report
    assert result.errors[0].endswith("passages behind it.")


@pytest.mark.parametrize(("planned", "asked"), [("de", None), ("en", "German")])
async def test_fixed_headings_follow_the_language(serve, planned, asked):
    services = serve(Analyst(TWO_PHASES | {"language": planned}))
    result = await research(language=asked)
    german = labels_for("de")
    assert {german["executive_summary"], german["sources"]} <= set(headings(result))
    assert all("language: de" in call.user for call in services.calls("Section"))
    assert not services.calls("Translation")


async def test_wording_we_do_not_ship_is_translated_by_the_model(serve):
    serve(Analyst(TWO_PHASES))
    assert {"EXECUTIVE SUMMARY", "SOURCES"} <= set(headings(await research(language="sw")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_the_users_outline_is_followed(serve, encoding):
    Path("memo.md").write_text(OUTLINE, encoding, newline="\r\n")
    services = serve(Analyst(plan(ISLANDS)))
    result = await research(template="memo.md", words=300)
    assert headings(result)[:3] == ["Résumé", "Café prices", "Risks"]
    [call] = services.calls("WholeReport")
    assert "In €." in call.user and "300 words" in call.user


@pytest.mark.parametrize("name", [*BUILT_IN, "Company Profile"])
def test_a_built_in_template_opens_with_the_answer(name):
    first = template_parts(load_template(Settings(template=name)))[0]
    assert first.is_summary or first.heading == "Answer"


@pytest.mark.parametrize("outline", ["no\nheadings", "# Long\n" + "words " * 5000])
def test_an_unusable_template_is_refused(outline):
    with pytest.raises(SettingsError, match="template"):
        load_template(Settings(template=outline))


def test_front_matter_is_no_part_of_an_outline():
    assert template_parts(f"---\r\ntitle: Memo\r\n---\r\n{OUTLINE}") == template_parts(OUTLINE)
