"""HTML as a tree of bounded depth, however it nests and whatever it leaves unclosed."""

import re
from collections.abc import Callable, Mapping

from lxml import etree
from lxml.etree import _Element as Element

from models.errors import UnreadableError

MOST_TAGS = 2_000_000  # each takes about 250 bytes in the tree
HEADINGS = {f"h{level}": level for level in range(1, 7)}
# Browsers read on past these, where libxml2 would stop.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# libxml2 ends <s> at the next paragraph, where browsers go on striking. It keeps <del> open.
_STRIKE = re.compile(r"<(/?)s(?:trike)?(?=[\s>])", re.IGNORECASE)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NAME = re.compile(r"[a-z][a-z\d-]*")
_STRETCH = re.compile(r".{1,4000}[^<]*", re.DOTALL)
_DEEP, _DEEPEST = 150, 200


def parse_html(html: str, check_stop: Callable[[], None]) -> Element:
    if html.count("<") - html.count("</") > MOST_TAGS:
        raise UnreadableError(f"too large: over the limit of {MOST_TAGS:,} tags; split it")
    html = _STRIKE.sub(r"<\1del", _EARLY_END.sub("", html.replace("\0", "")))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(html.encode(errors="ignore"), parser)
    if parser.error_log.filter_from_fatals():
        return _parse_flattened(html, check_stop)
    return etree.Element("html") if root is None else root


def select(element: Element, path: str) -> list[Element]:
    found = element.xpath(path)
    return [node for node in found if isinstance(node, Element)] if isinstance(found, list) else []


def element_text(element: Element) -> str:
    if not len(element):
        return element.text or ""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def holds(element: Element, *tags: str) -> bool:
    return next(element.iterdescendants(*tags), None) is not None


def _parse_flattened(html: str, check_stop: Callable[[], None]) -> Element:
    """For a page past libxml2's limits, at which its own tree just ends."""
    builder = _ShallowBuilder()
    parser = etree.HTMLParser(target=builder, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(b"<html>")
    for stretch in _STRETCH.finditer(html):
        check_stop()
        # The parser looks through all open elements at each end tag, so it is started afresh.
        if builder.depth > 5 * _DEEPEST and not builder.in_raw_text:
            parser.close()
        parser.feed(stretch[0].encode(errors="ignore"))
    parser.close()
    return builder.finish()


class _ShallowBuilder:
    """A parser's target. When elements nest too deep, it closes the inner half of them."""

    def __init__(self) -> None:
        self._builder = etree.TreeBuilder()
        self._builder.start("html", {})
        self._open: list[tuple[str, int]] = []  # in the tree, each with its depth in the source
        self.depth = 0

    @property
    def in_raw_text(self) -> bool:
        return bool(self._open) and self._open[-1][0] in ("script", "style")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        tag = tag if _NAME.fullmatch(tag) else "span"
        # Between two of the tags that were left open, no table or list is cut in half.
        repeats = len(self._open) >= _DEEP and self._open[-1][0] == tag
        if repeats or len(self._open) >= _DEEPEST:
            while len(self._open) > _DEEP // 2:
                self._builder.end(self._open.pop()[0])
        kept = {k: _NOT_XML.sub("", v) for k, v in attributes.items() if _NAME.fullmatch(k)}
        self._builder.start(tag, kept)  # type: ignore[arg-type]
        self._open.append((tag, self.depth))

    def end(self, tag: str) -> None:
        if self._open and self._open[-1][1] == self.depth:
            self._builder.end(self._open.pop()[0])
        else:
            self.data("\n")
        self.depth -= 1

    def data(self, text: str) -> None:
        self._builder.data(_NOT_XML.sub(" ", text))

    def close(self) -> None:
        while self._open:
            self._builder.end(self._open.pop()[0])
        self.depth = 0

    def finish(self) -> Element:
        self._builder.end("html")
        return self._builder.close()
