"""Passages that answer a question together, in a chain where a name in each leads to the next."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from agents.extractive.analysis import AnalysedPassage
from agents.extractive.scorer import PassageScorer, best_first

LONGEST_CHAIN = 4
BEAM = 5

# A chain scores as its first passage does, plus what each further one adds to the question:
RESTATED_SHARE = 0.15  # of a term that the chain already holds
UNLINKED_SHARE = 0.5  # of what a passage adds, if nothing ties it to the chain
LINK_BONUS = 0.2  # for a passage tied by a name to one before it
STEP_COST = 0.1

# A passage has the merit of its best chain, and then:
LONG_CHAIN_COST = 0.15  # for each member after the second
OWN_MATCH_BONUS = 0.3  # for what it holds of the question itself
NEAR_START_BONUS = 0.3  # for a tie to a source that the question names
SAME_TITLE_SHARE = 0.95  # for each better passage under the same title

STRONG_LINK = 0.9  # one passage names what the other is about
WEAK_LINK = 0.5  # both name the same thing
FURTHER_LINK_SHARE = 0.4  # of a shared name, for each better one


class Chain(NamedTuple):
    candidates: tuple[AnalysedPassage, ...]
    covered: tuple[float, ...]  # how strongly it holds each of the question's terms
    score: float


class ChainSearch:
    def __init__(self, scorer: PassageScorer) -> None:
        self.scorer = scorer
        self._links: dict[AnalysedPassage, dict[AnalysedPassage, float]] = {}

    @cached_property
    def chains(self) -> list[Chain]:
        """Best first. Each starts at a passage that bears on the question."""
        scorer = self.scorer
        level = [
            Chain((candidate,), scorer.strengths[candidate], score)
            for candidate, score in scorer.scores.items()
        ]
        chains = list(level)
        for _ in range(LONGEST_CHAIN - 1):
            level = _best(longer for chain in level[:BEAM] for longer in self._extensions(chain))
            chains += level
        return _best(chains)

    @cached_property
    def merits(self) -> dict[AnalysedPassage, float]:
        """The passages worth keeping, best first."""
        scorer = self.scorer
        merits: dict[AnalysedPassage, float] = {}
        for chain in self.chains:
            score = chain.score - LONG_CHAIN_COST * max(len(chain.candidates) - 2, 0)
            for candidate in chain.candidates:
                merits[candidate] = max(merits.get(candidate, 0), score)
        starts = [*filter(scorer.is_named, merits)] or [*scorer.scores][:1]
        for candidate in merits:
            nearness = max(
                1 if each is candidate else self.links(each)[candidate] for each in starts
            )
            merits[candidate] += (
                OWN_MATCH_BONUS * scorer.matches[candidate] + NEAR_START_BONUS * nearness
            )
        titles: Counter[str] = Counter()
        for candidate in best_first(merits):
            merits[candidate] *= SAME_TITLE_SHARE ** titles[candidate.source.title]
            titles[candidate.source.title] += 1
        return best_first(merits)

    def bridges(self, candidate: AnalysedPassage) -> dict[str, float]:
        """The names that the passage adds to the question's, worth less the commoner they are."""
        bridges = {}
        for name in dict.fromkeys([candidate.subject, *candidate.names]):
            if name.strip() and name not in self.scorer.phrase:
                holding = {each.source.id for each in self.scorer.candidates if each.mentions(name)}
                bridges[name] = (2 / max(len(holding), 2)) ** 0.5
        return bridges

    def links(self, candidate: AnalysedPassage) -> dict[AnalysedPassage, float]:
        """How closely names tie each passage to this one, from 0 to 1."""
        if candidate not in self._links:
            bridges = self.bridges(candidate)
            self._links[candidate] = {
                each: self._link(candidate, each, bridges) for each in self.scorer.candidates
            }
        return self._links[candidate]

    def _link(
        self, one: AnalysedPassage, other: AnalysedPassage, bridges: Mapping[str, float]
    ) -> float:
        if other.subject == one.subject or not (one.is_readable or other.is_readable):
            return 0
        if (
            other.subject.strip()
            and other.subject in one.body
            and other.subject not in self.scorer.phrase
        ):
            return 1
        shared = (
            worth * (STRONG_LINK if name in other.subject or name == one.subject else WEAK_LINK)
            for name, worth in bridges.items()
            if name in other.heading or any(name in each for each in other.names)
        )
        strongest = enumerate(sorted(shared, reverse=True))
        return min(1, sum(worth * FURTHER_LINK_SHARE**place for place, worth in strongest))

    def _extensions(self, chain: Chain) -> Iterable[Chain]:
        longer = (
            self._extended(chain, c) for c in self.scorer.candidates if c not in chain.candidates
        )
        return (each for each in longer if each.score > chain.score - STEP_COST / 2)

    def _extended(self, chain: Chain, candidate: AnalysedPassage) -> Chain:
        scorer, strengths = self.scorer, self.scorer.strengths[candidate]
        rows = zip(scorer.weights.values(), chain.covered, strengths, strict=True)
        gain = sum(weight * max(new - old, RESTATED_SHARE * new) for weight, old, new in rows)
        link = max(self.links(each)[candidate] for each in chain.candidates)
        if scorer.is_named(candidate) and all(
            candidate.subject != each.subject for each in chain.candidates
        ):
            gain += scorer.subject_bonus(candidate)
        else:
            gain *= min(1, UNLINKED_SHARE + link)
        score = chain.score + gain + LINK_BONUS * link - STEP_COST
        return Chain(
            (*chain.candidates, candidate), tuple(map(max, chain.covered, strengths)), score
        )


def _best(chains: Iterable[Chain]) -> list[Chain]:
    by_members: dict[frozenset[AnalysedPassage], Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.score):
        by_members.setdefault(frozenset(chain.candidates), chain)
    return list(by_members.values())
