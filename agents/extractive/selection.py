"""Which passages answer a question, and which of their lines say so."""

from collections import Counter
from functools import cached_property

from agents.extractive.chains import STRONG_LINK, Pool
from agents.extractive.clues import Clue, Line
from agents.extractive.question import asks_for_a_fact, sides_of
from sources.ranking import rarity

ECHOED_PASSAGES = 3
ECHO_WEIGHT = 0.5  # of the question's own
PASSAGES_PER_SIDE = 3
ANCHORS = 3
FIRM_LINK = 0.55  # more than a name that both merely mention
FAINT_LINK = 0.2
RIVAL = 0.6  # of the best passage's score
CLOSE_RIVAL = 0.8
DIRECT = 0.9  # of the question, in a single passage
SETTLED = 0.8  # of the question, in a single sentence


class Selection:
    def __init__(self, question: str, clues: list[Clue]) -> None:
        self.pool = Pool(question, clues)
        self._sides = [Pool(side, clues) for side in sides_of(question)]

    @cached_property
    def answer(self) -> list[Clue]:
        """The best passage with those it leads to, or for a comparison the best on each side."""
        if not self.pool.singles:
            return []
        if by_side := [clue for side in self._sides for clue in self._about(side)]:
            return [*dict.fromkeys(by_side)]
        if self.is_direct:
            return [*self.pool.singles[0].clues]
        first, *rest = self.pool.chains[0].clues
        answer = [first]
        for clue in rest:
            if clue.is_readable and self._follows(clue, answer, FIRM_LINK):
                answer.append(clue)
        return answer

    @cached_property
    def others(self) -> list[Clue]:
        """What else is worth reading, best first."""
        pool = self.pool
        if not self.answer:
            return []
        least = pool.singles[0].score * (CLOSE_RIVAL if self.is_direct or self._sides else RIVAL)
        rivals = [each.clues[0] for each in pool.singles if each.score >= least]
        if self._sides:
            kept = [clue for clue in rivals if any(map(clue.mentions, pool.names))]
        elif self.is_direct:
            led_to = [clue for clue in pool.scores if self._follows(clue, self.answer, STRONG_LINK)]
            kept = [*rivals[:2], *led_to[:2], *rivals[2:]]
        else:
            anchors = [*self.answer, *rivals[:ANCHORS]]
            kept = [
                clue
                for clue in pool.scores
                if clue in rivals or self._follows(clue, anchors, FAINT_LINK)
            ]
        return [clue for clue in dict.fromkeys(kept) if clue not in self.answer]

    @cached_property
    def is_direct(self) -> bool:
        """Whether one passage holds the whole question, so that there is no trail to follow."""
        best = self.pool.singles[0].clues
        return self.pool.weight_of(self.pool.covered(best)) >= DIRECT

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

    def _follows(self, clue: Clue, anchors: list[Clue], closeness: float) -> bool:
        """Whether the question names what the passage is about, or an anchor leads to it."""
        is_named = any(name in clue.subject for name in self.pool.names) and all(
            clue.subject != each.subject for each in anchors
        )
        return is_named or any(self.pool.links(each)[clue] >= closeness for each in anchors)

    def _about(self, side: Pool) -> list[Clue]:
        """A section on the thing itself counts for more than a mention of it."""
        value = {
            clue: max(map(self.worth, clue.lines))
            + any(name in clue.heading for name in side.names) / 2
            for clue in side.clues
            if clue.is_readable and any(map(clue.mentions, side.names))
        }
        best = sorted(value, key=lambda clue: -value[clue])[:PASSAGES_PER_SIDE]
        return [clue for clue in best if value[clue] >= CLOSE_RIVAL * value[best[0]]]
