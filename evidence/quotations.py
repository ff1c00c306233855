"""Words that a claim says stand in its passages."""

import re
from collections.abc import Iterator

from evidence.figures.parsing import normalise
from evidence.markup import without_markers
from text.normalising import fold
from text.scripts import CJK
from text.sentences import split_sentences

_QUOTATION = re.compile(
    r"""„([^„“”]+)[“”] | “([^“”]+)[”"] | «([^«»]+)» | »([^«»]+)« | 「([^「」]+)」 | 『([^『』]+)』
    | (?<![0-9])"([^"]+)["”]
    | (?<![\w'’])['‘](?=[^\W\d])((?:[^'‘’]|(?<=\w)['’](?=\w)){1,500})['’](?!\w)""",
    re.VERBOSE,
)
_OMISSION = re.compile(r"\w*\[[^\[\]]*\]\w*|\. ?\. ?\.|…")
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_NEGATION = re.compile(
    r"\b(?:not|no|never|neither|nor|none|cannot|without|false|untrue|myth|den(?:y|ies|ied)"
    r"|nicht|kein\w*|nie|falsch|ne|pas|jamais|faux|nunca|falso|não|non|niet|geen|не|нет)\b"
    r"|n't\b|[不没沒未非無无]|ない|ません"
)
_QUALIFIER = re.compile(
    r"\b(?:if|unless|whether|only|except|until|when|may|might|could|would|claim\w*|alleg\w+|say|says"
    r"|said|believ\w+|argu\w+|suggest\w*|doubt\w*|that|wenn|falls|ob|dass|si|que|если|что)\b|[?若如称]"
)
_SHORTEST_FRAGMENT = 4  # words


def find_quotations(text: str) -> list[str]:
    return [next(filter(None, groups)) for groups in _QUOTATION.findall(text)]


def wording(text: str) -> str:
    """The words alone, each between spaces, whatever their case, accents and punctuation."""
    bare = fold(normalise(without_markers(text))).replace("&", " and ")
    return f" {' '.join(_WORD.findall(bare))} "


def stands_in(quotation: str, words: str) -> bool:
    """Whether `words`, a `wording`, hold the quotation. It may omit […] and adapt [words]."""
    title, _, subtitle = quotation.partition(": ")
    if subtitle.strip() and _is_title(quotation) and wording(title) in words:
        # A work may be named in full where the passage has its short title, but not misnamed.
        first, _, rest = subtitle.strip().partition(" ")
        if wording(f"{title} {first}") not in words and wording(rest) not in words:
            return True
    place = 0
    for piece in filter(str.strip, map(wording, _OMISSION.split(quotation))):
        place = words.find(piece, place)
        if place < 0:
            return False
        place += len(piece) - 1
    return True


def _is_title(text: str) -> bool:
    return all(word[0].isupper() for word in re.findall(r"[^\W\d]{5,}", text))


def is_verbatim(text: str, passage: str) -> bool:
    """Whether the text is whole sentences of the passage, or a part that means the same alone."""
    long_enough = len(_WORD.findall(text)) >= _SHORTEST_FRAGMENT
    for before, after in _surroundings(text, passage):
        rest = f"{before} {after}"
        if not _WORD.search(rest) and "?" not in rest:
            return True
        if long_enough and not _NEGATION.search(rest) and not _QUALIFIER.search(rest):
            return True
    return False


def is_torn_from_negation(text: str, passage: str) -> bool:
    """As "the drug is safe" is from "It is not true that the drug is safe"."""
    clauses = [re.split(r"[,;:]|\bbut\b", lead)[-1] for lead, _ in _surroundings(text, passage)]
    return bool(clauses) and all(map(_NEGATION.search, clauses))


def _surroundings(text: str, passage: str) -> Iterator[tuple[str, str]]:
    """For each place where the text stands, what its sentence holds before and after it."""
    needle = _folded(text).rstrip(".。!")
    if not needle or needle not in _folded(passage):
        return
    whole = "\n".join(map(_folded, split_sentences(passage)))
    for found in re.finditer(f"(?={re.escape(needle)})", whole.replace("\n", " ")):
        before, after = whole[: found.start()], whole[found.start() + len(needle) :]
        if not re.search(r"[a-z\d-]$", before) and not re.match(r"[a-z\d%]|[.,]\d", after):
            yield before.rpartition("\n")[2], after.partition("\n")[0]


def _folded(text: str) -> str:
    plain = re.sub(r"[“”„«»]", '"', normalise(without_markers(text)).replace("`", ""))
    return " ".join(plain.replace("。", "。 ").casefold().split())
