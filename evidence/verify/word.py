"""A report in DOCX, with its links, footnotes and endnotes."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from evidence.verify.pieces import RAISED, Piece, linked, literal, raised
from sources.documents.formats import check_package

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_CHARACTERS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}noBreakHyphen": "-"}
_NOTES = {f"{_W}footnoteReference": "footnote", f"{_W}endnoteReference": "endnote"}
_FIELD_LINK = re.compile(r'HYPERLINK +(\\l +)?"([^"]+)"')


def read_docx(data: bytes) -> list[Piece]:
    from docx import Document

    check_package(data, parsed_whole=True)
    document = Document(io.BytesIO(data))
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    pieces = list(_Part(document.part, styles).pieces(document.element.body))
    for relation in document.part.rels.values():
        if relation.reltype.endswith(("/footnotes", "/endnotes")):
            part = _Part(relation.target_part, styles)
            parser = etree.XMLParser(resolve_entities=False)
            for note in etree.fromstring(relation.target_part.blob, parser):
                name = f"{etree.QName(note).localname}{note.get(f'{_W}id')}"
                text = " ".join(piece.text for piece in part.pieces(note))
                pieces.append(Piece("paragraph", f"[^{name}] {text}"))
    return pieces


class _Part:
    def __init__(self, part: Any, styles: Mapping[str, str]) -> None:
        self._links = {key: each.target_ref for key, each in part.rels.items() if each.is_external}
        self._styles = styles
        self._items: Counter[str] = Counter()

    def pieces(self, parent: Element) -> Iterator[Piece]:
        for element in parent:
            if element.tag == f"{_W}p":
                yield from self._paragraph(element)
            elif element.tag == f"{_W}tbl":
                for place, row in enumerate(element.iterfind(f"{_W}tr")):
                    cells = (cell.iter(f"{_W}p") for cell in row.iterfind(f"{_W}tc"))
                    text = "\t".join(" ".join(map(self._text, cell)) for cell in cells)
                    yield Piece("row" if place else "header", text)
            else:
                yield from self.pieces(element)

    def _paragraph(self, paragraph: Element) -> Iterator[Piece]:
        style = self._styles.get(_value(paragraph, "pPr", "pStyle"), "")
        piece = Piece("quote" if "quote" in style else "paragraph", self._text(paragraph))
        if not piece.text.strip() or style.startswith("toc"):
            return
        piece.anchors = [mark.get(f"{_W}name", "") for mark in paragraph.iter(f"{_W}bookmarkStart")]
        in_list = _value(paragraph, "pPr", "numPr", "numId")
        if heading := re.fullmatch(r"heading (\d)|title", style):
            piece.kind, piece.level = "heading", int(heading[1] or 0)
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
            if element.tag == f"{_W}r":
                instruction += element.findtext(f"{_W}instrText") or ""
                if element.find(f"{_W}fldChar[@{_W}fldCharType='end']") is not None:
                    instruction = ""
                is_raised = _value(element, "rPr", "vertAlign") == "superscript"
                if text := "".join(map(_run_text, element)):
                    yield text, target or _field_target(instruction) or RAISED * is_raised
            elif element.tag not in (f"{_W}pPr", f"{_W}del", f"{_W}moveFrom"):
                anchor = element.get(f"{_W}anchor")
                own = self._links.get(element.get(_RELATION)) or (f"#{anchor}" if anchor else "")
                yield from self._runs(element, own or _field_target(element.get(f"{_W}instr", "")))


def _run_text(element: Element) -> str:
    if element.tag in _NOTES:
        return f"[^{_NOTES[element.tag]}{element.get(f'{_W}id')}]"
    if element.tag == f"{_W}t":
        return literal(element.text or "")
    return _CHARACTERS.get(element.tag, "")


def _field_target(instruction: str) -> str:
    found = _FIELD_LINK.search(instruction)
    return f"{'#' if found[1] else ''}{found[2]}" if found else ""


def _value(element: Element, *path: str) -> str:
    found = element.find("/".join(_W + name for name in path))
    return "" if found is None else found.get(f"{_W}val", "")
