"""What a judge is shown: enough for each part of a claim, and nothing of other sources."""

import pytest

from evidence.verify.run import verify_text
from models.settings import Settings
from tests.evidence.test_checker import BRIDGE, check, draft
from tests.servers.judge import answer, cases
from tests.servers.model import MODEL, ModelServer


async def verified(text, folder, sources, model="none"):
    entries = []
    for number, content in enumerate(sources, 1):
        (folder / f"{number}.md").write_text(content)
        entries.append(f"[{number}] {(folder / f'{number}.md').as_uri()}")
    report = "\n\n".join([text, "## References", *entries])
    return await verify_text(report, settings=Settings(docs=[str(folder)], model=model))


async def test_each_part_of_a_claim_gets_passages_and_a_copy_is_sent_once(tmp_path, monkeypatch):
    strike = "Pilots ended their strike."
    parts = [
        f"The harbour dredged its northern channel to admit larger container ships, says {name}."
        for name in ("Ada", "Ben", "Cyd")
    ]
    parts += ["Pilots on strike.", "Ended: a strike of pilots.", "Ended: a strike of pilots!"]
    parts += [f"After a long winter of talks on pay and rosters at the pier: {strike}"]
    source = "\n\n".join(f"## {'x' * n}q\n\n{each}" for n, each in enumerate(parts, 1))
    claim = (
        "The harbour dredged its northern channel to admit larger container ships, "
        "and not so very much after that its pilots ended their strike [1]."
    )
    plain = await verified(claim, tmp_path, [source])
    with ModelServer(answer) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        judged = await verified(claim, tmp_path, [source], f"openai:{MODEL}")
    shown = " ".join(cases(server.calls[0].user)[0].shown.values())
    assert len(judged.claims[0].citations) > len(plain.claims[0].citations)
    assert strike in shown
    assert shown.count("Ended: a strike") == 1


async def test_a_result_is_not_taken_from_a_claim_about_another_source(tmp_path):
    table = "| | 2024 | 2023 |\n|---|---|---|\n| Revenue | {} | 1,603 |"
    text = "Alder's revenue rose 43.8% in 2024 [1].\n\nBirch's revenue rose 43.8% in 2024 [2]."
    result = await verified(text, tmp_path, [table.format("2,305"), table.format("1,700")])
    assert [each.verdict for each in result.claims] == ["unchecked", "unsupported"]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Sweden bans oil boilers", "paragraph"),
        ("Alder buys Birch", "paragraph"),
        ("Key findings for owners", "heading"),
        ("Next steps", "heading"),
    ],
)
async def test_a_short_line_in_the_present_tense_is_no_heading(tmp_path, line, kind):
    text = f"Boilers are old [1].\n\n{line}\n\nBoilers are old [1]."
    result = await verified(text, tmp_path, ["Boilers are old."])
    assert result.document.blocks[1].kind == kind


@pytest.mark.parametrize(("verdict", "shown"), [("no_fact", [3]), ("unsupported", [3, 6])])
async def test_a_heading_is_sent_with_all_its_claims_only_if_it_fails_with_a_few(verdict, shown):
    def reply(call):
        return answer(call, judge=lambda case: "supported" if case.passages else verdict)

    claims = [draft(f"The bridge is busy, says {name}.", BRIDGE) for name in "UVWXYZ"]
    _, calls = await check([draft("Crossings", heading_level=2), *claims], reply)
    headings = [case for call in calls for case in cases(call.user) if case.text == "Crossings"]
    assert [each.context.count("busy") for each in headings] == shown
