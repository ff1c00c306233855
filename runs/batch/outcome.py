"""What a table shows of a row's run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, Self

from documents.problems import NO_FILE_READ
from formats.parts import Phrase, Wording
from formats.prose import Prose
from models.report import CUT_SHORT, FieldValue, Reference, Report, Sentence
from models.run import RunRecord

RowStatus = Literal["completed", "partial", "failed", "interrupted", "pending", "skipped"]
CAPS = ("max_iter", "max_cost", "max_tokens", "max_time")


@dataclass
class Outcome:
    """A `partial` row was cut short by a cap or a failure; an `interrupted` one can be resumed."""

    status: RowStatus = "pending"
    note: str = ""
    answer: str = ""
    fields: dict[str, FieldValue] = field(default_factory=dict)
    sources: list[Reference] = field(default_factory=list)
    cost_usd: float | None = None
    run_id: str = ""
    rows: list[dict[str, FieldValue]] = field(default_factory=list)  # of a list
    claims: list[Sentence] = field(default_factory=list)  # of the answer

    @property
    def is_answered(self) -> bool:
        return self.status in ("completed", "partial")

    @classmethod
    def of(cls, record: RunRecord) -> Self:
        outcome = cls("interrupted", cost_usd=record.usage.cost_usd, run_id=record.run_id)
        if not (result := record.result):
            outcome.status = "pending" if record.status == "created" else "interrupted"
            return outcome
        notes = list(result.errors)
        if record.status == "completed" or record.status == "failed":
            outcome.status = record.status
        elif notes and notes[0].startswith(NO_FILE_READ):
            outcome.status = "failed"
            notes = ["No file could be read.", notes[0].removeprefix(NO_FILE_READ)]
        elif not (result.document or result.stop_reason or record.plan or record.usage.model_calls):
            outcome.status = "pending"  # as when a worker refuses its settings
            notes.insert(0, "It could not start.")
        if report := result.document:
            words = Wording(report.language, report.labels)
            outcome.answer = "\n".join(_lines(report, words))
            outcome.claims = report.claims
            outcome.fields, outcome.sources = report.fields, report.sources
            outcome.rows = report.rows
            if result.stop_reason in CUT_SHORT and record.status == "completed":
                outcome.status = "partial"
                notes.insert(0, words[f"stop_{result.stop_reason}"])
            elif report.rows and result.stop_reason:
                notes.insert(0, words[f"stop_{result.stop_reason}"])
            notes += [words["brief"]] if report.kind == "brief" and not report.fields else []
        outcome.note = " ".join(" ".join(notes).split())
        return outcome


def _lines(report: Report, words: Wording) -> Iterator[str]:
    """Plain text, with the citation numbers and the marks on claims that failed."""
    prose = Prose(words, {source.number for source in report.sources})
    for part in [*prose.parts(report.blocks), *prose.notes.parts()]:
        if part.kind == "table":
            yield from (" | ".join(map(_text, row)) for row in part.rows)
        elif part.kind == "code":
            yield from (_text(part.phrases[0]), part.code)
        elif part.kind == "chart":
            continue
        elif part.kind != "heading" or _text(part.phrases[0]) != words["answer"]:
            sign = {"bullet": "• ", "step": f"{part.number}. "}.get(part.kind, "")
            yield sign + "".join(map(_text, part.phrases))


def _text(phrase: Phrase) -> str:
    return "".join(span.text for span in phrase.spans)
