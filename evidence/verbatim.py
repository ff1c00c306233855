"""Whether a claim is the source's own words, with nothing around them to change their meaning.

No word is looked for, so this holds in any language. Whatever is in doubt is left to the judge.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from documents.dependence import is_finished, leaves_open
from documents.table_parts import cells_of
from evidence.figures.normalising import normalise_for_figures
from evidence.markup import without_markers
from models.evidence import CELL_SEPARATOR, PASSAGE_SEPARATOR, Passage, TableCells
from text.sentences import split_sentences

_QUESTION = re.compile(r"[?؟¿]\W*$")
_COLON = re.compile(r":(?!\d|//)")
_WIDE_STOP = re.compile("(?<=[。!?]) (?=[^\x00-\u2fff])")


def is_quoted(text: str, passage: Passage) -> bool:
    """Whether the text is whole sentences or a whole row that mean the same on their own."""
    claim = _folded(text)
    if _is_table(passage):
        return claim in _rows(cells_of(passage), standing_alone=True)
    if not _may_stand_in(claim, passage):
        return False
    sentences = _sentences(passage.text)
    words = [sentence for sentence, _ in sentences]
    if passage.lead_in:  # all that follows it depends on it
        lead_in = _folded(passage.lead_in)
        words = words[: words.index(lead_in)] if lead_in in words else []
    return any(
        _stand_alone(sentences[:start], sentences[start:end]) for start, end in _runs(claim, words)
    )


def stands_whole(text: str, passage: Passage) -> bool:
    """Whether the text is whole sentences, lines or rows of the passage, whatever is around."""
    claim = _folded(text)
    if _is_table(passage) and claim in _rows(cells_of(passage), standing_alone=False):
        return True
    return _may_stand_in(claim, passage) and (
        any(_runs(claim, [sentence for sentence, _ in _sentences(passage.text)]))
        or claim in map(_folded, passage.text.splitlines())
    )


def _is_table(passage: Passage) -> bool:
    return passage.kind == "table" or CELL_SEPARATOR in passage.text


def _may_stand_in(claim: str, passage: Passage) -> bool:
    return bool(claim) and claim.rstrip(".。") in _folded(passage.text)


def _runs(claim: str, sentences: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each run of sentences that is the claim, which may lack its full stop."""
    for start in range(len(sentences)):
        for end in range(start + 1, len(sentences) + 1):
            run = _WIDE_STOP.sub("", " ".join(sentences[start:end]))
            if claim == run or (run.endswith((".", "。")) and claim == run[:-1]):
                yield start, end
            if not claim.startswith(run):
                break


def _stand_alone(before: Sequence[tuple[str, int]], own: Sequence[tuple[str, int]]) -> bool:
    first, paragraph = own[0]
    is_cut = not before and first[:1].islower()
    if is_cut or any(not is_finished(each) or _QUESTION.search(each) for each, _ in own):
        return False
    if not all(is_finished(each) for each, _ in before):  # as "Myths:" or a list's title
        return False
    nearby = " ".join(each for each, number in before if number == paragraph)
    return not (_COLON.search(nearby) or leaves_open(nearby))


@lru_cache(maxsize=512)
def _sentences(text: str) -> list[tuple[str, int]]:
    """Each with the number of its paragraph."""
    return [
        (folded, number)
        for number, paragraph in enumerate(text.split(PASSAGE_SEPARATOR))
        for sentence in split_sentences(paragraph)
        if (folded := _folded(sentence))
    ]


def _rows(table: TableCells, *, standing_alone: bool) -> Iterator[str]:
    """Each row bare, and with its columns' names. A caption or a group's name qualifies a row."""
    if standing_alone and table.caption:
        return
    for row in table.rows:
        if standing_alone and len(row) > 1 and not any(row[1:]):
            return
        names = [*table.columns, *[""] * len(row)]
        cells = [(name, cell) for name, cell in zip(names, row, strict=False) if cell]
        yield _folded(CELL_SEPARATOR.join(row).rstrip(" |"))
        yield _folded("; ".join(f"{name}: {cell}" if name else cell for name, cell in cells))


@lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    plain = re.sub(r"`|\*\*", "", normalise_for_figures(without_markers(text)))
    return _WIDE_STOP.sub("", " ".join(plain.split()))
