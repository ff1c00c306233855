import pytest

from models.state import EarlierRun
from sources.text import count_words

BRIDGE = {
    "bridge.md": "# Orla Bridge\n\nThe Orla Bridge crosses the river Senn. It opened in 1931.\n\n"
    "## Design\n\nThe Orla Bridge was designed by Maren Tolvik."
}
ENGINEER = {"maren.md": "# Maren Tolvik\n\nMaren Tolvik grew up in Hesby and studied law there."}


def quoted(result):
    return [claim.text for claim in result.report.claims]


def cited(result):
    return [source.url.rpartition("/")[2] for source in result.report.sources]


def headings(result):
    return [block.sentences[0].text for block in result.report.blocks if block.kind == "heading"]


async def test_the_answer_comes_first_verbatim_and_with_what_its_pronoun_stands_for(ask):
    result = await ask("When did the Orla Bridge open?", BRIDGE)
    assert result.report.kind == "brief"
    assert quoted(result)[:2] == ["The Orla Bridge crosses the river Senn.", "It opened in 1931."]
    assert headings(result)[:2] == ["Answer", "Orla Bridge"]
    assert cited(result) == ["bridge.md"]
    for claim in result.report.claims:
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


async def test_a_question_that_is_half_answered_stays_open(ask):
    question = "What toll do lorries pay on the Orla Bridge?"
    result = await ask(question, BRIDGE)
    assert result.evaluation.completeness_score < 0.5
    assert result.report.account.open_questions == [question]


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
    assert quoted(result) == ["part | price", "sprocket | 9.75"]


async def test_a_broad_question_keeps_to_ten_sources_and_to_the_words_asked_for(ask):
    files = {
        f"{n}.md": f"# Survey {n}\n\nOtter numbers rose by {n + 20} along stream {n + 50}."
        for n in range(15)
    }
    assert len(cited(await ask("Describe otter numbers", files))) == 10
    short = await ask("Describe otter numbers", files, words=20)
    assert 10 < sum(map(count_words, quoted(short))) <= 20
