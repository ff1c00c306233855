"""How well passages answer a question, alone or in a chain where each leads to the next."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from agents.extractive.question import keywords, names_in
from models.evidence import Passage, Source
from sources.ranking import rarity
from sources.text import terms

LONGEST_CHAIN = 4
BEAM = 8
ENOUGH_COVERAGE = 0.4  # of the question's weight, for one passage to bear on it
NAME_WEIGHT = 1.3
SUBJECT_BONUS = 0.2  # the question names what the source is about
LINK_BONUS = 0.2
UNLINKED_SHARE = 0.5
STEP_COST = 0.12
FLOOR = 0.5
RETURN_SHARE = 0.5

_TITLE_TAIL = re.compile(r" \(| [-–—|] |, ")


class Clue:
    """A passage, analysed once."""

    def __init__(self, passage: Passage, source: Source) -> None:
        self.passage, self.source = passage, source
        body = terms(passage.text)
        self.label = frozenset(terms(f"{source.title}\n{passage.heading}"))
        self.counts = Counter(body)
        self.length = len(body)
        self.line = _line(body)
        self.subject = _line(terms(_TITLE_TAIL.split(source.title)[0]))

    @cached_property
    def names(self) -> dict[str, str]:
        """As they are written, by their terms."""
        return {_line(terms(name)): name for name in names_in(self.passage.text)}

    def mentions(self, name: str) -> bool:
        return name in self.line or name in self.subject

    def strength(self, term: str) -> float:
        """From 0 to 1: a term in the title says more than one in passing."""
        count = self.counts[term] + 2 * (term in self.label)
        return count / (count + 0.15 + 0.15 * self.length / 50)


@dataclass(frozen=True)
class Chain:
    clues: tuple[Clue, ...] = ()
    covered: tuple[float, ...] = ()  # how strongly it holds each of the question's terms
    score: float = 0


class Pool:
    """Passages weighed against one question. Each term counts by how few of them hold it."""

    def __init__(self, question: str, clues: list[Clue]) -> None:
        self.question, self.clues = question, clues
        self._line = _line(terms(question))
        self._names = [_line(terms(name)) for name in names_in(question)]
        self.weights = self._weigh(keywords(question))
        self._strengths = {each: tuple(map(each.strength, self.weights)) for each in clues}
        self._links: dict[Clue, dict[Clue, float]] = {}

    def coverage(self, clues: Iterable[Clue]) -> float:
        return 1 - sum(self.weights[term] for term in self.missing(clues)) if self.weights else 0

    def missing(self, clues: Iterable[Clue]) -> list[str]:
        held = [each for clue in clues for each in (clue.counts, clue.label)]
        return [term for term in self.weights if not any(term in each for each in held)]

    def bears(self, clue: Clue) -> bool:
        """Whether the passage shares more with the question than an incidental word or two."""
        matched = len(self.weights) - len(self.missing([clue]))
        if named := [name for name in self._names if clue.mentions(name)]:
            return matched >= min(2, len(self.weights)) or clue.subject in named
        needed = ENOUGH_COVERAGE * (1.5 if self._names else 1)
        return self.coverage([clue]) >= needed and matched >= min(2, len(self.weights))

    @cached_property
    def chains(self) -> list[Chain]:
        """Best first. Each starts at a passage that bears on the question."""
        start = Chain(covered=(0.0,) * len(self.weights))
        level = [self._extended(start, clue) for clue in self.clues if self.bears(clue)]
        chains = list(level)
        for _ in range(LONGEST_CHAIN - 1):
            longer = (
                extended
                for chain in _best(level)[:BEAM]
                for clue in self.clues
                if clue not in chain.clues
                and (extended := self._extended(chain, clue)).score > chain.score - STEP_COST / 2
            )
            level = list(longer)
            chains += level
        return _best(chains)

    @cached_property
    def scores(self) -> dict[Clue, float]:
        """The passages worth keeping, best first."""
        scores: dict[Clue, float] = {}
        best = [chain for chain in self.chains if len(chain.clues) <= 2]
        for chain in [*self.chains[:1], *best]:
            for clue in chain.clues:
                scores.setdefault(clue, chain.score)
        return scores

    def bridges(self, clue: Clue) -> dict[str, float]:
        """The names that the passage adds to the question's, by how much they might lead to."""
        bridges = {}
        for name in dict.fromkeys([clue.subject, *clue.names]):
            if name.strip() and name not in self._line:
                holding = {each.source.id for each in self.clues if each.mentions(name)}
                bridges[name] = min(1, (2 / len(holding | {clue.source.id})) ** 0.5)
        return bridges

    def _weigh(self, asked: list[str]) -> dict[str, float]:
        holding = [sum(bool(clue.strength(term)) for clue in self.clues) for term in asked]
        in_names = "".join(self._names).split()
        weights = {}
        for index, term in enumerate(asked):
            # A pair of characters that no passage holds, beside one that some do, is no word.
            straddles = len(term) == 2 and not term.isascii() and not holding[index]
            if not (straddles and any(holding[max(index - 1, 0) : index + 2])):
                weight = FLOOR + rarity(max(holding[index], 1), len(self.clues) + 1)
                weights[term] = weight * (NAME_WEIGHT if term in in_names else 1)
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def _extended(self, chain: Chain, clue: Clue) -> Chain:
        strengths = self._strengths[clue]
        rows = zip(self.weights.values(), chain.covered, strengths, strict=True)
        gain = sum(weight * max(new - old, 0.15 * new) for weight, old, new in rows)
        is_new = all(clue.subject != each.subject for each in chain.clues)
        named = is_new and bool(clue.subject.strip()) and clue.subject in self._line
        if chain.clues:
            link = max(self._link(each, clue) for each in chain.clues)
            share = 1 if named else UNLINKED_SHARE + (1 - UNLINKED_SHARE) * min(1, link * 2)
            gain = gain * share + LINK_BONUS * link - STEP_COST
        if named:
            gain += SUBJECT_BONUS * min(
                1, 4 * sum(self.weights.get(t, 0) for t in clue.subject.split())
            )
        covered = tuple(map(max, chain.covered, strengths))
        return Chain((*chain.clues, clue), covered, chain.score + gain)

    def _link(self, one: Clue, other: Clue) -> float:
        """From 0 to 1: strongest where one names what the other is about."""
        if one not in self._links:
            bridges = self.bridges(one)
            self._links[one] = {each: self._tie(one, each, bridges) for each in self.clues}
        return self._links[one][other]

    def _tie(self, one: Clue, other: Clue, bridges: Mapping[str, float]) -> float:
        if other.subject == one.subject:
            return 0
        if other.subject.strip() and other.subject in one.line and other.subject not in self._line:
            return 1
        shared = (
            worth * (0.9 if name in other.subject else 0.8 if name == one.subject else RETURN_SHARE)
            for name, worth in bridges.items()
            if other.mentions(name)
        )
        return max(shared, default=0)


def clues_from(passages: Iterable[Passage], sources: Mapping[str, Source]) -> list[Clue]:
    """Each text once."""
    clues: dict[str, Clue] = {}
    for passage in passages:
        clue = Clue(passage, sources[passage.source_id])
        clues.setdefault(clue.line, clue)
    return list(clues.values())


def _best(chains: list[Chain]) -> list[Chain]:
    by_members: dict[frozenset[Clue], Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.score):
        by_members.setdefault(frozenset(chain.clues), chain)
    return list(by_members.values())


def _line(words: list[str]) -> str:
    """Terms as a string in which `in` finds whole phrases."""
    return f" {' '.join(words)} "
