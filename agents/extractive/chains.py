"""How well passages answer a question, alone or in a chain where each leads to the next."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from agents.extractive.clues import Clue, Line, as_phrase
from agents.extractive.question import keywords, names_in
from sources.ranking import rarity
from sources.text import terms

LONGEST_CHAIN = 4
BEAM = 5
ENOUGH_COVERAGE = 0.4  # of the question's weight, for one passage to bear on it
LEAST_RARITY = 0.5  # a search returns its own words, so they look commoner than they are
NAME_WEIGHT = 1.3

# A chain scores the share of the question that it covers, from 0 to 1, and then:
SUBJECT_BONUS = 0.2  # for a source about something that the question names
HEADING_BONUS = 0.3  # for a heading that says what the question says
PHRASE_BONUS = 0.15  # for words that stand together as they do in the question
SENTENCE_BONUS = 0.15  # for one sentence that holds the question without help from its title
LINK_BONUS = 0.2  # for a passage tied by a name to one before it
STEP_COST = 0.1  # for each passage after the first
LONG_CHAIN_COST = 0.15  # for each after the second, when its members are ranked
SCATTERED_SHARE = 0.7  # of a term outside the passage's best sentence
RESTATED_SHARE = 0.15  # of a term that the chain already holds
UNLINKED_SHARE = 0.5  # of what a passage adds, if nothing ties it to the chain
UNREADABLE_SHARE = 0.6  # for code, menus and lists of contents
SAME_TITLE_SHARE = 0.95  # for each better passage under the same title

STRONG_LINK = 0.9  # one passage names what the other is about
WEAK_LINK = 0.5  # both name the same thing


class Chain(NamedTuple):
    clues: tuple[Clue, ...]
    covered: tuple[float, ...]  # how strongly it holds each of the question's terms
    score: float


class Pool:
    """Passages weighed against one question. Each term counts by how few of them hold it."""

    def __init__(self, question: str, clues: list[Clue]) -> None:
        self.question, self.clues = question, clues
        self._phrase = as_phrase(terms(question))
        self.names = [as_phrase(terms(name)) for name in names_in(question)]
        self.weights = self._weigh(keywords(question))
        self._pairs = [as_phrase([*pair]) for pair in pairwise(self.weights)]
        self._strengths = {clue: self._strengths_in(clue) for clue in clues}
        self._links: dict[Clue, dict[Clue, float]] = {}

    def weight_of(self, held: Iterable[str]) -> float:
        own = set(held)
        return sum(weight for term, weight in self.weights.items() if term in own)

    def best_line(self, clue: Clue) -> Line:
        return max(clue.lines, key=lambda line: self.weight_of([*line.terms, *clue.label]))

    def covered(self, clues: Sequence[Clue]) -> list[str]:
        return [term for term in self.weights if any(clue.strength(term) for clue in clues)]

    def bears(self, clue: Clue) -> bool:
        """Whether the passage shares more with the question than an incidental word or two."""
        if clue.is_vouched:
            return True
        held = self.covered([clue])
        several = len(held) >= min(2, len(self.weights))
        if named := [name for name in self.names if clue.mentions(name)]:
            return several or clue.subject in named
        return several and self.weight_of(held) >= ENOUGH_COVERAGE * (1.5 if self.names else 1)

    @cached_property
    def singles(self) -> list[Chain]:
        """The passages that bear on the question by themselves, best first."""
        empty = Chain((), (0.0,) * len(self.weights), 0)
        return _best(self._extended(empty, clue) for clue in self.clues if self.bears(clue))

    @cached_property
    def chains(self) -> list[Chain]:
        """Best first. Each starts at a passage that bears on the question."""
        level = self.singles
        chains = list(level)
        for _ in range(LONGEST_CHAIN - 1):
            level = _best(longer for chain in level[:BEAM] for longer in self._extensions(chain))
            chains += level
        return _best(chains)

    @cached_property
    def scores(self) -> dict[Clue, float]:
        """The passages worth keeping: best first, each by the best chain it is in."""
        merits: dict[Clue, float] = {}
        for chain in self.chains:
            score = chain.score - LONG_CHAIN_COST * max(len(chain.clues) - 2, 0)
            for clue in chain.clues:
                merits[clue] = max(merits.get(clue, 0), score)
        titles: Counter[str] = Counter()
        scores = {}
        for clue in sorted(merits, key=lambda clue: -merits[clue]):
            scores[clue] = merits[clue] * SAME_TITLE_SHARE ** titles[clue.source.title]
            titles[clue.source.title] += 1
        return dict(sorted(scores.items(), key=lambda each: -each[1]))

    def bridges(self, clue: Clue) -> dict[str, float]:
        """The names that the passage adds to the question's, worth less the commoner they are."""
        bridges = {}
        for name in dict.fromkeys([clue.subject, *clue.names]):
            if name.strip() and name not in self._phrase:
                holding = {each.source.id for each in self.clues if each.mentions(name)}
                bridges[name] = (2 / max(len(holding), 2)) ** 0.5
        return bridges

    def _weigh(self, asked: list[str]) -> dict[str, float]:
        holding = [sum(bool(clue.strength(term)) for clue in self.clues) for term in asked]
        in_names = "".join(self.names).split()
        weights = {}
        for index, term in enumerate(asked):
            # A pair of characters that no passage holds, beside one that some do, is no word.
            unknown_pair = len(term) <= 2 and not term.isascii() and not holding[index]
            if not (unknown_pair and any(holding[max(index - 1, 0) : index + 2])):
                weight = LEAST_RARITY + rarity(max(holding[index], 1), len(self.clues) + 1)
                weights[term] = weight * (NAME_WEIGHT if term in in_names else 1)
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def _strengths_in(self, clue: Clue) -> tuple[float, ...]:
        together = clue.label.union(self.best_line(clue).terms)
        share = 1 if clue.is_readable else UNREADABLE_SHARE
        return tuple(
            clue.strength(term) * share * (1 if term in together else SCATTERED_SHARE)
            for term in self.weights
        )

    def _extensions(self, chain: Chain) -> Iterable[Chain]:
        for clue in self.clues:
            if clue not in chain.clues:
                longer = self._extended(chain, clue)
                if longer.score > chain.score - STEP_COST / 2:
                    yield longer

    def _extended(self, chain: Chain, clue: Clue) -> Chain:
        strengths = self._strengths[clue]
        rows = zip(self.weights.values(), chain.covered, strengths, strict=True)
        gain = sum(weight * max(new - old, RESTATED_SHARE * new) for weight, old, new in rows)
        named = clue.subject in self._phrase and all(
            clue.subject != each.subject for each in chain.clues
        )
        if chain.clues:
            link = max(self.links(each)[clue] for each in chain.clues)
            share = 1 if named else min(1, UNLINKED_SHARE + link)
            gain = gain * share + LINK_BONUS * link - STEP_COST
        else:
            gain += self._likeness(clue)
        if named:
            gain += min(SUBJECT_BONUS, 4 * SUBJECT_BONUS * self.weight_of(clue.subject.split()))
        covered = tuple(map(max, chain.covered, strengths))
        return Chain((*chain.clues, clue), covered, chain.score + gain)

    def _likeness(self, clue: Clue) -> float:
        together = sum(pair in clue.body for pair in self._pairs) / max(len(self._pairs), 1)
        shared = sum(term in self.weights for term in clue.section) / max(len(clue.section), 1)
        return (
            PHRASE_BONUS * together
            + SENTENCE_BONUS * self.weight_of(self.best_line(clue).terms) ** 4 * clue.is_readable
            + HEADING_BONUS * shared**2 * self.weight_of(clue.section)
        )

    def links(self, clue: Clue) -> dict[Clue, float]:
        """How closely names tie each passage to this one, from 0 to 1."""
        if clue not in self._links:
            bridges = self.bridges(clue)
            self._links[clue] = {each: self._link(clue, each, bridges) for each in self.clues}
        return self._links[clue]

    def _link(self, one: Clue, other: Clue, bridges: Mapping[str, float]) -> float:
        if other.subject == one.subject or not (one.is_readable or other.is_readable):
            return 0
        if (
            other.subject.strip()
            and other.subject in one.body
            and other.subject not in self._phrase
        ):
            return 1
        shared = (
            worth * (STRONG_LINK if name in other.subject or name == one.subject else WEAK_LINK)
            for name, worth in bridges.items()
            if other.mentions(name)
        )
        return max(shared, default=0)


def _best(chains: Iterable[Chain]) -> list[Chain]:
    by_members: dict[frozenset[Clue], Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.score):
        by_members.setdefault(frozenset(chain.clues), chain)
    return list(by_members.values())
