"""Markdown in stretches that can be rendered one at a time, with its tables apart.

A table is split here because a renderer drops the cells past its header's width, takes no
table without a rule under its header, and needs many times a long table's size in memory.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_LINE = re.compile(r".*\n|.+")
_FENCE = re.compile(r" *(?:[-*+] +|\d+[.)] +)?(`{3,}+(?!.*`)|~{3,})")
_RULE = re.compile(r" {0,3}\|?(?:\s*+:?-++:?\s*+(?:\||$))++\s*+")
_ROWS = re.compile(r"(?:(?![#>]|[-*+] )[^\n|]*+\|.*+(?:\n|\Z))++")
_PIPED_ROWS = re.compile(r"(?:\|.*\|[ \t]*+(?:\n|\Z))++")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_ITEM = re.compile(r"[-*+]\s|\d+[.)]\s")
_SECTION = 100_000  # characters


class PipeTable(NamedTuple):
    text: str
    is_headed: bool

    def rows(self) -> Iterator[list[str]]:
        for number, found in enumerate(_LINE.finditer(self.text)):
            if not (number == 1 and self.is_headed):
                line = found[0].strip().removeprefix("|")
                cells = _CELL_BORDER.split(line)
                del cells[len(cells) - (len(cells) > 1 and not cells[-1]) :]
                yield [cell.strip().replace("\\|", "|") for cell in cells]


def stretches_and_tables(text: str, check_stop: Callable[[], None]) -> Iterator[str | PipeTable]:
    start = at = 0
    fence, in_comment, after_blank = "", False, False
    while found := _LINE.match(text, at):
        check_stop()
        line, end = found[0], found.end()
        if fence:
            closes = line.strip().startswith(fence) and not line.strip().strip(fence[0])
            fence = "" if closes else fence
        elif in_comment or line.startswith("<!--"):
            in_comment = "-->" not in line
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif "|" in line and (table := _table_at(text, at, end)):
            yield text[start:at]
            yield table
            start = end = at + len(table.text)
        elif after_blank and at - start > _SECTION and line[0].strip() and not _ITEM.match(line):
            yield text[start:at]
            start = at
        at, after_blank = end, line.isspace()
    yield text[start:]


def _table_at(text: str, start: int, second_line: int) -> PipeTable | None:
    if text[start].isspace():
        return None  # it belongs to a list item, or is code
    below = _LINE.match(text, second_line)
    is_headed = bool(below and "|" in below[0] and _RULE.fullmatch(below[0]))
    rows = (_ROWS if is_headed else _PIPED_ROWS).match(text, start)
    return PipeTable(rows[0], is_headed) if rows and rows[0].count("|") > 2 - is_headed else None
