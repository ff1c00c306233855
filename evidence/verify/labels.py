"""Lines that state nothing: a title typed as a paragraph, a byline, a credit."""

import re

from evidence.markup import ADDRESS
from evidence.verify.pieces import LINK, PieceKind
from text.words import count_words

SOURCE_WORDS = (
    r"(?:data )?sources?|references?|citations?|refs?|links?|urls?|quellen?|fuentes?|fontes?|fonti"
    r"|bron(?:nen)?|источники?|(?:资料|数据)?来源|出典|출처|المصدر|المصادر"
)
_CREDIT = re.compile(
    rf"(?:^\W*?|(?<=[.!?。])\s+|\n)\(?(?i:{SOURCE_WORDS}|data(?=\W+\ue000))\s?[:：]\s*(?=\S)"
)
_LONGEST_CREDIT = 12  # words, apart from its links
_AMOUNT = re.compile(r"\d ?%|[$€£] ?\d")
_SHORT_LINE = re.compile(r"(?!.*(?:[%$€£。，]|\b\d{3}\b|\d[.,]\d))(?:\S{1,20} ){0,7}\S{0,19}[\w)]")
_BYLINE = re.compile(
    r"(?:by|(?:last |first )?(?:prepared|written|published|updated|revised|generated)|as of)\b",
    re.IGNORECASE,
)
_VERB = re.compile(r" (?:[a-z]{3,}(?<!e)ed|is|are|was|were|ha[sd]|have|will|can|must|rose|fell)\b")
# A name, a word in -s, and then an object, where a title would go on with "of" or "and".
_PRESENT_TENSE = re.compile(
    r"(?:[A-Z]\S* )+[a-z]+[^\Wsui]s (?!(?:and|or|of|for|in|on|by|to|at|from|with|per|vs)\b)\w"
)
_FEWEST_WORDS_OF_A_SENTENCE = 5


def split_credit(text: str) -> tuple[str, str]:
    """A text's own part, and what its closing "Source:" names. Either may be empty."""
    found = _CREDIT.search(text)
    if not found or "\t" in text.rstrip():
        return text, ""
    own, credit = text[: found.start()], text[found.end() :]
    is_in_a_link = own.count("\ue000") > own.count("\ue002")
    words = ADDRESS.sub("", LINK.sub("", credit))
    tells_more = count_words(words) > _LONGEST_CREDIT or _AMOUNT.search(words)
    return (text, "") if is_in_a_link or tells_more else (own, credit)


def is_label(text: str, following: PieceKind, *, opens: bool) -> bool:
    """A few words with no stop and no amount, unless they read as a sentence."""
    if not _SHORT_LINE.fullmatch(text):
        return False
    longer = re.findall(r"[^\W\d]{4,}", text)
    if _BYLINE.match(text) or all(word[0].isupper() for word in longer):
        return True
    if _VERB.search(text) or _PRESENT_TENSE.match(text):
        return False
    return opens or following == "header" or count_words(text) < _FEWEST_WORDS_OF_A_SENTENCE
