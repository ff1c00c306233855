"""A summary with no model: passages from all through a source, those most typical of it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log

from agents.extractive.question import subject_to_summarise
from models.evidence import Passage, Source
from retrieval.ranking import Ranker, passage_languages
from text.terms import terms
from text.words import count_words

WORDS_PER_EXCERPT = 60
_MEANS_THE_GIVEN_SOURCES = re.compile(
    r"|it|https?://\S+|(?:this|these|my|our|the attached|diese[ns]?|cet?|cette|ces|est[ea]s?"
    r"|quest[oa]|dit|deze)(?: \S+){0,3}|(?:the|all(?: the)?) (?:documents?|files?|texts?)"
    r"|[这本].{0,6}",
    re.IGNORECASE,
)


def sources_to_summarise(question: str, files: Sequence[Source]) -> list[Source] | None:
    """None unless the question is about whole sources. "Summarise the rules on pets" is not."""
    subject = subject_to_summarise(question)
    if subject is None:
        return None
    ranker = Ranker.of_texts([f"{each.title} {each.name}" for each in files])
    wanted = frozenset(ranker.weigh(subject))
    named = [file for file, held in zip(files, ranker.held(wanted), strict=True) if held == wanted]
    if named or _MEANS_THE_GIVEN_SOURCES.fullmatch(subject):
        return named or [*files]
    return [*files] if len(files) == 1 and re.fullmatch(r"\w{2,3} \S+", subject) else None


def excerpts(passages: Iterable[Passage], words: int) -> list[Passage]:
    """In reading order. All if they fit into `words`, or else the best of each stretch."""
    by_source: dict[str, list[Passage]] = {}
    for passage in passages:
        by_source.setdefault(passage.source_id, []).append(passage)
    return [
        passage
        for own in by_source.values()
        for passage in _typical(
            sorted(own, key=lambda each: each.position), words // len(by_source)
        )
    ]


def _typical(passages: list[Passage], words: int) -> list[Passage]:
    count = max(words // WORDS_PER_EXCERPT, 1)
    if len(passages) <= count or sum(count_words(each.text) for each in passages) <= words:
        return passages
    found = [*map(set, map(terms, (each.text for each in passages), passage_languages(passages)))]
    holding = Counter(term for own in found for term in own)

    def worth(at: int) -> tuple[bool, bool, float]:
        """Prose before tables, the start of a section before its middle, then recurring words."""
        opens = not at or passages[at].heading != passages[at - 1].heading
        recurring = sum(log(holding[term]) for term in sorted(found[at])) / (len(found[at]) + 20)
        return passages[at].kind == "prose", opens, recurring

    ends = [len(passages) * number // count for number in range(count + 1)]
    return [passages[max(range(start, end), key=worth)] for start, end in pairwise(ends)]
