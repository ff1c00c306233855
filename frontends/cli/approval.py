"""The dialogue of `--approve`. It blocks, so it runs in a thread."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from environment.decoding import decode
from frontends.cli.plan_text import EDITING_HELP, plan_from_text, plan_to_text
from frontends.cli.terminal import safe_line, say
from models.errors import UnreadableError
from models.plan import ExecutionPlan, Pause, Reply


def ask_user(pause: Pause) -> Reply | None:
    """None when nobody answers: the input has ended, or the user wants to decide later."""
    try:
        if pause.plan:
            return _review(pause.plan)
        say("\nA few questions first. Press Enter to skip one.")
        return Reply(answers=[_read(question) for question in pause.questions])
    except EOFError:
        say("")
        return None


def _read(prompt: str) -> str:
    say(f"{safe_line(prompt)}\n>", end=" ")  # input() would put the prompt into the report
    line = sys.stdin.readline()
    if not line:
        raise EOFError
    return line.strip()


def _review(plan: ExecutionPlan) -> Reply | None:
    shown, draft = plan, EDITING_HELP + plan_to_text(plan)
    while True:
        say(f"\n{safe_line(plan.summary)}\n{plan_to_text(shown)}")
        answer = _read("Enter to accept, e to edit, q to decide later, or say what to change.")
        match answer.lower():
            case "" | "y" | "yes" | "ok":
                return Reply(plan=None if shown is plan else shown)
            case "q" | "quit" | "n" | "no":
                return None
            case "e" | "edit":
                try:
                    draft = _edit(draft)  # kept, so that a mistake does not cost the whole edit
                    shown = plan_from_text(draft, plan)
                except (ValueError, UnreadableError) as error:
                    say(f"The plan is unchanged. {error}")
            case _:
                return Reply(feedback=answer, plan=None if shown is plan else shown)


def _edit(text: str) -> str:
    usual = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "plan.md")
        file.write_text(text, encoding="utf-8")
        command = [*shlex.split(editor, posix=os.name != "nt"), str(file)]
        try:
            subprocess.run(command, check=True, stdout=2)  # standard output is the report's
        except (OSError, subprocess.CalledProcessError) as error:
            raise ValueError(f"The editor failed; set EDITOR to one that works. {error}") from error
        return decode(file.read_bytes())
