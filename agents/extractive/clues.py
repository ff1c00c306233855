"""A passage, analysed once for all the questions that are put to it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from agents.extractive.question import names_in
from models.evidence import Passage, Source
from sources.text import count_words, split_sentences, terms

USUAL_LENGTH = 50  # terms
_TITLE_TAIL = re.compile(r" \(| [-–—|] |, ")
_FINISHED = re.compile(r"[.!?。！？؟।][\"'”’»)\]」』）*\d\[]{0,8}$")


class Line(NamedTuple):
    """A sentence, a table row or a line of code."""

    text: str
    terms: list[str]
    paragraph: int
    words: int

    @property
    def is_prose(self) -> bool:
        """False for menus, contents lists and code."""
        return self.words >= 3 and bool(_FINISHED.search(self.text))


class Clue:
    def __init__(self, passage: Passage, source: Source) -> None:
        self.passage, self.source = passage, source
        self.is_vouched = False  # a model took it for evidence, whatever its words
        split = split_sentences if passage.kind == "prose" else str.splitlines
        self.lines = [
            Line(text.strip(), terms(text), number, count_words(text))
            for number, paragraph in enumerate(passage.text.split("\n\n"))
            for text in split(paragraph)
            if text.strip()
        ]
        body = [term for line in self.lines for term in line.terms]
        label = terms(f"{source.title}\n{passage.heading}")
        self.label = frozenset(label)
        self.body = as_phrase(body)
        self.heading = as_phrase(label)
        self.subject = as_phrase(terms(_TITLE_TAIL.split(source.title)[0]))
        self.section = terms(passage.heading.rpartition(" > ")[2])
        self._counts = Counter(body)
        self._damping = 0.15 * (1 + len(body) / USUAL_LENGTH)
        self.is_readable = passage.kind == "table" or (
            passage.kind == "prose" and any(line.is_prose for line in self.lines)
        )

    @cached_property
    def names(self) -> dict[str, str]:
        """As they are written, by their phrase."""
        return {as_phrase(terms(name)): name for name in names_in(self.passage.text)}

    def mentions(self, phrase: str) -> bool:
        return phrase in self.body or phrase in self.heading

    def strength(self, term: str) -> float:
        """From 0 to 1: a term in the title says more than one in passing."""
        count = self._counts[term] + 2 * (term in self.label)
        return count / (count + self._damping)


def clues_from(passages: Iterable[Passage], sources: Mapping[str, Source]) -> list[Clue]:
    """Each text once."""
    clues: dict[str, Clue] = {}
    for passage in passages:
        clue = Clue(passage, sources[passage.source_id])
        if clue.lines:
            clues.setdefault(clue.body, clue)
    return list(clues.values())


def as_phrase(words: list[str]) -> str:
    """Terms as a string in which `in` finds whole phrases only."""
    return f" {' '.join(words)} "
