import pytest

from evidence.verify.run import verify_report
from formats.export import save_result
from models.errors import SettingsError
from models.result import RunResult
from models.settings import Settings
from models.state import EarlierRun
from text.words import count_words

BRIDGE = {
    "bridge.md": "# Orla Bridge\n\nThe Orla Bridge crosses the river Senn. It opened in 1931.\n\n"
    "## Design\n\nThe Orla Bridge was designed by Maren Tolvik."
}
ENGINEER = {"maren.md": "# Maren Tolvik\n\nMaren Tolvik grew up in Hesby and studied law there."}
MONTHS = list(enumerate(["January", "February", "March"], 1))


def quoted(result):
    return [claim.text for claim in result.document.claims]


def cited(result):
    return [source.url.rpartition("/")[2] for source in result.document.sources]


def headings(result):
    return [block.sentences[0].text for block in result.document.blocks if block.kind == "heading"]


async def test_the_answer_comes_first_verbatim_and_with_what_its_pronoun_stands_for(ask):
    result = await ask("When did the Orla Bridge open?", BRIDGE)
    assert result.document.kind == "brief"
    assert quoted(result)[:2] == ["The Orla Bridge crosses the river Senn.", "It opened in 1931."]
    assert headings(result)[:2] == ["Answer", "Orla Bridge"]
    assert cited(result) == ["bridge.md"]
    for claim in result.document.claims:
        assert claim.verdict == "quoted"
        assert claim.text in claim.citations[0].quote


async def test_a_name_leads_to_a_source_that_shares_no_word_with_the_question(ask):
    result = await ask(
        "What is the hometown of the designer of the Orla Bridge?", BRIDGE | ENGINEER
    )
    assert cited(result) == ["bridge.md", "maren.md"]


@pytest.mark.parametrize(
    "question",
    ["What is the capital of Mongolia?", "what are the side effects of ibuprofen", "???"],
)
async def test_an_incidental_word_is_no_evidence(ask, question):
    result = await ask(question, BRIDGE)
    assert (result.status, result.stop_reason) == ("failed", "no_evidence")
    assert not result.evidence.findings


@pytest.mark.parametrize("depth", ["quick", "standard"])
async def test_a_question_that_is_half_answered_stays_open(ask, depth):
    question = "What toll do lorries pay on the Orla Bridge?"
    result = await ask(question, BRIDGE, depth=depth)
    assert headings(result)[0] == "Closest passages (not found: toll, lorries, pay)"
    assert result.evaluation.completeness_score < 0.5
    assert result.document.account.open_questions == [question]


async def test_a_comparison_quotes_both_sides_though_they_use_other_words(ask):
    manual = (
        "# Manual\n\n## jobs.Batch\n\nIf a job fails with an error, the others are stopped.\n\n"
        "When a job fails, its error is raised after the others are stopped.\n\n"
        "## jobs.spread\n\nIt takes a list.\n\n## jobs.spread in detail\n\n"
        "The first error is raised at once, and the others are not stopped."
    )
    question = "How does jobs.Batch differ from jobs.spread when a job fails?"
    result = await ask(question, {"manual.md": manual})
    assert quoted(result)[0] == "If a job fails with an error, the others are stopped."
    assert "The first error is raised at once, and the others are not stopped." in quoted(result)


async def test_each_question_of_a_query_gets_a_section(ask):
    questions = ["When did the Orla Bridge open?", "When does the night train leave?"]
    result = await ask(" ".join(questions), BRIDGE)
    assert [each for each in headings(result) if each.endswith("?")] == questions
    assert {"It opened in 1931.", "The night train leaves at ten."} <= set(quoted(result))


async def test_a_follow_up_knows_what_it_points_back_to(ask):
    files = BRIDGE | {"hall.md": "# Town hall\n\nThe hall was designed by Ivo Brandt."}
    first = await ask("When did the Orla Bridge open?", files)
    earlier = EarlierRun(query=first.query, evidence=first.evidence)
    result = await ask("Who designed it?", files, earlier=earlier)
    assert quoted(result)[0] == "The Orla Bridge was designed by Maren Tolvik."


async def test_a_chinese_question_cites_the_right_passage_under_chinese_headings(ask):
    files = {
        "桥.md": "# 青川大桥\n\n## 历史\n\n青川大桥于1998年动工，2003年通车。\n\n"
        "## 结构\n\n大桥全长2460米，主塔高188米。桥面设有六条车道。",
        "湖.md": "# 明月湖\n\n明月湖位于青川市北部，湖岸全长12公里。",
    }
    result = await ask("青川大桥的主塔有多高？", files)
    assert quoted(result)[0] == "大桥全长2460米，主塔高188米。"
    assert "Answer" not in headings(result)
    assert (await ask("火星的大气由什么组成？", files)).status == "failed"


