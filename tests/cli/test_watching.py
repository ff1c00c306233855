import io

import pytest
from rich.cells import cell_len
from rich.console import Console

from frontends.cli.dashboard import Dashboard
from frontends.cli.log import Log
from frontends.cli.plan_mirror import PlanMirror
from frontends.progress import Progress
from models import events
from models.plan import ExecutionPhase, ExecutionPlan, WorkerTask
from models.usage import Usage
from store.plan_file import PLAN_FILE
from tests.cli.conftest import read_plan_file

HOSTILE = "[/bold][link=x]Page\x1b]0;owned\x07\x1b[2J\r\nFinished"


def plan_of(*ids):
    tasks = [WorkerTask(task_id=each, name=f"Task {each}") for each in ids]
    phase = ExecutionPhase(phase_id="p", name="Look around", worker_tasks=tasks)
    return ExecutionPlan(summary="Find out", phases=[phase])


def under_way(tasks=4, title="Tide tables"):
    return [
        events.RunStarted(query="When is high tide?", model="gpt-test"),
        events.StageChanged(status="executing"),
        events.PlanMade(round=1, plan=plan_of(*(f"t{n}" for n in range(1, tasks + 1)))),
        events.TaskChanged(task_id="t1", status="completed"),
        events.TaskChanged(task_id="t2", status="failed", detail="no credit"),
        events.TaskChanged(task_id=f"t{tasks}", status="in_progress"),
        events.SourceRead(task_id=f"t{tasks}", url="https://tides.example", title=title),
        events.UsageChanged(usage=Usage(model_calls=2, input_tokens=1200, cost_usd=0.0123)),
    ]


def frame(happened, width=120, height=30, encoding="utf-8"):
    """What the live dashboard shows after these events."""
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    console = Console(file=file, width=width, height=height, force_terminal=False)
    dashboard = Dashboard(Progress(), console)
    dashboard.open()
    for event in happened:
        dashboard.show(event)
    lines = console.render_lines(dashboard, pad=False)
    dashboard.close()
    return "\n".join("".join(segment.text for segment in line) for line in lines)


def test_the_dashboard_shows_the_plan_the_workers_and_the_spend():
    shown = frame(under_way())
    for part in (
        *("When is high tide?", "gpt-test", "Researching", "Look around  1/4"),
        *(
            "✅ Task t1",
            "❌ Task t2",
            "no credit",
            "⏳ Task t3",
            "🔄 Task t4",
            "reading Tide tables",
        ),
        *("⏳ 1  🔄 1  ✅ 1  ❌ 1", "1 source", "1,200 tokens", "$0.0123"),
    ):
        assert part in shown


@pytest.mark.parametrize("width", [30, 80, 120])
def test_a_tall_plan_fits_the_screen_and_keeps_what_is_going_on(width):
    shown = frame(under_way(tasks=30), width=width, height=14)
    assert len(shown.splitlines()) < 14
    assert max(map(cell_len, shown.splitlines())) <= width
    assert "🔄 Task t30" in shown and "reading Tide" in shown and "more lines" in shown


def test_indexing_and_checked_sections_appear():
    assert "120 of 500 files, 2 skipped" in frame([events.Indexing(done=120, total=500, skipped=2)])
    section = events.SectionChecked(heading="Tides", text="## Tides\n\nHigh tide is at noon.")
    assert "✅ Tides\n   High tide is at noon." in frame([*under_way(), section])


def test_a_legacy_console_gets_ascii():
    shown = frame(under_way(tasks=30), width=64, height=14, encoding="cp1252")
    assert shown.isascii() and "[>] Task t30" in shown


def test_an_unknown_price_is_not_shown_as_free():
    assert "cost unknown" in frame([events.UsageChanged(usage=Usage(model_calls=1))])


def test_outside_text_stays_text(capsys):
    log = Log(Progress())
    for event in under_way(title=HOSTILE):
        log.show(event)
    for shown in (capsys.readouterr().err, frame(under_way(title=HOSTILE))):
        assert "[/bold][link=x]Page Finished" in shown
        assert "\x1b" not in shown and "owned" not in shown


def test_the_log_names_each_source_once(capsys):
    log = Log(Progress())
    for task_id in ("t1", "t1", "t2"):
        log.show(events.SourceRead(task_id=task_id, url="file:///a.md", title="Notes"))
    assert capsys.readouterr().err.count("read Notes") == 1


async def mirror(progress, *happened):
    plan_file = PlanMirror(progress)
    for event in happened:
        progress.apply(event)
        await plan_file.update(event)


async def test_the_plan_file_keeps_every_round_and_the_workers_own_entries():
    own = events.TodosUpdated(todos=[events.Todo(id="mine", content="Check the moon")])
    await mirror(Progress(), *under_way(), own, events.PlanMade(round=2, plan=plan_of("t5")))
    assert {todo["id"]: todo["status"] for todo in read_plan_file()["todos"]} == {
        **{"t1": "completed", "t2": "failed", "t3": "pending", "t4": "in_progress"},
        **{"t5": "pending", "mine": "pending"},
    }


async def test_a_replayed_plan_replaces_the_one_a_resumed_run_started_from():
    progress = Progress(plan=plan_of("t1", "t2", "t3", "t4"))
    await mirror(progress, *under_way())
    assert len(progress.tasks) == 4


async def test_an_unwritable_plan_file_is_one_warning(capsys):
    PLAN_FILE.mkdir()
    await mirror(Progress(), *under_way())
    assert capsys.readouterr().err.count("Warning") == 1
