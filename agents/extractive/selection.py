"""Which passages answer a question, and which of their lines say so."""

from collections import Counter
from functools import cached_property

from agents.extractive.analysis import AnalysedPassage, Line
from agents.extractive.chains import STRONG_LINK, ChainSearch
from agents.extractive.question import asks_for_a_survey, sides_of, words_for
from agents.extractive.scorer import PassageScorer
from retrieval.ranking import rarity
from text.terms import terms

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
    def __init__(self, question: str, candidates: list[AnalysedPassage]) -> None:
        self.scorer = PassageScorer(question, candidates)
        self._sides = [PassageScorer(side, candidates) for side in sides_of(question)]

    @cached_property
    def answer(self) -> list[AnalysedPassage]:
        """The best passage with those it leads to, or for a comparison the best on each side."""
        if not self.scorer.scores:
            return []
        if by_side := [candidate for side in self._sides for candidate in self._about(side)]:
            return [*dict.fromkeys(by_side)]
        if self.is_direct or not self.chain_search:
            return [self._best, *self._around_the_best()[: 1 if self.is_direct else 2]]
        first, *rest = self.chain_search.chains[0].candidates
        answer = [first]
        for candidate in rest:
            if candidate.is_readable and self._follows(candidate, answer, FIRM_LINK):
                answer.append(candidate)
        return answer

    @cached_property
    def others(self) -> list[AnalysedPassage]:
        """What else is worth reading, best first."""
        if not self.answer:
            return []
        if not self.chain_search:
            adding = [
                candidate for candidate in self._rivals(RIVAL) if self._adds(candidate, self.answer)
            ]
            kept = [*adding[:1], *self._equals]
        elif self.is_direct:
            led_to = [c for c in self.ranking if self._follows(c, self.answer, STRONG_LINK)]
            kept = [*self._equals[:2], *led_to[:2], *self._equals[2:]]
        else:
            rivals = self._rivals(RIVAL)
            anchors = [*self.answer, *rivals[:ANCHORS]]
            kept = [c for c in self.ranking if c in rivals or self._follows(c, anchors, FAINT_LINK)]
        vouched = [candidate for candidate in self.ranking if candidate.is_vouched]
        return [
            candidate for candidate in dict.fromkeys(kept + vouched) if candidate not in self.answer
        ]

    @cached_property
    def chain_search(self) -> ChainSearch | None:
        """None unless the question starts at something it names, and may end in another source."""
        scorer = self.scorer
        if self._sides or not scorer.scores or self._best.header:
            return None
        has_start = scorer.is_named(self._best) or any(
            candidate.mentions(name) for candidate in scorer.scores for name in scorer.names
        )
        if self.is_direct:
            leads_on = has_start and len(scorer.weights) >= NESTED_KEYWORDS
        else:
            leads_on = has_start or len(scorer.weights) > NESTED_KEYWORDS + 1
        return ChainSearch(scorer) if leads_on else None

    @property
    def ranking(self) -> dict[AnalysedPassage, float]:
        return self.chain_search.merits if self.chain_search else self.scorer.scores

    @cached_property
    def is_direct(self) -> bool:
        """Whether one passage holds the whole question."""
        return self.scorer.coverage([self._best]) >= DIRECT

    @property
    def coverage(self) -> float:
        return self.scorer.coverage(self.answer)

    @property
    def missing_words(self) -> list[str]:
        """The question's words that no passage holds."""
        held = self.scorer.covered(self.scorer.candidates)
        words = words_for(self.scorer.question, self.scorer.weights.keys() - held).split()
        return [word for word in words if held.isdisjoint(terms(word))]

    def worth(self, line: Line, candidate: AnalysedPassage) -> float:
        echo = sum(self._echoes.get(term, 0) for term in dict.fromkeys(line.terms))
        own = self.scorer.worth(line, () if self._sides else candidate.given)
        return own + echo * (not line.is_aside) + self.scorer.credits_someone(line)

    @property
    def _best(self) -> AnalysedPassage:
        return next(iter(self.scorer.scores))

    def _rivals(self, share: float) -> list[AnalysedPassage]:
        scores = self.scorer.scores
        return [
            candidate for candidate, score in scores.items() if score >= share * scores[self._best]
        ]

    @cached_property
    def _equals(self) -> list[AnalysedPassage]:
        """Passages that say as much of the question as the best one, or are headed by it."""
        scorer = self.scorer
        if asks_for_a_survey(scorer.question):
            return self._rivals(RIVAL)
        if crediting := [
            c for c in self._rivals(RIVAL) if any(map(scorer.credits_someone, c.lines))
        ]:
            return crediting
        close = self._rivals(CLOSE_RIVAL)
        return [
            candidate
            for candidate in self._rivals(RIVAL)
            if (candidate in close and self._says_as_much(candidate))
            or scorer.headed(candidate) >= HEADED
        ]

    def _says_as_much(self, candidate: AnalysedPassage) -> bool:
        scorer, best = self.scorer, self._best
        in_all = scorer.coverage([candidate]) >= DIRECT * scorer.coverage([best])
        return in_all and scorer.said_at_once(candidate) >= DIRECT * scorer.said_at_once(best)

    def _around_the_best(self) -> list[AnalysedPassage]:
        """Its neighbours that are as good, or hold what it lacks."""
        best = self._best
        return [
            candidate
            for candidate in self._rivals(CLOSE_RIVAL)[1:]
            if candidate.frames(best)
            and (
                self._adds(candidate, [best])
                or (candidate in self._equals and candidate.section == best.section)
            )
        ]

    def _adds(self, candidate: AnalysedPassage, to: list[AnalysedPassage]) -> bool:
        return bool(self.scorer.covered([candidate]) - self.scorer.covered(to))

    @cached_property
    def _echoes(self) -> dict[str, float]:
        """The best sentences' other words: asked about failing, sources speak of exceptions."""
        lines = [
            side.best_line(candidate)
            for side in self._sides
            for candidate in [*side.scores][:ECHOED_PASSAGES]
        ]
        counts = Counter(term for line in lines for term in dict.fromkeys(line.terms))
        candidates = self.scorer.candidates
        echoes = {
            term: (count - 1)
            * rarity(sum(bool(each.strength(term)) for each in candidates), len(candidates))
            for term, count in counts.items()
            if count > 1 and term not in self.scorer.weights
        }
        total = max(sum(echoes.values()), 3 * max(echoes.values(), default=1))
        return {term: ECHO_WEIGHT * echo / total for term, echo in echoes.items()}

    def _follows(
        self, candidate: AnalysedPassage, anchors: list[AnalysedPassage], closeness: float
    ) -> bool:
        """Whether the question names what the passage is about, or an anchor leads to it."""
        assert self.chain_search
        is_named = any(name in candidate.subject for name in self.scorer.names) and all(
            candidate.subject != each.subject for each in anchors
        )
        if not self.scorer.matches[candidate]:
            closeness = max(closeness, FIRM_LINK)
        return is_named or any(
            self.chain_search.links(each)[candidate] >= closeness for each in anchors
        )

    def _about(self, side: PassageScorer) -> list[AnalysedPassage]:
        """Sections on the thing itself, or failing those the passages that mention it."""
        naming = [c for c in side.candidates if c.is_readable and any(map(c.mentions, side.names))]
        about = [
            candidate
            for candidate in naming
            if any(name in candidate.heading for name in side.names)
        ]
        value = {
            candidate: max(self.worth(line, candidate) for line in candidate.lines)
            for candidate in about or naming
        }
        best = sorted(value, key=lambda candidate: -value[candidate])[:PASSAGES_PER_SIDE]
        return [candidate for candidate in best if value[candidate] >= RIVAL * value[best[0]]]
