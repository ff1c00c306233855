"""A report's sentences and table rows, each with the sources it cites."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from evidence.verify.bibliography import Bibliography, SourceEntry
from evidence.verify.citations import (
    ENDS_IN_A_STOP,
    Statement,
    statement_with_marks,
    without_citations,
)
from evidence.verify.labels import is_label, split_credit
from evidence.verify.notes import with_notes_in_place
from evidence.verify.pieces import Piece, unlinked
from evidence.verify.rows import TableHeader
from evidence.verify.styles import Entries, with_markers
from models.report import Block
from text.sentences import split_sentences

_GOES_ON = re.compile(r"[,;)]| [–—-] [a-z]")


@dataclass
class StatementBlock:
    """A block of the report, still without its sentences, and the statements that become them."""

    block: Block
    statements: list[Statement]


def find_statements(
    pieces: Sequence[Piece], unlisted: Entries | None = None
) -> list[StatementBlock]:
    """`unlisted` are what numbers stand for if the report has no list of sources."""
    bibliography = Bibliography.of(with_notes_in_place(pieces))
    body = with_markers(bibliography.body, bibliography.entries)
    finder = _StatementFinder(bibliography.entries or unlisted or {})
    for piece, following in pairwise([*body, Piece("heading", "")]):
        finder.add(piece, following)
    return finder.paragraphs


class _StatementFinder:
    def __init__(self, entries: Entries) -> None:
        self.paragraphs: list[StatementBlock] = []
        self._entries = entries
        self._lead_in = Statement("")  # its citations cover the list or table below it
        self._header = TableHeader("", entries)

    def add(self, piece: Piece, following: Piece) -> None:
        if piece.code:
            code = statement_with_marks(piece.code, without_citations(piece.text, self._entries)[1])
            self.paragraphs.append(StatementBlock(Block(kind="code", sentences=[]), [code]))
            return
        # With no blank line above it, a table's credit is read as its last row.
        if piece.kind == "row" and split_credit(piece.text.rstrip("\t "))[0] == "":
            piece = Piece("paragraph", piece.text)
        if piece.kind in ("header", "row"):
            self._add_row(piece)
            return
        own, credit = split_credit(piece.text) if piece.kind != "heading" else (piece.text, "")
        text, marks = without_citations(own, self._entries)
        if has_words := bool(re.search(r"\w", text)):
            self._add_text(piece, text, marks, following if not credit else None)
        elif marks:
            self._credit(statement_with_marks("", marks), whole_list=True)
        if credit:
            cited = statement_with_marks("", without_citations(credit, self._entries)[1])
            named = Statement("", [SourceEntry(unlinked(credit).strip(" .)"))])
            self._credit(
                cited if cited.cites else named, whole_list=not has_words and piece.kind != "bullet"
            )

    def _add_text(
        self, piece: Piece, text: str, marks: list[tuple[int, Statement]], following: Piece | None
    ) -> None:
        lead_in = self._lead_in
        if piece.kind in ("heading", "paragraph"):
            self._lead_in = Statement("")
        if piece.kind == "heading":
            cited = [statement_with_marks(text.strip(), marks)] if marks else []
            self.paragraphs.append(
                StatementBlock(Block.heading(text.strip(), piece.level or 1), cited)
            )
        elif (
            piece.kind == "paragraph"
            and not marks
            and following
            and is_label(text, following.kind, opens=not self.paragraphs)
        ):
            self.paragraphs.append(StatementBlock(Block.heading(text, 4), []))
        else:
            statements = _sentences(text, marks)
            for later, earlier in pairwise(reversed(statements)):
                earlier.inherit(later)
            if piece.kind != "paragraph":
                for statement in statements:
                    statement.inherit(lead_in)
            elif statements[-1].text.endswith((":", "：")):
                self._lead_in = statements[-1]
            kind = piece.kind if piece.kind in ("bullet", "quote") else "paragraph"
            block = Block(kind=kind, is_step=kind == "bullet" and bool(piece.number), sentences=[])
            self.paragraphs.append(StatementBlock(block, statements))

    def _add_row(self, piece: Piece) -> None:
        if (
            piece.kind == "header"
            or not self.paragraphs
            or self.paragraphs[-1].block.kind != "table"
        ):
            self._header = TableHeader(piece.text if piece.kind == "header" else "", self._entries)
            table = Block(kind="table", sentences=[], columns=self._header.columns)
            self.paragraphs.append(StatementBlock(table, []))
        if piece.kind == "row" and (row := self._header.statement(piece.text)):
            row.inherit(self._lead_in)
            self.paragraphs[-1].statements.append(row)

    def _credit(self, cited: Statement, *, whole_list: bool) -> None:
        """Gives the citations to the block above."""
        items = takewhile(lambda each: each.block.kind == "bullet", reversed(self.paragraphs))
        for paragraph in (whole_list and list(items)) or self.paragraphs[-1:]:
            for statement in paragraph.statements:
                statement.inherit(cited)


def _sentences(text: str, marks: Sequence[tuple[int, Statement]]) -> list[Statement]:
    """A citation belongs to the sentence it stands in or follows, and after a stop it ends one."""
    cuts, place = {at for at, _ in marks if ENDS_IN_A_STOP.search(text[max(0, at - 8) : at])}, 0
    for sentence in split_sentences(text):
        place = text.index(sentence, place) + len(sentence)
        cuts.add(place)
    cuts = {at for at in cuts if not _GOES_ON.match(text, at)}
    spans = [span for span in pairwise([0, *sorted(cuts)]) if re.search(r"\w", text[slice(*span)])]
    statements = [Statement(text[start:end].strip()) for start, end in spans] or [Statement(text)]
    starts = [start for start, _ in spans]
    for at, mark in marks:
        statements[max(bisect_left(starts, at) - 1, 0)].add(mark)
    return statements
