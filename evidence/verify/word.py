"""A report in DOCX, with its links, footnotes and endnotes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from documents.office import W, heading_level, note_parts, open_docx
from evidence.verify.pieces import RAISED, Piece, linked, literal, raised

_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_CHARACTERS = {f"{W}tab": " ", f"{W}br": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}footnoteReference": "footnote", f"{W}endnoteReference": "endnote"}
_FIELD_LINK = re.compile(r'HYPERLINK +(\\l +)?"([^"]+)"')


def read_docx(data: bytes) -> list[Piece]:
    document = open_docx(data)
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    pieces = list(_Part(document.part, styles).pieces(document.element.body))
    for part, notes in note_parts(document):
        reader = _Part(part, styles)
        for note in notes:
            name = f"{etree.QName(note).localname}{note.get(f'{W}id')}"
            text = " ".join(piece.text for piece in reader.pieces(note))
            pieces.append(Piece("paragraph", f"[^{name}] {text}"))
    return pieces


class _Part:
    def __init__(self, part: Any, styles: Mapping[str, str]) -> None:
        self._links = {key: each.target_ref for key, each in part.rels.items() if each.is_external}
        self._styles = styles
        self._items: Counter[str] = Counter()

    def pieces(self, parent: Element) -> Iterator[Piece]:
        for element in parent:
            if element.tag == f"{W}p":
                yield from self._paragraph(element)
            elif element.tag == f"{W}tbl":
                for place, row in enumerate(element.iterfind(f"{W}tr")):
                    cells = (cell.iter(f"{W}p") for cell in row.iterfind(f"{W}tc"))
                    text = "\t".join(" ".join(map(self._text, cell)) for cell in cells)
                    yield Piece("row" if place else "header", text)
            else:
                yield from self.pieces(element)

    def _paragraph(self, paragraph: Element) -> Iterator[Piece]:
        style = self._styles.get(_value(paragraph, "pPr", "pStyle"), "")
        piece = Piece("quote" if "quote" in style else "paragraph", self._text(paragraph))
        if not piece.text.strip() or style.startswith("toc"):
            return
        piece.anchors = [mark.get(f"{W}name", "") for mark in paragraph.iter(f"{W}bookmarkStart")]
        in_list = _value(paragraph, "pPr", "numPr", "numId")
        if (level := heading_level(style)) is not None:
            piece.kind, piece.level = "heading", level
            self._items.clear()
        elif in_list or style.startswith("list"):
            self._items[in_list or style] += 1
            piece.kind, piece.number = "bullet", self._items[in_list or style]
        yield piece

    def _text(self, paragraph: Element) -> str:
        text = ""
        for target, runs in groupby(self._runs(paragraph, ""), key=lambda run: run[1]):
            label = "".join(words for words, _ in runs)
            text += (
                raised(label) if target == RAISED else linked(label, target) if target else label
            )
        return text

    def _runs(self, parent: Element, target: str) -> Iterator[tuple[str, str]]:
        """Each stretch of text, with where it leads."""
        instruction = ""
        for element in parent:
            if element.tag == f"{W}r":
                instruction += element.findtext(f"{W}instrText") or ""
                if element.find(f"{W}fldChar[@{W}fldCharType='end']") is not None:
                    instruction = ""
                is_raised = _value(element, "rPr", "vertAlign") == "superscript"
                if text := "".join(map(_run_text, element)):
                    yield text, target or _field_target(instruction) or RAISED * is_raised
            elif element.tag not in (f"{W}pPr", f"{W}del", f"{W}moveFrom"):
                anchor = element.get(f"{W}anchor")
                own = self._links.get(element.get(_RELATION)) or (f"#{anchor}" if anchor else "")
                yield from self._runs(element, own or _field_target(element.get(f"{W}instr", "")))


def _run_text(element: Element) -> str:
    if element.tag in _NOTES:
        return f"[^{_NOTES[element.tag]}{element.get(f'{W}id')}]"
    if element.tag == f"{W}t":
        return literal(element.text or "")
    return _CHARACTERS.get(element.tag, "")


def _field_target(instruction: str) -> str:
    found = _FIELD_LINK.search(instruction)
    return f"{'#' if found[1] else ''}{found[2]}" if found else ""


def _value(element: Element, *path: str) -> str:
    found = element.find("/".join(W + name for name in path))
    return "" if found is None else found.get(f"{W}val", "")
