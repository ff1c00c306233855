"""Decides what a report shows, and in which order."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from formats.account import account_parts, shortfall_note, verdict_counts
from formats.addresses import FileNames
from formats.inline import Span, literal, styled
from formats.parts import FAILURES, Phrase, ReportPart, Wording
from formats.prose import Prose
from formats.review import flagged_notes, refresh_parts
from formats.source_list import source_parts
from formats.working import cells_named
from models.report import Block, Citation, Report, Sentence

_FAILURES_FIRST = (*FAILURES, "unchecked", "supported", "quoted")


def lay_out(report: Report) -> list[ReportPart]:
    words = Wording(report.language, report.labels)
    retracted = {source.number for source in report.sources if source.is_retracted}
    prose = Prose(words, {source.number for source in report.sources}, retracted)
    blocks = shown_blocks(report)
    sentences = [sentence for block in blocks for sentence in block.sentences]
    claims = [sentence for sentence in sentences if sentence.verdict]
    parts = [ReportPart.of("heading", *styled(report.title)), *_notes(report, claims, words)]
    if report.kind == "verification" and claims:
        parts += _claim_list(claims, prose)
        parts.append(ReportPart.of("heading", Span(words["checked_text"]), level=2))
        blocks = [block.model_copy(update={"level": block.level + 1}) for block in blocks]
    parts += prose.parts(blocks)
    if notes := prose.notes.parts():
        parts += [ReportPart.of("heading", Span(words["working"]), level=2), *notes]
    sources = list(source_parts(report, sentences, words))
    if sources:
        parts += [ReportPart.of("heading", Span(words["sources"]), level=2), *sources]
    return [*parts, *account_parts(report, claims, len(sources), words)]


def shown_blocks(report: Report) -> list[Block]:
    """With its typed fields as a table, in which a row's id is the field's name."""
    return [*report.blocks, *_field_tables(report, Wording(report.language, report.labels))]


def _notes(report: Report, claims: Sequence[Sentence], words: Wording) -> Iterator[ReportPart]:
    if report.kind == "brief":
        yield ReportPart.of("paragraph", Span(words["brief"], "italic"))
    yield from shortfall_note(report.account, words)
    # A verification opens with the count of each verdict.
    if report.kind != "verification" or any(claim.acceptance for claim in claims):
        yield from flagged_notes(claims, words)
    if report.changes and report.changes.kind == "refresh":
        yield from refresh_parts(report.changes, words, FileNames(report.sources))


def _field_tables(report: Report, words: Wording) -> Iterator[Block]:
    rows = []
    for name, field in report.fields.items():
        if field.value is None:
            value = words.colon.join(filter(None, [words["not_found"], field.reason]))
        else:
            value = readable(field.value)
        backing = field.model_dump(exclude={"value"})
        rows.append(Sentence(id=name, text=value, cells=[name, value], **backing))
    if rows:
        yield Block(kind="table", columns=[words["field"], words["value"]], sentences=rows)


def readable(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(readable, value))
    if isinstance(value, dict):
        return ", ".join(f"{name}: {readable(item)}" for name, item in value.items())
    return value if isinstance(value, str) else json.dumps(value)


def _claim_list(claims: Sequence[Sentence], prose: Prose) -> Iterator[ReportPart]:
    words = prose.words
    yield ReportPart.of(
        "paragraph", Span(words["claims"] + words.colon + verdict_counts(claims, words))
    )
    for verdict in _FAILURES_FIRST:
        group = [claim for claim in claims if claim.verdict == verdict]
        if group:
            title = f"{words[verdict].capitalize()} ({len(group)})"
            yield ReportPart.of("heading", Span(title), level=2)
        if group and verdict not in FAILURES:
            yield ReportPart.of("paragraph", Span(words[f"{verdict}_means"], "italic"))
        for claim in group:
            part = ReportPart("bullet", [prose.phrase(claim.text, claim)])
            reason = [Phrase([Span(" "), Span(literal(claim.reason), "italic")])]
            yield replace(part, phrases=part.phrases + reason) if claim.reason else part
            yield from (
                _passage(citation, words)
                for citation in prose.citations(claim)
                if citation.quote.strip()
            )


def _passage(citation: Citation, words: Wording) -> ReportPart:
    number = Span(f"[{citation.source}]", "citation", str(citation.source))
    place = literal(" ".join([words.place(citation), cells_named([citation])]))
    spans = [Span(f"{literal(citation.quote)} "), number, *([Span(f" {place}")] if place else [])]
    return ReportPart.of("passage", *spans)
