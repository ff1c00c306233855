"""Stretches of formatted text, put together as a reader sees them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import NamedTuple

from documents.blocks import Content, ContentBlock, Heading, Item, Location, Paragraph
from documents.marks import NOTE_NUMBERS, as_link, as_note, join, marks_of
from text.cleaning import as_subscript, as_superscript, one_line

STRUCK, DELETED, HIDDEN = "struck-through text", "deleted text", "hidden text"
MOST_SPANS_IN_A_SUBJECT = 60  # the text that a comment is on
MOST_PARENT_STYLES = 20  # a style may be based on itself
_PAGE_COUNT = re.compile(
    r"\W{0,3}(?:(?:p[aá]g\w{0,4}|p|seite|sid[ae])\W{0,3})?\d{0,3}"
    r"(?: ?(?:/|of|von|de|sur|di) ?\d{0,3})?\W{0,3}",
    re.IGNORECASE,
)
_LONGEST_SUBJECT = 160
_FEWEST_WORDS_IN_A_CLAUSE = 6
# The Symbol font draws these in place of the characters that are stored, so "mg" shows as "μg".
_SYMBOL_FONT = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzDFGLPQSWXY£³´¸¹»¥®¬·Öå-",
    "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΞΨ≤≥×÷≠≈∞→←•√∑−",
)
_WINGDINGS = {"û": "✗", "ü": "✓", "ý": "☒", "þ": "☑", "¨": "☐", "o": "☐", "à": "→", "è": "→"}
_SYMBOL_AREA = {0xF000 + code: code for code in range(0x20, 0x100)}


class OfficeSpan(NamedTuple):
    text: str
    script: str = ""  # "superscript" or "subscript"
    link: str = ""


def spans_as_text(spans: Iterable[OfficeSpan], *, is_report: bool = False) -> str:
    """Editors cut text at any point, so like stretches are joined before they are written."""
    parts = []
    for (script, link), alike in groupby(spans, key=lambda span: span[1:]):
        text = join(span.text for span in alike)
        if link:
            text = (
                as_link(text, link)
                if is_report or script != "superscript"
                else as_superscript(text)
            )
        elif script == "superscript" and text.strip():
            cites = is_report and NOTE_NUMBERS.fullmatch(text)
            text = (
                as_note(text) if cites else text.replace(text.strip(), as_superscript(text.strip()))
            )
        elif script == "subscript" and not marks_of(text):
            text = as_subscript(text)
        parts.append(text)
    return join(parts)


def in_font(text: str, font: str) -> str:
    """The characters that a font of symbols draws."""
    if font == "Symbol":
        return text.translate(_SYMBOL_AREA).translate(_SYMBOL_FONT)
    if font == "Wingdings":
        return "".join(_WINGDINGS.get(each, " ") for each in text.translate(_SYMBOL_AREA))
    return text


def heading_or_clause(text: str, number: str, level: int) -> ContentBlock:
    """Contracts give heading styles to whole clauses, for the sake of their numbers."""
    is_sentence = text.rstrip().endswith((".", ":", ";", "。"))
    if number and is_sentence and len(text.split()) >= _FEWEST_WORDS_IN_A_CLAUSE:
        return Item(text, number, level)
    return Heading(join([number, text], " ") if number else text, level)


def comment(author: str | None, subject: str, text: str) -> list[ContentBlock]:
    """Says whose it is, so that it never passes for the document's own words."""
    by, on = (
        f" by {author}" if author and author.strip() else "",
        f" on {subject}" if subject else "",
    )
    return [Paragraph(f"Comment{by}{on}: {text}")] if text.strip() else []


def comment_subject(text: str) -> str:
    """The start of the text that a comment is on."""
    words = one_line(text[: 2 * _LONGEST_SUBJECT])
    if len(words) > _LONGEST_SUBJECT:
        words = words[:_LONGEST_SUBJECT].rsplit(" ", 1)[0] + " …"
    return f"“{words.rstrip('.')}”" if words else ""


def at_place(place: str, blocks: Iterable[ContentBlock]) -> Iterator[ContentBlock]:
    for count, block in enumerate(blocks):
        if not count:
            yield Location(place=place)
        yield block


def margin_blocks(blocks: Iterable[ContentBlock]) -> Iterator[ContentBlock]:
    """Of headers or footers: each line once, and none that only counts pages."""
    seen = set()
    for block in blocks:
        if isinstance(block, Heading | Paragraph | Item):
            if block.text not in seen and not _PAGE_COUNT.fullmatch(one_line(block.text)):
                yield Paragraph(block.text)
            seen.add(block.text)
        else:
            yield block


def with_opening_title(content: Content) -> Content:
    """A title at the top counts for more than the one in the file's properties."""
    blocks = iter(content.blocks)
    opening = list(islice(blocks, 1))
    for block in opening:
        if isinstance(block, Heading) and block.level == 0:
            content.title = block.text or content.title
    content.blocks = chain(opening, blocks)
    return content
