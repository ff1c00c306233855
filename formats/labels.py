"""A report's fixed wording, and which language it is in. Each file in wording/ adds a language."""

import re
from functools import cache
from pathlib import Path

from pydantic import BaseModel

_RIGHT_TO_LEFT = {"ar", "fa", "he", "ur", "arabic", "persian", "hebrew", "urdu"}


class _Language(BaseModel):
    names: list[str]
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


@cache
def every_label(key: str) -> frozenset[str]:
    """One label in all our languages, by which a report of ours is recognised."""
    return frozenset(labels_for(tag)[key] for tag in _languages())


def is_right_to_left(language: str) -> bool:
    return language_tag(language).casefold().partition("-")[0] in _RIGHT_TO_LEFT
