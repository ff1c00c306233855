"""Which passages are worth quoting for a question, and whether they can be called its answer."""

from collections.abc import Container
from functools import cache, cached_property
from itertools import filterfalse, pairwise

from agents.extractive.chains import ChainSearch
from agents.extractive.lines import QuotableLine
from agents.extractive.matches import Matches
from agents.extractive.question import number_asked_for
from agents.extractive.quotations import lines_to_quote, numbered_part
from text.language import function_words

# A passage is the answer if one place in it holds this share of the question, or if it holds half
# and scores this many times as high as the fifth best.
ANSWER_SHARE = 0.85
ANSWER_LEAD = 1.8
# A question is followed from source to source only if names make up this share of it.
LEAST_SHARE_IN_NAMES = 0.2
# A question of so many terms may describe its subject ("the founder of X") instead of naming it.
FEWEST_TERMS_TO_DESCRIBE = 5
SCORE_BESIDE_AN_ANSWER = 0.85  # the share of the best score that a passage needs to be shown there
SCORE_AMONG_CLOSEST = 0.4
CLOSE_IN_MEANING = 0.35  # for a passage to bear on a question whose words it lacks


class Selection:
    def __init__(self, matches: Matches, chosen_by_model: Container[str] = ()) -> None:
        """`chosen_by_model` has the ids of the passages that a model took for evidence."""
        self.matches = matches
        self.chosen_by_model = [
            at for at, each in enumerate(matches.passages) if each.id in chosen_by_model
        ]
        self._share_in_one_place = cache(self._most_in_one_place)

    @cached_property
    def answer(self) -> list[int]:
        """The best passages, if they are likely to answer. A question in other words gets none."""
        if self._numbered:
            best = next(iter(self._numbered))
            return (
                [*self._numbered]
                if self.matches.share(self.matches.held[best]) >= ANSWER_SHARE
                else []
            )
        if self.chain_search and len(self.chain_search.chains[0].members) > 1:
            return []  # words cannot tell which of the two holds the answer
        ranking = self._relevant
        if ranking and (self._holds_the_question(ranking[0]) or self._stands_out(ranking[0])):
            return [ranking[0], *filter(self._holds_the_question, ranking[1:3])]
        return []

    @cached_property
    def others(self) -> list[int]:
        """What else is worth reading, best first. Beside a sure answer, only its equals."""
        scores, kept = self.matches.scores, []
        if not self.answer and self._relevant:
            scores = self.chain_search.scores if self.chain_search else scores
            kept = [*self._numbered, *_near_the_best(scores, SCORE_AMONG_CLOSEST)]
        elif self.answer and not self._numbered:
            close = _near_the_best(
                scores,
                SCORE_BESIDE_AN_ANSWER
                if self._holds_the_question(self.answer[0])
                else SCORE_AMONG_CLOSEST,
            )
            kept = [at for at in self._relevant if at in close or self._holds_the_question(at)]
        unique = dict.fromkeys([*filterfalse(self._is_about_another, kept), *self.chosen_by_model])
        return [at for at in unique if at not in self.answer]

    @cached_property
    def chain_search(self) -> ChainSearch | None:
        """None unless the question starts at something it names, and may end in another source."""
        matches = self.matches
        if self._numbered or not self._relevant:
            return None
        best = self._relevant[0]
        if self._holds_the_question(best) and len(matches.weights) < FEWEST_TERMS_TO_DESCRIBE:
            return None
        known = [name for name in matches.names if any(name <= held for held in matches.held)]
        has_start = matches.share(term for name in known for term in name) >= LEAST_SHARE_IN_NAMES
        return (
            ChainSearch(matches) if has_start and matches.passages[best].kind == "prose" else None
        )

    @property
    def coverage(self) -> float:
        """The share of the question that the best passage holds, with the one it leads to."""
        if self.answer:
            return 1
        if not self._relevant:
            return 0
        if not self.chain_search:
            return self._share_in_one_place(self._relevant[0])
        members = self.chain_search.chains[0].members
        return self.matches.share(term for at in members for term in self.matches.held[at])

    @property
    def missing_words(self) -> list[str]:
        """The question's words that no source holds."""
        held = frozenset().union(*self.matches.held)
        missing = [term for term in self.matches.weights if not (term.holding or term in held)]
        wholes = [term.word for term in missing if term.is_phrase]
        return [
            *dict.fromkeys(
                term.word
                for term in missing
                if term.is_phrase or not any(term.word in each for each in wholes)
            )
        ]

    def quote(self, at: int, words: int) -> list[QuotableLine]:
        return self._numbered.get(at) or lines_to_quote(self.matches, at, words)

    @cached_property
    def _relevant(self) -> list[int]:
        """The passages that share more with the question than an incidental word, best first."""
        matches = self.matches
        words = {term for term in matches.weights if not term.is_phrase}

        # One word is enough in a question of so many, if it leaves out no name. Outside English,
        # fewer function words and word forms are known, so more of a question goes unmatched.
        most = 2 if function_words(matches.question)["en"] else 3

        def is_relevant(at: int) -> bool:
            held = matches.held[at] & words
            if len(held) >= 2 or matches.closeness.get(at, 0) >= CLOSE_IN_MEANING:
                return True
            if any(name <= held for name in matches.names):
                return True
            return len(words) <= most * len(held) and all(name & held for name in matches.names)

        return [at for at in matches.scores if is_relevant(at) and not matches.lists_contents(at)]

    @cached_property
    def _numbered(self) -> dict[int, list[QuotableLine]]:
        """The section or clause that the question names by its number, where it fits best."""
        matches, number = self.matches, number_asked_for(self.matches.question)
        if not number:
            return {}
        found = {
            at: lines
            for at in matches.scores
            if (lines := numbered_part(matches.passages[at], matches.lines(at), number))
        }
        most = max((matches.share(matches.held[at]) for at in found), default=0)
        best = [at for at in found if matches.share(matches.held[at]) == most]
        sections = {(matches.passages[at].source_id, matches.passages[at].heading) for at in best}
        return {
            at: found[at]
            for at in sorted(found, key=lambda at: (at not in best, matches.passages[at].position))
            if (matches.passages[at].source_id, matches.passages[at].heading) in sections
        }

    def _is_about_another(self, at: int) -> bool:
        """Whether it lacks a name of the question, while the best passage has every term found."""
        matches, best = self.matches, next(iter(self.matches.scores))
        held = matches.held
        return (
            any(name <= held[best] and not name <= held[at] for name in matches.names)
            and all(each <= held[best] for each in held)
            and not (self.chain_search and self.chain_search.links(best)[at])
        )

    def _holds_the_question(self, at: int) -> bool:
        return self._share_in_one_place(at) >= ANSWER_SHARE

    def _stands_out(self, at: int) -> bool:
        matches = self.matches
        fifth = [*matches.scores.values()][4:5]
        return (
            bool(fifth)
            and matches.scores[at] >= ANSWER_LEAD * fifth[0]
            and matches.share(matches.held[at]) >= 0.5
            and not (self.missing_words or self.chain_search)
        )

    def _most_in_one_place(self, at: int) -> float:
        """The share of the question in one row, or two sentences in a row, with what heads them."""
        matches = self.matches
        held = [line.held for line in matches.lines(at)]
        if matches.passages[at].kind != "table":
            held += [first | second for first, second in pairwise(held)]
        in_context = matches.held_by_context(at)
        return max(matches.share(own | in_context) for own in held)


def _near_the_best(scores: dict[int, float], share: float) -> list[int]:
    least = share * max(scores.values())
    return [at for at, score in scores.items() if score >= least]
