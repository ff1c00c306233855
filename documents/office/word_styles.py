"""What Word's styles and lists make of a paragraph: its level, its look and its number."""

import re
from collections import defaultdict
from itertools import islice

from lxml.etree import _Element as Element

from documents.numerals import numeral
from documents.office.package import integer, local_name
from documents.office.spans import MOST_PARENT_STYLES

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = f"{W}val"
Properties = dict[str, str]

_LEVELS = 9
_MOST_SETTINGS = 100
_LONGEST_PATTERN = 100
_HEADING_NAME = re.compile(r"heading (\d)|title")
_TOGGLES = ("strike", "vanish")


def properties(element: Element | None) -> Properties:
    """The settings in a pPr, rPr or the like. One that is merely present is "1"."""
    found: Properties = {}
    for child in () if element is None else islice(element, _MOST_SETTINGS):
        name = local_name(child)
        if name == "numPr":
            found |= {local_name(each): each.get(VALUE, "") for each in child}
        elif name == "rFonts":
            found["font"] = child.get(f"{W}ascii", "")
        else:
            found[name] = child.get(VALUE, "1")
    return found


def is_on(settings: Properties, name: str) -> bool:
    return settings.get(name, "0") not in ("0", "false", "off")


class WordStyles:
    def __init__(self, root: Element) -> None:
        self._styles = {each.get(f"{W}styleId", ""): each for each in root.iterfind(f"{W}style")}
        self._resolved: dict[tuple[str, str], Properties] = {}

    def paragraph(self, paragraph: Element) -> Properties:
        """With the style's own "name", in lower case."""
        own = properties(paragraph.find(f"{W}pPr"))
        return self.inherited(own.get("pStyle", ""), "pPr") | own

    def run(self, settings: Element | None, paragraph_style: str) -> Properties:
        outer = self.inherited(paragraph_style, "rPr")
        if settings is None:
            return outer
        own = properties(settings)
        inner = self.inherited(own.get("rStyle", ""), "rPr")
        # Where both styles set one of these, they cancel out.
        toggled = {name: "0" for name in _TOGGLES if is_on(outer, name) and is_on(inner, name)}
        return outer | inner | toggled | own

    def inherited(self, style_id: str, kind: str) -> Properties:
        if (style_id, kind) not in self._resolved:
            found: Properties = {}
            ancestor = style_id
            for _ in range(MOST_PARENT_STYLES):
                if (style := self._styles.get(ancestor)) is None:
                    break
                about = properties(style)
                name = {"name": about.get("name", "").lower()}
                found = properties(style.find(W + kind)) | name | found
                ancestor = about.get("basedOn", "")
            self._resolved[style_id, kind] = found
        return self._resolved[style_id, kind]


def outline_level(paragraph: Properties) -> int | None:
    """The title's is 0."""
    if named := _HEADING_NAME.fullmatch(paragraph.get("name", "")):
        return int(named[1] or 0)
    outline = integer(paragraph.get("outlineLvl"), _LEVELS)
    return outline + 1 if 0 <= outline < _LEVELS else None


class WordNumbering:
    """Counts paragraphs as Word does: lists with one definition share their counters."""

    def __init__(self, root: Element, styles: WordStyles) -> None:
        self._lists = {each.get(f"{W}numId", ""): each for each in root.iterfind(f"{W}num")}
        self._definitions = {
            each.get(f"{W}abstractNumId", ""): each for each in root.iterfind(f"{W}abstractNum")
        }
        self._styles = styles
        self._levels: dict[str, tuple[str, dict[int, Properties]]] = {}
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)

    def count(self, paragraph: Properties) -> tuple[str, int] | None:
        """The paragraph's number as shown and its level, if it is in a list."""
        list_id = paragraph.get("numId", "")
        if list_id not in self._lists:
            return None
        if list_id not in self._levels:
            self._levels[list_id] = self._levels_of(list_id)
        definition, levels = self._levels[list_id]
        style = paragraph.get("pStyle", "")
        linked = next((at for at, level in levels.items() if level.get("pStyle") == style), 0)
        depth = integer(paragraph.get("ilvl"), linked)
        if depth not in levels:
            return None
        counts = self._counts[definition]
        for at, level in levels.items():
            start = integer(level.get("start"))
            if at < depth:
                counts.setdefault(at, start)
            elif at == depth:
                restarts = level.pop("startOverride", None) is not None  # once for each list
                counts[at] = start if restarts or at not in counts else counts[at] + 1
            elif depth < integer(level.get("lvlRestart"), at):
                counts.pop(at, None)
        return _shown(levels, counts, depth), depth + 1

    def _levels_of(self, list_id: str) -> tuple[str, dict[int, Properties]]:
        name = self._definition_of(list_id)
        if style := properties(self._definitions.get(name)).get("numStyleLink"):
            name = self._definition_of(self._styles.inherited(style, "pPr").get("numId", ""))
        definition = self._definitions.get(name)
        own = [] if definition is None else definition.findall(f"{W}lvl")[:_LEVELS]
        levels = {integer(each.get(f"{W}ilvl")): properties(each) for each in own}
        for override in self._lists[list_id].iterfind(f"{W}lvlOverride"):
            if (at := integer(override.get(f"{W}ilvl"))) in range(_LEVELS):
                level = levels[at] = levels.get(at, {}) | properties(override.find(f"{W}lvl"))
                if start := properties(override).get("startOverride"):
                    level["start"] = level["startOverride"] = start
        return name, levels

    def _definition_of(self, list_id: str) -> str:
        return properties(self._lists.get(list_id)).get("abstractNumId", "")


def _shown(levels: dict[int, Properties], counts: dict[int, int], depth: int) -> str:
    def written(found: re.Match[str]) -> str:
        at = int(found[1]) - 1
        style = levels.get(at, {}).get("numFmt", "decimal")
        if is_on(levels[depth], "isLgl") and style != "decimalZero":  # Article IV has section 4.01
            style = "decimal"
        return numeral(counts.get(at, 1), style)

    if levels[depth].get("numFmt") == "bullet":
        return ""
    return re.sub(r"%(\d)", written, levels[depth].get("lvlText", "")[:_LONGEST_PATTERN]).strip()
