"""Passages that answer a question together, where a name in one leads to the other."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from agents.extractive.matches import Matches
from agents.extractive.question import as_query, names_in
from text.language import main_language
from text.terms import terms

PASSAGES_FOLLOWED = 5
LINK_BONUS = 0.25  # for the closest link: one passage names what the other's source is about
SHARED_NAME_LINK = 0.6  # of that link, where both merely mention a name
STEP_COST = 0.1
NEAR_START_BONUS = 0.3  # for a link to a source that the question names

_TITLE_TAIL = re.compile(r" \(| [-–—|] |, ")


class Chain(NamedTuple):
    members: tuple[int, ...]
    score: float


class ChainSearch:
    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        places = range(len(matches.passages))
        strengths = {term: matches.ranker.strengths(term) for term in matches.weights}
        self._strengths = {
            at: [weight * strengths[term].get(at, 0) for term, weight in matches.weights.items()]
            for at in places
        }
        self._language = main_language(matches.languages)
        self._question = self._phrase(matches.question)
        self._texts = {at: f" {' '.join(matches.ranker.entries[at].body)} " for at in places}
        self._titles = {
            at: self._phrase(_TITLE_TAIL.split(matches.source(at).title)[0]) for at in places
        }
        self.links = cache(self._links_from)
        self._new_names = cache(self._new_names_in)

    @cached_property
    def chains(self) -> list[Chain]:
        """Best first."""
        alone = _best(Chain((at,), self._score_alone(at)) for at in self._matches.scores)
        named = [each for each in alone if self._is_named(*each.members)][:PASSAGES_FOLLOWED]
        starts = dict.fromkeys([*alone[:PASSAGES_FOLLOWED], *named])
        return _best([*alone, *(pair for start in starts for pair in self._pairs(*start.members))])

    @cached_property
    def scores(self) -> dict[int, float]:
        """Best first."""
        scores: dict[int, float] = {}
        for chain in self.chains:
            for at in chain.members:
                scores.setdefault(at, chain.score)
        starts = [*filter(self._is_named, scores)] or [*self._matches.scores][:1]
        for at in scores:
            nearness = max(1 if start == at else self.links(start)[at] for start in starts)
            scores[at] += NEAR_START_BONUS * nearness
        return dict(sorted(scores.items(), key=lambda each: -each[1]))

    def next_queries(self, names_per_query: int) -> list[str]:
        """New names from the best chains' passages, with the words that those chains lack."""
        matches, queries = self._matches, []
        for chain in self.chains[:PASSAGES_FOLLOWED]:
            for end, at in enumerate(chain.members, 1):
                held = frozenset().union(*(matches.held[each] for each in chain.members[:end]))
                lacking = [term.word for term in matches.weights if term not in held]
                worth = {
                    name: rarity
                    + max(
                        (matches.share(x.held) for x in matches.lines(at) if name in x.text),
                        default=0,
                    )
                    for name, rarity in self._new_names(at).items()
                }
                if names := sorted(worth, key=lambda name: -worth[name])[:names_per_query]:
                    queries.append(as_query(" ".join([*names, *lacking])))
        return [*dict.fromkeys(queries)]

    def _score_alone(self, at: int) -> float:
        return sum(self._strengths[at])

    def _is_named(self, at: int) -> bool:
        return not self._titles[at].isspace() and self._titles[at] in self._question

    def _pairs(self, first: int) -> Iterator[Chain]:
        """A second passage counts for what it adds of the question, and for its link."""
        for at, strengths in self._strengths.items():
            if self._titles[at] != self._titles[first]:
                together = sum(map(max, strengths, self._strengths[first]))
                score = together + LINK_BONUS * self.links(first)[at] - STEP_COST
                if score > self._score_alone(first) - STEP_COST / 2:
                    yield Chain((first, at), score)

    def _new_names_in(self, at: int) -> dict[str, float]:
        """The names that the passage adds to the question's, worth less the commoner they are."""
        passages, new_names = self._matches.passages, {}
        for name in names_in(passages[at].text):
            if not (phrase := self._phrase(name)).isspace() and phrase not in self._question:
                holding = {
                    passages[n].source_id for n, text in self._texts.items() if phrase in text
                }
                new_names[name] = (2 / max(len(holding), 2)) ** 0.5
        return new_names

    def _links_from(self, one: int) -> dict[int, float]:
        """How closely names link each passage to this one, from 0 to 1."""
        new_names = [
            (name, self._phrase(name), worth) for name, worth in self._new_names(one).items()
        ]

        def is_about_a_name_in(about: int, mentioning: int) -> bool:
            title = self._titles[about]
            return (
                not title.isspace()
                and title not in self._question
                and title in self._texts[mentioning]
            )

        def link(other: int) -> float:
            if is_about_a_name_in(other, one):
                return 1
            shared = (
                worth * (1 if phrase in self._titles[other] else SHARED_NAME_LINK)
                for name, phrase, worth in new_names
                if name in self._matches.passages[other].text or phrase in self._titles[other]
            )
            return max([SHARED_NAME_LINK * is_about_a_name_in(one, other), *shared])

        return {other: link(other) for other in self._texts}

    def _phrase(self, text: str) -> str:
        """Its terms as a string in which `in` finds whole phrases only."""
        return f" {' '.join(terms(text, self._language))} "


def _best(chains: Iterable[Chain]) -> list[Chain]:
    by_members: dict[frozenset[int], Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.score):
        by_members.setdefault(frozenset(chain.members), chain)
    return list(by_members.values())
