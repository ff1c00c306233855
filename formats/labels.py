"""A report's fixed wording, and which language it is in. Each file in wording/ adds a language."""

import re
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path

from pydantic import BaseModel

_RIGHT_TO_LEFT = {"ar", "fa", "he", "ur", "arabic", "persian", "hebrew", "urdu"}
_SCRIPTS = {
    "CJK": "zh",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
    "CYRILLIC": "ru",
    "ARABIC": "ar",
    "GREEK": "el",
    "HEBREW": "he",
    "THAI": "th",
    "DEVANAGARI": "hi",
}
# Letters that tell a language from the more common one that shares its script.
_NEIGHBOURS = {"ru": [("uk", "іїєґ")], "ar": [("ur", "ٹڈڑںے"), ("fa", "پچژگکی")]}


class _Language(BaseModel):
    names: list[str]
    common_words: str = ""
    labels: dict[str, str]


@cache
def _languages() -> dict[str, _Language]:
    folder = Path(__file__).parent / "wording"
    # `langgraph dev` fails a run that calls `glob` on the event loop.
    files = sorted(file for file in folder.iterdir() if file.suffix == ".json")
    return {file.stem: _Language.model_validate_json(file.read_bytes()) for file in files}


def language_tag(name_or_tag: str) -> str:
    """ "German", "Deutsch" and "de-AT" all give "de". An unknown language comes back as it is."""
    wanted = name_or_tag.strip().casefold().replace("_", "-")
    if re.match(r"zh-(hant|tw|hk|mo)", wanted):  # our Chinese wording is in the simplified script
        return name_or_tag
    for tag, language in _languages().items():
        if wanted.partition("-")[0] == tag or wanted in map(str.casefold, language.names):
            return tag
    return name_or_tag


def has_labels(language: str) -> bool:
    return language_tag(language) in _languages()


def labels_for(language: str) -> dict[str, str]:
    """Whole words and sentences with no placeholders, in English where the language has none."""
    english = _languages()["en"]
    return english.labels | _languages().get(language_tag(language), english).labels


def language_code(language: str) -> str:
    """A well-formed tag for a file's metadata: "und" for a language known only by its name."""
    tag = language_tag(language)
    return tag if re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z\d]{2,8})*", tag, re.ASCII) else "und"


def every_label(key: str) -> set[str]:
    """One label in all our languages, by which a report of ours is recognised."""
    return {labels_for(tag)[key] for tag in _languages()}


def is_right_to_left(language: str) -> bool:
    return language_tag(language).casefold().partition("-")[0] in _RIGHT_TO_LEFT


def guess_language(text: str) -> str:
    """The language of a short question, by its script and common words. English when unsure."""
    text = unicodedata.normalize("NFC", text[:2000])
    tokens = re.findall(r"[^\W\d_]+|[¿¡]", text)
    # Past the start, a capital marks a name, such as Los Angeles or MIT.
    words = [word.lower() for n, word in enumerate(tokens) if n == 0 or word.islower()]
    scores = {
        tag: sum(map(set(language.common_words.split()).__contains__, words))
        for tag, language in _languages().items()
    }
    best = max(scores, key=lambda tag: (scores[tag], tag == "en"))
    scripts = Counter(_SCRIPTS.get(unicodedata.name(char, "?").split()[0]) for char in text)
    del scripts[None]
    # A foreign name or symbol inside a question does not set its language.
    if scripts.total() > 1 and (scores[best] == 0 or scripts.total() > len(text) * 0.4):
        tag = "ja" if scripts["ja"] else scripts.most_common(1)[0][0] or "en"
        neighbours = (
            other for other, own in _NEIGHBOURS.get(tag, []) if set(own) & set(text.lower())
        )
        return next(neighbours, tag)
    has_accents = any(char.isalpha() and not char.isascii() for char in text)
    is_sure = scores[best] > 1 or (sum(scores.values()) == 1 and has_accents)
    return best if is_sure else "en"
