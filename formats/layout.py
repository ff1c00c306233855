"""Decides what a report shows, and in which order."""

import json
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from formats.account import account_parts, verdict_counts
from formats.inline import Span, link, literal, one_line, styled
from formats.parts import FAILURES, Part, Phrase, Wording
from formats.review import acceptance_mark, flagged_notes, refresh_parts
from formats.working import cells_named, with_working
from models.paper import Paper
from models.report import Block, Citation, Reference, Report, Sentence
from text.scripts import WIDE

_CUT_SHORT = ("max_iter", "max_cost", "max_tokens", "max_time", "model_failed")
_FAILURES_FIRST = (*FAILURES, "unchecked", "supported", "quoted")


def lay_out(report: Report) -> list[Part]:
    words = Wording(report.language, report.labels)
    retracted = {source.number for source in report.sources if source.is_retracted}
    prose = Prose(words, {source.number for source in report.sources}, retracted)
    blocks = [*report.blocks, *_field_tables(report, words)]
    sentences = [sentence for block in blocks for sentence in block.sentences]
    claims = [sentence for sentence in sentences if sentence.verdict]
    parts = [Part.of("heading", *styled(report.title)), *_notes(report, claims, words)]
    if report.kind == "verification" and claims:
        parts += _claim_list(claims, prose)
        parts.append(Part.of("heading", Span(words["checked_text"]), level=2))
        blocks = [block.model_copy(update={"level": block.level + 1}) for block in blocks]
    parts += prose.parts(blocks)
    sources = list(_sources(report, sentences, words))
    if sources:
        parts += [Part.of("heading", Span(words["sources"]), level=2), *sources]
    return [*parts, *account_parts(report, claims, len(sources), words)]


class Prose:
    """Lays out blocks. Only a number in `listed` is cited, so every marker has its entry."""

    def __init__(
        self, words: Wording, listed: Container[int], retracted: Container[int] = ()
    ) -> None:
        self.words = words
        self._retracted = retracted
        self._listed = listed

    def parts(self, blocks: Sequence[Block]) -> list[Part]:
        parts = (
            self._table(block) if block.kind == "table" else self._text(block) for block in blocks
        )
        return [part for part in parts if part.spans or len(part.rows) > 1]

    def citations(self, sentence: Sentence) -> list[Citation]:
        return [citation for citation in sentence.citations if citation.source in self._listed]

    def phrase(self, text: str, sentence: Sentence, *, numbered: bool = True) -> Phrase:
        spans = styled(with_working(text, sentence, self.words).replace("[✓", "⟦✓"))  # only we sign
        numbers = sorted({each.source for each in self.citations(sentence)}) if numbered else []
        if spans and numbers and not _ends_wide(text):
            spans.append(Span(" "))
        dead = {each.source for each in sentence.citations if each.unread}
        for number in numbers:
            spans.append(Span(f"[{number}]", "citation", str(number)))
            if number in self._retracted:
                spans.append(Span(f"[⚠ {self.words['retracted']}]", "mark"))
            if number in dead and sentence.verdict != "unverifiable":
                spans.append(Span(f"[? {self.words['unread']}]", "unjudged"))
        if sentence.acceptance:
            spans += [Span(" "), acceptance_mark(sentence, self.words)]
        elif sentence.verdict in FAILURES:
            spans += [Span(" "), Span(f"[⚠ {self.words[sentence.verdict]}]", "mark")]
        elif spans and (sentence.verdict == "unchecked" or sentence.unjudged):
            spans += [Span(" "), Span(f"[? {self.words['unchecked']}]", "unjudged")]
        return Phrase(spans, sentence if sentence.verdict or numbers else None)

    def _text(self, block: Block) -> Part:
        phrases: list[Phrase] = []
        gap = False
        for sentence, following in zip_longest(block.sentences, block.sentences[1:]):
            goes_on = block.kind == "quote" and _are_one_quotation(sentence, following)
            phrase = self.phrase(sentence.text, sentence, numbered=not goes_on)
            if phrase.spans:
                phrases += [Phrase([Span(" ")]), phrase] if gap else [phrase]
                gap = not _ends_wide(sentence.text) or phrase.spans[-1].style in (
                    "mark",
                    "unjudged",
                    "accepted",
                )
        level = min(max(block.level, 2), 6) if block.kind == "heading" else 1
        return Part(block.kind, phrases, level)

    def _table(self, block: Block) -> Part:
        texts = [block.columns, *(row.cells or [row.text] for row in block.sentences)]
        width = max(map(len, texts))
        cells = [[*row, *[""] * (width - len(row))] for row in texts]
        rows = [[Phrase(styled(cell)) for cell in row] for row in cells]
        for row, own, sentence in zip(rows[1:], cells[1:], block.sentences, strict=True):
            row[-1] = self.phrase(own[-1], sentence)
        return Part("table", rows=rows)


def _are_one_quotation(sentence: Sentence, following: Sentence | None) -> bool:
    return (
        following is not None
        and sentence.verdict == following.verdict == "quoted"
        and sentence.citations == following.citations
    )


def _ends_wide(text: str) -> bool:
    """Chinese and Japanese put no space after a sentence."""
    return bool(re.match(f"[{WIDE}]", text.rstrip()[-1:]))


