"""What a search looks for: the query's words, each in every form that counts as that word."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from text.language import LATIN_LANGUAGES, latin_language
from text.normalising import fold
from text.stems import TAG, stems_of
from text.terms import searched_parts, terms
from text.words import split_words

MOST_WORDS = 64
_PHRASE = re.compile(r'["“]([^"“”]{1,200})["”]')
_COMPOUNDING = ("de", "nl", "sv", "da", "no", "fi", "et", "hu")
_SHORTEST_MEMBER = 4  # letters, of a word that is looked for inside compounds
_SHORTEST_REST = 3
_SHORTEST_BEGINNING = 7  # of a word that no text has, to be taken as the start of longer ones
_MOST_COMPOUNDS = 50


class Term(NamedTuple):
    word: str  # as the query has it
    forms: frozenset[str]  # terms, and phrases: terms with spaces between them
    is_phrase: bool = False  # its words are terms too
    holding: int = 0  # how many of the searched texts have it, once it is weighed


class Vocabulary(Protocol):
    """The terms of the texts that are searched."""

    def starting_with(self, prefix: str) -> Sequence[str]: ...

    def holding(self, term: Term) -> int:
        """How many texts have one of its forms."""


def query_terms(query: str, vocabulary: Vocabulary | None = None) -> list[Term]:
    """Each once, in the query's order. Compounds are found only with a vocabulary."""
    language = latin_language(query) or "en"
    words = [each for each in split_words(query, language) if any(searched_parts(each, language))]
    found = [
        each
        for word in [*dict.fromkeys(words)][:MOST_WORDS]
        for term in _terms_of_word(word, language)
        for each in (_with_compounds(term, language, vocabulary) if vocabulary else [term])
    ]
    found += (_phrase(each) for each in _PHRASE.findall(query)[:MOST_WORDS] if " " in each.strip())
    return [*{term.forms: term for term in found if term.forms}.values()][: 2 * MOST_WORDS]


def _terms_of_word(word: str, language: str) -> Iterator[Term]:
    parts, joined = searched_parts(word, language)
    whole = frozenset(form for forms in _forms(joined) for form in forms) if joined else frozenset()
    for part in parts:
        units = _forms(part)
        for start, forms in enumerate(units):
            yield Term(part if len(units) == 1 else part[start : start + 2], forms | whole)
    if joined or len(parts) > 1:
        apart = _phrase(" ".join(parts) if joined else word).forms if len(parts) > 1 else set()
        yield Term(word, whole | apart, is_phrase=len(parts) > 1)


def _forms(word: str) -> list[frozenset[str]]:
    in_each_language = (stems_of(word, language) for language in LATIN_LANGUAGES)
    return [frozenset().union(*stems) for stems in zip(*in_each_language, strict=True)]


def _phrase(text: str) -> Term:
    forms = (" ".join(terms(text, language)) for language in LATIN_LANGUAGES)
    return Term(text, frozenset(form for form in forms if " " in form), is_phrase=True)


def _with_compounds(term: Term, language: str, vocabulary: Vocabulary) -> list[Term]:
    """A word also finds its compounds, and a compound that no text has finds its members.

    So "Frist" finds "Kündigungsfrist", and that finds "Kündigung" and "Frist".
    """
    if term.is_phrase:
        return [term]
    widened = _widened(term, language, vocabulary)
    tags = [tag for tag in _COMPOUNDING if vocabulary.starting_with(tag + TAG)]
    if not tags or vocabulary.holding(widened):
        return [widened]
    word = term.word
    for cut in range(_SHORTEST_MEMBER, min(len(word), 40) - _SHORTEST_MEMBER + 1):
        for head in (word[:cut], word[:cut].removesuffix("s")):
            members = [
                _widened(Term(word, _only(_forms(each)[0], tags)), "en", vocabulary)
                for each in (head, word[cut:])
            ]
            if all(each.forms and vocabulary.holding(each) for each in members):
                return members
    return [widened]


def _only(forms: frozenset[str], tags: list[str]) -> frozenset[str]:
    return frozenset(form for form in forms if form.partition(TAG)[0] in tags)


def _widened(term: Term, language: str, vocabulary: Vocabulary) -> Term:
    more: list[str] = []
    for form in sorted(term.forms):
        tag, _, stem = form.partition(TAG)
        if len(stem) < _SHORTEST_MEMBER:
            continue
        if tag in _COMPOUNDING:
            known = vocabulary.starting_with(tag + TAG)
            more += (each for each in known if stem in each and _has_member(each[3:], stem))
        if tag == language:  # a table or a list may not show its language, and passes for English
            more += vocabulary.starting_with(stem)
            more += vocabulary.starting_with(form)  # a stemmer may leave some endings on
    if len(term.word) >= _SHORTEST_BEGINNING and not (more or vocabulary.holding(term)):
        more += vocabulary.starting_with(fold(term.word))  # neither text may show its language
    return term._replace(forms=term.forms.union(sorted(more, key=len)[:_MOST_COMPOUNDS]))


def _has_member(compound: str, stem: str) -> bool:
    before, _, after = compound.partition(stem)
    return len(before) >= _SHORTEST_REST or (not before and len(after) >= _SHORTEST_REST)
