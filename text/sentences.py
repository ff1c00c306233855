"""Where sentences end."""

import re
from collections.abc import Iterator
from itertools import pairwise

from text.language import function_words
from text.stop_words import STOP_WORDS

STOPS = ".!?…؟।。！？"  # what a sentence may end with
_CLOSERS = r"""["'”’»)\]」』）*]"""
_BOUNDARY = re.compile(
    r"(?P<code>`[^`\s][^`\n]{0,200}`)|"  # holds no boundary
    rf"[.!?…؟।]{_CLOSERS}{{0,3}}(?:\[\d{{1,3}}\]|[⁰¹²³⁴-⁹]){{0,5}}(?=\s)|[。！？]{_CLOSERS}*|\n"
)
_ABBREVIATION = re.compile(
    r"(?<![\w.'’])(?:[A-Z]|(?:[^\W\d]\.)+[^\W\d]|Ph\.D|Mrs?|Ms|Dr|Prof|St|Mt|Ft|Jr|Sr|Gen|Col|Lt|Sgt"
    r"|Capt|Rev|Hon|Sen|Rep|Gov|Bros|[Ff]igs?|[Vv]ol|Eq|vs?|cf|ca|pp|approx|bzw|vgl|Nr)\.$"
)
_BEFORE_A_NUMBER = re.compile(
    r"\b(?:[Nn]os?|[cpb]|al|Art|Sec|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.$"
)
_LIST_NUMBER = re.compile(r"\s*\d{1,3}\.")
_NEXT_CHARACTER = re.compile(r"\s{0,80}(\S?)")
_NEW_BLOCK = re.compile(r"[ \t\r]*(?:\n|[-*+•] |\d{1,3}[.)] |[|#>]|```)")
_IDENTIFIER = re.compile(r"\s{1,80}[a-z]{2,30}[._][A-Za-z]{2}")  # starts a sentence in lower case
_WRAPPED_LINE = 50  # a shorter line was ended on purpose
_FINISHED = re.compile(rf"[{STOPS}]{_CLOSERS}{{0,3}}(?:\[\d{{1,3}}\]|[⁰¹²³⁴-⁹]){{0,5}}$")
_ORDINAL = re.compile(r"(?<![\w.,:/-])\d{1,3}\.$")
_NEXT_WORD = re.compile(r"\s{1,80}([^\W\d_]+)( \d{4}\b)?")
_DOTTED_ORDINALS = frozenset(["de", "da", "no", "fi", "et", "cs", "pl", "hu", "tr"])
_NEARBY = 80  # characters


def split_sentences(text: str) -> list[str]:
    """Sentences, list items and table rows, each exactly as it stands in the text."""
    cuts = [0, *_sentence_ends(text), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]


def ends_sentence(text: str) -> bool:
    """Whether the text ends on a full stop or its like, before any closing marks."""
    return bool(_FINISHED.search(text[-_NEARBY:].rstrip()))


def _sentence_ends(text: str) -> Iterator[int]:
    start = line_start = 0
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.end()
        if boundary[0] == "\n":
            ends = _ends_block(text[line_start : end - 1].strip(), text, end)
            line_start = end
        elif boundary["code"] or text.startswith("|", line_start):
            ends = False
        else:
            ends = boundary[0][0] in "。！？" or _is_end(text, start, end)
        if ends:
            start = end
            yield end


def _ends_block(line: str, text: str, end: int) -> bool:
    """Whether a line break is the writer's own, and not that of text wrapped to a width."""
    if not line or line.startswith(("#", "|", "```")) or _NEW_BLOCK.match(text, end):
        return True
    return len(line) < _WRAPPED_LINE and _next_character(text, end).isupper()


def _is_end(text: str, start: int, end: int) -> bool:
    following, tail = _next_character(text, end), text[max(start, end - 16) : end]
    return not (
        (following.islower() and not _IDENTIFIER.match(text, end))
        or _ABBREVIATION.search(tail)
        or (following in "0123456789(" and _BEFORE_A_NUMBER.search(tail))
        or (end - start < 16 and _LIST_NUMBER.fullmatch(tail))
        or (_ORDINAL.search(tail) and _goes_on_after_number(text, end))
    )


def _goes_on_after_number(text: str, end: int) -> bool:
    """Some languages write "9th" as "9.". A new sentence mostly opens with a function word."""
    if not (following := _NEXT_WORD.match(text, end)):
        return False
    evidence = function_words(text[max(end - _NEARBY, 0) : end + _NEARBY])
    likeliest = {tag for tag, count in evidence.items() if count == max(evidence.values())}
    if any(following[1].lower() in STOP_WORDS[tag] for tag in likeliest):
        return False
    return bool(following[2] or likeliest & _DOTTED_ORDINALS)  # a year follows in any date


def _next_character(text: str, position: int) -> str:
    found = _NEXT_CHARACTER.match(text, position)
    return found[1] if found else ""
