"""What makes a report an argument: its outline, its conclusions and the edit of the whole."""

import re

import pytest

from tests.graph.running import REFUSAL, research
from tests.servers import judge
from tests.servers.analyst import Analyst, elements, paragraph
from tests.servers.islands import TWO_PHASES

WIND, TIDES = "Veldra has 42 wind turbines.", "Norvik draws 63% of its power from tides."
CABLE = "The undersea cable carries 120 megawatts."


def scripted(**replies):
    """Each reply is a function of the call, under its schema's name."""
    return Analyst(TWO_PHASES, override=lambda c: replies.get(c.schema, lambda _: None)(c))


def outline(**changes):
    return lambda call: Analyst().answer_Outline(call) | changes


def about(call, name, text):
    """The attributes of the last such element, which for a claim is the body's."""
    return [attributes for attributes, found in elements(call, name) if found == text][-1]


def line(call, text, like, name="claim"):
    return {"text": text, "passages": about(call, name, like)["passages"].split()}


def rewrite(call, text, *lines):
    return {"claim": int(about(call, "claim", text)["n"]), "lines": lines}


def texts(result):
    return [each.text for block in result.document.blocks for each in block.sentences]


def lengths(calls):
    return [int(re.search(r"Length: .*?(\d+) words", call.user)[1]) for call in calls]


async def test_a_memo_opens_with_its_recommendation_and_has_headings_of_its_own(serve):
    def conclusions(call):
        advice = paragraph([{"text": "Build more.", "passages": []}, line(call, WIND, WIND)])
        steps = paragraph([{"text": "Ask for bids.", "passages": []}])
        return {
            "sections": [
                {"part": 3, "topic": "Next steps", "blocks": steps},
                {"part": 1, "topic": "Recommendation", "blocks": advice},
            ]
        }

    services = serve(scripted(Conclusions=conclusions))
    result = await research()
    headings = re.findall(r"^(#{2,} .*)", result.final_report, re.MULTILINE)
    expected = ["Recommendation", "Background", "Figures", "Outlook", "Next steps", "Sources"]
    assert headings[:6] == [f"## {each}" for each in expected]
    # The judge weighs advice against the body's claims and what the user said.
    last = services.calls("Judgements")[-1]
    [advice] = [case for case in judge.cases(last.user) if case.text == "Ask for bids."]
    assert "cable" in advice.context and last.user.count("<user>") == 1


async def test_which_to_choose_is_written_from_the_whole_body(serve):
    sections = [
        {"part": 2, "findings": [1, 2, 3, 4]},
        {"part": 3, "topic": "Power", "findings": [1, 5, 6, 7, 8]},
        {"part": 4, "findings": [1]},
    ]
    services = serve(scripted(Outline=outline(sections=sections)))
    await research(template="comparison")
    assert [WIND in call.user for call in services.calls("Section")] == [True, True]
    [call] = services.calls("Conclusions")
    assert "4. Which to Choose" in call.user
    assert {WIND, TIDES, CABLE} <= {text for _, text in elements(call, "claim")}


async def test_conclusions_see_the_working_and_no_failed_claim(serve):
    def section(call):
        facts = Analyst().facts(call)
        own = [
            {"text": "Veldra has 3.5 dozen wind turbines.", "calculations": ["42 / 12"]},
            {"text": "Veldra has 47 wind turbines."},
        ]
        added = [fact | each for fact in facts if fact["text"] == WIND for each in own]
        return {"blocks": paragraph(facts + added)}

    services = serve(scripted(Section=section))
    await research()
    [conclusions], [edits] = services.calls("Conclusions"), services.calls("Edits")
    assert "42 / 12" in conclusions.user and "47 wind" not in conclusions.user
    assert "failed" in about(edits, "claim", "Veldra has 47 wind turbines.")


async def test_a_narrow_question_gets_a_short_report_in_one_call(serve):
    services = serve(scripted(Outline=outline(words=350)))
    await research()
    assert lengths(services.calls("WholeReport")) == [350] and not services.calls("Section")


async def test_a_report_in_one_call_follows_its_outline(serve):
    sections = [{"part": 2, "topic": "Power", "brief": "Chart the two.", "findings": [1, 2]}]
    services = serve(scripted(Outline=outline(words=350, sections=sections)))
    await research()
    [call] = services.calls("WholeReport")
    assert '<section topic="Power">Chart the two.</section>' in call.user


async def test_a_section_with_one_finding_has_room_to_explain_it(serve, monkeypatch):
    monkeypatch.setattr("agents.writing.sections.count_words", lambda _: 1000)  # ample evidence
    sections = [{"part": 2, "findings": [1]}, {"part": 2, "findings": [*range(1, 9)]}]
    services = serve(scripted(Outline=outline(sections=sections)))
    await research(words=1000)
    least, most = sorted(lengths(services.calls("Section")))
    assert most / 3 < least < most


