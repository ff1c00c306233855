"""A passage, analysed once for all the questions that are put to it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from agents.extractive.question import names_in
from models.evidence import Passage, Source
from text.sentences import split_sentences
from text.terms import terms
from text.words import count_words

USUAL_LENGTH = 50  # terms
_TITLE_TAIL = re.compile(r" \(| [-–—|] |, ")
_SIDE_NOTE = re.compile(r"(?:New|Added|Changed) in version \d|See ")
_FINISHED = re.compile(r"[.!?。！？؟।][\"'”’»)\]」』）*\d\[]{0,8}$")


class Line(NamedTuple):
    """A sentence, a table row or a line of code."""

    text: str
    terms: list[str]
    paragraph: int
    words: int
    is_aside: bool = False  # a question, cross-reference or change note: seldom the answer

    @property
    def is_prose(self) -> bool:
        """False for menus, contents lists and code."""
        return self.words >= 3 and bool(_FINISHED.search(self.text))

    @property
    def is_caption(self) -> bool:
        """A few words that head what follows, as a term does in a glossary."""
        return self.words <= 5 and self.text[-1].isalnum()


class AnalysedPassage:
    def __init__(self, passage: Passage, source: Source) -> None:
        self.passage, self.source = passage, source
        self.is_vouched = False  # a model took it for evidence, whatever its words
        split = split_sentences if passage.kind == "prose" else str.splitlines
        self.lines = [
            Line(text.strip(), terms(text), number, count_words(text), _is_aside(text, paragraph))
            for number, paragraph in enumerate(passage.text.split("\n\n"))
            for text in split(paragraph)
            if text.strip()
        ]
        body = [term for line in self.lines for term in line.terms]
        self.captions: list[list[str]] = []
        for index, (line, below) in enumerate(pairwise(self.lines)):
            if line.is_caption and below.is_prose:  # what it names, the line below is about
                self.captions.append(line.terms)
                self.lines[index + 1] = below._replace(terms=line.terms + below.terms)
        label = terms(f"{source.names}\n{passage.heading}")
        has_columns = passage.kind == "table" and len(self.lines) > 1 and " | " in passage.text
        self.header = self.lines.pop(0) if has_columns else None
        self.label = frozenset(label + (self.header.terms if self.header else []))
        self.body = as_phrase(body)
        self.heading = as_phrase(label)
        self.subject = as_phrase(terms(_TITLE_TAIL.split(source.title)[0]))
        self.section = terms(passage.heading.rpartition(" > ")[2])
        self.given = [*self.section, *(self.header.terms if self.header else [])]  # for each line
        self._counts = Counter(body)
        self._damping = 0.15 * (1 + len(body) / USUAL_LENGTH)
        self.is_prose = passage.kind == "prose" and any(line.is_prose for line in self.lines)
        self.is_readable = self.is_prose or passage.kind == "table"

    @cached_property
    def names(self) -> dict[str, str]:
        """As they are written, by their phrase."""
        found = names_in(self.passage.text) if self.passage.kind == "prose" else []
        return {as_phrase(terms(name)): name for name in found}

    @property
    def vocabulary(self) -> set[str]:
        return {*self._counts, *self.label}

    def frames(self, other: "AnalysedPassage") -> bool:
        """Whether this passage opens the other's source, or shares its section."""
        here = self.passage
        return here.source_id == other.passage.source_id and (
            not here.position or here.heading == other.passage.heading
        )

    def mentions(self, phrase: str) -> bool:
        return phrase in self.body or phrase in self.heading

    def strength(self, term: str) -> float:
        """From 0 to 1: a term in the title says more than one in passing."""
        count = self._counts[term] + 2 * (term in self.label)
        return count / (count + self._damping)


def _is_aside(text: str, paragraph: str) -> bool:
    return text.endswith(("?", "？")) or bool(_SIDE_NOTE.match(paragraph))


def analyse_passages(
    passages: Iterable[Passage], sources: Mapping[str, Source]
) -> list[AnalysedPassage]:
    """Each text once."""
    candidates: dict[str, AnalysedPassage] = {}
    for passage in passages:
        candidate = AnalysedPassage(passage, sources[passage.source_id])
        if candidate.lines:
            candidates.setdefault(candidate.body, candidate)
    return list(candidates.values())


def as_phrase(words: list[str]) -> str:
    """Terms as a string in which `in` finds whole phrases only."""
    return f" {' '.join(words)} "
