"""Which language a text is in, by its script, its function words and its letters."""

import re
from collections import Counter
from collections.abc import Iterable

from text.normalising import normalise
from text.scripts import script_of
from text.stop_words import STOP_WORDS

# The languages written in Latin letters, each with those of its letters that few others have.
# Where the evidence is equal, the earlier one is taken.
_OWN_LETTERS = {
    "en": "", "de": "äöüß", "fr": "çèéêàùœ", "es": "ñ¿¡áíóú", "pt": "ãõçáâê", "it": "àèìòù",
    "nl": "", "sv": "åäö", "da": "æøå", "no": "æøå", "fi": "äö", "pl": "ąćęłńśźż",
    "cs": "čěřšůžý", "tr": "çğışöü", "hu": "őűáöü", "ro": "ăâîșț", "id": "", "ca": "àèç",
    "et": "õäü", "lt": "ėįųūšž",
}  # fmt: skip
LATIN_LANGUAGES = tuple(_OWN_LETTERS)
_LANGUAGES_OF = {
    word: [tag for tag in LATIN_LANGUAGES if word in STOP_WORDS[tag]]
    for language in LATIN_LANGUAGES
    for word in STOP_WORDS[language]
}
_BY_SCRIPT = {
    "CJK": "zh", "HIRAGANA": "ja", "KATAKANA": "ja", "HANGUL": "ko", "CYRILLIC": "ru",
    "ARABIC": "ar", "GREEK": "el", "HEBREW": "he", "THAI": "th", "DEVANAGARI": "hi",
}  # fmt: skip
# Letters that tell a language from the more common one that shares its script.
_NEIGHBOURS = {"ru": [("uk", "іїєґ")], "ar": [("ur", "ٹڈڑںے"), ("fa", "پچژگکی")]}
# Past the start of a sentence a capital marks a name, such as Los Angeles or MIT.
_PLAIN_WORD = re.compile(r"(?:^|(?<=[.?!] )|(?<=[¿¡\n]))[^\W\d_]+|(?<![\w.'’-])[^\W\d_A-Z]+\b")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_SAMPLE = 2000  # characters


def guess_language(text: str) -> str:
    """The language of a question or a text, as a tag such as "de". English when unsure."""
    text = normalise(text[:_SAMPLE])
    scripts = Counter(_BY_SCRIPT.get(script_of(each)) for each in _NOT_ASCII.findall(text))
    del scripts[None]
    # A foreign name or symbol inside a question does not set its language.
    if scripts.total() > 1 and (not function_words(text) or scripts.total() > len(text) * 0.4):
        tag = "ja" if scripts["ja"] else scripts.most_common(1)[0][0] or "en"
        letters = set(text.lower())
        return next((other for other, own in _NEIGHBOURS.get(tag, []) if letters & set(own)), tag)
    return latin_language(text) or "en"


def latin_language(text: str) -> str | None:
    """The language of the text's words in Latin letters. None if they give too little away."""
    text = text[:_SAMPLE]
    evidence = function_words(text)
    if not text.isascii():
        letters = set(text)
        evidence.update(tag for tag in evidence.copy() if letters.intersection(_OWN_LETTERS[tag]))
    best = max(LATIN_LANGUAGES, key=evidence.__getitem__)
    return best if evidence[best] > 1 else None


def main_language(languages: Iterable[str | None]) -> str:
    """The commonest of those that were recognised."""
    counts = Counter(filter(None, languages))
    return max(counts, key=counts.__getitem__, default="en")


def function_words(text: str) -> Counter[str]:
    """For each language in Latin letters, how many of its function words the text has."""
    words = _LANGUAGES_OF.keys() & map(str.lower, set(_PLAIN_WORD.findall(text)))
    # Single letters are as likely to be variables or labels, so they only add to other evidence.
    likely = {tag for word in words if len(word) > 1 for tag in _LANGUAGES_OF[word]}
    return Counter([tag for word in words for tag in _LANGUAGES_OF[word] if tag in likely])
