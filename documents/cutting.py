"""How long a passage may be, and where a longer text is cut."""

import math
from collections.abc import Iterator
from dataclasses import replace

from documents.blocks import Code, ContentBlock, Paragraph
from documents.marks import cut, stripped
from text.sentences import split_sentences

SHORT = 400
LONG = 900
WHOLE_PARAGRAPH = 1200  # a paragraph a little over LONG reads better uncut
_STRETCH = 200_000


def fits(length: int, added: int) -> bool:
    """Whether a passage has room for more. It may run over, so that no short text is left alone."""
    short = min(length, added) < SHORT // 4
    return not length or length + added <= LONG + short * SHORT // 4


def paragraph_pieces(text: str) -> list[str]:
    """A long paragraph in even pieces, ended at a sentence, or failing that at a word."""
    if len(text) <= WHOLE_PARAGRAPH:
        return [text] if text else []
    pieces, start = [], 0
    while (left := len(text) - start) > LONG:
        end = start + _best_end(text[start : start + LONG], left // math.ceil(left / LONG))
        pieces.append(stripped(cut(text, start, end)))
        start = end
    return [*pieces, stripped(cut(text, start))]


def in_stretches(block: ContentBlock) -> Iterator[ContentBlock]:
    """A huge block as several, between which reading can be stopped."""
    start = 0
    if isinstance(block, Paragraph | Code):
        while len(block.text) - start > _STRETCH:
            marks = ("\n", " ") if isinstance(block, Code) else (". ", "。", " ")
            ends = (block.text.rfind(m, start + _STRETCH // 2, start + _STRETCH) + 1 for m in marks)
            end = next(filter(None, ends), start + _STRETCH)
            yield replace(block, text=cut(block.text, start, end))
            start = end
        block = replace(block, text=cut(block.text, start)) if start else block
    yield block


def _best_end(window: str, ideal: int) -> int:
    ends = [0]
    for sentence in split_sentences(window)[:-1]:
        ends.append(window.index(sentence, ends[-1]) + len(sentence))
    return min(ends[1:], key=lambda end: abs(end - ideal), default=0) or (
        window.rfind(" ", SHORT, ideal) + 1 or ideal
    )
