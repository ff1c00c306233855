"""Blocks, cut and joined into passages that are short enough to quote."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from documents.blocks import Block, Code, Heading, Location, Prose, Table
from documents.limits import MAX_TEXT_BYTES, check_size
from models.evidence import Passage, PassageKind, content_id
from text.cleaning import clean, one_line, without_markers
from text.terms import split_sentences

SHORT = 400
LONG = 900
WHOLE_PARAGRAPH = 1200  # a paragraph a little over LONG reads better uncut
SHORT_CODE = 160  # a command or a one-line example stays with the prose that introduces it
LONGEST_HEADING = 200
SHORTEST_STATEMENT = 20


def split_passages(blocks: Iterable[Block], source_id: str, title: str) -> list[Passage]:
    """No passage crosses a heading or a page. A heading that repeats the title is left out."""
    splitter = _Splitter(source_id, title)
    for block in blocks:
        splitter.add(block)
    splitter.add(Heading("", level=0))
    return splitter.passages


class _Splitter:
    def __init__(self, source_id: str, title: str) -> None:
        self.passages: list[Passage] = []
        self._source_id = source_id
        self._title = title
        self._location = Location()
        self._headings: list[Heading] = []
        self._heading_used = True
        self._paragraphs: list[str] = []
        self._size = 0

    def add(self, block: Block) -> None:
        match block:
            case Prose(text):
                self._paragraphs += _cut(without_markers(one_line(text)))
            case Code(text):
                self._add_code(clean(text).strip("\n").rstrip())
            case Table():
                self._flush()
                for text in _table_texts(block):
                    self._emit(text, "table")
            case Heading(text, level):
                self._open(without_markers(one_line(text)), level)
            case Location(place=place):
                self._flush()
                if place:  # a section goes on over a page, but not over a slide or sheet
                    self._open("", level=0)
                self._location = block

    def _add_code(self, code: str) -> None:
        if len(code) > SHORT_CODE:
            last = self._paragraphs[-1] if self._paragraphs else ""
            if last.endswith(":") and len(last) < SHORTEST_STATEMENT:  # such as "Example:"
                code = f"{self._paragraphs.pop()}\n\n{code}"
            self._flush()
            lines = (part for line in code.split("\n") for part in _cut(line) or [""])
            for text in _pack(lines, "\n"):
                self._emit(text.strip("\n"), "code")
        elif code:
            self._paragraphs.append(code)

    def _open(self, text: str, level: int) -> None:
        self._flush()
        if not self._heading_used and self._headings[-1].level >= level:
            # With nothing under it, a heading is itself what the document says.
            bare = self._headings.pop().text
            if len(bare) >= SHORTEST_STATEMENT or (level == 0 and not self.passages):
                self._emit(bare, "prose")
            self._heading_used = True
        self._headings = [heading for heading in self._headings if heading.level < level]
        if len(text) > LONGEST_HEADING:
            self.add(Prose(text))
        elif text:
            self._headings.append(Heading(text, level))
            self._heading_used = False

    def _flush(self) -> None:
        for text in _pack(self._paragraphs, "\n\n"):
            self._emit(text, "prose")
        self._paragraphs = []

    def _emit(self, text: str, kind: PassageKind) -> None:
        if not re.search(r"\w", text):
            return
        self._size += len(text)
        check_size(self._size, MAX_TEXT_BYTES, "its text")
        self._heading_used = True
        position = len(self.passages)
        self.passages.append(
            Passage(
                id=content_id(self._source_id, str(position), text),
                source_id=self._source_id,
                text=text,
                kind=kind,
                position=position,
                heading=" > ".join(h.text for h in self._headings if h.text != self._title),
                page=self._location.page,
                place=self._location.place,
            )
        )


def _pack(parts: Iterable[str], separator: str) -> Iterator[str]:
    """Whole parts, joined. What is short may overrun a little rather than stand alone."""
    text = ""
    for part in parts:
        short = min(len(text), len(part)) < SHORT // 4
        if text and len(text) + len(separator) + len(part) > LONG + short * SHORT // 4:
            yield text
            text = ""
        text = text + separator + part if text else part
    if text:
        yield text


def _cut(text: str) -> list[str]:
    """A long paragraph in even pieces, ended at a sentence, or failing that at a word."""
    if len(text) <= WHOLE_PARAGRAPH:
        return [text] if text else []
    pieces, start = [], 0
    while (left := len(text) - start) > LONG:
        end = start + _best_end(text[start : start + LONG], left // math.ceil(left / LONG))
        pieces.append(text[start:end].strip())
        start = end
    return [*pieces, text[start:].strip()]


def _best_end(window: str, ideal: int) -> int:
    ends = [0]
    for sentence in split_sentences(window)[:-1]:
        ends.append(window.index(sentence, ends[-1]) + len(sentence))
    return min(ends[1:], key=lambda end: abs(end - ideal), default=0) or (
        window.rfind(" ", SHORT, ideal) + 1 or ideal
    )


def _table_texts(table: Table) -> Iterator[str]:
    header = _row_text(table.header)
    rows = (piece for row in table.rows for piece in _cut(_row_text(row)))
    if len(header) > 2 * LONG:  # too wide to repeat, so each value names its own column
        named = (zip(table.header, row, strict=False) for row in table.rows)
        texts = (_row_text([f"{name}: {cell}" for name, cell in row if cell]) for row in named)
        yield from chain(_cut(header), chain.from_iterable(map(_cut, texts)))
        return
    groups = _pack(rows, "\n")
    for group in chain([next(groups, "")], groups):
        yield f"{header}\n{group}".strip("\n")


def _row_text(cells: list[str]) -> str:
    if not any(cells):
        return ""
    return " | ".join(without_markers(one_line(cell)) for cell in cells).rstrip(" |").strip()
