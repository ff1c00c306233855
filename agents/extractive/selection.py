"""Which passages answer a question, and which of their lines say so."""

from collections import Counter
from functools import cached_property

from agents.extractive.chains import STRONG_LINK, Trail
from agents.extractive.clues import Clue, Line
from agents.extractive.pool import Pool
from agents.extractive.question import asks_for_a_survey, sides_of, words_for
from sources.ranking import rarity
from sources.text import terms

ECHOED_PASSAGES = 3
ECHO_WEIGHT = 0.5  # of the question's own
PASSAGES_PER_SIDE = 3
ANCHORS = 3
FIRM_LINK = 0.55  # more than a name that both merely mention
FAINT_LINK = 0.2
RIVAL = 0.6  # of the best passage's score
CLOSE_RIVAL = 0.75
HEADED = 0.15  # of the question, in a heading that says little else
DIRECT = 0.9  # of the question, in a single passage
NESTED_KEYWORDS = 5  # so many may describe a thing instead of naming it


class Selection:
    def __init__(self, question: str, clues: list[Clue]) -> None:
        self.pool = Pool(question, clues)
        self._sides = [Pool(side, clues) for side in sides_of(question)]

    @cached_property
    def answer(self) -> list[Clue]:
        """The best passage with those it leads to, or for a comparison the best on each side."""
        if not self.pool.scores:
            return []
        if by_side := [clue for side in self._sides for clue in self._about(side)]:
            return [*dict.fromkeys(by_side)]
        if self.is_direct or not self.trail:
            return [self._best, *self._around_the_best()[: 1 if self.is_direct else 2]]
        first, *rest = self.trail.chains[0].clues
        answer = [first]
        for clue in rest:
            if clue.is_readable and self._follows(clue, answer, FIRM_LINK):
                answer.append(clue)
        return answer

    @cached_property
    def others(self) -> list[Clue]:
        """What else is worth reading, best first."""
        if not self.answer:
            return []
        if not self.trail:
            adding = [clue for clue in self._rivals(RIVAL) if self._adds(clue, self.answer)]
            kept = [*adding[:1], *self._equals]
        elif self.is_direct:
            led_to = [c for c in self.ranking if self._follows(c, self.answer, STRONG_LINK)]
            kept = [*self._equals[:2], *led_to[:2], *self._equals[2:]]
        else:
            rivals = self._rivals(RIVAL)
            anchors = [*self.answer, *rivals[:ANCHORS]]
            kept = [c for c in self.ranking if c in rivals or self._follows(c, anchors, FAINT_LINK)]
        vouched = [clue for clue in self.ranking if clue.is_vouched]
        return [clue for clue in dict.fromkeys(kept + vouched) if clue not in self.answer]

    @cached_property
    def trail(self) -> Trail | None:
        """None unless the question starts at something it names, and may end in another source."""
        pool = self.pool
        if self._sides or not pool.scores or self._best.header:
            return None
        has_start = pool.is_named(self._best) or any(
            clue.mentions(name) for clue in pool.scores for name in pool.names
        )
        if self.is_direct:
            leads_on = has_start and len(pool.weights) >= NESTED_KEYWORDS
        else:
            leads_on = has_start or len(pool.weights) > NESTED_KEYWORDS + 1
        return Trail(pool) if leads_on else None

    @property
    def ranking(self) -> dict[Clue, float]:
        return self.trail.merits if self.trail else self.pool.scores

    @cached_property
    def is_direct(self) -> bool:
        """Whether one passage holds the whole question."""
        return self.pool.coverage([self._best]) >= DIRECT

    @property
    def coverage(self) -> float:
        return self.pool.coverage(self.answer)

    @property
    def missing_words(self) -> list[str]:
        """The question's words that no passage holds."""
        held = self.pool.covered(self.pool.clues)
        words = words_for(self.pool.question, self.pool.weights.keys() - held).split()
        return [word for word in words if held.isdisjoint(terms(word))]

    def worth(self, line: Line, clue: Clue) -> float:
        echo = sum(self._echoes.get(term, 0) for term in dict.fromkeys(line.terms))
        own = self.pool.worth(line, () if self._sides else clue.given)
        return own + echo * (not line.is_aside) + self.pool.credits_someone(line)

    @property
    def _best(self) -> Clue:
        return next(iter(self.pool.scores))

    def _rivals(self, share: float) -> list[Clue]:
        scores = self.pool.scores
        return [clue for clue, score in scores.items() if score >= share * scores[self._best]]

    @cached_property
    def _equals(self) -> list[Clue]:
        """Passages that say as much of the question as the best one, or are headed by it."""
        pool = self.pool
        if asks_for_a_survey(pool.question):
            return self._rivals(RIVAL)
        if crediting := [c for c in self._rivals(RIVAL) if any(map(pool.credits_someone, c.lines))]:
            return crediting
        close = self._rivals(CLOSE_RIVAL)
        return [
            clue
            for clue in self._rivals(RIVAL)
            if (clue in close and self._says_as_much(clue)) or pool.headed(clue) >= HEADED
        ]

    def _says_as_much(self, clue: Clue) -> bool:
        pool, best = self.pool, self._best
        in_all = pool.coverage([clue]) >= DIRECT * pool.coverage([best])
        return in_all and pool.said_at_once(clue) >= DIRECT * pool.said_at_once(best)

    def _around_the_best(self) -> list[Clue]:
        """Its neighbours that are as good, or hold what it lacks."""
        best = self._best
        return [
            clue
            for clue in self._rivals(CLOSE_RIVAL)[1:]
            if clue.frames(best)
            and (
                self._adds(clue, [best]) or (clue in self._equals and clue.section == best.section)
            )
        ]

    def _adds(self, clue: Clue, to: list[Clue]) -> bool:
        return bool(self.pool.covered([clue]) - self.pool.covered(to))

    @cached_property
    def _echoes(self) -> dict[str, float]:
        """The best sentences' other words: asked about failing, sources speak of exceptions."""
        lines = [
            side.best_line(clue)
            for side in self._sides
            for clue in [*side.scores][:ECHOED_PASSAGES]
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
        assert self.trail
        is_named = any(name in clue.subject for name in self.pool.names) and all(
            clue.subject != each.subject for each in anchors
        )
        if not self.pool.matches[clue]:
            closeness = max(closeness, FIRM_LINK)
        return is_named or any(self.trail.links(each)[clue] >= closeness for each in anchors)

    def _about(self, side: Pool) -> list[Clue]:
        """Sections on the thing itself, or failing those the passages that mention it."""
        naming = [c for c in side.clues if c.is_readable and any(map(c.mentions, side.names))]
        about = [clue for clue in naming if any(name in clue.heading for name in side.names)]
        value = {
            clue: max(self.worth(line, clue) for line in clue.lines) for clue in about or naming
        }
        best = sorted(value, key=lambda clue: -value[clue])[:PASSAGES_PER_SIDE]
        return [clue for clue in best if value[clue] >= RIVAL * value[best[0]]]
