"""What the MCP tools for runs answer with. An assistant's model reads it."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, Field

from frontends.counting import count
from frontends.progress import Progress
from models.report import Sentence, Verdict
from models.result import RunResult
from models.versions import SourceCheck

OutcomeStatus = Literal["running", "completed", "interrupted", "failed"]

_NEXT_STEPS: dict[OutcomeStatus, str] = {
    "running": "Call check_research with this run_id until the status changes.",
    "completed": "Keep the citations, and pass on the warning on any claim that has one.",
    "interrupted": "Tell the user of any errors. Once they are fixed, call resume_research.",
    "failed": "Tell the user what the errors say.",
}
_AFTER_VERIFYING = "Correct or flag any unsupported claim. An unverifiable one may still be true."


class Quote(BaseModel):
    url: str
    page: int | None
    text: str


class ClaimSummary(BaseModel):
    id: str
    text: str
    verdict: Verdict | None
    reason: str
    quotes: list[Quote]


class ToolAnswer(BaseModel):
    ignored: list[str] = Field(default=[], description="Each argument that had no effect, and why.")


class SourceCheckAnswer(SourceCheck, ToolAnswer):
    pass


class RunOutcome(ToolAnswer):
    run_id: str
    status: OutcomeStatus
    next_step: str
    progress: str = ""
    report: str = Field(default="", description="Markdown, with numbered citations.")
    verdicts: dict[str, int] = Field(default={}, description="How many claims have each verdict.")
    claims: list[ClaimSummary] = Field(
        default=[], description="Those that failed, or all if asked for."
    )
    errors: list[str] = []
    cost_usd: float | None = Field(default=None, description="Null if unknown.")


def outcome_of(
    run_id: str, status: OutcomeStatus, result: RunResult | None = None, *, all_claims: bool = False
) -> RunOutcome:
    outcome = RunOutcome(run_id=run_id, status=status, next_step=_NEXT_STEPS[status])
    if result:
        urls = {source.number: source.url for source in result.sources}
        outcome.report, outcome.errors = result.report, result.errors
        if status == "completed" and result.document and result.document.kind == "verification":
            outcome.next_step = _AFTER_VERIFYING
        outcome.cost_usd = result.usage.cost_usd
        outcome.verdicts = dict(Counter(str(claim.verdict) for claim in result.claims))
        outcome.claims = [
            _claim(claim, urls)
            for claim in result.claims
            if all_claims or claim.verdict in ("unsupported", "unverifiable")
        ]
    return outcome


def describe_progress(progress: Progress) -> str:
    parts = [progress.name_of(progress.stage) if progress.stage else "Starting"]
    if (files := progress.indexing) and files.done < files.total:
        parts.append(f"{files.done:,} of {count(files.total, 'file')} indexed")
    if progress.tasks:
        done = progress.counts["completed"] + progress.counts["failed"]
        parts.append(f"{done} of {count(len(progress.tasks), 'task')} done")
        parts.append(f"{count(len(progress.sources), 'source')} read")
    return ", ".join(parts)


def _claim(claim: Sentence, urls: dict[int, str]) -> ClaimSummary:
    quotes = [
        Quote(url=urls.get(citation.source, ""), page=citation.page, text=citation.quote)
        for citation in claim.citations
    ]
    return ClaimSummary(
        id=claim.id, text=claim.text, verdict=claim.verdict, reason=claim.reason, quotes=quotes
    )