async def test_a_repeat_is_left_out_but_a_disagreement_is_not(ask):
    sentence = "After long trials at sea, the ferry Aldra now carries {} passengers on each trip."
    files = {
        "a.md": "# Harbour\n\n" + sentence.format(240),
        "b.md": "# Gazette\n\n" + sentence.format(240).replace("now ", ""),
        "c.md": "# Register\n\n" + sentence.format(310),
    }
    result = await ask("How many passengers does the ferry Aldra carry?", files)
    assert sorted("240" in text for text in quoted(result)) == [False, True]


async def test_a_list_of_contents_is_not_quoted_beside_prose(ask):
    contents = "# Contents\n\n" + "\n".join(f"- Orla Bridge opening, part {n}" for n in range(9))
    result = await ask("When did the Orla Bridge open?", BRIDGE | {"contents.md": contents})
    assert cited(result) == ["bridge.md"]


async def test_a_table_row_is_quoted_under_its_header(ask):
    table = "part,price\nwidget,4.20\nsprocket,9.75\ngasket,1.10\n"
    result = await ask("What is the price of a sprocket?", {"parts.csv": table})
    assert quoted(result) == ["sprocket | 9.75"]
    assert "| part | price |\n| --- | ---: |\n| sprocket | 9.75 [1] |" in result.final_report


async def test_words_from_different_rows_do_not_make_a_match(ask):
    rows = (f"{month} {year},{year + n}" for year in (2023, 2024) for n, month in MONTHS)
    files = {"sales.csv": "\n".join(["month,revenue", *rows, "April 2019,77"])}
    assert quoted(await ask("What was the revenue in March 2024?", files)) == ["March 2024 | 2027"]
    assert (await ask("What was the revenue in March 2019?", files)).stop_reason != "complete"


async def test_a_one_line_file_is_found_and_needs_no_further_search(ask):
    result = await ask("What is the code for the parking gate?", {"a.txt": "Parking gate code: 41"})
    assert quoted(result) == ["Parking gate code: 41"]
    assert result.actions_used == 1
    assert "judged" not in result.final_report


async def test_a_label_is_quoted_with_its_value(ask):
    receipt = "Corner shop\n\nThank you for coming.\n\nAmount due\n\n41.20\n\nCome again soon."
    result = await ask("What is the amount due?", {"receipt.md": receipt})
    assert quoted(result) == ["Amount due", "41.20"]


async def test_under_a_heading_that_matches_the_whole_list_is_quoted(ask):
    notes = (
        "# Board meeting\n\n## Decisions\n\n- Move to Leeds\n- Hire a cook\n\n## Other\n\n- Lunch"
    )
    result = await ask("What were the decisions of the board meeting?", {"notes.md": notes})
    assert quoted(result) == ["Move to Leeds", "Hire a cook"]


async def test_a_page_that_shares_only_a_capitalised_word_is_not_followed(ask):
    files = {
        "court.md": "# Ruling\n\nThe Senn Court fined the driver under Art 90 last spring.",
        "walls.md": "# Walls\n\nHang some art above the bed.",
    }
    assert cited(await ask("How did the Senn Court punish the driver?", files)) == ["court.md"]


@pytest.mark.parametrize("extension", ["md", "html", "docx", "pdf"])
async def test_a_brief_with_a_table_and_a_long_quotation_passes_verification(
    ask, tmp_path, extension
):
    files = BRIDGE | {"parts.csv": "part,price\nwidget,4.20\nsprocket,9.75\n"}
    state = await ask("When did the Orla Bridge open? What is the price of a sprocket?", files)
    assert "> The Orla Bridge crosses the river Senn. It opened in 1931. [1]" in state.final_report
    path = tmp_path / f".brief.{extension}"
    try:
        save_result(RunResult(query=state.query, status="completed", document=state.document), path)
    except SettingsError as missing:
        pytest.skip(str(missing))
    checked = await verify_report(path, settings=Settings(model="none", docs=[tmp_path]))
    assert [claim.verdict for claim in checked.claims] == ["quoted", "quoted", "quoted"]


async def test_a_broad_question_keeps_to_ten_sources_and_to_the_words_asked_for(ask):
    files = {
        f"{n}.md": f"# Survey {n}\n\nOtter numbers rose by {n + 20} along stream {n + 50}."
        for n in range(15)
    }
    assert len(cited(await ask("Describe otter numbers", files))) == 10
    short = await ask("Describe otter numbers", files, words=20)
    assert 10 < sum(map(count_words, quoted(short))) <= 20


async def test_one_extra_word_does_not_lose_the_answer_but_is_named(ask):
    result = await ask("What is the deposit today?", {"a.txt": "The deposit is 900 crowns."})
    assert quoted(result) == ["The deposit is 900 crowns."]
    assert headings(result)[0] == "Closest passages (not found: today)"


