"""A report's blocks as pieces, with each link and footnote written where it stands."""

import re
from collections.abc import Iterable, Iterator

from documents.blocks import Anchor, Code, ContentBlock, Footnote, Heading, Item, Paragraph, Table
from documents.markdown.reader import markdown_content
from documents.marks import Mark, marks_of
from evidence.verify.pasted import as_valid_markdown
from evidence.verify.pieces import RAISED, Piece, linked, unlinked, without_delimiters
from formats.labels import every_label


def pieces_of_markdown(text: str) -> list[Piece]:
    return pieces_of_blocks(markdown_content(as_valid_markdown(text), is_report=True).blocks)


def pieces_of_blocks(blocks: Iterable[ContentBlock]) -> list[Piece]:
    pieces: list[Piece] = []
    anchors: list[str] = []
    for block in blocks:
        if isinstance(block, Anchor):
            anchors.append(block.name)
        if pieces and (code := _code_below(pieces[-1], block)):
            pieces[-1].code = "\n".join(filter(None, [pieces[-1].code, code]))
            continue
        for piece in _pieces(block):
            if piece.text.strip() and not _opens_with(piece, "chart"):
                piece.anchors, anchors = anchors, []
                pieces.append(piece)
    return pieces


def _opens_with(piece: Piece, *keys: str) -> bool:
    start = "".join(unlinked(piece.text[:200]).split())
    labels = ("".join(label.split()) for key in keys for label in every_label(key))
    return piece.kind == "paragraph" and start.startswith(tuple(labels))


def _code_below(caption: Piece, block: ContentBlock) -> str:
    """In a PDF, lines of code that are aligned are read as a table."""
    if not isinstance(block, Code | Table) or not _opens_with(
        caption, "quoted_code", "illustration"
    ):
        return ""
    if isinstance(block, Code):
        return str(block.text)
    return "" if caption.code else "\n".join(map(" ".join, (*block.header, *block.rows)))


def _pieces(block: ContentBlock) -> Iterator[Piece]:
    """Code with no caption of ours states nothing, so it gives none."""
    match block:
        case Heading(text, level):
            yield Piece("heading", _with_links(text), level)
        case Paragraph(text, quoted):
            yield Piece("quote" if quoted else "paragraph", _with_links(text))
        case Item(text, number):
            digits = re.fullmatch(r"\W*(\d{1,4})\W*", number)
            yield Piece("bullet", _with_links(text), number=int(digits[1]) if digits else None)
        case Footnote(text, name):
            yield Piece("paragraph", f"[^{name}] {_with_links(text)}")
        case Table(header, rows, caption):
            yield Piece("paragraph", _with_links(caption))
            names = header[0] if len(header) == 1 else block.columns
            yield Piece("header", "\t".join(map(_with_links, names)))
            yield from (Piece("row", "\t".join(map(_with_links, row))) for row in rows)


def _with_links(text: str) -> str:
    marks = [mark for mark in marks_of(text) if mark.kind != "box"]
    parts, done = [], 0
    for mark in sorted(
        marks, key=lambda mark: (mark.start, mark.kind != "note", mark.kind != "link")
    ):
        if mark.start >= done or mark.kind == "note":
            parts += [
                without_delimiters(text[done : mark.start]),
                _written(mark, text[mark.start : mark.end]),
            ]
            done = max(done, mark.end)
    return "".join([*parts, without_delimiters(text[done:])])


def _written(mark: Mark, words: str) -> str:
    if mark.kind == "code":
        return f"`{without_delimiters(words)}`"
    if mark.kind == "link":
        return linked(words, mark.target) if words.strip() else without_delimiters(words)
    if not mark.label:
        return f"[^{mark.target.lstrip('#')}]"
    return linked(mark.label, mark.target or RAISED)
