"""The outcome of a run as `--json` prints it."""

from typing import Literal, Self

from pydantic import BaseModel, model_validator

from models.report import FieldValue, Reference, Report, Sentence, StopReason
from models.state import AgentState
from models.usage import Usage


class RunResult(BaseModel):
    """`report` is Markdown; `document` is the same report as data, from which formats are drawn."""

    run_id: str = ""
    query: str
    status: Literal["completed", "failed"]
    stop_reason: StopReason = ""
    report: str = ""
    errors: list[str] = []
    sources: list[Reference] = []
    claims: list[Sentence] = []
    fields: dict[str, FieldValue] = {}
    rows: list[dict[str, FieldValue]] = []
    usage: Usage = Usage()
    document: Report | None = None
    retryable: bool = False  # the run is over, and `Runs.retry` can do what failed or was cut

    @model_validator(mode="after")
    def _with_claim_ids(self) -> Self:
        """An earlier release stored none."""
        if self.document and not all(claim.id for claim in self.claims):
            self.claims = self.document.claims
        return self

    @classmethod
    def of(cls, state: AgentState) -> Self:
        document = state.document
        return cls(
            run_id=state.run_id,
            query=state.query,
            status="completed" if state.status == "completed" else "failed",
            stop_reason=state.stop_reason,
            report=state.final_report,
            errors=state.errors,
            sources=document.sources if document else [],
            claims=document.claims if document else [],
            fields=document.fields if document else {},
            rows=document.rows if document else [],
            usage=state.usage,
            document=document,
            retryable=state.retryable,
        )