async def test_the_half_that_is_answered_is_given_and_the_other_stays_open(ask):
    result = await ask("When does the night train leave, and who owns the lighthouse?", {})
    assert "The night train leaves at ten." in quoted(result)
    assert result.document.account.open_questions == ["who owns the lighthouse?"]


async def test_words_that_stand_far_apart_are_not_called_an_answer(ask):
    text = "The hall seats many. It is old. It is red. It is damp. Dogs are fed at noon."
    result = await ask("Are dogs seated in the hall?", {"a.txt": text})
    assert headings(result)[0] == "Closest passages"


async def test_a_folders_name_tells_two_files_apart(ask, tmp_path):
    for name in ("Marlow", "Tessel"):
        (tmp_path / name).mkdir()
    files = {"Marlow/a.txt": "The notice is 30 days.", "Tessel/a.txt": "The notice is 90 days."}
    assert quoted(await ask("What is the notice for Tessel?", files)) == ["The notice is 90 days."]


async def test_a_like_named_thing_is_not_among_the_closest(ask):
    files = {f"{n}.txt": f"The valve ZR-22-{n} weighs {ord(n)} grams." for n in "AIS"}
    result = await ask("What does the valve ZR-22-A weigh nowadays?", files)
    assert quoted(result) == ["The valve ZR-22-A weighs 65 grams."]


async def test_a_row_comes_with_its_caption_its_group_and_its_empty_cells(ask):
    table = (
        "# Accounts\n\n(in thousands)\n\n| item | 2030 | 2031 |\n|---|---|---|\n"
        "| Assets | | |\n| Cash | 5 | 6 |\n| Debts | | |\n| Loans \\| leases | | 8 |\n"
    )
    result = await ask("What were the loans in 2031?", {"accounts.md": table})
    caption, rows = result.document.blocks[-2:]
    assert caption.sentences[0].text == "(in thousands)"
    assert rows.columns == ["item", "2030", "2031"]
    assert [row.cells for row in rows.sentences] == [["Debts", "", ""], ["Loans | leases", "", "8"]]


@pytest.mark.parametrize(
    ("question", "rules"),
    [
        (
            "What does section 7.3 say?",
            "## 7.3 Bins\n\nBins go out on Monday.\n\n## 7.31 Cars\n\nNo.",
        ),
        ("What is in 7.3?", "7.2 Dogs stay out.\n\n7.3 Bins go out on Monday.\n\n7.4 Cars too."),
        ("Was steht in Abschnitt 7.3?", "## § 7.3\n\nBins go out on Monday."),
        ("What does clause 2 say?", "1. Dogs stay out.\n2. Bins go out on Monday.\n3. Cars too."),
    ],
)
async def test_a_section_is_found_by_its_number_and_not_by_a_reference_to_it(ask, question, rules):
    references = "# Notes\n\nSection 7.3 applies. See section 7.3 and clause 2, which say it."
    result = await ask(question, {"rules.md": f"# Rules\n\n{rules}", "notes.md": references})
    assert quoted(result)[-1].endswith("Bins go out on Monday.")
    assert len(quoted(result)) <= 2
    assert cited(result) == ["rules.md"]


@pytest.mark.parametrize("question", ["Summarise the tenancy", "What is tenancy.md about?"])
async def test_a_summary_of_a_long_file_quotes_from_its_start_to_its_end(ask, question):
    body = " ".join(f"Duty {n} falls on the tenant." for n in range(20))
    parts = (f"## Part {n}\n\nThis part opens with point {n}. {body}" for n in range(40))
    result = await ask(question, {"tenancy.md": "# Tenancy\n\n" + "\n\n".join(parts)})
    assert cited(result) == ["tenancy.md"]
    assert {"This part opens with point 0.", "This part opens with point 38."} <= {*quoted(result)}
    assert sum(map(count_words, quoted(result))) <= 1200


async def test_a_summary_of_short_files_is_all_of_them_and_one_of_a_topic_is_a_search(ask):
    assert len(quoted(await ask("Summarise these documents", {}))) == 8
    assert cited(await ask("Summarise the effects of frost", {})) == ["garden.md"]


@pytest.mark.parametrize("steps", [1, 12])
async def test_code_is_quoted_whole_as_a_block(ask, steps):
    code = "def sprocket_count(urls):\n" + "    total = urls[1]  # Adds. Again.\n\n" * steps
    code += "    return total"
    guide = f"# Guide\n\nThis is how to count:\n\n```\n{code}\n```\n\nOther things follow."
    result = await ask("What does sprocket_count do?", {"guide.md": guide})
    assert f"Code quoted from the source [1]\n\n```\n{code}\n```" in result.final_report
