"""Tells a word list or a heap of keywords, which matches any query and states nothing."""

from models.evidence import Document
from text.language import latin_language
from text.sentences import STOPS
from text.words import is_stop_word

_FEWEST_WORDS = 200
_SAMPLE = 2000  # words, spread over the text
# Prose has a sentence every 30 words or so, and a third of its words are function words.
_MOST_SENTENCE_ENDS = 0.005
_MOST_FUNCTION_WORDS = 0.08
_LONGEST_USUAL_WORD = 14  # longer runs are the phrases of a script without spaces or full stops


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
