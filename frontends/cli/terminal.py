"""Standard output for results, standard error for the rest. Neither can crash a run."""

import io
import logging
import os
import shlex
import sys
from pathlib import Path
from typing import TextIO

from environment.secrets import hide_tokens, redact
from formats.inline import plain


def program_name() -> str:
    return f"python {shlex.quote(sys.argv[0])}" if sys.argv[0].endswith("main.py") else "research"


def command_line(*arguments: str | Path) -> str:
    """A command of ours, ready to be pasted into a shell."""
    return f"{program_name()} {shlex.join(map(str, arguments))}"


def prepare_streams() -> None:
    """Files and pipes get UTF-8. A console keeps its encoding, with ? for what that lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keep = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if keep else "utf-8", errors="replace")


def can_redraw() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def safe_text(text: str) -> str:
    """With no secret, and nothing that a terminal would obey."""
    return redact(plain(text), os.environ)


def safe_line(text: str) -> str:
    return " ".join(hide_tokens(safe_text(text)).split())


def listed_lines(message: str) -> list[str]:
    """A message, and as a list the details on its further lines."""
    first, *details = map(safe_line, message.split("\n"))
    return [first, *(f"- {detail}" for detail in details if detail)]


def show(text: str) -> None:
    """Print a result. A reader that has had enough, as `head` does, is no error."""
    try:
        print(text.rstrip("\n"), flush=True)
    except BrokenPipeError:
        _redirect_to_null(sys.stdout)


def say(text: str, end: str = "\n") -> None:
    """Print progress, a question or an error."""
    try:
        print(hide_tokens(safe_text(text)), end=end, file=sys.stderr, flush=True)
    except OSError:
        _redirect_to_null(sys.stderr)


def _redirect_to_null(stream: TextIO) -> None:
    """Else Python fails again when it flushes the stream at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _SafeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))


def set_up_logs(*, verbose: bool) -> None:
    logging.captureWarnings(True)
    logging.basicConfig(
        handlers=[_SafeHandler() if verbose else logging.NullHandler()],
        level=logging.INFO if verbose else logging.WARNING,
        format="%(asctime)s %(levelname)s %(name)s: %(message)s",
        force=True,
    )
