"""Which elements of a page are struck out or hidden."""

import re
from collections.abc import Iterator
from functools import cached_property

from lxml.etree import _Element as Element

from documents.html.tree import element_text, holds, select

STRUCK = "struck-out text was left out"
HIDDEN = "hidden text was left out"
UNWORDED = "no part of the wording"

_STRIKING = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,40}line-through", re.IGNORECASE)
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all"
    r"|(?:left|text-indent)\s*:\s*-\d{4})",
    re.IGNORECASE,
)
# Also set on wrappers, whose children have a size of their own or are faded in.
_HIDING_OWN_TEXT = re.compile(
    r"(?<![\w-])(?:font-size|opacity)\s*:\s*0(?:p[xt]|r?em|%)?\s*(?:[;!]|$)"
)
_SHOWING = re.compile(r"display\s*:\s*+(?!none)|visibility\s*:\s*visible", re.IGNORECASE)
_AIDS = re.compile(
    r"(?:^|[\s-])(?:sr-only|visually-?hidden|screen-reader-text|line-?nos?|lnt?|ttc"
    r"|headerlink|editsection)(?:\s|$)"
)
_SIMPLE_SELECTOR = re.compile(r"[a-z\d]*[.#][\w-]+")
_NAMED = re.compile(r"[.#][\w-]+")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)


class Visibility:
    def __init__(self, page: Element) -> None:
        self._page = page
        self._by_selector = _styled_away(page)

    def why_unseen(self, element: Element) -> str | None:
        if element.tag == "del":
            return STRUCK
        if not element.keys():
            return None
        why = self.declared(element)
        if why == UNWORDED and element.tag in ("div", "table") and _wraps_listing(element):
            return None  # its class only asks for line numbers
        if why == HIDDEN and len(element):
            # A formula is often hidden beside a picture of itself.
            is_formula = len(element) == 1 and element[0].tag == "math"
            return None if is_formula or self._is_whole_page(element) else why
        return why

    def declared(self, element: Element) -> str | None:
        """What its attributes alone say."""
        style, classes = element.get("style"), element.get("class", "")
        if style:
            if _STRIKING.search(style):
                return STRUCK
            if _HIDING.search(style) or (not len(element) and _HIDING_OWN_TEXT.search(style)):
                return HIDDEN
        if element.get("hidden") not in (None, "until-found"):
            return HIDDEN
        if classes and element.tag not in ("pre", "code") and _AIDS.search(classes):
            return UNWORDED
        if element.get("role") == "tooltip" or element.get("popover") is not None:
            return UNWORDED
        if element.get("aria-hidden") == "true":
            before = element.getprevious()
            if before is not None and len(before) and before[0].tag == "math":
                return UNWORDED  # the same formula, drawn
        if self._by_selector and not (style and _SHOWING.search(style)):
            for name in (*(f".{each}" for each in classes.split()), f"#{element.get('id')}"):
                if why := self._by_selector.get(name) or self._by_selector.get(element.tag + name):
                    return why
        return None

    def _is_whole_page(self, element: Element) -> bool:
        """Some pages hide all their text until a script has run."""
        has_sections = holds(element, "h1") or len(element.findall(".//p")) >= 3
        return has_sections and _prose_length(element) >= 0.9 * self._page_length

    @cached_property
    def _page_length(self) -> int:
        return _prose_length(self._page)


def _wraps_listing(element: Element) -> bool:
    return any(re.search("[a-z]", element_text(listing)) for listing in element.iter("pre"))


def _prose_length(element: Element) -> int:
    return len(element_text(element)) - sum(
        len(e.text or "") for e in element.iter("script", "style")
    )


def _styled_away(page: Element) -> dict[str, str]:
    """The classes and ids that the page's own style sheets strike out, or hide and never show."""
    found: dict[str, str] = {}
    shown: set[str] = set()
    for sheet in select(page, "//style[not(@media='print')][not(parent::noscript)]"):
        for selectors, declarations, is_conditional in _rules(sheet.text or ""):
            if _SHOWING.search(declarations):
                shown.update(_NAMED.findall(selectors))
            why = STRUCK if _STRIKING.search(declarations) else ""
            why = why or (HIDDEN if _HIDING.search(declarations) else "")
            if why and not is_conditional:
                simple = filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors.split(",")))
                found |= dict.fromkeys(simple, why)
    return {
        selector: why
        for selector, why in found.items()
        if why == STRUCK or shown.isdisjoint(_NAMED.findall(selector))
    }


def _rules(sheet: str) -> Iterator[tuple[str, str, bool]]:
    """Selectors, declarations, and whether they stand inside a rule such as @media."""
    depth = 0
    for rule in _COMMENT.sub("", sheet).split("}"):
        *openings, declarations = rule.split("{")
        depth = max(depth + len(openings) - 1, 0)
        if openings:
            yield openings[-1].rpartition(";")[2], declarations, depth > 0
