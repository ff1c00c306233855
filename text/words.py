"""A text's words as they are written, and the parts of those that are joined from several."""

import re

from text.normalising import normalise
from text.scripts import CJK, MARKS, SOUTH_EAST_ASIAN, UNSPACED
from text.stop_words import STOP_WORDS

_BY_PAIRS = CJK + SOUTH_EAST_ASIAN
_NUMBER = r"\d+(?:[.,]\d+)+"
_PIECE = rf"(?:[^\W\d{_BY_PAIRS}]+|{_NUMBER}|\d+|[{MARKS}])++"
_WORD = re.compile(rf"[A-Z](?:\.[A-Z]\b)+|{_PIECE}(?:(?:[-']|\^-?){_PIECE})*+|[{_BY_PAIRS}]+")
_PART = re.compile(rf"\^-?\d+|{_NUMBER}|\d+|(?:[^\W\d_]|[{MARKS}])+")
_CASE_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLITIC = re.compile(r"^\w+n't$|^(?:[cdjlmnst]|qu|[a-z]*ll)'(?=\w{2})|'[a-z]{1,3}$", re.IGNORECASE)
# One letter before a word is an article or the like. A capital in mid-sentence names something,
# as in "Block A opens", and so does a letter that no word follows.
_LETTER_AS_WORD = re.compile(r"(?<![\w'-])(?:[^\W\d_A-ZА-Я]|I|(?<!\w )[A-ZА-Я])(?= +[\w\"“(`])")
_NAME_BEFORE = re.compile(r"\b[A-Z][a-z]+ $")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_IN_OTHER_SCRIPTS = frozenset[str]().union(
    *(words for words in STOP_WORDS.values() if min(words) > "\u036f")
)


def split_words(text: str, language: str) -> list[str]:
    """KX-4471 is one word, and so is a run of Chinese."""
    return _WORD.findall(without_lone_letters(normalise(text), language))


def without_lone_letters(text: str, language: str) -> str:
    """Without one-letter function words such as "a", but with labels as in "Block A"."""

    def unless_a_function_word(letter: re.Match[str]) -> str:
        if letter[0] == "I":  # "Phase I", but "Can I"
            before = _NAME_BEFORE.search(text, max(letter.start() - 30, 0), letter.start())
            if before and not is_stop_word(before[0].strip(), language):
                return "I"
        return "" if _is_listed(letter[0].lower(), language) else letter[0]

    return _LETTER_AS_WORD.sub(unless_a_function_word, text)


def parts_of_word(word: str, language: str) -> list[str]:
    """KX4471-A has three parts and TaskGroup two. A function word has none, unless in a code."""
    bare = _CLITIC.sub("", word) if "'" in word else word
    bare = bare.replace(".", "") if bare.replace(".", "").isalpha() else bare  # U.S.
    if is_stop_word(bare, language) or (bare != word and len(bare) == 1):
        return []
    return [part for piece in _CASE_JOINT.split(bare) for part in _PART.findall(piece)]


def is_stop_word(word: str, language: str) -> bool:
    """In capitals it is a name, such as WHO. Single letters were sorted out by `split_words`."""
    return len(word) > 1 and not word.isupper() and _is_listed(word.lower(), language)


def count_words(text: str) -> int:
    """The length of a text to its reader. Two characters of an unspaced script make a word."""
    unspaced = sum(map(len, _UNSPACED_RUN.findall(text)))
    return len(_WORD.findall(_UNSPACED_RUN.sub(" ", text))) + unspaced // 2


def _is_listed(word: str, language: str) -> bool:
    return word in STOP_WORDS.get(language, ()) or word in _IN_OTHER_SCRIPTS
