"""How well each passage, taken by itself, answers a question."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from operator import mul

from agents.extractive.analysis import AnalysedPassage, Line, as_phrase
from agents.extractive.question import deed_in, keywords, names_in, unframed
from retrieval.ranking import rarity
from text.terms import terms

ENOUGH_COVERAGE = 0.4  # of the question's weight, for one passage to bear on it
LEAST_RARITY = 1  # a search returns its own words, so they look commoner than they are
NAME_WEIGHT = 1.3
SHORTEST_STEM = 6  # letters, for a word to be taken as the start of a compound

# A passage scores the share of the question that it holds, from 0 to 1, counting only this share:
SCATTERED_SHARE = 0.7  # of a term outside its best sentence
PART_OF_NAME_SHARE = 0.4  # of a name's word that stands without its neighbours
UNREADABLE_SHARE = 0.6  # of code, menus and lists of contents
# And then:
SUBJECT_BONUS = 0.2  # for a source about something that the question names
HEADING_BONUS = 0.5  # for a heading that says what the question says, twice if exactly that
PHRASE_BONUS = 0.3  # for words that stand together as they do in the question
SENTENCE_BONUS = 0.15  # for one sentence that holds the question without help from its title
SOURCE_BONUS = 0.35  # for a source whose other passages match too
DOER_BONUS = 1  # for a sentence that says by whom a thing was done, when that is the question

_BY_SOMEONE = re.compile(r"\bby (?=[A-Z][\w.]* (?:[a-z]{2,3} )?[A-Z])")


class PassageScorer:
    """Passages weighed against one question. Each term counts by how few of them hold it."""

    def __init__(self, question: str, candidates: list[AnalysedPassage]) -> None:
        self.question, self.candidates = question, candidates
        self.phrase = as_phrase(terms(question))
        # In capitals a word is not split, so that TechMart is found as TECHMART too.
        unsplit = (name.upper() if name.isalpha() else name for name in names_in(question))
        self.names = [as_phrase(terms(name)) for name in unsplit]
        self.weights = self._weigh(self._as_written(keywords(question)))
        comparing = set(keywords(question)).difference(terms(unframed(question)))
        phrased = [term for term in self.weights if term not in comparing]
        self._pairs = [as_phrase([*pair]) for pair in pairwise(phrased)]
        deed = deed_in(question)
        self._deed = terms(" ".join(reversed(deed))) if deed else []  # in the passive's order
        self.strengths = {candidate: self._strengths_in(candidate) for candidate in candidates}
        self.matches = {
            candidate: sum(map(mul, self.weights.values(), self.strengths[candidate]))
            for candidate in candidates
        }

    @cached_property
    def scores(self) -> dict[AnalysedPassage, float]:
        """The passages that bear on the question, best first."""
        return best_first(
            {
                candidate: self._score(candidate)
                for candidate in self.candidates
                if self._bears(candidate)
            }
        )

    def weight_of(self, held: Iterable[str]) -> float:
        own = set(held)
        return sum(weight for term, weight in self.weights.items() if term in own)

    def covered(self, candidates: Sequence[AnalysedPassage]) -> set[str]:
        columns = zip(
            self.weights, *(self.strengths[candidate] for candidate in candidates), strict=True
        )
        return {term for term, *strengths in columns if any(strengths)}

    def coverage(self, candidates: Sequence[AnalysedPassage]) -> float:
        return self.weight_of(self.covered(candidates))

    def worth(self, line: Line, given: Iterable[str] = ()) -> float:
        """What a line adds to the terms that are `given` by the heading above it."""
        return self.weight_of(set(line.terms).difference(given)) * (0.5 if line.is_aside else 1)

    def credits_someone(self, line: Line) -> bool:
        """As "The bridge was built in 1931 by Maren Tolvik" does, if asked who built the bridge."""
        before, *after = _BY_SOMEONE.split(line.text) if self._deed else [""]
        return bool(after) and as_phrase(self._deed) in as_phrase(terms(before))

    def best_line(self, candidate: AnalysedPassage) -> Line:
        return max(candidate.lines, key=lambda line: self.worth(line, candidate.label))

    def said_at_once(self, candidate: AnalysedPassage) -> float:
        """The share of the question that one sentence or row holds, with its heading."""
        return self.weight_of(candidate.given) + max(
            self.worth(line, candidate.given) for line in candidate.lines
        )

    def headed(self, candidate: AnalysedPassage) -> float:
        """The share of the question in the passage's heading, less the more else that says."""
        return max(map(self._likeness, [candidate.section, *candidate.captions]))

    def is_named(self, candidate: AnalysedPassage) -> bool:
        """Whether the question holds the title of the passage's source."""
        return bool(candidate.subject.strip()) and candidate.subject in self.phrase

    def subject_bonus(self, candidate: AnalysedPassage) -> float:
        return SUBJECT_BONUS * min(1, 4 * self.weight_of(candidate.subject.split()))

    def _as_written(self, asked: list[str]) -> list[str]:
        """A word that no passage holds may be a compound of one that does, or a piece of one."""
        known = set[str]().union(*(candidate.vocabulary for candidate in self.candidates))
        written = []
        for term in asked:
            if term in known or not term.isalpha():
                written.append(term)
            elif not any(term in each for each in known.intersection(asked)):
                starts = (term[:end] for end in range(len(term), SHORTEST_STEM - 1, -1))
                written.append(next(filter(known.__contains__, starts), term))
        return [*dict.fromkeys(written)]

    def _weigh(self, asked: list[str]) -> dict[str, float]:
        holding = [
            sum(bool(candidate.strength(term)) for candidate in self.candidates) for term in asked
        ]
        in_names = "".join(self.names).split()
        weights = {}
        for index, term in enumerate(asked):
            # A pair of characters that no passage holds, beside one that some do, is no word.
            unknown_pair = len(term) <= 2 and not term.isascii() and not holding[index]
            if not (unknown_pair and any(holding[max(index - 1, 0) : index + 2])):
                weight = LEAST_RARITY + rarity(max(holding[index], 1), len(self.candidates) + 1)
                weights[term] = weight * (NAME_WEIGHT if term in in_names else 1)
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items()}

    def _strengths_in(self, candidate: AnalysedPassage) -> tuple[float, ...]:
        line = self.best_line(candidate)
        together = candidate.label.union([] if line.is_aside else line.terms)
        scattered = 0 if candidate.header else SCATTERED_SHARE  # other rows are about other things
        share = 1 if candidate.is_readable else UNREADABLE_SHARE
        return tuple(
            candidate.strength(term)
            * share
            * (1 if term in together else scattered)
            * (PART_OF_NAME_SHARE if self._is_namesake(term, candidate) else 1)
            for term in self.weights
        )

    def _is_namesake(self, term: str, candidate: AnalysedPassage) -> bool:
        """As Helen Hardin is, when the question is about Lil Hardin Armstrong."""
        pairs = [pair for name in self.names for pair in pairwise(name.split()) if term in pair]
        return bool(pairs) and not any(candidate.mentions(as_phrase([*pair])) for pair in pairs)

    def _bears(self, candidate: AnalysedPassage) -> bool:
        """Whether the passage shares more with the question than an incidental word or two."""
        if candidate.is_vouched:
            return True
        held = self.covered([candidate])
        several = len(held) >= min(2, len(self.weights))
        if named := [name for name in self.names if candidate.mentions(name)]:
            return several or candidate.subject in named
        return several and self.weight_of(held) >= ENOUGH_COVERAGE * (1.5 if self.names else 1)

    def _score(self, candidate: AnalysedPassage) -> float:
        pairs = [*map(candidate.mentions, self._pairs)]
        headed = self.headed(candidate)
        return (
            self.matches[candidate]
            + self.is_named(candidate) * self.subject_bonus(candidate)
            + HEADING_BONUS * (headed + headed**4)
            + PHRASE_BONUS * sum(pairs) / max(len(pairs), 1)
            + SENTENCE_BONUS * self.worth(self.best_line(candidate)) ** 4 * candidate.is_prose
            + SOURCE_BONUS * self._backing(candidate)
            + DOER_BONUS * any(map(self.credits_someone, candidate.lines))
        )

    def _backing(self, candidate: AnalysedPassage) -> float:
        """What the passages around it add, and how well its source's two best others match."""
        beside = [each for each in self.candidates if each.source.id == candidate.source.id]
        added = self.coverage([each for each in beside if each.frames(candidate)]) - self.coverage(
            [candidate]
        )
        return added + sum(sorted(self.matches[e] for e in beside if e is not candidate)[-2:]) / 2

    def _likeness(self, heading: list[str]) -> float:
        # Counted in letters, so that a heading such as "getrecursionlimit" matches too.
        letters = "".join(dict.fromkeys(heading))
        held = [t for t in self.weights if t in heading or (len(t) > 4 and t in letters)]
        return self.weight_of(held) * min(1, sum(map(len, held)) / max(len(letters), 1)) ** 2


def best_first(scores: dict[AnalysedPassage, float]) -> dict[AnalysedPassage, float]:
    return dict(sorted(scores.items(), key=lambda each: -each[1]))
