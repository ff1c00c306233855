"""The numbers that a list shows, and the names that a definition list defines."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Self

from lxml.etree import _Element as Element

from documents.numerals import letters_for, roman

_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*([a-z-]+)")
_TYPES = {
    **{"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"},
    **{"lower-roman": "i", "upper-roman": "I", "decimal": "1", "none": "", "disc": ""},
}


@dataclass
class ListNumbering:
    kind: str  # as in the attribute `type`; empty for bullets
    upcoming: int = 1
    step: int = 1

    @classmethod
    def of(cls, items: Element) -> Self:
        if items.tag != "ol":
            return cls("")
        kind = _kind(items, "1")
        if items.get("reversed") is None:
            return cls(kind, _integer(items.get("start"), 1))
        return cls(kind, _integer(items.get("start"), len(items.findall("li"))), -1)

    def number(self, item: Element) -> str:
        """The next item's, such as "3." or "iv."."""
        if not self.kind:
            return ""
        value = _integer(item.get("value"), self.upcoming)
        self.upcoming = value + self.step
        kind = _kind(item, self.kind)
        return kind and f"{_written(value, kind)}."


def defined_names(definitions: Element) -> list[str]:
    """What an entry of an API reference defines, such as a function or a class."""
    if len(definitions.findall("dd")) != 1:
        return []
    names = [term.get("id", "") for term in definitions.findall("dt")]
    return [name.removeprefix("c.") for name in names if re.fullmatch(r"[\w.]+", name)]


def is_subject_of_section(definition: Element) -> bool:
    """Text after a section's only definition is still about it."""
    others = chain(definition.itersiblings("dl", preceding=True), definition.itersiblings("dl"))
    nested = next(definition.iterancestors("dd"), None) is not None
    return not nested and not any(map(defined_names, others))


def _kind(element: Element, inherited: str) -> str:
    style = _STYLE.search(element.get("style", ""))
    return _TYPES.get(style[1] if style else "", element.get("type") or inherited)


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"\s*-?\d{1,9}\s*", text, re.ASCII) else default


def _written(value: int, kind: str) -> str:
    if kind not in ("a", "A", "i", "I") or not 0 < value < 4000:
        return str(value)
    letters = roman(value) if kind in "iI" else letters_for(value)
    return letters.upper() if kind.isupper() else letters
