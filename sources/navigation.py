"""Finding one's way in a document: its outline, a section, a page, and what comes next."""

import re
from collections.abc import Iterable
from itertools import dropwhile, takewhile

from models.evidence import HEADING_SEPARATOR, Document, Passage

_CLAUSE_NUMBER = re.compile(r"^(?:§\s*)?(\d+(?:\.\d+)*)(?=[.):]?\s)", re.MULTILINE)
_NUMBER_ASKED_FOR = re.compile(r"(?:[^\W\d]+\.? |§ ?)?(\d+(?:\.\d+)*)\.?")


def outline_of(passages: Iterable[Passage], most_characters: int) -> str:
    """Headings with their pages, as many levels deep as there is room for."""
    lines: dict[tuple[str, ...], str] = {}
    for passage in passages:
        path = _path(passage)
        page = f" (p. {passage.page})" if passage.page else ""
        for depth in range(1, len(path) + 1):
            lines.setdefault(path[:depth], f"{' ' * (depth - 1)}{path[depth - 1][:100]}{page}")
    deepest = max(map(len, lines), default=0)
    shown = list(lines.values())
    while deepest > 1 and _size(shown) > most_characters:
        deepest -= 1
        fewer = [line for path, line in lines.items() if len(path) <= deepest]
        if _size(fewer) < most_characters // 5:  # a sample of the next level tells more
            break
        shown = fewer
    if (step := _size(shown) // most_characters + 1) > 1:
        shown = [*shown[::step], f"(one heading in {step} is shown)"]
    return "\n".join(shown)


def section_of(document: Document, name: str) -> list[Passage]:
    """The section with this heading or number, subsections included."""
    wanted = _plain(name.rpartition(HEADING_SEPARATOR)[2])
    headings = dict.fromkeys(part for each in document.passages for part in _path(each))
    number = _NUMBER_ASKED_FOR.fullmatch(wanted)
    patterns = [rf"^{re.escape(wanted)}$", rf"(?<![\w.]){re.escape(wanted)}(?!\w|\.\d)"]
    if number:
        patterns.append(rf"^(?:\S+ )?{re.escape(number[1])}(?!\w|\.\d)")
    for pattern in patterns:
        if named := {each for each in headings if re.search(pattern, _plain(each))}:
            return [each for each in document.passages if named.intersection(_path(each))]
    return _clause(document.passages, number[1]) if number else []


def has_pages(document: Document) -> bool:
    return any(each.page or (each.place or "").startswith("slide ") for each in document.passages)


def page_of(document: Document, page: int) -> list[Passage]:
    """By the file's own count, as passages and outlines show it. A slide counts as a page."""
    return [e for e in document.passages if e.page == page or e.place == f"slide {page}"]


def with_neighbours(document: Document, passage: Passage, count: int) -> list[Passage]:
    """The passage with so many after it, or before it if `count` is negative."""
    first, last = sorted((passage.position, passage.position + count))
    return document.passages[max(first, 0) : last + 1]


def _clause(passages: list[Passage], number: str) -> list[Passage]:
    """A numbered paragraph that is no heading, up to the next that is not part of it."""

    def numbers(passage: Passage) -> list[str]:
        return _CLAUSE_NUMBER.findall(passage.text)

    def belongs(passage: Passage) -> bool:
        opening = _CLAUSE_NUMBER.match(passage.text)
        return not opening or f"{opening[1]}.".startswith(f"{number}.")

    found = list(dropwhile(lambda each: number not in numbers(each), passages))
    if not found or not f"{numbers(found[0])[-1]}.".startswith(f"{number}."):
        return found[:1]
    same_section = takewhile(lambda each: each.heading == found[0].heading, found[1:])
    return [found[0], *takewhile(belongs, same_section)]


def _path(passage: Passage) -> tuple[str, ...]:
    return tuple(filter(None, [passage.place, *passage.heading.split(HEADING_SEPARATOR)]))


def _plain(heading: str) -> str:
    return " ".join(heading.casefold().split())


def _size(lines: list[str]) -> int:
    return sum(map(len, lines)) + len(lines)
