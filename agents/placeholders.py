"""Tells a real query from what a weak model writes where one belongs."""

import re

from text.terms import terms

_NAME_OF_THE_FIELD = re.compile(
    r"\W*(str(ing)?|text|(your |search )?(query|queries|terms?|keywords?)( here)?( ?\d)?"
    r"|todo|tbd|n/?a|none|null)\W*",
    re.IGNORECASE,
)
# Brackets that stand apart and hold only words. In "list[int]" or "vector<T>" they are code.
_SLOT = re.compile(r"(?<!\S)(?:<[^\W\d][\w ]*>|\[[^\W\d][\w ]*\]|\{[^\W\d][\w ]*\})(?!\S)")


def is_placeholder(query: str, question: str) -> bool:
    """What the question itself says is never one: it may well ask about `str` or `<dialog>`."""
    if not terms(query):
        return True
    if _NAME_OF_THE_FIELD.fullmatch(query):
        return not set(terms(query)) <= set(terms(question))
    return any(slot not in question for slot in _SLOT.findall(query))
