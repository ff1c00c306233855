"""The MCP server's verifications, which run in the background and are not stored."""

import asyncio
import uuid
from collections.abc import Callable, Coroutine
from typing import Any

from frontends.mcp.outcome import RunOutcome, outcome_of
from models.errors import SettingsError
from models.result import RunResult
from runs.cancelling import cancel_and_wait

ID_PREFIX = "verify-"
_AT_ONCE = 4
_KEPT = 20


class Verifications:
    def __init__(self) -> None:
        self._tasks: dict[str, asyncio.Task[RunResult]] = {}

    def __contains__(self, run_id: str) -> bool:
        return run_id in self._tasks

    def start(self, verify: Callable[[], Coroutine[Any, Any, RunResult]]) -> str:
        """Returns its id."""
        finished = [key for key, task in self._tasks.items() if task.done()]
        if len(self._tasks) - len(finished) >= _AT_ONCE:
            raise SettingsError(f"{_AT_ONCE} verifications are running. Wait for one to end.")
        for key in finished[:-_KEPT]:
            del self._tasks[key]
        run_id = ID_PREFIX + uuid.uuid4().hex[:12]
        self._tasks[run_id] = asyncio.create_task(verify())
        return run_id

    def outcome(self, run_id: str, *, all_claims: bool) -> RunOutcome:
        task = self._tasks[run_id]
        if not task.done():
            return outcome_of(run_id, "running")
        stopped = RunResult(query="", status="failed", errors=["It was stopped."])
        result = stopped if task.cancelled() else task.result()
        return outcome_of(run_id, result.status, result, all_claims=all_claims)

    async def stop(self, run_id: str) -> None:
        await cancel_and_wait(self._tasks[run_id])

    async def aclose(self) -> None:
        await cancel_and_wait(*self._tasks.values())
