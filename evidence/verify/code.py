"""Code that a report says it quotes."""

from collections.abc import Sequence

from evidence.claims import Claim
from models.evidence import Document, Passage

NOT_IN_SOURCE = "the code does not stand in its source"


def quoted_code(code: str, documents: Sequence[Document]) -> Claim:
    """Spacing is not compared, since a PDF does not keep it."""
    for document in documents:
        if passages := _holding(_unspaced(code), document.passages):
            return Claim(code, passages, verdict="quoted")
    return Claim(code, verdict="unsupported", reason=NOT_IN_SOURCE)


def is_code_in(code: str, text: str) -> bool:
    return _unspaced(code) in _unspaced(text)


def _holding(code: str, passages: Sequence[Passage]) -> list[Passage]:
    """A long listing runs over several."""
    texts = [_unspaced(each.text) for each in passages]
    start, found = "".join(texts).find(code), []
    if start < 0:
        return []
    for passage, text in zip(passages, texts, strict=True):
        if -len(code) < start < len(text):
            found.append(passage)
        start -= len(text)
    return found


def _unspaced(text: str) -> str:
    return "".join(text.split())
