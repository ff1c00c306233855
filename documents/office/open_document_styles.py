"""What OpenDocument's styles make of text, and how its lists are numbered."""

from lxml.etree import _Element as Element

from documents.numerals import numeral
from documents.office.package import integer, local_name
from documents.office.spans import HIDDEN, MOST_PARENT_STYLES, STRUCK

Levels = dict[int, dict[str, str]]

_NUMERALS = {
    "": "none",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
}
_ROLES = {"Title": "title", "Quotations": "quote", "Quote": "quote"}
_LONGEST_AFFIX = 100
_DEEPEST_LEVEL = 10


def attribute(element: Element, name: str) -> str | None:
    return _attributes(element).get(name)


class OdtStyles:
    def __init__(self, *roots: Element) -> None:
        self._styles: dict[tuple[str, str], Element] = {}
        self._looks: dict[tuple[str, str], dict[str, str]] = {}
        self.lists: dict[str, Levels] = {}
        self.outline: Levels = {}
        for root in roots:
            for each in [*root.iterfind("{*}styles/*"), *root.iterfind("{*}automatic-styles/*")]:
                name = attribute(each, "name") or ""
                if local_name(each) == "style":
                    self._styles[attribute(each, "family") or "", name] = each
                elif local_name(each) == "list-style":
                    self.lists[name] = _levels(each)
                elif local_name(each) == "outline-style":
                    self.outline = self.lists[name] = _levels(each)

    def look(self, element: Element, outer: dict[str, str]) -> dict[str, str]:
        """Its "script", why it is "unseen", its "list" style, and whether "title" or "quote"."""
        family = "paragraph" if local_name(element) in ("p", "h") else "text"
        key = family, attribute(element, "style-name") or ""
        if key not in self._looks:
            self._looks[key] = self._inherited(*key)
        look = outer | self._looks[key]
        return look | {"unseen": look.get("hidden") or look.get("struck", "")}

    def _inherited(self, family: str, name: str) -> dict[str, str]:
        look: dict[str, str] = {}
        for _ in range(MOST_PARENT_STYLES):
            if name in _ROLES:
                look[_ROLES[name]] = name
            if (style := self._styles.get((family, name))) is None:
                break
            look = _own_look(style) | look
            name = attribute(style, "parent-style-name") or ""
        return look


class ListCounter:
    def __init__(self, levels: Levels) -> None:
        self._levels = levels
        self._counts: dict[int, int] = {}

    def count(self, depth: int, start: str | None = None) -> str:
        """The next item's number as shown."""
        if depth not in self._levels:
            return ""
        before = self._counts
        self._counts = {
            at: before.get(at, integer(self._levels.get(at, {}).get("start-value"), 1))
            for at in range(1, depth + 1)
        }
        self._counts[depth] = integer(start, self._counts[depth] + (depth in before))
        level = self._levels[depth]
        if not level.get("num-format"):
            return ""
        first = max(depth - integer(level.get("display-levels"), 1) + 1, 1)
        numbers = (self._numeral(at, depth) for at in range(first, depth + 1))
        prefix, suffix = (level.get(f"num-{k}fix", "")[:_LONGEST_AFFIX] for k in ("pre", "suf"))
        return f"{prefix}{'.'.join(filter(None, numbers))}{suffix}".strip()

    def _numeral(self, at: int, depth: int) -> str:
        style = self._levels.get(at, {}).get("num-format", "")
        if style.startswith("01"):
            return numeral(self._counts[at], "decimalZero")
        is_legal = self._levels[depth].get("is-legal") == "true"
        return numeral(self._counts[at], "decimal" if is_legal else _NUMERALS.get(style, "decimal"))


def _attributes(element: Element) -> dict[str, str]:
    return {str(key).rpartition("}")[2]: str(value) for key, value in element.items()}


def _levels(style: Element) -> Levels:
    levels = {integer(attribute(each, "level")): _attributes(each) for each in style}
    return {at: level for at, level in levels.items() if 0 < at <= _DEEPEST_LEVEL}


def _own_look(style: Element) -> dict[str, str]:
    look = {}
    if (list_style := attribute(style, "list-style-name")) is not None:
        look["list"] = list_style
    for settings in map(_attributes, style.iterfind("{*}text-properties")):
        if line := settings.get("text-line-through-style"):
            look["struck"] = STRUCK * (line != "none")
        if display := settings.get("display"):
            look["hidden"] = HIDDEN * (display == "none")
        if position := settings.get("text-position", "").partition(" ")[0].rstrip("%"):
            is_low = position.startswith(("sub", "-"))
            look["script"] = "" if position == "0" else "subscript" if is_low else "superscript"
    return look