async def test_steps_are_numbered_once(serve):
    def conclusions(call):
        steps = [line(call, f"1. {WIND}", WIND), {"text": "**2. Ask** for bids.", "passages": []}]
        return {"sections": [{"part": 3, "blocks": [{"kind": "steps", "lines": steps}]}]}

    serve(scripted(Conclusions=conclusions))
    assert re.search(rf"\n1\. {WIND}.*\n2\. \*\*Ask", (await research()).final_report)


async def test_an_edit_can_make_two_steps_of_one(serve):
    def conclusions(call):
        steps = [line(call, WIND, WIND), {"text": "**Ask** for bids.", "passages": []}]
        return {"sections": [{"part": 3, "blocks": [{"kind": "steps", "lines": steps}]}]}

    def edits(call):
        texts = ["**Ask** for bids.", "Then wait.", "**Compare** them."]
        lines = [{"text": text, "passages": []} for text in texts]
        return {"rewrites": [rewrite(call, texts[0], *lines)]}

    serve(scripted(Conclusions=conclusions, Edits=edits))
    report = (await research()).final_report
    assert "\n2. **Ask** for bids. Then wait.\n3. **Compare** them.\n" in report


async def test_a_repair_sees_the_sentences_beside_its_claim(serve):
    def section(call):
        wrong = {"text": "Veldra has 47 wind turbines."}
        fact = next((each for each in Analyst().facts(call) if each["text"] == WIND), None)
        return fact and {"blocks": paragraph([fact | wrong, fact])}

    services = serve(scripted(Section=section))
    await research()
    assert re.search(f"<context>[^<]*{WIND}", services.calls("Repairs")[0].user)


async def test_the_length_that_the_user_asked_for_is_shared_out(serve, monkeypatch):
    monkeypatch.setattr("agents.writing.sections.count_words", lambda _: 1000)  # ample evidence
    services = serve(scripted(Outline=outline(words=350)))
    await research(words=1500)
    assert sum(lengths(services.calls("Section", "Conclusions"))) == pytest.approx(1500, abs=3)


async def test_thin_evidence_is_not_stretched(serve):
    services = serve()
    await research()
    assert max(lengths(services.calls("Section"))) < 200


async def test_the_edit_fills_a_gap_cuts_a_repeat_and_is_checked(serve):
    reworded = "Tides give Norvik 63% of its power."

    def section(call):
        return {"blocks": paragraph([e for e in Analyst().facts(call) if e["text"] != CABLE])}

    def edits(call):
        sun = "Askoy gets 1,900 hours of sun."
        gap = paragraph([line(call, text, CABLE, "finding") for text in (CABLE, "It carries 7.")])
        return {
            "rewrites": [
                rewrite(call, WIND),
                rewrite(call, TIDES, line(call, reworded, TIDES)),
                rewrite(call, sun, line(call, "Askoy gets 2,500 hours of sun.", sun)),
                {"claim": 999, "lines": []},
            ],
            "additions": [{"after": int(about(call, "claim", sun)["n"]), "blocks": gap}],
        }

    services = serve(scripted(Section=section, Edits=edits))
    result = await research()
    verdicts = {each.text: each.verdict for each in result.document.claims}
    assert (verdicts[reworded], verdicts[CABLE]) == ("supported", "quoted")
    drafted = [text for _, text in elements(services.calls("Edits")[0], "claim")]
    assert texts(result).count(WIND) == drafted.count(WIND) - 1
    # Edits that fail leave the draft as it was.
    assert "unsupported" not in verdicts.values() and "Askoy gets 1,900 hours of sun." in verdicts


async def test_an_edit_can_not_empty_the_report(serve):
    def edits(call):
        return {"rewrites": [{"claim": a["n"], "lines": []} for a, _ in elements(call, "claim")]}

    serve(scripted(Edits=edits))
    assert {WIND, TIDES, CABLE} <= set(texts(await research()))


@pytest.mark.parametrize("schema", ["Conclusions", "Edits"])
async def test_the_body_outlives_a_failure_after_it(serve, schema):
    serve(scripted(**{schema: lambda _: REFUSAL}))
    result = await research()
    assert result.document.kind == "report" and {WIND, TIDES, CABLE} <= set(texts(result))
    assert "could not be" in result.errors[0]


async def test_a_quick_report_is_not_edited(serve):
    services = serve()
    await research(depth="quick", words=1000)
    assert not services.calls("Edits")
