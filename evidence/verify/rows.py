"""What a table's row states, without the cells that only number it or name its source."""

import re
from itertools import zip_longest

from evidence.verify.citations import Statement, statement_with_marks, without_citations
from evidence.verify.labels import SOURCE_WORDS
from evidence.verify.pieces import LINK, unlinked
from evidence.verify.styles import Entries

_OF_SOURCES = re.compile(rf"(?:{SOURCE_WORDS})(?:\W+(?:s|{SOURCE_WORDS}))?\W*", re.IGNORECASE)
_OF_NUMBERS = re.compile(r"\W*(?:no|nr|n[°º]|s\W?no|rank|item|step|序号|番号)?\W*", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"#?\d{1,3}[.)]?")
_FIGURE = re.compile(r"\d{3}")
_TITLE = re.compile(r"(?=.*[^\W\d]{3})(?:\D|\b(?:19|20)\d\d\b)+")  # it has no figure but a year


class TableHeader:
    """A citation in a column's name covers each row that has a cell in that column."""

    def __init__(self, text: str, entries: Entries) -> None:
        self._entries = entries
        cells = text.split("\t") if text else []
        found = [without_citations(cell, entries) for cell in cells]
        self.columns = [name.strip() for name, _ in found]
        self._cited = [statement_with_marks("", marks) for _, marks in found]
        self._names = [
            self._apart_from_titles(cell) or name
            for cell, name in zip(cells, self.columns, strict=True)
        ]

    def statement(self, text: str) -> Statement | None:
        written = text.split("\t")
        row, said = Statement(""), []
        for at, (cell, name) in enumerate(
            zip_longest(written, self._names[: len(written)], fillvalue="")
        ):
            shown, marks = without_citations(cell, self._entries)
            if not shown.strip() and _FIGURE.fullmatch(unlinked(cell)):  # too high for a citation
                shown = unlinked(cell)
            row.cells.append(shown := shown.strip())
            row.add(cited := statement_with_marks("", marks))
            row.columns += ((entry, at) for entry in cited.entries)
            if shown and at < len(self._cited):
                row.add(self._cited[at])
            is_number = at == 0 and _OF_NUMBERS.fullmatch(name) and _ROW_NUMBER.fullmatch(shown)
            is_source = marks and _OF_SOURCES.fullmatch(name)
            is_last = 1 < at == len(written) - 1 and not shown.isdecimal()
            if shown and not (
                is_number or is_source or (is_last and not self._apart_from_titles(cell))
            ):
                said.append(f"{name}: {shown}" if name else shown)
        row.text = "; ".join(said)
        return row if said else None

    def _apart_from_titles(self, cell: str) -> str:
        """The cell without the links whose words only name a page."""
        rest = LINK.sub(lambda link: "" if _TITLE.fullmatch(link[2]) else link[0], cell)
        text = without_citations(re.sub(r"\(\W*\)", "", rest), self._entries)[0]
        return text.strip(" ,;:") if rest != cell else text.strip()
