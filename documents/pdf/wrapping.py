"""Lines joined again, with the spaces and hyphens that the words had before they were wrapped."""

import re
from collections.abc import Iterable, Sequence

from documents.marks import cut, join
from documents.pdf.spans import Frame, PdfSpan

_LAST_WORD = re.compile(r"(?:\w+-)*\w+(?=[-‐]$)")
_WORDS = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_HANGUL = re.compile("[가-힣]")
# Particles and endings, after which a Korean word is over.
_KOREAN_ENDING = re.compile(
    "(?:[은는을를의에와과로며고다서도가이]|으로|에서|에게|부터|까지|[었였했]다|[었였했]고)$"
)
_ENDING = re.compile(r"[^aeiou]{0,2}(?:a?[ts]ions?|ments?|it(?:y|ies)|ing|ly|ed|ous|ive|[ae]nces?)")
_OPEN_ADDRESS = re.compile(r"://\S*$")
_REST_OF_ADDRESS = re.compile(r"[^\s\[]*[/=_.-]\S*\w/?$")
_MOST_WORDS = 300_000


class Spelling:
    """How one document writes its words, which tells a word's own hyphen from a line's."""

    def __init__(self) -> None:
        self._words: set[str] = set()
        self._split_words = 0  # less the compounds that were broken at their own hyphen

    def learn(self, spans: Iterable[PdfSpan]) -> None:
        if len(self._words) < _MOST_WORDS:
            # A word at either end of a line may be only a part of one.
            texts = (s.text.partition(" ")[2] if s.text[:1].islower() else s.text for s in spans)
            unknown = set(" ".join(texts).lower().split()) - self._words
            whole = (word for word in unknown if word[-1] not in "-‐\xad")
            self._words.update(_WORDS.findall(" ".join(whole)))

    def text(self, spans: Sequence[PdfSpan], frame: Frame) -> str:
        """The lines of a paragraph or a cell as one text, each in its box."""
        parts = [frame.boxed(spans[0])]
        if len(spans) == 1:
            return parts[0]
        margin = max(span.right for span in spans)
        slack = [margin - span.right for span in spans[:-1]]
        # Punctuation may hang into the margin of justified text.
        is_justified = len(slack) > 1 and sorted(slack)[len(slack) * 3 // 4] < spans[0].size * 0.3
        is_flush = max(slack) < spans[0].size * 1.5
        for span in spans[1:]:
            parts[-1:] = self.joined(parts[-1], frame.boxed(span), is_justified, is_flush)
        return join(parts)

    def joined(
        self, line: str, following: str, is_justified: bool = False, is_flush: bool = False
    ) -> list[str]:
        """The two lines, with what belongs between them."""
        last, first = line[-1:], following[:1]
        if last == "\xad":
            return [line, following]
        if (
            "://" in line
            and _OPEN_ADDRESS.search(line[-300:])
            and _REST_OF_ADDRESS.match(following[:300])
        ):
            return [line, following]
        if last in "-‐" and (head := _LAST_WORD.search(line[-60:])):
            tail = _WORDS.match(following)
            if tail and tail[0] in ("and", "or", "und", "oder"):  # as in "short- and long-term"
                return [line, " ", following]
            is_split = tail and self._is_split(head[0], tail[0], is_justified)
            return [cut(line, 0, len(line) - 1) if is_split else line, following]
        if _HANGUL.match(last) and _HANGUL.match(first):
            is_split_word = is_flush and self._is_split_korean(line, following)
            return [line, "" if is_split_word else " ", following]
        is_closed = last in "—–/" and line[-2:-1].isalnum()
        is_unspaced = _UNSPACED.match(last) or _UNSPACED.match(first)
        return [line, "" if is_closed or is_unspaced else " ", following]

    def _is_split(self, head: str, tail: str, is_justified: bool) -> bool:
        if not (head[-1].isalpha() and (tail[0].islower() or (head + tail).isupper())):
            return False
        head, tail = head.lower(), tail.lower()
        is_word, is_compound = head + tail in self._words, f"{head}-{tail}" in self._words
        if is_word != is_compound:
            self._split_words += 1 if is_word else -1
            return is_word
        if "-" in head + tail or (len(head) > 2 and {head, tail} <= self._words):
            return False
        if _ENDING.fullmatch(tail):
            return True
        self._split_words += is_justified and self._split_words >= 0
        return self._split_words > 0

    def _is_split_korean(self, line: str, following: str) -> bool:
        """Korean may be wrapped after any syllable, and nothing marks the place."""
        head, tail = line.split()[-1], following.split()[0].rstrip(".,")
        if head + tail in self._words or _KOREAN_ENDING.fullmatch(tail):
            return True
        is_noun = any(head + particle in self._words for particle in "의을를은는")
        return not is_noun and (len(head) == 1 or not _KOREAN_ENDING.search(head[1:]))
