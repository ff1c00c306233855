"""An instruction changes the parts that it concerns, and nothing else."""

import json

import pytest

from models.errors import SettingsError
from models.settings import Settings
from tests.runs.helpers import Gate, repeated, until
from tests.servers import judge
from tests.servers.analyst import Analyst, plan, task
from tests.servers.editor import Editor, edit
from tests.servers.forked import Forked
from tests.servers.model_faults import faulty, no_credit
from tests.versions.memo import (
    CONCLUSION,
    OPENED,
    TIDES,
    TURBINES,
    WRONG,
    changes,
    claim,
    standing,
    texts,
)

BARRAGE = "The Norvik barrage is 850 m long."
TARIFF = "The household tariff is 31 cents per kilowatt-hour."
ADD_TARIFF = edit("add", "Wind", heading="Prices", request="Give the tariff")


async def revise(runs, world, record, editor, **settings):
    world.model.reply = editor
    chosen = Settings(**settings)
    return await runs.run(await runs.revise(record.run_id, "Change it.", settings=chosen))


async def test_a_section_is_expanded_from_what_is_known(runs, world, memo):
    expand = Editor(edit("rewrite", "Tides", request="Add the barrage"))
    revised = await revise(runs, world, memo, expand)

    assert [each for each in standing(revised) if each[1] != BARRAGE] == standing(memo)
    assert (changes(revised), claim(revised, BARRAGE).verdict) == ([("", BARRAGE)], "quoted")
    assert [call.schema for call in world.model.calls] == ["RevisionPlan", "SectionChanges"]
    assert world.web.requests == []
    assert f"Previous version: {memo.run_id}" in revised.result.report
    assert "Sentences that differ from it: added 1" in revised.result.report


async def test_what_is_missing_is_researched(runs, world, memo):
    revised = await revise(runs, world, memo, Editor(ADD_TARIFF, tasks=[task("Household tariff")]))

    at = texts(revised).index(OPENED)
    assert texts(revised)[at : at + 4] == [OPENED, "Prices", TARIFF, "Tides"]
    assert world.web.queries == ["Household tariff"]
    assert not world.calls("Plan", "EvaluationResult")


async def test_versions_are_linked_and_outlive_one_another(either_database, runs, world, memo):
    second = await revise(runs, world, memo, Editor(edit("drop", "Cable")))
    third = await revise(runs, world, second, Editor(edit("move", "Wind", after="Sun")))

    assert [
        (each.version, each.previous_version, each.next_versions) for each in await runs.list()
    ] == [
        (3, second.run_id, []),
        (2, memo.run_id, [third.run_id]),
        (1, None, [second.run_id]),
    ]
    assert (await runs.get(memo.run_id)).result == memo.result
    assert "megawatts" not in second.result.report and len(second.result.sources) == 3
    assert texts(third)[-3:] == ["Wind", TURBINES, OPENED]
    await runs.delete(second.run_id)
    assert (await runs.get(memo.run_id)).next_versions == [third.run_id]
    await runs.delete(memo.run_id)
    assert (await runs.check_sources(third.run_id)).is_current


async def test_what_rested_on_a_dropped_section_is_amended_or_judged_again(runs, world, memo):
    def strict(call):
        return judge.answer(
            call, lambda case: "supported" if "63%" in case.context else "unsupported"
        )

    editor = Editor(
        edit("drop", "Tides"), amend=lambda text: [] if text == TIDES else None, override=strict
    )
    revised = await revise(runs, world, memo, editor)

    [amending] = world.calls("Amendments")
    assert TIDES in amending.user and TURBINES not in amending.user
    assert "63%" not in revised.result.report
    assert (claim(memo, CONCLUSION).verdict, claim(revised, CONCLUSION).verdict) == (
        None,
        "unsupported",
    )


async def test_an_instruction_that_fits_nothing_makes_no_report(runs, world, memo):
    revised = await revise(runs, world, memo, Editor())
    assert (revised.status, revised.result.errors) == (
        "failed",
        ["The instruction led to no change. No such part."],
    )


async def test_an_instruction_needs_a_model(runs, world, memo):
    with pytest.raises(SettingsError, match="needs a model"):
        await revise(runs, world, memo, Editor(), model="none")
    assert len(await runs.list()) == 1


@pytest.mark.parametrize("cap", [10_000, 14_000])
async def test_a_cap_holds_and_loses_no_section(runs, world, memo, cap):
    names = ["Summary", "Wind", "Tides", "Sun", "Cable"]
    edits = [edit("rewrite", name, request="Add the barrage", words=2000) for name in names]
    before = world.model.input_tokens + world.model.output_tokens
    revised = await revise(runs, world, memo, Editor(*edits), max_tokens=cap)

    assert world.model.input_tokens + world.model.output_tokens - before <= cap
    assert {*names, TURBINES, WRONG} <= set(texts(revised))


async def test_a_model_that_fails_leaves_a_version_to_resume(runs, world, memo):
    editor = Editor(ADD_TARIFF, tasks=[task("Household tariff")])
    failing = faulty(editor, no_credit, lambda call: call.schema == "Section")
    stopped = await revise(runs, world, memo, failing)
    assert (stopped.status, stopped.result.document) == ("interrupted", None)

    world.model.reply = editor
    assert TARIFF in texts(await runs.run(stopped.run_id))
    assert len(world.calls("RevisionPlan")) == len(world.web.queries) == 1


@pytest.mark.parametrize(
    "command", [["revise", "Add the tariff."], ["refresh"]], ids=lambda c: c[0]
)
async def test_a_killed_version_is_resumed_and_repeats_nothing(runs, world, memo, command):
    world.model.reply = Editor(ADD_TARIFF, tasks=[task("Household tariff")])
    gate = Gate(world.model, lambda call: call.schema == "Section")
    with Forked(command[0], memo.run_id, *command[1:]):
        await until(lambda: gate.reached)
    gate.open()
    killed, _ = await runs.list()
    resumed = await runs.run(killed.run_id)

    assert (killed.status, changes(resumed)) == ("interrupted", [("", "Prices"), ("", TARIFF)])
    assert repeated(world.web.requests) == []
    assert [json.loads(body) for _, body in repeated(world.model.requests)] == [
        gate.reached[0].body
    ]


async def test_a_follow_up_sees_the_earlier_report(runs, world, memo):
    world.model.reply = Analyst(plan())
    await runs.run(await runs.follow_up(memo.run_id, "Explain your conclusion."))

    planning, writing = world.calls("Plan", "ShortAnswer", "WholeReport")
    for call in (planning, writing):
        assert f"## Summary\n{TIDES} {CONCLUSION}" in call.user
        assert f"{WRONG} [failed its check]" in call.user
