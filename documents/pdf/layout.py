"""A page's lines as blocks, in reading order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from documents.blocks import SPANNED, Block, Code, Heading, Item, Paragraph, Table
from documents.marks import cut, join, stripped
from documents.pdf.aligned import with_tables
from documents.pdf.cells import LaidOutTable, Row
from documents.pdf.columns import in_columns
from documents.pdf.grids import take_grids
from documents.pdf.headings import Headings
from documents.pdf.pages import Page
from documents.pdf.paragraphs import paragraphs_of, usual_leading
from documents.pdf.spans import BULLET, NUMBER, Frame, Line, Span, as_one, is_right_to_left
from documents.pdf.wrapping import Spelling


class Placed(NamedTuple):
    """A block, with the lines that it was made from and the edges of their column."""

    block: Block
    lines: Sequence[Span]
    edges: tuple[float, float]


class Layout:
    """Lays out the pages of one document in turn, by what it has learnt of all of them so far."""

    def __init__(self, outline: dict[int, list[Heading]]) -> None:
        self.spelling = Spelling()
        self._headings = Headings(outline)
        self._sizes: Counter[float] = Counter()
        self._body_size = 10.0

    def learn(self, pages: Sequence[Page]) -> None:
        for page in pages:
            spans = [span for line in page.lines for span in line]
            self.spelling.learn(spans)
            for span in spans:
                self._sizes[span.size] += len(span.text)
        # Notes and references in small type may outweigh the text itself.
        common = [size for size, count in self._sizes.items() if count > self._sizes.total() / 5]
        self._body_size = max(common or [size for size, _ in self._sizes.most_common(1)] or [10.0])

    def columns(self, page: Page) -> Iterator[list[Placed]]:
        lines, grids = take_grids(page.lines, page.rules)
        # A drawn table holds its place among the lines as a single span.
        holders = {id(holder := _holder(table)): (holder, table) for table in grids}
        lines = sorted([*lines, *([h] for h, _ in holders.values())], key=lambda line: line[0].y)
        for column in in_columns(lines):
            parts: list[Line | LaidOutTable] = []
            for is_grid, group in groupby(column, lambda line: id(line[0]) in holders):
                if is_grid:
                    parts += [holders[id(line[0])][1] for line in group]
                else:
                    parts += with_tables(list(group), page.rules.horizontal)
            edges = min(line[0].left for line in column), max(line[-1].right for line in column)
            yield list(self._blocks(parts, page.frame, edges))

    def sideways(self, page: Page) -> Iterator[Block]:
        for part in page.sideways:
            for column in self.columns(part) if len(part.lines) > 3 else ():
                yield from (placed.block for placed in column)
            if len(part.lines) <= 3:
                yield from (Paragraph(part.frame.boxed(as_one(line))) for line in part.lines)

    def _blocks(
        self, parts: list[Line | LaidOutTable], frame: Frame, edges: tuple[float, float]
    ) -> Iterator[Placed]:
        items = [as_one(part) if isinstance(part, list) else part for part in parts]
        prose = [item for item in items if isinstance(item, Span)]
        leading = usual_leading(prose)
        # In a column with no long line, the longest is no sign of where the margin is.
        if not any(line.text[:1].islower() or not line.text.isascii() for line in prose):
            edges = edges[0], max(edges[1], edges[0] + self._body_size * 25)
        for apart, group in groupby(items, lambda item: self._stands_apart(item, frame)):
            run = list(group)
            lines = [item for item in run if isinstance(item, Span)]
            for item in run if apart else paragraphs_of(lines, leading, edges):
                if isinstance(item, LaidOutTable):
                    yield Placed(self._table(item, frame), item.spans, edges)
                    for note in paragraphs_of(item.below, leading, edges):
                        yield Placed(Paragraph(self.spelling.text(note, frame)), note, edges)
                else:
                    paragraph = [item] if isinstance(item, Span) else item
                    yield Placed(self._text_block(paragraph, frame), paragraph, edges)

    def _stands_apart(self, item: Span | LaidOutTable, frame: Frame) -> bool:
        return not isinstance(item, Span) or self._headings.is_in_outline(item.text, frame.page)

    def _text_block(self, lines: list[Span], frame: Frame) -> Block:
        if all(line.monospaced for line in lines) and len(lines) > 1:
            left = min(line.left for line in lines)
            indents = (" " * round((line.left - left) / line.size / 0.6) for line in lines)
            return Code(
                join(
                    (join([i, frame.boxed(line)]) for i, line in zip(indents, lines, strict=True)),
                    "\n",
                )
            )
        text = self.spelling.text(lines, frame)
        if level := self._headings.level(lines, text, frame.page, self._body_size):
            return Heading(text, level)
        if bullet := BULLET.match(text):
            return Item(stripped(cut(text, bullet.end())))
        if number := NUMBER.match(text):
            return (
                Item(stripped(cut(text, number.end())), number[0])
                if text[number.end() :]
                else Paragraph(text)
            )
        return Paragraph(text)

    def _table(self, table: LaidOutTable, frame: Frame) -> Table:
        width = table.width
        is_mirrored = is_right_to_left(" ".join(span.text for span in table.spans[:20]))

        def texts(row: Row, filler: str) -> list[str]:
            cells = [""] * width
            for cell in row:
                first = width - 1 - cell.last if is_mirrored else cell.first
                cells[first] = self.spelling.text(cell.spans, frame)
                for at in range(first + 1, first + 1 + cell.last - cell.first):
                    cells[at] = cells[at] or filler
            return cells

        header = [texts(row, SPANNED) for row in table.header]
        caption = self.spelling.text(table.above, frame) if table.above else ""
        return Table(header, [texts(row, "") for row in table.rows], caption)


def _holder(table: LaidOutTable) -> Span:
    spans = table.spans
    left, right = min(span.left for span in spans), max(span.right for span in spans)
    return Span("", left, right, min(span.y for span in spans), spans[0].size, [])
