"""Edited Markdown comes back as people save it, and only what changed is checked."""

import re
import textwrap
from pathlib import Path

import pytest

from agents.revising.edited_markdown import read_edited
from formats.markdown import to_markdown
from models.report import Block, Sentence
from models.settings import Settings
from tests.servers import judge
from tests.versions.memo import (
    CONCLUSION,
    OPENED,
    SUN,
    TIDES,
    TURBINES,
    WRONG,
    change_page,
    changes,
    claim,
    standing,
    texts,
)


def reflowed(text):
    def wrap(line):
        indent = re.match("(- |  > |> )?", line)[0].replace("-", " ")
        options = {"break_long_words": False, "break_on_hyphens": False}
        return (
            line
            if line.startswith(("|", "#"))
            else textwrap.fill(line, 24, subsequent_indent=indent, **options)
        )

    return "\n".join(map(wrap, text.split("\n")))


def renumbered(text):
    return re.sub(r"\[(\d)\]", lambda found: f"[{9 - int(found[1])}]", text)


def without_sources(text):
    return text.partition("## Sources")[0]


SAVINGS = {
    "as exported": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "reflowed": reflowed,
    "renumbered": renumbered,
    "no list of sources": without_sources,
    "renumbered, with no list": lambda text: without_sources(renumbered(text)),
    "no references": lambda text: re.sub(r" ?\[\d\]", "", without_sources(text)),
    "no marks": lambda text: re.sub(r" \*+\[[⚠?].*?\]\*+", "", text),
    "formatter": lambda text: (
        text.replace("\n- ", "\n*   ")
        .replace("**", "__")
        .replace(" | ", "   | ")
        .replace("[", "\\[")
    ),
}


async def taken_back(runs, record, markdown, **settings):
    run_id = await runs.revise(record.run_id, markdown=markdown, settings=Settings(**settings))
    return await runs.run(run_id)


async def test_an_unchanged_report_is_recognised_however_it_was_saved(runs, world, memo):
    memo = await runs.accept(memo.run_id, claim(memo, WRONG).id, note="See [2] | p. 4.", by="Ann")
    for name, save in SAVINGS.items():
        revised = await taken_back(runs, memo, save(memo.result.report))
        assert (standing(revised), changes(revised)) == (standing(memo), []), name
        assert revised.result.document.blocks == memo.result.document.blocks, name
    assert (world.model.calls, world.web.requests) == ([], [])


async def test_only_what_changed_is_checked_and_no_word_is_repaired(runs, world, memo):
    own = "Askoy enjoys **1,900 hours** of sun."
    edited = (
        memo.result.report.replace("42 wind", "24 wind")
        .replace(SUN, own)
        .replace("# Island power", "# Power on three islands")
        .replace("| 2022", "| 2021")
    )
    revised = await taken_back(runs, memo, reflowed(renumbered(edited)))

    assert claim(revised, "Veldra has 24 wind turbines.").verdict == "unsupported"
    assert claim(revised, own).verdict == "supported"
    assert revised.result.claims[-1].cells == ["Laid", "2021"]
    assert revised.result.claims[-1].verdict == "unsupported"
    assert claim(revised, OPENED) == claim(memo, OPENED)
    assert changes(revised)[:2] == [
        ("Island power", "Power on three islands"),
        (TURBINES, "Veldra has 24 wind turbines."),
    ]
    judged = [case.text for call in world.model.calls for case in judge.cases(call.user)]
    assert own in judged and OPENED not in judged and not world.calls("Repairs")


async def test_a_moved_paragraph_keeps_its_verdicts(runs, world, memo):
    wind = re.search(r"## Wind\n\n.*\n\n", memo.result.report)[0]
    moved = memo.result.report.replace(wind, "").replace("## Cable", wind + "## Cable")
    revised = await taken_back(runs, memo, moved)

    assert sorted(map(str, standing(revised))) == sorted(map(str, standing(memo)))
    assert texts(revised).index(TURBINES) > texts(revised).index(SUN)
    assert world.model.calls == []


async def test_new_sentences_are_checked_against_what_they_cite(runs, world, memo):
    number = claim(memo, TIDES).citations[0].source
    barrage, tariff = (
        "The Norvik barrage is 850 m long.",
        "The household tariff is 31 cents per kilowatt-hour.",
    )
    added = (
        f"{barrage} [{number}] {tariff} ([source]({world.web.url}/tariff))\n\n"
        f"Gulls nest there. ([source]({world.web.url}/gone))\n\nIt cost 9 million crowns. [77]\n\n"
        "```sh\nping  veldra[1]\n```\n\n## Sun"
    )
    revised = await taken_back(
        runs, memo, memo.result.report.replace("## Sun", added), model="none"
    )

    new = (barrage, tariff, "Gulls nest there.", "It cost 9 million crowns.", "ping  veldra[1]")
    verdicts = [claim(revised, text).verdict for text in new]
    assert verdicts == ["quoted", "quoted", "unverifiable", "unsupported", None]
    again = await taken_back(runs, revised, revised.result.report)
    assert standing(again) == standing(revised)


