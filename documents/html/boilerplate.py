"""The parts of a page around its text: menus, sidebars, contents lists and footers."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from lxml import etree
from lxml.etree import _Element as Element

from documents.html.tables import holds_data, row_elements
from documents.html.tree import HEADINGS, element_text, holds, select

_ROLES = {
    *("navigation", "search", "banner", "contentinfo", "menu", "menubar", "toolbar", "dialog"),
    "doc-toc",
}
_CONTAINERS = {
    *("div", "ul", "ol", "dl", "table", "td", "p", "section", "center", "details", "form"),
    *("aside", "header", "footer", "menu"),
}
_AROUND_LINES = ("p", "div", "ul", "table", "nav", "button", "script", "style", "svg", "select")
_USUALLY_AROUND = {"aside", "header", "footer", "form", "menu"}
_NAMES = re.compile(
    r"nav(?!y|al)|menu|side-?bar|breadcrumb|footer|masthead|cookie|pagina|skip-?link|toctree"
    r"|(?<![a-z])(?:toc|share|sharing|social|related|pager|search|banner|header)(?![a-z])"
)
_CONTENTS_TITLE = re.compile(
    r"\W*(?:(?:(?:short )?table of |page )?contents|on this page|in this \w+|topics|inhalt"
    r"|inhaltsverzeichnis|table des matières|sommaire|[íi]ndice|содержание|目录|目次)\W*",
    re.IGNORECASE,
)
_PAGE_TURNS = {"next", "prev", "previous", "up"}
_FEW_WORDS = 100  # in characters
_ENTRY = 50  # what a contents list may say beside each link
_LONGEST_PAGER = 300


@dataclass(slots=True)
class _Tally:
    """Of an element and all inside it. Lengths are in characters."""

    length: int = 0
    linked: int = 0
    links: int = 0
    links_inside: int = 0  # to places in this page
    boilerplate: int = 0
    headings: int = 0  # outside boilerplate, as are the paragraphs
    paragraphs: int = 0
    turns_page: bool = False

    def add(self, other: "_Tally") -> None:
        self.length += other.length
        self.linked += other.linked
        self.links += other.links
        self.links_inside += other.links_inside
        self.boilerplate += other.boilerplate
        self.headings += other.headings
        self.paragraphs += other.paragraphs
        self.turns_page |= other.turns_page


def boilerplate_of(root: Element, check_stop: Callable[[], None]) -> set[Element]:
    """A name such as "sidebar" is not enough: the element must also be short, or largely links."""
    if not select(root, "(.//a[@href])[3] | .//nav | .//form"):
        return set(root.iter("button"))  # no site stands around this document
    found: dict[Element, int] = {}  # with the length of the text that belongs to no link
    tallies = [_Tally()]
    has_begun = False  # whether the main text has begun
    events = etree.iterwalk(root, events=("start", "end"))
    for event, element in events:
        tag = element.tag
        if event == "start":
            tallies.append(_Tally())
            if tag in ("p", "dt") and not holds(element, *_AROUND_LINES):
                _count_line(element, tallies[-1])
                events.skip_subtree()
            elif tag in ("script", "style", "svg", "pre", "head", "select") or _is_data(element):
                events.skip_subtree()
            continue
        tally = tallies.pop()
        _count(element, tally)
        if tag in _CONTAINERS or tag in ("nav", "button"):
            check_stop()
            if element is not root and _is_boilerplate(element, tally, has_begun):
                found[element] = tally.length - tally.linked - _ENTRY * tally.links
                tally.boilerplate, tally.headings, tally.paragraphs = tally.length, 0, 0
                tally.turns_page = False
                if (title := _contents_title(element)) is not None:
                    found[title] = 0
                    tallies[-1].headings -= title.tag in HEADINGS
            elif tag == "p":
                has_begun |= tally.length - tally.linked > _FEW_WORDS
        has_begun |= tag == "h1"
        tallies[-1].add(tally)
        if tail := element.tail:
            tallies[-1].length += _wording(tail)
    # A menu whose end tag is missing holds the page's text, and must stay.
    most = max((tallies[0].length - tallies[0].linked) * 0.6, 3 * _FEW_WORDS)
    return {element for element, unlinked in found.items() if unlinked <= most}


def _wording(text: str) -> int:
    """The length, without what only divides or numbers the entries of a menu."""
    return len(text.strip(" \n\t\xa0|·•»«›<>/[]().,:-–—0123456789"))


def _is_data(element: Element) -> bool:
    if element.tag != "table":
        return False
    rows = row_elements(element)
    is_long = len(rows) > 3 or (len(rows) > 1 and not holds(element, "a"))
    return is_long and not _is_named(element) and holds_data(element, rows)


def _count_line(line: Element, tally: _Tally) -> None:
    """All that is inside it, without a visit to each of the elements that style its words."""
    for link in line.iter("a"):
        inner = _Tally(length=_wording(element_text(link)) - _wording(link.text or ""))
        _count(link, inner)
        tally.add(inner)
    is_all_links = not any(_wording(child.tail or "") or child.tag != "a" for child in line)
    if not is_all_links:
        tally.length = max(_wording(element_text(line)) - _wording(line.text or ""), tally.length)


def _count(element: Element, tally: _Tally) -> None:
    tag = element.tag
    if tag == "pre" or (tag == "table" and not tally.length):
        tally.length = len(element_text(element).strip())
        tally.paragraphs += tally.length > 0
    elif tag not in ("script", "style") and (text := element.text):
        tally.length += _wording(text)
    if tag == "a" and (target := element.get("href")) is not None:
        tally.linked, tally.links = tally.length, 1
        tally.links_inside = int(target.startswith("#"))
        tally.turns_page = element.get("rel") in _PAGE_TURNS or bool(element.get("accesskey"))
        tally.turns_page |= element.get("rel") == "alternate" and tally.length < 20  # a language
    elif tag in HEADINGS:
        tally.headings += 1
        if tally.links_inside or tally.links == 1:  # a heading often links to itself
            tally.linked = tally.links = tally.links_inside = 0
    elif tag == "p":
        tally.paragraphs += tally.length > tally.linked


def _is_boilerplate(element: Element, tally: _Tally, has_begun: bool) -> bool:
    tag = element.tag
    if tag == "button":
        parent = element.getparent()  # a button that unfolds a section is that section's heading
        is_title = element.get("aria-controls") and tally.length > 20
        return not (is_title or tally.headings or (parent is not None and parent.tag in HEADINGS))
    if tag == "nav" or element.get("role") in _ROLES:
        return True
    if not tally.length:
        return False
    unlinked = tally.length - tally.linked
    if tally.turns_page and not tally.headings and unlinked < _FEW_WORDS:
        return tag != "td" and tally.length < _LONGEST_PAGER
    if tag in _USUALLY_AROUND or element.get("role") == "complementary" or _is_named(element):
        names = f"{tag} {element.get('class', '')} {element.get('id', '')}".lower()
        if tally.headings and ("head" in names or holds(element, "h1")):
            return False
        is_credit = next(element.iterancestors("blockquote", "figure"), None) is not None
        if is_credit or "footnote" in names or ("table" in names and not tally.links):
            return False
        is_slight = unlinked < _FEW_WORDS and (tally.links > 0 or not has_begun)
        share = 0.1 if "toc" in names else 0.4  # its entries may have descriptions
        if is_slight or tally.linked > share * tally.length or "footer" in names:
            return True
    if tag == "td":
        return False
    if tally.headings:  # a box of titled lists of links, one of them already known as boilerplate
        is_box = tag == "div" and not tally.paragraphs and not _is_section(element)
        is_links = tally.boilerplate > 0 and tally.linked > 0.6 * tally.length
        return is_box and is_links and not holds(element, "h1", "h2")
    if tally.boilerplate and not tally.paragraphs and tally.length - tally.boilerplate < _FEW_WORDS:
        return tally.boilerplate > tally.length / 2 and tag in ("div", "table", "center")
    if tally.linked < 0.85 * tally.length:
        return False
    if _contents_title(element) is not None:
        return True
    return tally.links >= 3 and not _is_part_of_text(element, tally, has_begun)


def _is_section(element: Element) -> bool:
    return element.tag == "section" or "sect" in element.get("class", "")


def _is_named(element: Element) -> bool:
    """The id of a section comes from its heading, which may well be "Menus"."""
    first = next(iter(element), None)
    is_section = _is_section(element) or (first is not None and first.tag in HEADINGS)
    names = f"{element.get('class', '')} {'' if is_section else element.get('id', '')}"
    return bool(_NAMES.search(names.lower()))


def _is_part_of_text(links: Element, tally: _Tally, has_begun: bool) -> bool:
    """Whether a run of links is something the text says, such as a list of what is supported."""
    if not has_begun:
        return False
    if links.tag == "p":
        return not re.search(r"\s[|»›>·]\s", element_text(links))
    if next(links.iterancestors("li", "dd"), None) is not None:
        return True
    before = links.getprevious()
    if before is None:
        parent = links.getparent()  # which is judged in its turn
        return parent is not None and parent.tag == "div" and len(parent) == 1
    if (before.tail or "").strip().endswith(":") or element_text(before).rstrip().endswith(":"):
        return True
    return tally.links_inside < tally.links / 2 and (before.tag in HEADINGS or before.tag == "p")


def _contents_title(element: Element) -> Element | None:
    before = element.getprevious()
    if before is None or len(before) > 3:
        return None
    title = element_text(before).strip()
    return before if len(title) < 30 and _CONTENTS_TITLE.fullmatch(title) else None
