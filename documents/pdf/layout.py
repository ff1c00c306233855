"""A page's lines as blocks, in reading order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from documents.blocks import SPANNED, Code, ContentBlock, Heading, Item, Paragraph, Table
from documents.marks import cut, join, stripped
from documents.pdf.aligned import lone_row, with_tables
from documents.pdf.cells import LaidOutTable, Row
from documents.pdf.columns import in_columns
from documents.pdf.grids import take_grids
from documents.pdf.headings import Headings
from documents.pdf.pages import Page
from documents.pdf.paragraphs import lines_by_paragraph, text_edges, usual_leading
from documents.pdf.spans import BULLET, NUMBER, Frame, Line, PdfSpan, as_one, reads_right_to_left
from documents.pdf.wrapping import Spelling


class Placed(NamedTuple):
    """A block, with the lines that it was made from and the edges of their column."""

    block: ContentBlock
    lines: Sequence[PdfSpan]
    edges: tuple[float, float]


class Layout:
    """Lays out the pages of one document in turn, by what it has learnt of all of them so far."""

    def __init__(self, outline: dict[int, list[Heading]], *, is_report: bool = False) -> None:
        self.spelling = Spelling()
        self._shortest_listing = 1 if is_report else 2  # lines; a report's code is no claim
        self._headings = Headings(outline)
        self._sizes: Counter[float] = Counter()
        self._body_size = 10.0
        self._leading = 1.3
        self._open_width = 0  # of the table that the last column ended in
        self._is_typewritten = False  # so that a monospaced font is no sign of code

    def learn(self, pages: Sequence[Page]) -> None:
        spans = [span for page in pages for line in page.lines for span in line]
        self.spelling.learn(spans)
        self._leading = usual_leading(spans, self._leading)
        self._is_typewritten = sum(span.monospaced for span in spans) > len(spans) * 0.8
        for span in spans:
            self._sizes[span.size] += len(span.text)
        if self._sizes:
            # Notes and references in small type may outweigh the text itself.
            enough = min(self._sizes.total() / 5, max(self._sizes.values()))
            self._body_size = max(size for size, count in self._sizes.items() if count >= enough)

    def columns(self, page: Page) -> Iterator[list[Placed]]:
        lines, grids = take_grids(page.lines, page.rules)
        # A drawn table holds its place among the lines as a single span.
        placeholders = {id(span := _placeholder(table)): (span, table) for table in grids}
        lines = sorted(
            [*lines, *([h] for h, _ in placeholders.values())], key=lambda line: line[0].y
        )
        for column in in_columns(lines):
            parts: list[Line | LaidOutTable] = []
            for is_grid, group in groupby(column, lambda line: id(line[0]) in placeholders):
                if is_grid:
                    parts += [placeholders[id(line[0])][1] for line in group]
                else:
                    parts += with_tables(list(group), page.rules.horizontal)
            if isinstance(parts[0], list) and (row := lone_row(parts[0], self._open_width)):
                parts[0] = row
            self._open_width = parts[-1].width if isinstance(parts[-1], LaidOutTable) else 0
            edges = min(line[0].left for line in column), max(line[-1].right for line in column)
            yield list(self._blocks(parts, page.frame, edges))

    def sideways(self, page: Page) -> Iterator[ContentBlock]:
        for part in page.sideways:
            for column in self.columns(part) if len(part.lines) > 3 else ():
                yield from (placed.block for placed in column)
            if len(part.lines) <= 3:
                yield from (Paragraph(part.frame.boxed(as_one(line))) for line in part.lines)

    def _blocks(
        self, parts: list[Line | LaidOutTable], frame: Frame, edges: tuple[float, float]
    ) -> Iterator[Placed]:
        items = [as_one(part) if isinstance(part, list) else part for part in parts]
        prose = [item for item in items if isinstance(item, PdfSpan)]
        leading = usual_leading(prose, self._leading)
        edges = text_edges(prose, edges)
        after_heading = False
        for part in self._gathered(items, frame.page, leading, edges):
            if isinstance(part, LaidOutTable):
                placed = Placed(self._table(part, frame), part.spans, edges)
            else:
                placed = Placed(self._text_block(part, frame, after_heading), part, edges)
            after_heading = isinstance(placed.block, Heading)
            yield placed

    def _gathered(
        self,
        items: list[PdfSpan | LaidOutTable],
        page: int,
        leading: float,
        edges: tuple[float, float],
    ) -> Iterator[list[PdfSpan] | LaidOutTable]:
        """Tables, and the lines of each paragraph."""
        lines: list[PdfSpan] = []
        for item in items:
            if isinstance(item, PdfSpan) and not self._headings.is_in_outline(item.text, page):
                lines += [item] if item.text.strip("_-= ") or not item.text else []
                continue
            yield from lines_by_paragraph(lines, leading, edges)
            yield [item] if isinstance(item, PdfSpan) else item
            lines = [] if isinstance(item, PdfSpan) else list(item.below)
        yield from lines_by_paragraph(lines, leading, edges)

    def _text_block(self, lines: list[PdfSpan], frame: Frame, after_heading: bool) -> ContentBlock:
        is_code = not self._is_typewritten and all(line.monospaced for line in lines)
        if is_code and len(lines) >= self._shortest_listing:
            return _listing(lines, frame)
        text = self.spelling.text(lines, frame)
        if level := self._headings.level(lines, text, frame.page, self._body_size, after_heading):
            return Heading(text, level)
        if (bullet := BULLET.match(text)) and (text[0] != "o" or _has_gap_after_sign(lines[0])):
            return Item(stripped(cut(text, bullet.end())))
        if (number := NUMBER.match(text)) and number.end() < len(text):
            return Item(stripped(cut(text, number.end())), number[0])
        return Paragraph(text)

    def _table(self, table: LaidOutTable, frame: Frame) -> Table:
        width = table.width
        is_mirrored = reads_right_to_left(" ".join(span.text for span in table.spans[:20]))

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


def _placeholder(table: LaidOutTable) -> PdfSpan:
    spans = table.spans
    left, right = min(span.left for span in spans), max(span.right for span in spans)
    return PdfSpan("", left, right, min(span.y for span in spans), spans[0].size, [])


def _has_gap_after_sign(line: PdfSpan) -> bool:
    """Word draws a bullet as the letter o, which is also a word."""
    return len(line.words) > 1 and line.words[1].left - line.words[0].right > line.size * 0.6


def _listing(lines: list[PdfSpan], frame: Frame) -> Code:
    left = min(line.left for line in lines)
    indented = (
        join([" " * round((line.left - left) / line.size / 0.6), frame.boxed(line)])
        for line in lines
    )
    return Code(join(indented, "\n"))
