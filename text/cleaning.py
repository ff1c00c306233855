"""Extracted text, made into the words that a reader sees."""

import re
from collections.abc import Iterator, Sequence

from text.scripts import WIDE
from text.sentences import STOPS

_UNWANTED = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]"
    "|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufb00-\ufb06\ufeff\ufffd-\uffff\U000e0000-\U000e007f]"
)
_REPLACEMENTS = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
_REPLACEMENTS |= dict.fromkeys("\x0b\x0c\x85", "\n")

_NUMBERS = r"\[[1-9]\d{0,2}(?:[,–-] ?\d{1,3})*\]"
# Only where brackets cannot be an index, a list or an interval, as in "argv[1]" or "in [1, 5]".
_MARKER = re.compile(
    rf"(?:(?<=[^\W\d][.,;!?])|(?<=[\d)\"”’][.;!?])|(?<=[。，；”]))(?:{_NUMBERS})+"
    rf"|(?<=[^\W\d][.!?])(?: {_NUMBERS})+(?= [A-Z]|$)"
    r"|(?<=[^\W\d]{3})(?: ?(?<![^ \]])\[[1-9]\d{0,2}\])+(?=[.,;](?: |$))"
    r"|^\[[1-9]\d{0,2}\] (?=[A-Z])"
    r"| ?\[(?:\^[\w-]{1,30}|citation needed|edit)\]"
)

_UNSPACED = re.compile(f"[{WIDE}]{{2}}")
_UNSPACED_BREAK = re.compile(rf"(?<=[{WIDE}])\n(?=[{WIDE}])")
_RAISED = str.maketrans("0123456789-−+=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺⁼⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ALL_RAISED = re.compile(r"[⁰¹²³⁴-ⁿ,–\s]+")
_ORDINAL_OR_SIGN = re.compile(r"[^\w+−-]*|\s*(?:st|nd|rd|th|[èe]?[mr]?e|er|o|TM)\s*")
_ITEM = re.compile(r"[-*+•▪◦●■–] |\(?\d{1,3}[.)] |\[\d{1,3}\] ")
_FIELD = re.compile(r"[A-Z][\w ]{0,24}: ")
_SENTENCE_ENDS = tuple(f"{STOPS}:：")
_NARROWEST_COLUMN = 36
_WIDEST_COLUMN = 160


def clean_text(text: str) -> str:
    """Without control characters, invalid Unicode, invisible marks and ligatures."""
    return _UNWANTED.sub(lambda found: _REPLACEMENTS.get(found[0], ""), text)


def one_line(text: str) -> str:
    if not text.isprintable():
        text = _UNSPACED_BREAK.sub("", clean_text(text))
    return " ".join(text.split())


def without_source_markers(text: str) -> str:
    """Drop a source's own citation marks, which in a quotation would pass for ours."""
    return _MARKER.sub("", text) if "[" in text else text


def unwrap_lines(lines: Sequence[str]) -> Iterator[str]:
    """Paragraphs: lines are joined where they broke only because the margin was reached."""
    lines = [line for line in map(str.strip, lines) if line]
    widths = sorted(map(_width, lines))
    margin = max(widths[len(widths) * 4 // 5], _NARROWEST_COLUMN) if lines else 0
    parts: list[str] = []
    for line in lines:
        if parts and not _runs_on(parts[-1], line, margin):
            yield "".join(parts)
            parts = []
        if parts and not _UNSPACED.match(parts[-1][-1] + line[0]):
            parts.append("" if re.search(r"\w-$", parts[-1][-2:]) else " ")
        parts.append(line)
    if parts:
        yield "".join(parts)


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + 2 * len(_UNSPACED.findall(line))


def _runs_on(line: str, following: str, margin: int) -> bool:
    if _ITEM.match(following) or _FIELD.match(following):
        return False
    ended = line.endswith(_SENTENCE_ENDS)
    if following[0].islower() and not ended:
        return True
    if ended and _width(following) < margin / 2 and not following.endswith(_SENTENCE_ENDS):
        return False  # a heading
    next_word = min(len(following.partition(" ")[0]), 15)
    return margin <= _WIDEST_COLUMN and _width(line) + next_word >= margin * (
        0.95 if ended else 0.8
    )


def as_superscript(text: str) -> str:
    """A superscript, written so that 10⁵ never reads as 105."""
    if _ORDINAL_OR_SIGN.fullmatch(text):
        return text
    shifted = text.translate(_RAISED)
    return shifted if _ALL_RAISED.fullmatch(shifted) else f"^({text.strip()})"


def as_exponent(text: str) -> str:
    """A superscript in a formula, where a raised "e" is no ending of an ordinal."""
    written = as_superscript(text)
    return f"^({text})" if written == text and text.isalpha() else written


def as_subscript(text: str) -> str:
    """A subscript. Only its digits could be misread, as in 101₂."""
    return text.translate(_LOWERED)
