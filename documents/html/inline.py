"""What raised, lowered and linked words become, in a source and in a report to be verified."""

import re

from lxml.etree import _Element as Element

from documents.html.tree import holds
from documents.marks import NOTE_NUMBERS, as_code, as_link, as_note, marks_of
from text.cleaning import as_subscript, as_superscript

_LINK_SIGN = re.compile(
    r"[¶#§🔗↩◆\u200b\ufe0e\ue000-\uf8ff]+|\[(?:\d{1,3}|[a-z]|note \d+|source|edit)\]"
)
_LONGEST_NOTE_SIGN = 30


def in_source(element: Element, text: str) -> str:
    """Without permalinks and the signs of footnotes, which in a quotation would pass for ours."""
    words = text.strip()
    if element.tag == "a":
        leads_inside = "#" in element.get("href", "")
        is_sign = _LINK_SIGN.fullmatch(words) or (
            leads_inside and len(words) < _LONGEST_NOTE_SIGN and _is_all_raised(element)
        )
        return "" if is_sign else text
    if element.tag == "sup" and len(words) < _LONGEST_NOTE_SIGN:
        return (
            ""
            if words.startswith("[") or holds(element, "a")
            else _spaced(text, as_superscript(words))
        )
    return _shifted(element, text)


def in_report(element: Element, text: str) -> str:
    """With marks for links, code, and raised numbers, which may cite a note."""
    if element.tag == "a":
        return as_link(text, target) if (target := element.get("href")) else text
    if element.tag == "code":
        return text if marks_of(text) else as_code(text)
    in_link = any(link.get("href") for link in element.iterancestors("a"))
    if marks_of(text) or in_link or text.lstrip().startswith("["):
        return text
    is_note = element.tag == "sup" and NOTE_NUMBERS.fullmatch(text)
    return as_note(text) if is_note else _shifted(element, text)


def _shifted(element: Element, text: str) -> str:
    return as_subscript(text) if element.tag == "sub" else as_superscript(text)


def _spaced(text: str, words: str) -> str:
    return " " * text[:1].isspace() + words + " " * text[-1:].isspace()


def _is_all_raised(link: Element) -> bool:
    beside = (link.text or "") + "".join(child.tail or "" for child in link)
    return len(link) == 1 and link[0].tag == "sup" and not beside.strip()
