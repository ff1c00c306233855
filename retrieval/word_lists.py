"""Tells a word list, an index or a heap of keywords, which matches any query and states nothing."""

from collections import Counter
from itertools import pairwise

from models.evidence import Document, Passage
from text.language import latin_language
from text.sentences import STOPS
from text.words import is_stop_word

_FEWEST_WORDS = 200
_SAMPLE = 2000  # words, spread over the text
# Prose has a sentence every 30 words or so, and a third of its words are function words.
_MOST_SENTENCE_ENDS = 0.005
_MOST_FUNCTION_WORDS = 0.08
_LONGEST_USUAL_WORD = 14  # longer runs are the phrases of a script without spaces or full stops
_FEWEST_INDEX_LINES = 8


def is_word_list(document: Document) -> bool:
    """Whether its words stand side by side with no grammar between them."""
    prose = [each.text for each in document.passages if each.kind not in ("table", "code")]
    text = " ".join(prose)
    words = text.split()
    if len(words) < _FEWEST_WORDS or len(text) < len(document.text) * 0.8:
        return False
    sample = words[:: len(words) // _SAMPLE + 1]
    language = latin_language(" ".join(sample)) or "en"
    return (
        sum(map(len, sample)) <= _LONGEST_USUAL_WORD * len(sample)
        and sum(word[-1] in STOPS for word in sample) <= _MOST_SENTENCE_ENDS * len(sample)
        and sum(is_stop_word(word, language) for word in sample)
        <= _MOST_FUNCTION_WORDS * len(sample)
    )


def is_keyword_index(passage: Passage) -> bool:
    """Whether it is keywords in the order of the alphabet, with sub-entries but few sentences."""
    lines = [*filter(None, map(str.strip, passage.text.casefold().splitlines()))]
    if passage.kind != "prose" or len(lines) < _FEWEST_INDEX_LINES:
        return False
    [(initial, _)] = Counter(line[0] for line in lines).most_common(1)
    keywords = [*dict.fromkeys(line.split()[0] for line in lines if line[0] == initial)]
    return (
        initial.isalpha()
        and len(keywords) >= max(len(lines) / 4, _FEWEST_INDEX_LINES / 2)
        and sum(a[:3] <= b[:3] for a, b in pairwise(keywords)) >= 0.85 * (len(keywords) - 1)
        and sum(line[-1] in STOPS for line in lines) <= len(lines) / 10
    )
