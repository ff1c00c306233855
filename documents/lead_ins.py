"""Words that announce what follows, and say little without it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from documents.blocks import ContentBlock, Location, Paragraph, Table
from documents.marks import cut, join, stripped
from text.sentences import STOPS, split_sentences

LONGEST_LEAD_IN = 400
_LONGEST_TITLE = 160
_MOST_CAPTION_LINES = 4


def split_lead_in(text: str) -> tuple[str, str]:
    """A paragraph's own part, and the lead-in that it ends on. Either may be empty."""
    if text.endswith((":", "：")):
        last = split_sentences(text[-LONGEST_LEAD_IN:])[-1]
        start = len(text) - len(last)
        if len(last) < LONGEST_LEAD_IN - 1:
            return stripped(cut(text, 0, start)), cut(text, start)
    return text, ""


def is_title(text: str) -> bool:
    """A short line that is no sentence, such as a table's title or its units."""
    return len(text) <= _LONGEST_TITLE and not text.rstrip("\"'”’").endswith(tuple(STOPS))


def with_captions(blocks: Iterable[ContentBlock]) -> Iterator[ContentBlock]:
    """The lines that lead into a table become its caption, from the page before too."""
    held: list[Paragraph | Location] = []
    for block in blocks:
        if isinstance(block, Paragraph) or (isinstance(block, Location) and not block.place):
            if isinstance(block, Location) or block.text:
                held.append(block)
            if len(held) > _MOST_CAPTION_LINES:
                yield held.pop(0)
            continue
        if isinstance(block, Table):
            lines = [*_take_caption(held), block.caption]
            block = replace(block, caption=join(filter(None, lines), "\n"))
        yield from held
        held = []
        yield block
    yield from held


def _take_caption(held: list[Paragraph | Location]) -> list[str]:
    """Removes the lead-in from the end of `held`. Only a colon leads over the end of a page."""
    lines: list[str] = []
    same_page = True
    for at, block in reversed(list(enumerate(held))):
        if isinstance(block, Location):
            same_page = False
            continue
        own, lead_in = split_lead_in(block.text)
        if lead_in:
            held[at : at + 1] = [replace(block, text=own)] if own else []
            return [lead_in, *lines]
        if not (same_page and is_title(block.text)):
            break
        del held[at]
        lines.insert(0, block.text)
    return lines
