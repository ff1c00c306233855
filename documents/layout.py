"""Headings, tables and paragraphs, from the bare lines of a printed page."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from documents.blocks import Block, Heading, Paragraph, Table
from text.cleaning import unwrap

_FIGURE = re.compile(r"[(+−–$€£¥-]{0,2}\d[\d.,/:%)-]*")
_NUMBERING_AND_SPACE = re.compile(r"^[\d. ]+|\W")


def page_blocks(text: str, headings: Sequence[Heading]) -> Iterator[Block]:
    """`headings` are those known to be on the page, from the file's outline."""
    levels = {_key(heading.text): heading.level for heading in headings if _key(heading.text)}
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    prose: list[str] = []
    for are_rows, group in groupby(lines, _is_row):
        run = list(group)
        if are_rows and len(run) > 1:
            header = [prose.pop()] if prose and not prose[-1].endswith((".", ":")) else []
            yield from _sections(prose, levels)
            yield Table([header], [[line] for line in run])
            prose = []
        else:
            prose += run
    yield from _sections(prose, levels)


def _sections(lines: list[str], levels: dict[str, int]) -> Iterator[Block]:
    start = 0
    for index, line in enumerate(lines):
        if levels and _key(line) in levels:
            yield from map(Paragraph, unwrap(lines[start:index]))
            yield Heading(line, levels.pop(_key(line)))
            start = index + 1
    yield from map(Paragraph, unwrap(lines[start:]))


def _key(heading: str) -> str:
    return _NUMBERING_AND_SPACE.sub("", heading).casefold()


def _is_row(line: str) -> bool:
    """A line that ends in a figure and is largely made of them."""
    figures = [bool(_FIGURE.fullmatch(word)) for word in line.split()]
    largely = len(figures) > 1 and sum(figures) >= len(figures) / 4
    return largely and figures[-1] and not line.endswith((".", ","))
