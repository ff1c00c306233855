"""A table as it is laid out, before its text is joined."""

from dataclasses import dataclass, field

from documents.pdf.spans import PdfSpan


@dataclass
class LaidOutCell:
    first: int  # column
    last: int
    spans: list[PdfSpan] = field(default_factory=list)  # one for each of its lines

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)


Row = list[LaidOutCell]  # those that are not empty, from left to right


@dataclass
class LaidOutTable:
    header: list[Row]
    rows: list[Row]
    above: list[PdfSpan] = field(default_factory=list)  # its title, where that is inside its frame
    below: list[PdfSpan] = field(default_factory=list)

    @property
    def width(self) -> int:
        return 1 + max(cell.last for row in self.header + self.rows for cell in row)

    @property
    def spans(self) -> list[PdfSpan]:
        return [span for row in self.header + self.rows for cell in row for span in cell.spans]
