"""Where in a cited passage a claim stands: which sentences or rows, and which words in them.

It needs only the claim and its citation, so it serves any stored report.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from models.evidence import CELL_SEPARATOR
from models.report import Citation, Sentence
from text.language import latin_language
from text.normalising import comparable, normalise
from text.scripts import MARKS, UNSPACED
from text.sentences import split_sentences
from text.terms import terms

Stretch = tuple[int, int]  # start and end in a citation's `quote`

NUMBER = r"\d+(?:[.,]\d+)*"
_TOKEN = re.compile(rf"{NUMBER}|[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]|[{MARKS}]){{2,}}")
_FIGURE_WEIGHT = 3  # against a word that is as rare in the passage
_MOST_LINES = 6


class Highlight(NamedTuple):
    """Empty if the claim has nothing in common with the passage, as in another language."""

    lines: list[Stretch]  # sentences or rows, the most telling first
    words: list[Stretch]  # within those, in the order of the text


class _Token(NamedTuple):
    start: int
    end: int
    keys: frozenset[str]  # its stems, or its value


def highlight(claim: Sentence, citation: Citation) -> Highlight:
    quote = citation.quote
    lines = list(_lines(quote))
    if cells := sorted({(cell.start, cell.end) for cell in citation.cells}):
        rows = (line for line in lines if any(line[0] <= start < line[1] for start, _ in cells))
        return Highlight(list(rows), cells)
    for said in (CELL_SEPARATOR.join(claim.cells), claim.text):
        if whole := _same_lines(_bare(said), quote, lines):
            return Highlight(whole, [(whole[0][0], whole[-1][1])])
    return _shared_words(" ; ".join([_said(claim, citation), *claim.calculations]), quote, lines)


def number_key(written: str) -> str:
    """The same for 1,200.50, 1200.5 and 1.200,5."""
    digits = re.sub(r"(?<!^0)[.,](?=\d{3}(?!\d))", "", written).replace(",", ".")
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _said(claim: Sentence, citation: Citation) -> str:
    """Of a row, its name and the cells that this passage backs."""
    backed = (
        cell
        for at, cell in enumerate(claim.cells)
        if not at or at in citation.columns or not citation.columns
    )
    return " ; ".join(backed) or claim.text


def _lines(quote: str) -> Iterator[Stretch]:
    done = 0
    for part in quote.split("\n") if CELL_SEPARATOR in quote else [quote]:
        for line in [part] if CELL_SEPARATOR in part else split_sentences(part):
            start = quote.index(line, done)
            done = start + len(line)
            yield start, done


def _bare(text: str) -> str:
    return re.sub(r"[\s*`.。]+(?!\d)|\s", "", comparable(text)).strip("|")


def _same_lines(said: str, quote: str, lines: Sequence[Stretch]) -> list[Stretch]:
    """The run of whole lines that is the claim. Its words within a longer line do not count."""
    texts = [_bare(quote[start:end]) for start, end in lines]
    for first in range(len(lines) if said else 0):
        run = ""
        for last in range(first, len(lines)):
            run += texts[last]
            if run == said:
                return list(lines[first : last + 1])
            if not (run and said.startswith(run)):
                break
    return []


def _shared_words(said: str, quote: str, lines: Sequence[Stretch]) -> Highlight:
    """Takes the line that has most of the claim, then those that add a figure or several words."""
    language = latin_language(quote) or "en"
    wanted = _keys(_tokens(said, (0, len(said)), language))
    tokens = {line: list(_tokens(quote, line, language)) for line in lines}
    shared = {line: _keys(tokens[line]) & wanted for line in lines}
    spread = Counter(key for keys in shared.values() for key in keys)
    chosen: list[Stretch] = []
    left = set(wanted)

    def gain(line: Stretch) -> float:
        added = sorted(shared[line] & left)
        has_figure = any(key[0].isdigit() for key in added)
        if chosen and not has_figure and len(added) < 2:
            return 0
        return sum((_FIGURE_WEIGHT if key[0].isdigit() else 1) / spread[key] for key in added)

    while lines and len(chosen) < _MOST_LINES and gain(best := max(lines, key=gain)):
        chosen.append(best)
        left -= shared[best]
    words = [each for line in sorted(chosen) for each in _runs(quote, tokens[line], wanted)]
    return Highlight(chosen, words)


def _tokens(text: str, within: Stretch, language: str) -> Iterator[_Token]:
    """Function words are left out."""
    for found in _TOKEN.finditer(text, *within):
        if keys := _keys_of(found[0], language):
            yield _Token(*found.span(), keys)


@lru_cache(maxsize=20_000)
def _keys_of(word: str, language: str) -> frozenset[str]:
    return frozenset([number_key(normalise(word))] if word[0].isdigit() else terms(word, language))


def _keys(tokens: Iterable[_Token]) -> set[str]:
    return {key for token in tokens for key in token.keys}


def _runs(quote: str, tokens: Iterable[_Token], wanted: set[str]) -> list[Stretch]:
    """Neighbouring words of the claim make one stretch, within a cell."""
    runs: list[Stretch] = []
    goes_on = False
    for start, end, keys in tokens:
        is_wanted = bool(keys & wanted)
        if is_wanted and goes_on and CELL_SEPARATOR not in quote[runs[-1][1] : start]:
            runs[-1] = runs[-1][0], end
        elif is_wanted:
            runs.append((start, end))
        goes_on = is_wanted
    return runs
