"""Which elements of a page are read, and which only style their words."""

from collections.abc import Container
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from documents.html.elements import NOT_TEXT
from documents.html.tree import element_text
from documents.html.visibility import Visibility

_STYLING = {"span", "code", "em", "strong", "b", "i", "tt", "var", "font"}


@dataclass
class ElementFilter:
    visibility: Visibility
    skipped: Container[Element] = ()
    unseen: set[str] = field(default_factory=set)  # why text that was met has been left out
    _plain: dict[object, bool] = field(default_factory=dict)

    def is_plain(self, element: Element) -> bool:
        """Whether it only styles its words, as most of a manual's elements do."""
        if element.tag not in _STYLING:
            return False
        kind = (element.tag, *element.items())
        if kind not in self._plain:
            depends_on_more = any(name in ("style", "aria-hidden") for name, _ in element.items())
            self._plain[kind] = not (depends_on_more or self.visibility.declared(element))
        return self._plain[kind] and element not in self.skipped

    def shows(self, element: Element) -> bool:
        if element.tag in NOT_TEXT or element in self.skipped:
            return False
        why = self.visibility.why_unseen(element)
        if why and why not in self.unseen and element_text(element).strip():
            self.unseen.add(why)
        return not why
