"""A reader's blocks, with the words that may be quoted: on one line, with no API key."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from documents.blocks import SPANNED, Anchor, Code, ContentBlock, Location, Table
from documents.marks import rewritten
from environment.secrets import mask_secrets
from models.paper import Paper
from text.cleaning import clean_text, one_line, without_source_markers

_LONGEST_DETAIL = 300
_LINE_BREAK = r"[\s-]*+"  # what wrapping may add to a word, or take from it
_SHORTEST_WRAPPED_KEY = 16  # a shorter one could be two ordinary words


class Tidier:
    """All of a document's text comes in through here, so this is where API keys are masked."""

    def __init__(self, secrets: Mapping[str, str]) -> None:
        self._secrets = secrets
        self._wrapped = wrapped_keys(secrets)
        self._met_a_secret = False

    def blocks(self, blocks: Iterable[ContentBlock]) -> Iterator[ContentBlock]:
        for block in blocks:
            match block:
                case Anchor():
                    pass
                case Location(place=place):
                    yield replace(block, place=place and self.line(place))
                case Table(header, rows, caption):
                    tidy_header = [row for row in map(self._row, header) if any(row)]
                    tidy_rows = filter(any, map(self._row, rows))
                    yield Table(tidy_header, tidy_rows, rewritten(caption, self._lines))
                case Code(text):
                    yield Code(rewritten(text, self._listing))
                case _:
                    yield replace(block, text=rewritten(block.text, self._words))

    def line(self, text: str) -> str:
        return self._masked(one_line(text))

    def paper(self, paper: Paper) -> Paper:
        def detail(text: str) -> str:
            return self.line(text)[:_LONGEST_DETAIL]

        texts = {name: detail(value) for name, value in paper if isinstance(value, str)}
        authors = [*map(detail, paper.authors)]
        copies = [each for each in paper.copies if self.line(each) == each]
        return paper.model_copy(update=texts | {"authors": authors, "copies": copies})

    def has_secret(self, data: bytes) -> bool:
        """Whether the file whose text went through here holds a key, in that text or elsewhere."""
        return self._met_a_secret or any(key.encode() in data for key in self._secrets.values())

    def _row(self, row: list[str]) -> list[str]:
        return [cell if cell is SPANNED else rewritten(cell, self._words) for cell in row]

    def _words(self, text: str) -> str:
        return without_source_markers(self.line(text))

    def _lines(self, text: str) -> str:
        return "\n".join(filter(None, map(self._words, text.split("\n"))))

    def _listing(self, text: str) -> str:
        return self._masked(clean_text(text).strip("\n").rstrip())

    def _masked(self, text: str) -> str:
        masked = mask_secrets(text, self._secrets)
        for name, key in self._wrapped.items():
            if key.search(masked):
                masked = f"<{name}>".join(key.split(masked))
        self._met_a_secret |= masked != text
        return masked


def wrapped_keys(secrets: Mapping[str, str]) -> dict[str, re.Pattern[str]]:
    """By variable, what finds a long key that a page or a mailer has broken over lines."""
    letters = {name: re.sub(_LINE_BREAK, "", key) for name, key in secrets.items()}
    return {
        name: re.compile(_LINE_BREAK.join(map(re.escape, key)))
        for name, key in letters.items()
        if len(key) >= _SHORTEST_WRAPPED_KEY
    }