def _notes(report: Report, claims: Sequence[Sentence], words: Wording) -> Iterator[Part]:
    if report.kind == "brief":
        yield Part.of("paragraph", Span(words["brief"], "italic"))
    if report.account.stop_reason in _CUT_SHORT:
        cause = words[f"stop_{report.account.stop_reason}"]
        yield Part.of("note", Span(words["cut_short"], "bold"), Span(f" {cause}"))
    # A verification opens with the count of each verdict.
    if report.kind != "verification" or any(claim.acceptance for claim in claims):
        yield from flagged_notes(claims, words)
    if report.changes and report.changes.kind == "refresh":
        yield from refresh_parts(report.changes, words)


def _field_tables(report: Report, words: Wording) -> Iterator[Block]:
    rows = []
    for name, field in report.fields.items():
        if field.value is None:
            value = words.colon.join(filter(None, [words["not_found"], field.reason]))
        else:
            value = readable(field.value)
        backing = field.model_dump(exclude={"value"})
        rows.append(Sentence(text=value, cells=[name, value], **backing))
    if rows:
        yield Block(kind="table", columns=[words["field"], words["value"]], sentences=rows)


def readable(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(readable, value))
    if isinstance(value, dict):
        return ", ".join(f"{name}: {readable(item)}" for name, item in value.items())
    return value if isinstance(value, str) else json.dumps(value)


def _claim_list(claims: Sequence[Sentence], prose: Prose) -> Iterator[Part]:
    words = prose.words
    yield Part.of("paragraph", Span(words["claims"] + words.colon + verdict_counts(claims, words)))
    for verdict in _FAILURES_FIRST:
        group = [claim for claim in claims if claim.verdict == verdict]
        if group:
            title = f"{words[verdict].capitalize()} ({len(group)})"
            yield Part.of("heading", Span(title), level=2)
        if group and verdict not in FAILURES:
            yield Part.of("paragraph", Span(words[f"{verdict}_means"], "italic"))
        for claim in group:
            part = Part("bullet", [prose.phrase(claim.text, claim)])
            reason = [Phrase([Span(" "), Span(literal(claim.reason), "italic")])]
            yield replace(part, phrases=part.phrases + reason) if claim.reason else part
            yield from (
                _passage(citation, words)
                for citation in prose.citations(claim)
                if citation.quote.strip()
            )


def _passage(citation: Citation, words: Wording) -> Part:
    number = Span(f"[{citation.source}]", "citation", str(citation.source))
    place = "".join(_places([citation], words))
    spans = [Span(f"{literal(citation.quote)} "), number, *([Span(f" {place}")] if place else [])]
    return Part.of("passage", *spans)


def _sources(report: Report, sentences: Sequence[Sentence], words: Wording) -> Iterator[Part]:
    cited: dict[int, list[Citation]] = {}
    for sentence in sentences:
        for citation in sentence.citations:
            cited.setdefault(citation.source, []).append(citation)
    for source in sorted(report.sources, key=lambda source: source.number):
        # An outside text may cite a source that could not be read, and so has no passage.
        if source.number in cited or report.kind == "verification":
            citations = sorted(cited.get(source.number, []), key=lambda each: each.page or 0)
            details = describe(source, citations, words)
            title = "" if source.title == source.url else literal(source.title)
            text = " ".join(filter(None, [title, f"({details})" if details else ""]))
            spans = [Span(f"{text} — ")] if text else []
            spans += [link(source.url), *_query(source)]
            yield Part.of("source", *spans, number=source.number)


def _query(source: Reference) -> list[Span]:
    """The query of which the source is the result, and what was guessed or left out for it."""
    if not source.query:
        return []
    notes = [Span(f" {literal(note)}") for note in source.query.notes]
    return [Span(" — "), Span(one_line(source.query.sql), "code"), *notes]


def describe(source: Reference, citations: Sequence[Citation], words: Wording) -> str:
    """Who wrote a source and when, the places cited in it, and how it is known."""
    details = [
        f"⚠ {words['retracted']}" if source.is_retracted else "",
        literal(source.author or ""),
        str(source.published or (source.paper and source.paper.year) or ""),
        *(_publication(source.paper) if source.paper else ()),
        *_places(citations, words),
        words["unread"] if any(each.unread for each in citations) else "",
        words["teaser"] if source.teaser else "",
        words["abstract_only"] if source.abstract_only else "",
        f"{words['read_on']} {source.read_on}" if source.read_on else "",
    ]
    return words.comma.join(filter(None, details))


def _places(citations: Sequence[Citation], words: Wording) -> Iterator[str]:
    """Each page, slide or sheet, with the cells that are cited on it."""
    places: dict[str, list[Citation]] = {}
    for citation in citations:
        places.setdefault(words.place(citation), []).append(citation)
    for place, there in places.items():
        cells = literal(cells_named(there))
        yield " ".join(filter(None, [place, cells and f"‹{cells}›"]))


def _publication(paper: Paper) -> list[str]:
    """Such as "Nature 12(3): 45-67" and its DOI."""
    number = paper.volume + (f"({paper.issue})" if paper.issue else "")
    venue = ": ".join(filter(None, [f"{paper.venue} {number}".strip(), paper.pages]))
    return [literal(venue), literal(f"doi:{paper.doi}") if paper.doi else ""]