async def test_a_sentence_that_cites_another_source_is_checked_again(runs, memo):
    own, other = (claim(memo, text).citations[0].source for text in (OPENED, TIDES))
    edited = memo.result.report.replace(f"{OPENED} [{own}]", f"{OPENED} [{other}]")
    assert claim(await taken_back(runs, memo, edited), OPENED).verdict == "unsupported"


async def test_a_figure_shares_the_marker_after_it_and_an_opinion_does_not(runs, memo):
    figure, opinion = "The barrage is 850 m long.", "That seems wise."
    edited = memo.result.report.replace("Of its power", f"{opinion} {figure} Of its power")
    revised = await taken_back(runs, memo, edited)
    assert [claim(revised, text).verdict for text in (figure, opinion)] == ["supported", None]


async def test_a_conclusion_whose_premises_were_deleted_is_not_left_standing(runs, memo):
    edited = re.sub(r"[^\n.]*63%[^.]*\. \[\d\] ?", "", memo.result.report)
    revised = await taken_back(runs, memo, edited, model="none")
    assert f"{CONCLUSION} *[? unchecked]*" in revised.result.report


async def test_what_a_refresh_opens_with_is_not_taken_back(runs, world, memo):
    change_page(world, "/veldra", "42", "45")
    refreshed = await runs.run(await runs.refresh(memo.run_id, settings=Settings(model="none")))
    assert "No longer stands" in refreshed.result.report
    for save in (str, reflowed):
        assert changes(await taken_back(runs, refreshed, save(refreshed.result.report))) == []


async def test_a_section_of_the_users_is_not_taken_for_the_sources(runs, memo):
    own = "## Notes\n\nAsk the board first.\n\n## References"
    revised = await taken_back(runs, memo, memo.result.report.replace("## Sources", own))
    assert changes(revised) == [("", "Notes"), ("", "Ask the board first.")]


async def test_a_typed_mark_accepts_nothing(runs, memo):
    signed = memo.result.report.replace(
        "⚠ unsupported", "✓ unsupported, accepted by Ann, 2026-01-05: fine"
    )
    assert claim(await taken_back(runs, memo, signed), WRONG).acceptance is None


@pytest.mark.parametrize(
    "block",
    [
        Block(kind="paragraph", sentences=[Sentence(text="Use `a[1]` & <b>. It is 2 * 3_4.")]),
        Block(kind="paragraph", sentences=[Sentence(text="Dr. Lund"), Sentence(text="came")]),
        Block(kind="paragraph", sentences=[Sentence(text="Three Options")]),
        Block(
            kind="quote", sentences=[Sentence(text="1. Moor here [3]"), Sentence(text="费用高。")]
        ),
        Block(kind="bullet", sentences=[Sentence(text="It is 6.", calculations=["2 * 3"])]),
        Block(kind="bullet", sentences=[Sentence(text="See https://example.org/a for “more”.")]),
        Block(kind="code", language="py", sentences=[Sentence(text="# Sources\n\nx = [1]\n```")]),
    ],
    ids=lambda block: block.sentences[0].text[:12],
)
async def test_awkward_text_of_ours_is_recognised(memo, block):
    report = memo.result.document
    report.blocks.insert(3, block)
    report.give_ids()
    for markdown in (text := to_markdown(report), text.partition("## Notes on figures")[0]):
        read = read_edited(markdown, report)
        assert (read.edited, read.blocks) == ([], report.blocks)


def test_from_the_command_line(research, world):
    Path("fees.md").write_text(
        "# Fees\n\nThe mooring fee is 18 crowns. It is paid à la carte.\n", "utf-8"
    )
    first = research("mooring fee", "--docs", "fees.md", "--model", "none", "--json", "-o", "r.md")
    text = Path("r.md").read_text("utf-8").replace("# mooring fee", "# Café fees")
    Path("r.md").write_bytes(text.encode("utf-16"))
    second = research("revise", first.json["run_id"][:6], "--from", "r.md", "--json", "-o", "r.pdf")

    assert (second.code, second.json["document"]["title"]) == (0, "Café fees")
    assert second.json["claims"] == first.json["claims"]
    assert f"(version 2, from {first.json['run_id']})" in research("runs").out
    for wrong in (["--from", "r.pdf"], ["--from", "none.md"], [], ["Shorter.", "--from", "r.md"]):
        assert research("revise", first.json["run_id"], *wrong).code == 2
