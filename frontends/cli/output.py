"""Where a result goes: standard output, and a file."""

import json
import sys
from pathlib import Path

from pydantic import BaseModel

from formats.inline import to_json
from frontends.cli.terminal import safe_text, show
from models.result import RunResult

REPORTS = Path("reports")
DEFAULT_QUERY = "What are the latest developments in AI safety?"


def default_destination(query: str) -> Path:
    from formats.export import default_report_path

    if query == DEFAULT_QUERY:
        return REPORTS / "ai_safety_research_report.md"
    return default_report_path(query, REPORTS)


def check_output(path: Path | None, *, may_have_fields: bool = False) -> None:
    """Refuse a destination before anything is spent. None stands for the reports folder."""
    from formats.export import check_destination

    check_destination(path or REPORTS / "report.md", may_have_fields=may_have_fields)


def show_json(data: BaseModel) -> None:
    """Written as escapes, no character is lost to a legacy encoding."""
    text = to_json(data)
    is_legacy = (sys.stdout.encoding or "utf-8").lower() != "utf-8"  # a StringIO has none
    show(json.dumps(json.loads(text), indent=2) if is_legacy else text)


def show_result(result: RunResult, *, as_json: bool) -> None:
    if as_json:
        show_json(result)
    elif result.status == "completed":
        show(safe_text(result.report))


def show_failure(cause: str, *, query: str, run_id: str) -> None:
    cause = cause.encode(errors="replace").decode()  # arguments can hold bytes that are not text
    failure = RunResult(run_id=run_id, query=query, status="failed", errors=[cause])
    show_result(failure, as_json=True)
