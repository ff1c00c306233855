"""Lays out a report's blocks: sentences with their markers, tables, charts and code."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from formats.amounts import columns_of_numbers
from formats.chart_data import plot_of
from formats.inline import Span, plain, styled
from formats.markers import markers
from formats.parts import FAILURES, Phrase, ReportPart, Wording
from formats.review import acceptance_mark
from formats.working import Notes, with_estimate
from models.report import Block, Citation, Sentence
from text.scripts import WIDE

_MARKS = ("mark", "unjudged", "accepted")


class Prose:
    """Only a number in `listed` is cited, so every marker has its entry."""

    def __init__(
        self, words: Wording, listed: Container[int], retracted: Container[int] = ()
    ) -> None:
        self.words = words
        self.notes = Notes(words)  # of all that has been laid out
        self._retracted = retracted
        self._listed = listed

    def parts(self, blocks: Sequence[Block]) -> list[ReportPart]:
        parts: list[ReportPart] = []
        steps = 0
        for block in blocks:
            if block.kind not in ("bullet", "code"):  # which may belong to the step before
                steps = 0
            if block.is_step and block.sentences:
                steps += 1
                parts.append(replace(self._text(block), kind="step", number=steps))
            elif block.kind == "table":
                parts += [self._table(block), *self._chart(block)]
            elif block.kind == "code":
                parts += (self._code(each, block.language) for each in block.sentences)
            else:
                parts.append(self._text(block))
        return [part for part in parts if part.spans or len(part.rows) > 1]

    def citations(self, sentence: Sentence) -> list[Citation]:
        return [citation for citation in sentence.citations if citation.source in self._listed]

    def phrase(self, text: str, sentence: Sentence) -> Phrase:
        noted = _followed(self._words(text, sentence), self.notes.sign(sentence))
        spans = _followed(noted, self._markers(self.citations(sentence), sentence))
        return self._of(sentence, spans + self._verdict(sentence, is_empty=not spans))

    def _words(self, text: str, sentence: Sentence) -> list[Span]:
        return _without_acceptance_mark(with_estimate(text, sentence, self.words))

    def _markers(self, citations: Sequence[Citation], sentence: Sentence) -> list[Span]:
        warns = sentence.verdict != "unverifiable"
        return markers(citations, self.words, self._retracted, warns=warns)

    def _verdict(self, sentence: Sentence, *, is_empty: bool = False) -> list[Span]:
        if sentence.acceptance:
            return [Span(" "), acceptance_mark(sentence, self.words)]
        if sentence.verdict in FAILURES:
            return [Span(" "), Span(f"[⚠ {self.words[sentence.verdict]}]", "mark")]
        if not is_empty and (sentence.verdict == "unchecked" or sentence.unjudged):
            return [Span(" "), Span(f"[? {self.words['unchecked']}]", "unjudged")]
        return []

    def _of(self, sentence: Sentence, spans: list[Span]) -> Phrase:
        if sentence.verdict or self.citations(sentence):
            return Phrase(spans, sentence)
        return Phrase(spans, sentence_id=sentence.id)

    def _text(self, block: Block) -> ReportPart:
        own = [self.phrase(sentence.text, sentence) for sentence in block.sentences]
        phrases: list[Phrase] = []
        gap = False
        for sentence, phrase, following in zip_longest(block.sentences, own, own[1:]):
            if following and _cite_alike(phrase, following):
                phrase = _without_markers(phrase)
            if phrase.spans:
                phrases += [Phrase([Span(" ")]), phrase] if gap else [phrase]
                gap = not _ends_wide(sentence.text) or phrase.spans[-1].style in _MARKS
        level = min(max(block.level, 2), 6) if block.kind == "heading" else 1
        return ReportPart(block.kind, phrases, level)

    def _code(self, code: Sentence, language: str) -> ReportPart:
        label = self.words["quoted_code" if code.verdict or code.citations else "illustration"]
        caption = self.phrase(label, code.model_copy(update={"unjudged": False}))
        language = language if re.fullmatch(r"[\w+#.-]{1,30}", language, re.ASCII) else ""
        return ReportPart("code", [caption], code=plain(code.text), language=language)

    def _table(self, block: Block) -> ReportPart:
        texts = [block.columns, *(row.cells or [row.text] for row in block.sentences)]
        width = max(map(len, texts))
        header, *body = ([*row, *[""] * (width - len(row))] for row in texts)
        columns = [[row[at] for row in body] for at in range(1, width)]
        numeric = [False, *columns_of_numbers(columns)][:width]
        rows = [self._row(*each, numeric) for each in zip(body, block.sentences, strict=True)]
        names = [Phrase(_without_acceptance_mark(name)) for name in header]
        return ReportPart("table", rows=[names, *rows], numeric=numeric)

    def _row(self, cells: list[str], row: Sentence, numeric: list[bool]) -> list[Phrase]:
        """Citations of the whole row stand by its name, so as not to seem one column's.

        A quoted row stays unbroken, with its markers after it.
        """
        last = len(cells) - 1
        whole = 0 if last > 1 and cells[0].strip() and row.verdict != "quoted" else last
        cited: list[list[Citation]] = [[] for _ in cells]
        for citation in self.citations(row):
            for at in [at for at in citation.columns if 0 <= at <= last] or [whole]:
                cited[at].append(citation)
        if all(numeric[1:]) and len({(*self._markers(each, row),) for each in cited[1:]}) == 1:
            # One marker serves a row of figures from the same place, and they stay in line.
            cited = [self.citations(row) if at == whole else [] for at in range(len(cells))]
        phrases = []
        for at, (cell, own) in enumerate(zip(cells, cited, strict=True)):
            words = self._words(cell, row) if at == last else _without_acceptance_mark(cell)
            spans = _followed(words, self.notes.sign(row) if at == whole else [])
            spans = _followed(spans, self._markers(own, row))
            spans += self._verdict(row) if at == last else []
            claim = row.model_copy(update={"citations": own}) if own else row
            has_signs = len(spans) > len(words)
            phrases.append(self._of(claim, spans) if has_signs or at == whole else Phrase(spans))
        return phrases

    def _chart(self, table: Block) -> Iterator[ReportPart]:
        plot = plot_of(table, self.words.language)
        if plot is None:
            return
        cited = [
            citation
            for point in plot.points
            for citation in self.citations(table.sentences[point.row])
            if point.column in citation.columns or not citation.columns
        ]
        caption = " ".join([self.words["chart"], self.words["not_drawn"] * (not plot.is_whole)])
        sources = markers(cited, self.words, self._retracted, warns=True)
        yield ReportPart("chart", [Phrase(_followed([Span(caption.strip())], sources))], plot=plot)


def _without_acceptance_mark(text: str) -> list[Span]:
    """A model's or a page's own "[✓" must not pass for a reviewer's acceptance."""
    return styled(text.replace("[✓", "⟦✓"))


def _followed(words: list[Span], signs: list[Span]) -> list[Span]:
    gap = [Span(" ")] if words and signs and not _ends_wide(words[-1].text) else []
    return [*words, *gap, *signs]


def _cite_alike(phrase: Phrase, following: Phrase) -> bool:
    """Then the later sentence's markers serve both. One that is marked keeps its own."""
    both = phrase.spans + following.spans
    own, later = ([s for s in each.spans if s.style == "citation"] for each in (phrase, following))
    return bool(own) and own == later and not any(span.style in _MARKS for span in both)


def _without_markers(phrase: Phrase) -> Phrase:
    spans = [span for span in phrase.spans if span.style != "citation"]
    implied = [span for span in phrase.spans if span.style == "citation"]
    return replace(
        phrase, spans=spans[:-1] if spans[-1:] == [Span(" ")] else spans, implied=implied
    )


def _ends_wide(text: str) -> bool:
    """Chinese and Japanese put no space after a sentence."""
    return bool(re.match(f"[{WIDE}]", text.rstrip()[-1:]))
