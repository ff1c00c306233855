"""What the side panel shows of one sentence, beyond what the run's result says."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from documents.pdf.word_boxes import WordBoxes
from formats.highlights import NUMBER, Highlight, Stretch, highlight, number_key
from formats.inline import styled
from formats.judgement import Remark, judgement
from formats.parts import Wording
from formats.working import worked_out
from models.evidence import Box, Document
from models.report import Block, Citation, Report, Sentence

_CONVERSIONS = {"1", "100"}  # which a passage may hold by chance


class StoredPdf(NamedTuple):
    data: bytes
    document: Document


class PageMarks(BaseModel):
    lines: list[Box]
    words: list[Box]  # the most telling first
    page_count: int
    labels: dict[int, str]  # the printed numbers that differ from the file's


class MarkedPassage(BaseModel):
    citation: Citation
    lines: list[Stretch]
    words: list[Stretch]
    on_page: PageMarks | None = None  # if the run holds the PDF


class Input(BaseModel):
    """A number of a calculation. It has a `passage` unless it was assumed or given."""

    value: str
    origin: str
    passage: int | None = None  # its place in `passages`
    words: Stretch | None = None
    boxes: list[Box] = []


class Calculation(BaseModel):
    worked_out: str
    inputs: list[Input]


class ClaimView(BaseModel):
    sentence: Sentence
    text: str  # without markup
    cells: list[tuple[str, str]]  # of a row, each after its column's name
    judgement: list[Remark]
    calculations: list[Calculation]
    passages: list[MarkedPassage]


def claim_view(
    report: Report, block: Block, sentence: Sentence, pdfs: Mapping[str, StoredPdf]
) -> ClaimView:
    """`pdfs` are by source id."""
    words = Wording(report.language, report.labels)
    pages = {source_id: _Pages(pdf) for source_id, pdf in pdfs.items()}
    passages = []
    for citation in sentence.citations:
        found, pdf = highlight(sentence, citation), pages.get(citation.source_id)
        on_page = pdf.marks(citation, found) if pdf else None
        passages.append(MarkedPassage(citation=citation, on_page=on_page, **found._asdict()))
    calculations = [
        Calculation(worked_out=each, inputs=list(_inputs(each, sentence, passages, words)))
        for each in worked_out(sentence)
    ]
    for number in (number for each in calculations for number in each.inputs):
        if number.words and number.passage is not None:
            citation = sentence.citations[number.passage]
            if pdf := pages.get(citation.source_id):
                number.boxes = pdf.boxes(citation, [number.words])
    names = [*block.columns, *[""] * len(sentence.cells)]
    return ClaimView(
        sentence=sentence,
        text=sentence.text if block.kind == "code" else _unstyled(sentence.text),
        cells=list(zip(map(_unstyled, names), map(_unstyled, sentence.cells), strict=False)),
        judgement=list(judgement(sentence, words)),
        calculations=calculations,
        passages=passages,
    )


class _Pages:
    def __init__(self, pdf: StoredPdf) -> None:
        self._boxes = WordBoxes(pdf.data)
        self._passages = {passage.id: passage for passage in pdf.document.passages}

    def boxes(self, citation: Citation, stretches: Sequence[Stretch]) -> list[Box]:
        passage = self._passages.get(citation.passage_id)
        return self._boxes.of(passage, stretches) if passage else []

    def marks(self, citation: Citation, found: Highlight) -> PageMarks | None:
        lines = self.boxes(citation, found.lines or [(0, len(citation.quote))])
        if not lines:
            return None
        telling = sorted(found.words, key=lambda word: _line_of(word, found.lines))
        pages = ((each.page, each.page_label) for each in self._passages.values())
        return PageMarks(
            lines=lines,
            words=self.boxes(citation, telling),
            page_count=self._boxes.page_count(),
            labels={number: label for number, label in pages if number and label},
        )


def _line_of(word: Stretch, lines: Sequence[Stretch]) -> int:
    return next((n for n, (start, end) in enumerate(lines) if start <= word[0] < end), len(lines))


def _inputs(
    calculation: str, sentence: Sentence, passages: Sequence[MarkedPassage], words: Wording
) -> Iterator[Input]:
    """A number that has no origin, such as the 12 months of a year, is left out."""
    origins: dict[str, Input] = {}
    for origin in _origins(sentence, passages, words):
        for number in re.findall(NUMBER, origin.value):
            origins.setdefault(number_key(number), origin)
    numbers = map(number_key, re.findall(NUMBER, re.split("[=≈]", calculation)[0]))
    return (origins[each] for each in dict.fromkeys(numbers) if each in origins)


def _origins(
    sentence: Sentence, passages: Sequence[MarkedPassage], words: Wording
) -> Iterator[Input]:
    """The surest first."""
    for at, passage in enumerate(passages):
        for cell in passage.citation.cells:
            name = words.comma.join(filter(None, [cell.row, cell.column]))
            value = passage.citation.quote[cell.start : cell.end]
            yield Input(value=value, origin=name, passage=at, words=(cell.start, cell.end))
    for each in sentence.assumptions:
        yield Input(value=each.value, origin=f"{words['estimate']}{words.colon}{each.name}")
    for figure in sentence.from_question:
        yield Input(value=figure, origin=words["from_question"])
    for at, passage in enumerate(passages):
        quote = passage.citation.quote
        for start, end in passage.lines:
            for found in re.compile(NUMBER).finditer(quote, start, end):
                if found[0] not in _CONVERSIONS:
                    yield Input(
                        value=found[0], origin=quote[start:end], passage=at, words=found.span()
                    )


def _unstyled(text: str) -> str:
    return "".join(span.text for span in styled(text))
