"""Which passages answer a question, and which of their lines say so."""

from collections import Counter
from functools import cached_property

from agents.extractive.chains import Pool
from agents.extractive.clues import Clue, Line
from agents.extractive.question import asks_for_a_fact, sides_of
from sources.ranking import rarity

ECHOED_PASSAGES = 3
ECHO_WEIGHT = 0.5  # of the question's own
PASSAGES_PER_SIDE = 2
WORTH_READING = 0.6  # of the best passage's score
SETTLED = 0.8  # of the question, in a single sentence


class Selection:
    def __init__(self, question: str, clues: list[Clue]) -> None:
        self.pool = Pool(question, clues)
        self._sides = [Pool(side, clues) for side in sides_of(question)]

    @cached_property
    def answer(self) -> list[Clue]:
        """The best chain, or for a comparison the best on each side."""
        if not self.pool.chains:
            return []
        by_side = [clue for side in self._sides for clue in self._about(side)]
        return [*dict.fromkeys(by_side or self.pool.chains[0].clues)]

    @cached_property
    def others(self) -> list[Clue]:
        """What else is worth reading, best first."""
        least = WORTH_READING * max(self.pool.scores.values(), default=0)
        return [
            clue
            for clue, score in self.pool.scores.items()
            if score >= least and clue not in self.answer
        ]

    @property
    def coverage(self) -> float:
        return self.pool.weight_of(self.pool.covered(self.answer))

    @property
    def is_settled(self) -> bool:
        """Whether a fact was asked for, and one sentence holds nearly all of the question."""
        clue = self.answer[0]
        held = self.pool.weight_of([*self.pool.best_line(clue).terms, *clue.label])
        return held >= SETTLED and asks_for_a_fact(self.pool.question)

    def worth(self, line: Line) -> float:
        echo = sum(self._echoes.get(term, 0) for term in dict.fromkeys(line.terms))
        return self.pool.weight_of(line.terms) + echo

    @cached_property
    def _echoes(self) -> dict[str, float]:
        """The best sentences' other words: asked about failing, sources speak of exceptions."""
        pools = self._sides or [self.pool]
        lines = [
            pool.best_line(clue) for pool in pools for clue in [*pool.scores][:ECHOED_PASSAGES]
        ]
        counts = Counter(term for line in lines for term in dict.fromkeys(line.terms))
        clues = self.pool.clues
        echoes = {
            term: (count - 1) * rarity(sum(bool(each.strength(term)) for each in clues), len(clues))
            for term, count in counts.items()
            if count > 1 and term not in self.pool.weights
        }
        total = max(sum(echoes.values()), 3 * max(echoes.values(), default=1))
        return {term: ECHO_WEIGHT * echo / total for term, echo in echoes.items()}

    def _about(self, side: Pool) -> list[Clue]:
        """A section on the thing itself counts for more than a mention of it."""
        value = {
            clue: max(map(self.worth, clue.lines))
            + any(name in clue.heading for name in side.names) / 2
            for clue in side.clues
            if clue.is_readable and any(map(clue.mentions, side.names))
        }
        return sorted(value, key=lambda clue: -value[clue])[:PASSAGES_PER_SIDE]
