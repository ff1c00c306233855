import io
import shlex
import sys

import pytest

from frontends.cli.approval import ask_user
from frontends.cli.plan_text import EDITING_HELP, plan_from_text, plan_to_text
from models.plan import ExecutionPhase, ExecutionPlan, Pause, Reply, WorkerTask
from tests.cli.conftest import FACT, QUESTION, read_plan_file

TASK = WorkerTask(
    task_id="t1", name="Height", description="In metres.", queries=["a: b", "c"], source="papers"
)
PLAN = ExecutionPlan(
    summary="Measure", phases=[ExecutionPhase(phase_id="", name="Facts", worker_tasks=[TASK])]
)


@pytest.fixture
def typing(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.StringIO(text))


@pytest.fixture
def editor(monkeypatch):
    """An editor that saves `text`, as Notepad would."""

    def saving(text):
        script = f"import sys; open(sys.argv[1], 'wb').write({text.encode('utf-8-sig')!r})"
        monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-S", "-c", script]))

    return saving


def test_an_untouched_text_gives_the_same_plan():
    assert plan_from_text(EDITING_HELP + plan_to_text(PLAN), PLAN) == PLAN


def test_a_new_task_needs_only_a_name():
    added = plan_from_text(plan_to_text(PLAN) + "# Later\n- Who built it?", PLAN).phases[1]
    assert (added.name, added.worker_tasks[0].queries) == ("Later", ["Who built it?"])


@pytest.mark.parametrize(
    ("typed", "reply"),
    [
        ("\n", Reply()),
        ("Add its age\n", Reply(feedback="Add its age")),
        ("q\n", None),
        ("", None),
    ],
)
def test_replies_to_a_plan(typing, capsys, typed, reply):
    typing(typed)
    assert ask_user(Pause(plan=PLAN)) == reply
    assert capsys.readouterr().out == ""


def test_questions_are_answered_or_skipped(typing):
    typing("\nIn metres\n")
    assert ask_user(Pause(questions=["Which?", "Unit?"])) == Reply(answers=["", "In metres"])


@pytest.mark.parametrize(("text", "cause"), [("# Empty", "at least one"), ("Oops", "no task")])
def test_a_bad_edit_changes_nothing(typing, editor, capsys, text, cause):
    editor(text)
    typing("e\n\n")
    assert ask_user(Pause(plan=PLAN)) == Reply()
    assert cause in capsys.readouterr().err


def test_a_missing_editor_changes_nothing(typing, monkeypatch, capsys):
    monkeypatch.setenv("VISUAL", "./no-such-editor")
    typing("e\n\n")
    assert ask_user(Pause(plan=PLAN)) == Reply()
    assert "EDITOR" in capsys.readouterr().err


def test_a_run_waits_at_the_end_of_input_and_resume_asks_again(research, notes, typing, editor):
    typing("")
    waiting = research(QUESTION, "--docs", notes, "--approve", "--json")
    assert waiting.code == 1 and f"research resume {waiting.json['run_id']}" in waiting.err
    assert "waiting" in research("runs").out

    editor("# Mine\r\n- Höhe\r\n  search: Zephyr lighthouse tall\r\n")
    typing("e\n\n")
    code, out, _ = research("resume")
    assert code == 0 and FACT in out
    assert read_plan_file()["todos"][0] == {"id": "t1", "status": "completed", "content": "Höhe"}
