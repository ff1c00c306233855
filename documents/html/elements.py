"""What an element is, as its tag and attributes tell."""

import re

from lxml.etree import _Element as Element

from documents.html.lists import defined_names
from documents.html.tree import HEADINGS, element_text

BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table"),
    *("td", "th", "tr", "ul", "xmp", *HEADINGS),
}
NOT_TEXT = {
    *("script", "style", "template", "svg", "rt", "rp", "title", "noscript", "select", "iframe"),
    *("textarea", "audio", "video", "canvas", "dialog", "datalist", "noembed", "xml"),
}
_BOX_CLASS = re.compile(r"\b(?:note|tip|warning|caution|important|admonition|callout|alert)\b")
_PREFORMATTED = re.compile(r"white-space\s*:\s*pre\s*(?:;|$)")
_LONG_DEFINITION = 400


def heading_level(element: Element) -> int:
    if element.get("role") == "heading":
        return HEADINGS.get(f"h{element.get('aria-level')}", 2)
    return HEADINGS.get(element.tag, 0)


def is_listing(element: Element) -> bool:
    if element.tag != "div":
        return element.tag in ("pre", "xmp")
    first = next(iter(element), None)
    in_lines = first is not None and first.tag == "div" and first.get("class") == "line"
    is_verse = "line-block" in element.get("class", "")
    return (in_lines and not is_verse) or bool(_PREFORMATTED.search(element.get("style", "")))


def is_box(element: Element) -> bool:
    """A note or a warning, whose heading does not go on over the text after it."""
    return element.tag == "aside" or bool(_BOX_CLASS.search(element.get("class", "")))


def is_long_definition(element: Element | None) -> bool:
    """It may fill several passages, so its term becomes their heading."""
    if element is None or element.tag != "dd" or len(element_text(element)) < _LONG_DEFINITION:
        return False
    term = element.getprevious()
    if term is None or term.tag != "dt":
        return False
    parent = element.getparent()
    return not (element.getnext() is None and parent is not None and defined_names(parent))
