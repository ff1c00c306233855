"""Text as the terms that a search matches."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from text.language import latin_language
from text.stems import stems_of
from text.words import is_stop_word, parts_of_word, split_words

MOST_PARTS = 8  # a word with more is a hash or the like, and means something only as a whole
_LONGEST_CACHED = 40


def terms(text: str, language: str | None = None) -> list[str]:
    """The stems of its words, without the function words. Each is one token to the file index.

    Terms are comparable if they were made for the same `language`, or all for none. For none,
    Latin words get English stems, whichever language's function words were left out.
    """
    if language:
        return _terms(split_words(text, language), language)
    guessed = latin_language(text) or "en"
    words = split_words(text, guessed)
    return _terms([word for word in words if not is_stop_word(word, guessed)], "en")


def searched_parts(word: str, language: str) -> tuple[list[str], str]:
    """The parts of a word to search for, and the parts joined if that is searched too."""
    parts = parts_of_word(word, language)
    if len(parts) < 2:
        return parts, ""
    joined = "".join(parts)
    if len(parts) > MOST_PARTS:
        return [], joined
    if joined.isalpha():
        return [part for part in parts if not is_stop_word(part, language)], joined
    return parts, ""  # KX4471 and KX-4471 have the same parts, and a search puts them together


def _terms(words: list[str], language: str) -> list[str]:
    return list(
        chain.from_iterable(
            _cached(word, language) if len(word) <= _LONGEST_CACHED else _analyse(word, language)
            for word in words
        )
    )


@lru_cache(maxsize=50_000)
def _cached(word: str, language: str) -> tuple[str, ...]:
    return tuple(_analyse(word, language))


def _analyse(word: str, language: str) -> Iterator[str]:
    parts, joined = searched_parts(word, language)
    for part in filter(None, [*parts, joined]):
        for stems in stems_of(part, language):
            yield from stems
