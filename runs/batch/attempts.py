"""Which stored run answers each question of a batch, and what is left to do for it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from models.evidence import content_id
from models.report import StopReason
from models.run import RunRecord
from models.settings import Settings
from runs.batch.outcome import CAPS, Outcome
from runs.batch.questions import BatchRow
from store.batches import StoredRow

# Changing one of these leaves a batch the same batch, and applies to its unfinished rows.
ADJUSTABLE = {
    *CAPS,
    *("model_timeout", "fetch_timeout", "max_concurrent_calls", "context_window"),
    *("allow_hosts", "encodings"),
}


def batch_key(path: Path, settings: Settings) -> str:
    """It does not depend on the file's content, so rows can be added, changed and moved."""
    shaping = settings.model_dump(mode="json", exclude=ADJUSTABLE, exclude_defaults=True)
    return f"{content_id(str(path.resolve()))}.{content_id(json.dumps(shaping, sort_keys=True))}"


def latest_attempts(rows: Iterable[StoredRow]) -> dict[str, tuple[int, StoredRow]]:
    """By the id of their row's key."""
    keyed = ((row.row_key.split("."), row) for row in rows)
    numbered = sorted((int(attempt), question_id, row) for (question_id, attempt), row in keyed)
    return {question_id: (attempt, row) for attempt, question_id, row in numbered}


@dataclass
class RowAttempts:
    """A row and its latest run. One that ended badly is followed by a new attempt."""

    row: BatchRow
    attempt: int = 0
    outcome: Outcome = field(default_factory=Outcome)
    resumes: str = ""  # the id of its run, unless that is over
    retries: str = ""  # the id of its run, if that is over and left work for a new attempt
    _stop_reason: StopReason = ""
    _cap_reached: float = 0

    def note(self, record: RunRecord) -> None:
        self.outcome = Outcome.of(record)
        self.resumes = "" if record.status in ("completed", "failed") else record.run_id
        self.retries = record.run_id if record.result and record.result.retryable else ""
        self._stop_reason = record.result.stop_reason if record.result else ""
        if self._stop_reason in CAPS:
            self._cap_reached = _cap(record.settings, self._stop_reason)

    def next_row_key(self) -> str:
        self.attempt += 1
        return f"{content_id(self.row.key)}.{self.attempt}"

    def is_finished(self, settings: Settings) -> bool:
        """A row that a cap cut short is finished until that cap is raised."""
        if self.outcome.status == "partial" and self._stop_reason in CAPS:
            return _cap(settings, self._stop_reason) <= self._cap_reached
        return self.outcome.status == "completed"

    @property
    def start_order(self) -> int:
        """Rows that went wrong come last, so that they can never keep the others waiting."""
        return 2 if self.outcome.note else 0 if self.resumes else 1


def with_sources_of(row: BatchRow, settings: Settings) -> Settings:
    docs, urls = [*settings.docs, *row.docs], [*settings.urls, *row.urls]
    return settings.model_copy(update={"docs": docs, "urls": urls})


def with_caps(settings: Settings, caps: Mapping[str, float]) -> Settings:
    return Settings.model_validate({**settings.model_dump(), **caps})


def _cap(settings: Settings, name: str) -> float:
    cap = settings.effort.actions if name == "max_iter" else getattr(settings, name)
    return cap or float("inf")
