"""A report in HTML, or in Markdown, which is read as it is shown."""

import re

from lxml.etree import _Element as Element

from documents.markdown import split_front_matter
from documents.markup import parse
from evidence.verify.pieces import LINK, REFERENCE, Piece, PieceKind, linked, literal, raised

_NOT_THE_TEXT = {"head", "script", "style", "template", "nav", "pre", "svg", "noscript", "form"}
_CONTAINERS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "figure", "details"),
    *("figcaption", "summary", "ul", "ol", "dl", "dt", "dd", "table", "caption", "hr", "body"),
}
_KINDS: dict[str, PieceKind] = {"li": "bullet", "blockquote": "quote"}
_DEFINITION = re.compile(r"^ {0,3}\[(\d{1,4}|\^[^\]\s]{1,40})\]:", re.MULTILINE)
_NUMBERED_LINK = re.compile(r"(?<![\]\\])\[([^\[\]\d^][^\[\]]{0,300})\]\[(\d{1,4})\]")


def read_markdown(text: str) -> list[Piece]:
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return True  # it would refuse file: links, and nothing here is ever shown or followed

    _, text = split_front_matter(text.replace("\0", ""))
    # Left as link definitions, "[1]: address" would turn "[1][2]" into one link.
    text = _DEFINITION.sub(r"\n\\[\1\\] ", text)
    text = _NUMBERED_LINK.sub(rf"[\1]({REFERENCE}\2)", text)
    html = Parser("commonmark").enable("table").render(text)
    return read_html(f"<body>{html}</body>")


def read_html(html: str) -> list[Piece]:
    reader = _Reader()
    reader.block(parse(html), Piece("paragraph", ""))
    return reader.pieces


class _Reader:
    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self._anchors: list[str] = []

    def block(self, element: Element, like: Piece) -> None:
        """Add the element's text as pieces of the kind that `like` is."""
        self._note_anchor(element)
        text = literal(element.text or "")
        start = element.get("start", "1")
        number = int(start) - 1 if start.isdecimal() and len(start) < 5 else 0
        for child in element:
            if _is_aside(child):
                pass
            elif child.tag == "tr":
                self._row(child)
            elif not _is_block(child) or re.fullmatch(r"\s*\[\d+\]\s*", text):
                text += self._inline(child)
            else:
                self._add(text, like)
                text = ""
                if child.tag == "li":
                    value = child.get("value", "")
                    number = int(value) if value.isdecimal() and len(value) < 5 else number + 1
                self.block(child, _kind_of(child, like, number if element.tag == "ol" else None))
            text += literal(child.tail or "")
        self._add(text, like)

    def _row(self, row: Element) -> None:
        cells = [cell for cell in row if cell.tag in ("td", "th")]
        kind: PieceKind = "header" if all(cell.tag == "th" for cell in cells) else "row"
        self._add("\t".join(map(self._inline, cells)), Piece(kind, ""))

    def _inline(self, element: Element) -> str:
        if _is_aside(element):
            return ""
        self._note_anchor(element)
        parts = (self._inline(child) + literal(child.tail or "") for child in element)
        text = literal(element.text or "") + "".join(parts)
        if element.tag == "a" and (target := element.get("href")):
            return linked(text, target) if text.strip() else ""
        if element.tag == "code" and not LINK.search(text):
            return f"`{text}`"
        if element.tag == "sup":
            return raised(text)
        return f"{text}\n" if element.tag in ("br", "p", "div", "li") else text

    def _note_anchor(self, element: Element) -> None:
        self._anchors += filter(None, (element.get("id"), element.get("name")))

    def _add(self, text: str, like: Piece) -> None:
        if text.strip():
            self.pieces.append(Piece(like.kind, text, like.level, like.number, self._anchors))
            self._anchors = []


def _kind_of(element: Element, outer: Piece, number: int | None) -> Piece:
    if re.fullmatch("h[1-6]", element.tag):
        return Piece("heading", "", level=int(element.tag[1]))
    return Piece(_KINDS[element.tag], "", number=number) if element.tag in _KINDS else outer


def _is_block(element: Element) -> bool:
    def opens_block(tag: object) -> bool:
        return tag in _CONTAINERS or tag in _KINDS or bool(re.fullmatch("h[1-6]|tr", str(tag)))

    return element.tag != "a" and any(opens_block(each.tag) for each in element.iter())


def _is_aside(element: Element) -> bool:
    """Comments, code, menus and what shows only when pointed at."""
    if not isinstance(element.tag, str) or element.tag in _NOT_THE_TEXT:
        return True
    hidden = any(element.get(name) is not None for name in ("hidden", "popover"))
    return hidden or element.get("role") in ("tooltip", "navigation")
