"""An HTML tree as blocks. It also knows the few tags that trafilatura renames."""

import re
from collections.abc import Iterator
from itertools import chain

from lxml import etree
from lxml.etree import _Element as Element

from documents.blocks import Block, Code, Heading, Paragraph, Table
from models.errors import UnreadableError

_INLINE = (
    *("a", "abbr", "b", "bdi", "big", "cite", "del", "dfn", "em", "font", "hi", "i", "img", "ins"),
    *("kbd", "mark", "q", "ref", "s", "samp", "small", "span", "strong", "sub", "sup", "time"),
    *("tt", "u", "var", "wbr"),
)
_UNSEEN = ("script", "style", "template", "svg", "rt", "annotation")
_FURNITURE = ("nav", "button", "noscript", "select", "iframe", "title")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_DEFINITION_LEVEL = 7
_ANCHOR_MARK = re.compile(r"[¶#§🔗↩\u200b]|\[(?:\d{1,3}|[a-z]|note \d+|source|edit)\]")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")
_WIDEST_SPAN = 50


def parse(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(html.replace("\0", "").encode(errors="ignore"), parser)
    if root is None:
        raise UnreadableError("no text")
    return root


def select(element: Element, path: str) -> list[Element]:
    found = element.xpath(path)
    return [node for node in found if isinstance(node, Element)] if isinstance(found, list) else []


def text_of(element: Element) -> str:
    if not len(element):
        return element.text or ""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def drop(element: Element) -> None:
    """Empty an element, and keep the text that follows it."""
    element.clear(keep_tail=True)  # type: ignore[call-arg]
    element.tag = "span"


def drop_marks(root: Element) -> None:
    """Remove footnote marks, permalinks and hidden text, and keep 10² from becoming 102."""
    for raised in list(root.iter("sup")):
        text = text_of(raised).strip()
        if len(text) < 30 and (text.startswith("[") or raised.find(".//a") is not None):
            drop(raised)
        elif not len(raised):
            raised.text = (raised.text or "").translate(_RAISED)
    for link in list(root.iter("a")):
        if _ANCHOR_MARK.fullmatch(text_of(link)):
            drop(link)
    for element in select(root, ".//@hidden/.. | .//@style/.."):
        hidden = element.get("hidden") == "" or _HIDDEN_STYLE.search(element.get("style", ""))
        # Some pages hide all their text until a script has run.
        if hidden and element.find(".//h1") is None and len(element.findall(".//p")) < 3:
            drop(element)


def blocks_of(root: Element) -> Iterator[Block]:
    etree.strip_elements(root, *_UNSEEN, *_FURNITURE, with_tail=False)
    etree.strip_tags(root, *_INLINE)
    return _walk(root, _DEFINITION_LEVEL)


def _walk(parent: Element, level: int) -> Iterator[Block]:
    run = [parent.text or ""]
    for child in parent:
        if child.tag in ("code", "math") and not _is_listing(child, parent):
            run.append(text_of(child))
        else:
            yield from _prose(run)
            yield from _blocks(child, level)
            run = []
        run.append(child.tail or "")
    yield from _prose(run)


def _prose(run: list[str]) -> Iterator[Paragraph]:
    if text := "".join(run).strip():
        yield Paragraph(text)


def _is_listing(code: Element, parent: Element) -> bool:
    return parent.tag in ("body", "quote") and "\n" in _lines_of(code)


def _lines_of(element: Element) -> str:
    for line_break in element.iter("br", "lb"):
        line_break.text = "\n"
    return text_of(element)


def _blocks(element: Element, level: int) -> Iterator[Block]:
    tag = element.tag
    if tag in _HEADINGS or tag == "head":
        yield Heading(_lines_of(element), _HEADINGS.get(element.get("rend", tag), 2))
    elif tag in ("pre", "code"):
        yield Code(_lines_of(element))
    elif tag == "table" and (table := _table(element)):
        yield from map(Paragraph, map(text_of, element.findall("caption")))
        yield table
    elif tag == "dl" and (names := _defined_names(element)):
        yield Heading(", ".join(names[:3]), level)
        yield from _walk(element, level + 1)
        if not _is_subject_of_section(element):
            yield Heading("", level)
    else:
        yield from _walk(element, level)


def _defined_names(definitions: Element) -> list[str]:
    """What an entry of an API reference defines, such as a function or a class."""
    terms = definitions.findall("dt")
    if len(definitions.findall("dd")) != 1:
        return []
    names = [term.get("id", "") for term in terms]
    return [name.removeprefix("c.") for name in names if re.fullmatch(r"[\w.]+", name)]


def _is_subject_of_section(definition: Element) -> bool:
    """Text after a section's only definition is still about it."""
    others = chain(definition.itersiblings("dl", preceding=True), definition.itersiblings("dl"))
    nested = next(definition.iterancestors("dd"), None) is not None
    return not nested and not any(map(_defined_names, others))


def _table(table: Element) -> Table | None:
    """None for a table that only lays out the page."""
    if next(table.iterdescendants("table", "h1", "h2", "h3", "head"), None) is not None:
        return None
    elements = list(table.iter("tr", "row"))
    if len(elements) < 2 or max(map(len, elements)) < 2:
        return None
    rows = list(_rows(elements))
    headed = all(cell.tag == "th" or cell.get("role") == "head" for cell in elements[0])
    # Two columns with no header are names and their values.
    return Table(rows[:1], rows[1:]) if headed or len(rows[0]) > 2 else Table([], rows)


def _rows(elements: list[Element]) -> Iterator[list[str]]:
    """Cells under their columns. One that spans rows is repeated in each."""
    spanning: dict[tuple[int, int], str] = {}
    for number, element in enumerate(elements):
        row: list[str] = []
        for cell in element:
            while (number, len(row)) in spanning:
                row.append(spanning.pop((number, len(row))))
            parts = _walk(cell, _DEFINITION_LEVEL)
            text = " ".join(p.text for p in parts if isinstance(p, Paragraph | Code | Heading))
            for below in range(1, _span(cell, "rowspan")):
                spanning[number + below, len(row)] = text
            row += [text, *[""] * (_span(cell, "colspan") - 1)]
        while (number, len(row)) in spanning:
            row.append(spanning.pop((number, len(row))))
        yield row


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return min(int(value[:4]), _WIDEST_SPAN) if value.isdecimal() else 1
