"""What only the library offers: the command line does the same through stored runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from formats.export import save_result
from models.result import RunResult
from models.state import AgentState


def export_report(result: Mapping[str, Any] | RunResult, path: Path | str) -> None:
    """Saves a graph's result or a `RunResult` in the format of the file's extension. Blocks."""
    if not isinstance(result, RunResult):
        result = RunResult.of(AgentState.model_validate(result))
    save_result(result, Path(path).expanduser())
