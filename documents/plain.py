"""Plain text, in which a heading is underlined."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from documents.blocks import Content, ContentBlock, Heading, Paragraph
from documents.raw_file import RawFile
from text.cleaning import unwrap_lines

_RUN_OF_LINES = re.compile(r"(?:^[^\S\n]*+\S.*+\n?){1,5000}+", re.MULTILINE)
_UNDERLINED = re.compile(
    r"(?P<over>[=~^*#+\"`'-]{3,}+ *+\n)?+ *+(?P<text>(?=.*?\w).{1,500}+)\n"
    r"(?P<mark>[=~^*#+\"`'-])(?P=mark){2,}+ *+(?:\n|$)"
)


def read_text(file: RawFile) -> Content:
    return titled(_blocks(file.text()))


def titled(blocks: Iterator[ContentBlock]) -> Content:
    """A heading that opens the text is its title."""
    first = list(islice(blocks, 1))
    title = "".join(block.text for block in first if isinstance(block, Heading))
    return Content(chain(first, blocks), title)


def chunks_of(text: str) -> Iterator[Heading | str]:
    """Underlined headings, ranked by when their style first appears, and runs of lines."""
    levels: dict[tuple[str, bool], int] = {}
    for run in _RUN_OF_LINES.finditer(text):
        chunk = run[0].rstrip("\n")
        if found := _UNDERLINED.match(chunk):
            style = (found["mark"], bool(found["over"]))
            yield Heading(found["text"], levels.setdefault(style, len(levels) + 1))
            chunk = chunk[found.end() :]
        if chunk:
            yield chunk


def _blocks(text: str) -> Iterator[ContentBlock]:
    for chunk in chunks_of(text):
        if isinstance(chunk, Heading):
            yield chunk
        else:
            yield from map(Paragraph, unwrap_lines(chunk.split("\n")))
