"""What a retry takes over from a run that is over: where it stood, and all its finished work."""

import json

from environment.variables import Variables
from models.errors import SettingsError
from models.report import StopReason
from models.run import RunRecord
from models.settings import Settings
from models.state import EarlierRun, RetryPoint
from models.versions import Revision
from runs.versions import next_version
from store.new_run import JournalRow, RunToStore
from store.runs import RunStore


async def retry_of(
    store: RunStore, earlier: RunRecord, changed: Settings | None, variables: Variables
) -> RunToStore:
    if not (earlier.result and earlier.result.retryable):
        raise SettingsError(_why_not(earlier))
    rows = await store.journal(earlier.run_id)
    left = _retry_point(rows)
    point = RetryPoint.model_validate_json(left.entry)
    start = EarlierRun(
        query=earlier.query,
        evidence=point.state.evidence,
        report=earlier.result.document,
        revision=Revision(kind="retry", previous_version=earlier.run_id),
    )
    run = await next_version(earlier, start, changed, variables)
    failed = tuple(call.key for call in point.failed_calls)
    run.journal = [left._replace(kind="start"), *(r for r in rows if _is_finished_work(r, failed))]
    return run


async def why_research_ended(store: RunStore, run_id: str) -> StopReason:
    """Of a retryable run. Its result may say only that there was no evidence."""
    left = _retry_point(await store.journal(run_id))
    return RetryPoint.model_validate_json(left.entry).state.stop_reason


def _retry_point(rows: list[JournalRow]) -> JournalRow:
    [row] = (row for row in rows if row.kind == "retry_point")
    return row


def _is_finished_work(row: JournalRow, failed_calls: tuple[str, ...]) -> bool:
    """A reply is not, if it was of no use or if a cap cut its prompt."""
    if row.kind == "model":
        return not (row.key.startswith(failed_calls) or json.loads(row.entry).get("cap"))
    return row.kind in ("search", "page", "action", "version")


def _why_not(record: RunRecord) -> str:
    if record.status not in ("completed", "failed"):
        return f"Run {record.run_id} is not over, so it cannot be retried. Resume it first."
    report = record.result and record.result.document
    if report and (command := report.account.retry_command):
        return f"What this report lacks was left by an earlier version. Use: {command}"
    return f"Run {record.run_id} left nothing to retry. To go further, revise it or follow it up."
