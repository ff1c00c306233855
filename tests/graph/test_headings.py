"""Titles, headings and conclusions cite nothing, and are judged by the claims around them."""

import pytest

from tests.graph.running import research
from tests.servers import judge
from tests.servers.analyst import Analyst, paragraph

QUESTION = "Veldra wind turbines?"
FACT = {"text": "Veldra has 42 turbines for wind.", "passages": ["P1"]}
CONCLUSION = "So wind power matters there."


def writing(ruling, *lines, title="Wind", topic="Turbines"):
    """A model that writes these lines, and whose judge gives the `ruling` on what cites nothing."""

    def reply(call):
        blocks = paragraph(list(lines))
        if call.schema == "WholeReport":
            return {"title": title, "sections": [{"part": 2, "topic": topic, "blocks": blocks}]}
        return judge.answer(call, lambda c: judge.by_overlap(c) if c.passages else ruling(c))

    return Analyst(override=reply)


async def written():
    return (await research(QUESTION, words=400)).document


def topics(report):
    return [block.sentences[0] for block in report.blocks if block.kind == "heading"]


async def test_a_failing_heading_is_reworded_in_the_call_that_judges_the_claims(serve):
    def ruling(case):
        assert FACT["text"] in case.context
        return {"verdict": "unsupported", "neutral_heading": f"On {case.text.split()[0].lower()}"}

    services = serve(writing(ruling, FACT, title="Wind has won", topic="Turbines never fail"))
    report = await written()
    assert (report.title, [each.text for each in topics(report)]) == ("On wind", ["On turbines"])
    assert [each.text for each in report.claims] == [FACT["text"]]
    assert (len(services.calls("Judgements")), services.calls("Repairs")) == (1, [])


@pytest.mark.parametrize("rewording", ["", "Wind has won", "The 900 turbines", "See www.x.test"])
async def test_a_heading_with_no_usable_rewording_goes(serve, rewording):
    ruling = {"verdict": "partial", "neutral_heading": rewording}
    serve(writing(lambda _: ruling, FACT, title="Wind has won", topic="Wind has won"))
    report = await written()
    assert (report.title, [each.text for each in topics(report)]) == (QUESTION, ["Main Findings"])


async def test_what_the_judge_skipped_does_not_pass_for_judged(serve):
    serve(writing(lambda _: None, FACT, {"text": CONCLUSION, "passages": []}))
    result = await research(QUESTION, words=400)
    assert result.document.title == QUESTION
    assert "Turbines *[? unchecked]*" in result.final_report
    assert f"{CONCLUSION} *[? unchecked]*" in result.final_report


@pytest.mark.parametrize(("ruling", "verdict"), [("supported", None), ("partial", "unsupported")])
async def test_a_conclusion_must_follow_from_the_claims_around_it(serve, ruling, verdict):
    def rule(case):
        return ruling if case.text == CONCLUSION and FACT["text"] in case.context else "no_fact"

    serve(writing(rule, {"text": CONCLUSION, "passages": []}, FACT))
    conclusion = (await written()).blocks[-1].sentences[0]
    assert (conclusion.text, conclusion.verdict) == (CONCLUSION, verdict)
    assert not conclusion.unjudged


async def test_a_conclusion_falls_with_its_premise(serve):
    false = {"text": "Veldra never exports power.", "passages": ["P1"]}

    def rule(case):
        if case.text != CONCLUSION:
            return "no_fact"
        return "supported" if false["text"] in case.context else "unsupported"

    serve(writing(rule, FACT, false, {"text": CONCLUSION, "passages": []}))
    claims = (await written()).claims
    assert [each.verdict for each in claims] == ["supported", "unsupported", "unsupported"]
    assert "does not follow" in claims[-1].reason
