"""Words that a claim says stand in its passages."""

import re
from functools import lru_cache

from evidence.figures.normalising import normalise_for_figures
from evidence.markup import without_markers
from text.normalising import fold
from text.scripts import CJK

_QUOTATION = re.compile(
    r"""„([^„“”]+)[“”] | “([^“”]+)[”"] | «([^«»]+)» | »([^«»]+)« | 「([^「」]+)」 | 『([^『』]+)』
    | (?<![0-9])"([^"]+)["”]
    | (?<![\w'’])(?!(?<=\.)'s\b)['‘](?=[^\W\d])
      ((?:[^'‘’]|(?<=\w)['’](?=\w)){1,500})['’](?!\w)""",
    re.VERBOSE,
)
_OMISSION = re.compile(r"\w*\[[^\[\]]*\]\w*|\. ?\. ?\.|…")
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")


def find_quotations(text: str) -> list[str]:
    return [next(filter(None, groups)) for groups in _QUOTATION.findall(text)]


@lru_cache(maxsize=4096)
def bare_words(text: str) -> str:
    """The words alone, each between spaces, whatever their case, accents and punctuation."""
    bare = fold(normalise_for_figures(without_markers(text))).replace("&", " and ")
    return f" {' '.join(_WORD.findall(bare))} "


def holds_quotation(quotation: str, words: str) -> bool:
    """Whether these `bare_words` hold the quotation. It may omit […] and adapt [words]."""
    title, _, subtitle = quotation.partition(": ")
    if subtitle.strip() and _is_title(quotation) and bare_words(title) in words:
        # A work may be named in full where the passage has its short title, but not misnamed.
        first, _, rest = subtitle.strip().partition(" ")
        if bare_words(f"{title} {first}") not in words and bare_words(rest) not in words:
            return True
    place = 0
    for piece in filter(str.strip, map(bare_words, _OMISSION.split(quotation))):
        place = words.find(piece, place)
        if place < 0:
            return False
        place += len(piece) - 1
    return True


def _is_title(text: str) -> bool:
    return all(word[0].isupper() for word in re.findall(r"[^\W\d]{5,}", text))
