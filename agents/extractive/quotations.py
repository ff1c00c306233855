"""The sentences of a passage that are worth quoting, with enough around them to stand alone."""

import re
from collections.abc import Mapping

from sources.text import count_words, split_sentences, terms

_LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|He|His|She|Her|This|That|These|Those|Such|Other|Otherwise|However|But"
    r"|Instead|Then|Also|Thus|Therefore|In (?:this|that|contrast|addition))\b|[它他她这其该但此因]"
    r"|それ|これ|その|この|しかし"
)
_FINISHED = re.compile(r"[.!?。！？؟।][\"'”’»)\]」』）*\d\[]{0,8}$")


def is_prose(sentence: str) -> bool:
    """False for menus, contents lists and code."""
    return bool(_FINISHED.search(sentence)) and count_words(sentence) >= 3


def quotation(text: str, weights: Mapping[str, float], words: int) -> list[str]:
    """The run of sentences that holds most of the weighted terms in about `words` words."""
    sentences = split_sentences(text)
    if not sentences:
        return []
    held = [set(terms(sentence)) for sentence in sentences]
    worth = [
        sum(weight for term, weight in weights.items() if term in own)
        * (1 if is_prose(each) else 0.5)
        for each, own in zip(sentences, held, strict=True)
    ]
    first = last = worth.index(max(worth))

    def fits(start: int, end: int) -> bool:
        inside = start >= 0 and end < len(sentences)
        return inside and sum(map(count_words, sentences[start : end + 1])) <= words

    while True:
        before = first > 0 and fits(first - 1, last) and is_prose(sentences[first - 1])
        after = fits(first, last + 1) and is_prose(sentences[last + 1])
        if before and (
            _LEANS_BACK.match(sentences[first]) or not after or worth[first - 1] > worth[last + 1]
        ):
            first -= 1
        elif after:
            last += 1
        else:
            return sentences[first : last + 1]
