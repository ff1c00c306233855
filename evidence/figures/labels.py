"""Whether a claim names a row or a column, and whether that is what its figure is about."""

import re
from functools import lru_cache

from evidence.figures.figure import Figure
from evidence.figures.sentences import sentence_around
from evidence.figures.vocabulary import FALL, MONTHS, REPORTING, RISE, SCALES
from text.terms import terms

_WORD = re.compile(r"[^\W\d_]+(?:&[^\W\d_]+)*(?:'s\b)?|(?<![\d.,])\d(?![\d.,%])|[,;:()\0]")
_ASIDE = re.compile(r"\([^()]*\)|\bnotes? \d+|(?<=[a-z]{2})\d\b", re.IGNORECASE)
_ACRONYM = re.compile(r"\b[A-Z](?:&?[A-Z]){1,4}\b")
_MEANINGFUL = {"other", "before", "after", "not", "non", "more", "under"}  # though stop words
_MOVEMENT = re.compile(rf"{RISE}|{FALL}|change[sd]?", re.IGNORECASE)
_NOT_A_NAME = {*SCALES, "s", "m", "k", "usd", "eur", "us", "fy"}


@lru_cache(maxsize=8192)
def stems_of(text: str) -> tuple[str, ...]:
    """The stems of a label or a claim, without its years and units."""
    return tuple(stem for word in _WORD.findall(text) for stem in _word_stems(word))


@lru_cache(maxsize=8192)
def label_stems(label: str) -> frozenset[str]:
    """What a claim has to say to name this label. Remarks in brackets and months are optional."""
    return frozenset(stems_of(_ASIDE.sub(" ", label))) - _months()


@lru_cache(maxsize=1)
def filler_stems() -> frozenset[str]:
    return frozenset(stems_of(REPORTING)) | _months()


@lru_cache(maxsize=16384)
def stems_in_claim(label: str, claim: str) -> frozenset[str]:
    """The label's words that the claim has, also by their initials, as in "R&D"."""
    words = stems_of(label)
    said = set(words).intersection(stems_of(claim))
    initials = "".join(word[0] for word in words)
    for acronym in _ACRONYM.findall(claim):
        letters = acronym.replace("&", "").lower()
        if (len(letters) > 2 or "&" in acronym) and (at := initials.find(letters)) >= 0:
            said.update(words[at : at + len(letters)])
    return frozenset(said)


def initials_of(label: str) -> tuple[str, ...]:
    """The stem under which a claim may abbreviate the label, as "ppe" for "PP&E"."""
    return _word_stems("".join(word[0] for word in stems_of(label) if word not in ("net", "total")))


def is_subject(label: str, figure: Figure, context: str) -> bool:
    """Whether the figure is given for just this label, as "Sales were 5" does for "Sales".

    "Sales costs were 5" does not. `context` holds other words of the table, which may stand near.
    """
    name, sentence = label_stems(label), "\0".join(sentence_around(figure))
    if not name or name - stems_in_claim(label, sentence):
        return False
    tokens = _WORD.findall(sentence)
    at = tokens.index("\0")
    own = [n for n, token in enumerate(tokens) if name & stems_in_claim(label, token)]
    if not own:
        return False
    known = filler_stems().union(stems_of(label), stems_of(context))
    nearest = min(own, key=lambda n: (n > at, abs(n - at)))
    start, end = min(nearest, at), max(nearest, at)
    while (start and tokens[start - 1] not in ",;:(") or any(n < start for n in own[-len(name) :]):
        start -= 1
    while end + 1 < len(tokens) and tokens[end + 1] not in ",;:()":
        end += 1
    if tokens[nearest + 1 : at] == ["of"]:
        # In "net income of 5", only the words next to it can change what is meant.
        first = min(n for n in own if nearest - n <= len(_WORD.findall(label)))
        start, end = max(start, first - 2), min(end, at + 2)
    unknown = [n for n in range(start, end + 1) if n not in own and _is_new(tokens, n, known)]
    if nearest < at and unknown and unknown[-1] == nearest + 1 and _is_verb(tokens, nearest + 1):
        unknown.pop()
    beside = {n + step for n in [*own, at] for step in (-2, -1, 1, 2)}
    return len(unknown) <= (len(name) > 1) and not beside.intersection(unknown)


def _is_new(tokens: list[str], at: int, known: frozenset[str]) -> bool:
    """Whether the word may tell what is measured. An owner or a verb in the past does not."""
    word = tokens[at]
    if word.endswith("'s") or word.isdigit() or _MOVEMENT.fullmatch(word):
        return False
    following = tokens[at + 1] if at + 1 < len(tokens) else ""
    if word[0].isupper() and _is_past(following):
        return False
    return not _is_past(word) and not known.issuperset(_word_stems(word))


def _is_past(word: str) -> bool:
    return word in ("had", "has") or (word.endswith("ed") and word.lower() != "adjusted")


def _is_verb(tokens: list[str], at: int) -> bool:
    """As "hit" is in "sales hit 5", and "sits" in "sales sits at 5"."""
    return "\0" in tokens[at + 1 : at + 3] and tokens[at + 1] in ("\0", "at", "to")


@lru_cache(maxsize=16384)
def _word_stems(word: str) -> tuple[str, ...]:
    lower = word.lower().removesuffix("'s")
    if lower in _MEANINGFUL or lower.isdigit():
        return (lower,)
    return () if lower in _NOT_A_NAME else tuple(terms(lower.replace("&", "")))


@lru_cache(maxsize=1)
def _months() -> frozenset[str]:
    return frozenset(stems_of(" ".join(MONTHS)))
